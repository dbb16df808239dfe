"""Interactive shells that have read `golemctl shell-init`."""

from tests.support.system import require

SHELLS = ("bash", "zsh", "fish")


def install(golem, name, script, folder="bin"):
    """A bash script of that name, on the PATH if the folder is bin."""
    path = golem.home / folder / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/bash\n{script}\n")
    path.chmod(0o755)
    if not golem.env["PATH"].startswith(str(golem.home)):
        golem.env["PATH"] = f"{golem.home}/bin:{golem.env['PATH']}"
    return path


def shell_command(golem, shell, before="", init=None):
    """Its prompt is `ready>`. It runs `before` first, and `init` in place of golemctl's command."""
    init, rc = init or f"golemctl shell-init {shell}", golem.home / ".zshrc"
    if shell == "fish":
        prompt = "function fish_prompt; echo 'ready> '; end; set fish_autosuggestion_enabled 0; set fish_greeting"
        return require(shell), "--no-config", "--init-command", f"{prompt}\n{before}\n{init} | source"
    rc.write_text(f"set -u; PS1='ready> '\n{before}\neval \"$({init})\"\n")
    return (require(shell), "--no-globalrcs") if shell == "zsh" else (require(shell), "--rcfile", str(rc))


class Shell:
    def __init__(self, terminal, name):
        self.terminal, self._status, self._count = terminal, "$status" if name == "fish" else "$?", 0

    @classmethod
    async def start(cls, golem, name, *setup):
        terminal = await golem.terminal(*shell_command(golem, name, *setup), cols=200, rows=50)
        await terminal.shows("ready>")
        return cls(terminal, name)

    async def run(self, line):
        """Returns the exit status."""
        self._count += 1
        self.terminal.type(f"{line}; echo {self._status} ended{self._count}''.\r".encode())
        await self.terminal.shows(mark := f" ended{self._count}.")
        await self.terminal.until(lambda: "ready>" in self.terminal.text.partition(mark)[2])
        return int(self.terminal.text.partition(mark)[0].split()[-1])
