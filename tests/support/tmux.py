"""A private tmux server, with a client on the user's terminal."""

import contextlib

import trio

from tests.support.system import PATIENCE, gone, require


class Tmux:
    def __init__(self, golem):
        self._golem, self._command = golem, (require("tmux"), "-u", "-S", str(golem.home / "tmux.sock"))

    async def __call__(self, *words):
        return (await self._golem.execute(*self._command, *words)).stdout.rstrip("\n")

    async def attach(self, session):
        terminal = await self._golem.terminal(*self._command, "attach", "-t", session, cols=100)
        await terminal.shows(f"[{session}]")
        return terminal

    async def enter(self, target, line):
        await self("send-keys", "-t", target, "-l", line, ";", "send-keys", "-t", target, "Enter")

    async def windows(self, template="#{window_name}#{?window_active,*,}#{?window_bell_flag,!,}"):
        return (await self("list-windows", "-a", "-F", template)).split("\n")

    async def until_windows(self, *expected):
        """Asks again and again, since tmux has no event for most of this."""
        with trio.move_on_after(PATIENCE):
            while await self.windows() != list(expected):
                await trio.sleep(0.03)
        assert await self.windows() == list(expected)


@contextlib.asynccontextmanager
async def tmux_server(golem, *command, config="/dev/null"):
    """Its one session, main, has one window that runs `command`."""
    tmux = Tmux(golem)
    await tmux("-f", str(config), "new-session", "-d", "-s", "main", "-x", "100", "-y", "23", *command)
    pid = int(await tmux("display-message", "-p", "#{pid}"))
    try:
        yield tmux
    finally:
        with trio.CancelScope(shield=True):
            await tmux("kill-server")
            await gone(pid)
