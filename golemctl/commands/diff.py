import contextlib
import os
import re
import shutil
import signal
import subprocess
import sys
from typing import Annotated

import typer

from golemctl.arguments import SessionName, host_of, takes_prefix
from golemctl.output import FAILED, warn
from golemd.client import Golem
from golemd.client.blocking import connect
from golemd.protocol import messages

# All that a terminal would act on, but for tabs, line ends and colours.
_CONTROL = re.compile(
    rb"\x1b(?!\[[\d;:]*m)|\r(?!\n|\x1b\[m\n)|[\x00-\x08\x0b\x0c\x0e-\x1a\x1c-\x1f\x7f]|\xc2[\x80-\x9f]"
)
_TRUE, _FALSE = ("true", "yes", "on", "1"), ("false", "no", "off", "0")


@takes_prefix
def diff(
    context: typer.Context,
    name: SessionName,
    stat: Annotated[bool, typer.Option("--stat", help="Only the files, and how much each has changed.")] = False,
) -> int:
    """Show what has changed in a session's repository since it started."""
    host, on_terminal = host_of(context), sys.stdout.isatty()
    folder = "." if host else Golem().session(name).cwd
    config = _git_config(folder)
    columns = shutil.get_terminal_size().columns if stat else None
    request = messages.ReadDiff(name, columns, _colours(config, on_terminal))
    with connect(host=host) as client:
        patch = client.request(request, messages.Patch, extra_seconds=30)
    if on_terminal and patch.text:
        _page(_CONTROL.sub("\ufffd".encode(), patch.text), _pager(config))
    else:
        sys.stdout.buffer.write(patch.text)
        sys.stdout.buffer.flush()
    session = patch.session
    if patch.shared_with or session.shares_work_tree:
        others = ", ".join(patch.shared_with) or "a session that has been removed"
        warn(f"{session.name} shares its work tree with {others}, so not all changes need be its own")
    if patch.is_cut:
        warn(f"the diff is cut short after {len(patch.text) // 2**20} MB; --stat lists all the files")
    elif not patch.text and on_terminal:
        print(f"Nothing has changed since {session.name} started.", file=sys.stderr)
    return FAILED if patch.is_cut else 0


def _git_config(folder: str) -> dict[str, str]:
    """Return the user's git settings as they are in `folder`, or else without any repository's."""
    for place in (folder, "/"):
        with contextlib.suppress(OSError, subprocess.CalledProcessError):
            listed = subprocess.run(["git", "-C", place, "config", "--list", "-z"], capture_output=True, check=True)
            entries = (entry.partition("\n") for entry in listed.stdout.decode(errors="replace").split("\0"))
            return {key: value if has_value else "true" for key, has_value, value in entries}
    return {}


def _colours(config: dict[str, str], on_terminal: bool) -> dict[str, str] | None:
    when = config.get("color.diff", config.get("color.ui", "auto")).lower()
    is_wanted = on_terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    if when == "always" or (is_wanted and when not in ("never", *_FALSE)):
        return {key: value for key, value in config.items() if key.startswith("color.diff.")}
    return None


def _pager(config: dict[str, str]) -> str:
    """Return the command that `git diff` would page through, or none."""
    own = config.get("pager.diff", "true")
    if own.lower() in _FALSE:
        return ""
    configured = config.get("core.pager") if own.lower() in _TRUE else own
    choices = (os.environ.get("GIT_PAGER"), configured, os.environ.get("PAGER"), shutil.which("less"), "")
    return next(choice for choice in choices if choice is not None)


def _page(text: bytes, pager: str) -> None:
    before = signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is the pager's, which must restore the terminal
    try:
        env = {"LESS": "FRX", "LV": "-c"} | dict(os.environ)
        status = subprocess.run(pager, shell=True, input=text, env=env, check=False).returncode if pager else None
    finally:
        signal.signal(signal.SIGINT, before)
    if status in (None, 126, 127):  # the shell has said that it cannot run it
        sys.stdout.buffer.write(text)
        sys.stdout.buffer.flush()
