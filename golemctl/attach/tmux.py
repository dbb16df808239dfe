"""The tmux window that a client is in. It takes the name of the session that it shows, and gets its own back.

Several panes of one window may be attached, and leave in any order. So what has to be restored is kept in an option
of the window, and not in any one client.
"""

import contextlib
import os
from pathlib import Path
from typing import NamedTuple

from golemctl.attach.console import STDOUT

_OPTION, _OFF_SWITCH = "@golemd-window", "@golemd-rename"
_SECONDS = 1


class _Borrowed(NamedTuple):
    name: str
    automatic: str  # the window's own automatic-rename; empty if it follows the global one
    shown: dict[str, str]  # the sessions' names, by their clients' pids


class TmuxWindow:
    """Outside tmux, or if tmux does not answer, this does nothing."""

    def __init__(self) -> None:
        self._pane = os.environ.get("TMUX_PANE", "") if os.environ.get("TMUX") else ""
        self._window = self._name = ""
        self._may_rename = False

    def show(self, name: str) -> None:
        if not self._pane or name == self._name:
            return
        if not self._window:
            facts = _tmux("display-message", "-p", "-t", self._pane, f"#{{window_id}} #{{pane_tty}} #{{{_OFF_SWITCH}}}")
            window, terminal, switch, *_ = [*facts.split(), "", "", ""]
            if terminal != os.ttyname(STDOUT):  # the variable was only inherited
                self._pane = ""
                return
            self._window, self._may_rename = window, switch != "off"
        if self._may_rename:
            self._update(name)

    def restore(self) -> None:
        if self._name:
            self._update("")

    @property
    def is_known(self) -> bool:
        return bool(self._window)

    def pass_bell_on(self) -> None:
        """Ring the terminal last used, if no client is on this tmux session: tmux would tell nobody."""
        if not self._window or _tmux("list-clients", "-t", self._pane):
            return
        if clients := _tmux("list-clients", "-F", "#{client_activity} #{client_tty}").splitlines():
            with contextlib.suppress(OSError):
                terminal = os.open(max(clients).partition(" ")[2], os.O_WRONLY | os.O_NOCTTY | os.O_NONBLOCK)
                with open(terminal, "wb", buffering=0) as opened:
                    opened.write(b"\a")

    def ssh_agent(self) -> bytes | None:
        """Return the agent of the terminal that attached to tmux last. A pane's own variable is never renewed."""
        clients = _tmux("list-clients", "-F", "#{client_created} #{SSH_AUTH_SOCK}") if self._pane else ""
        return os.fsencode(max(clients.splitlines(), default="").partition(" ")[2]) or None

    def _update(self, name: str) -> None:
        import json

        self._name, target = name, ("-t", self._window)
        lines = _tmux(
            *("display-message", "-p", *target, f"#{{window_name}}\n#{{{_OPTION}}}", ";"),
            *("show-options", "-wqv", *target, "automatic-rename"),
        ).split("\n")
        if len(lines) < 3:
            return
        now, stored, automatic = lines[:3]
        borrowed = _Borrowed(now, automatic, {})
        with contextlib.suppress(ValueError, TypeError):
            earlier = _Borrowed(**json.loads(bytes.fromhex(stored)))
            if now in earlier.shown.values():  # or else the user has renamed it since, and that name is its own
                borrowed = earlier
        own = str(os.getpid())
        shown = {pid: each for pid, each in borrowed.shown.items() if pid != own and _is_running(pid)}
        borrowed = borrowed._replace(shown=shown | ({own: name} if name else {}))
        if borrowed.shown:
            stored = json.dumps(borrowed._asdict()).encode().hex()
            _tmux(*_rename(target, [*borrowed.shown.values()][-1]), "set-option", "-w", *target, _OPTION, stored)
            return
        how = ("-w", *target, "automatic-rename", borrowed.automatic) if borrowed.automatic else ()
        _tmux(
            *_rename(target, borrowed.name),
            *("set-option", *(how or ("-wu", *target, "automatic-rename")), ";"),
            *("set-option", "-wu", *target, _OPTION),
        )


def _rename(target: tuple[str, str], name: str) -> tuple[str, ...]:
    """Return the command that sets `name` as tmux has printed it. It expands formats, and doubles backslashes."""
    literal = name.replace("\\\\", "\\").replace("#", "##")
    return "rename-window", *target, "--", literal[:-1] + "\\;" if literal.endswith(";") else literal, ";"


def _is_running(pid: str) -> bool:
    return Path(f"/proc/{pid}").exists()


def _tmux(*words: str) -> str:
    import subprocess  # outside tmux, a start need not wait for it

    try:
        done = subprocess.run(
            ["tmux", "-u", *words], stdin=subprocess.DEVNULL, capture_output=True, timeout=_SECONDS, check=True
        )
    except (OSError, subprocess.SubprocessError):
        return ""
    return done.stdout.decode(errors="replace")
