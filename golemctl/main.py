"""The `golemctl` command: its standard streams, and how a failure becomes a line and an exit status."""

import gc
import os
import signal
import sys

from golemctl.output import FAILED, CommandError, exit_status_of, warn
from golemctl.shortcuts import find_shortcut
from golemd.client.errors import ClientError


def main() -> None:
    for descriptor, name in enumerate(("stdin", "stdout", "stderr")):
        if getattr(sys, name) is None:  # closed; a socket must not take its number
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_RDWR), "w" if descriptor else "r"))
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    sys.exit(_run())


def _run() -> int:
    try:
        status = _dispatch(sys.argv[1:])
        sys.stdout.flush()
        return status
    except (CommandError, ClientError) as error:
        warn(str(error))
        return exit_status_of(error)
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the flush at exit fails again
        if isinstance(error, BrokenPipeError):
            return 128 + signal.SIGPIPE
        warn(str(error))
        return FAILED


def _dispatch(words: list[str]) -> int:
    if os.environ.pop("GOLEMD_LOGIN_PATH", None) and {"run", "worker", "tool"}.intersection(words[:1]):
        from golemctl.login import login_path

        os.environb[b"PATH"] = login_path()
    gc.set_threshold(50_000)  # the imports make many objects, and hardly any garbage
    if not (command := find_shortcut(words)):
        from golemctl.app import run_command

        command = run_command
    gc.freeze()  # or the collections at exit walk all that was imported, for a seventh of a short command's time
    return command() or 0
