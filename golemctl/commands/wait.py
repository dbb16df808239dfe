import re
import signal
from typing import Annotated, cast, get_args

import typer

from golemctl.arguments import JsonFlag, SessionName, TimeoutOption, host_of
from golemctl.output import TIMED_OUT, WRONG_USAGE, CommandError, print_json, warn
from golemd.client import Golem
from golemd.protocol.model import State
from golemd.protocol.text import counted

_STATES = get_args(State)
_LATE_SECONDS = 2


def wait(
    context: typer.Context,
    name: SessionName,
    states: Annotated[
        list[str] | None, typer.Option("--for", metavar="STATE,...", help=f"Any of {', '.join(_STATES)}.")
    ] = None,
    text: Annotated[str | None, typer.Option("--text", metavar="REGEX", help="Until it shows this.")] = None,
    timeout: TimeoutOption = None,
    json: JsonFlag = False,
) -> None:
    """Wait until a session is no longer working, and print its state."""
    wanted = [state.strip().lower() for given in states or () for state in given.split(",")]
    if unknown := [state for state in wanted if state not in _STATES]:
        raise CommandError(f"{unknown[0]!r} is not a state; use any of {', '.join(_STATES)}", WRONG_USAGE)
    try:
        pattern = None if text is None else re.compile(text, re.MULTILINE)
    except (re.error, OverflowError, RecursionError) as error:
        raise CommandError(
            f"--text is not a regular expression ({error}); put \\ before ( [ * ?", WRONG_USAGE
        ) from None
    if timeout is not None:  # a pattern that backtracks, or a daemon that hangs, must not outlast it
        signal.signal(signal.SIGALRM, _give_up)
        signal.setitimer(signal.ITIMER_REAL, timeout + _LATE_SECONDS)
    session = Golem(host=host_of(context)).wait(name, cast(list[State], wanted), text=pattern, timeout=timeout)
    signal.setitimer(signal.ITIMER_REAL, 0)
    if session.queued and session.state != "working":
        warn(f"{counted(len(session.queued), 'queued message')} not delivered; see `golemctl queue {session.name}`")
    print_json(session) if json else print(session.state)


def _give_up(*_: object) -> None:
    raise CommandError("the time ran out; the daemon or the --text pattern is slow", TIMED_OUT)
