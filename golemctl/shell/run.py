"""`shell-run`, which the shell's functions call twice.

The first call only says whether to go on. Its exit status cannot be taken for the program's, so the shell still runs
the program when this installation is too broken to do even that.
"""

import contextlib
import os
import re
import shutil
import signal
from functools import partial
from typing import TYPE_CHECKING, NoReturn

from golemctl.output import warn
from golemctl.shell.interactive import is_interactive
from golemd.client import ClientError
from golemd.client.blocking import connect
from golemd.client.caller import own_environment, working_folder
from golemd.client.errors import UnansweredError
from golemd.protocol.text import one_line

if TYPE_CHECKING:
    from golemctl.attach.loop import AttachLoop

PASS_THROUGH = 3
LEFT_RUNNING = 128 + signal.SIGTSTP  # as after Ctrl-Z
_DAEMON_SECONDS = 3
_OWN_DESCRIPTOR = r"/(?:dev|proc/self)/fd/(?![012]\b)"  # as <(…) gives; a session would not have it


def check(argv: list[str]) -> int:
    """Return 0 if `argv` should run in a session and the daemon answers, and otherwise PASS_THROUGH."""
    if not (_has_the_terminal() and shutil.which(argv[0])) or any(re.search(_OWN_DESCRIPTOR, word) for word in argv):
        return PASS_THROUGH
    if not is_interactive(argv):
        return PASS_THROUGH
    try:
        working_folder(None)
        connect(timeout=_DAEMON_SECONDS).close()
    except ClientError as error:
        print(f"golemctl: {one_line(_going_without(argv, error))}")  # the shell hides standard error from this call
        return PASS_THROUGH
    return 0


def run(argv: list[str]) -> int:
    """Run `argv` in a session, attached. If none starts, become the program."""
    from golemctl.attach.loop import AttachLoop
    from golemctl.starting import Program

    if "_" in os.environ:  # a shell puts the path of each command there
        os.environ["_"] = shutil.which(argv[0]) or argv[0]
    program, loop = Program([os.fsencode(word) for word in argv], None, is_for_shell=True), None
    try:
        with connect() as client:
            loop = AttachLoop(client)
            return _own_status(loop, loop.run(partial(program.request, client), starts_program=True))
    except ClientError as error:
        if (loop and loop.session) or isinstance(error, UnansweredError):  # it must not run twice
            raise
        warn(_going_without(argv, error))
    return _become(argv)


def _own_status(loop: "AttachLoop", status: int) -> int:
    """Return the program's status, or LEFT_RUNNING: in `claude && git push`, the push must wait for a real success."""
    first, last = loop.first_session, loop.session
    if first and last and first.id != last.id:
        warn(f"{first.name} was left running; `golemctl attach {first.name}` returns to it")
        return LEFT_RUNNING
    return status if loop.has_exited else status or LEFT_RUNNING


def _has_the_terminal() -> bool:
    try:
        return os.tcgetpgrp(0) == os.getpgrp()
    except OSError:
        return False


def _going_without(argv: list[str], error: ClientError) -> str:
    return f"{argv[0]} runs without golemd: {error}"


def _become(argv: list[str]) -> NoReturn:
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, and the program would inherit that
        signal.signal(number, signal.SIG_DFL)
    with contextlib.suppress(OSError):
        os.execvpe(argv[0], argv, own_environment())
    os.execve("/bin/sh", ["sh", "-c", 'exec "$@"', "sh", *argv], own_environment())  # a script with no #! line
