import re
import signal
from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, cast, get_args

import typer

from golemctl.arguments import JsonFlag, SessionNames, TimeoutOption
from golemctl.output import TIMED_OUT, WRONG_USAGE, CommandError, print_json, warn
from golemctl.prefixes import by_prefix
from golemctl.several import Failure, report, side_by_side, targets
from golemd.client import Golem, SessionInfo
from golemd.protocol.model import State
from golemd.protocol.text import counted

if TYPE_CHECKING:
    from golemd.client.remote import Host

_STATES = get_args(State)
_LATE_SECONDS = 2


def wait(
    context: typer.Context,
    names: SessionNames,
    states: Annotated[
        list[str] | None, typer.Option("--for", metavar="STATE,...", help=f"Any of {', '.join(_STATES)}.")
    ] = None,
    text: Annotated[str | None, typer.Option("--text", metavar="REGEX", help="Until it shows this.")] = None,
    first_only: Annotated[bool, typer.Option("--any", help="Until the first of them gets there.")] = False,
    timeout: TimeoutOption = None,
    json: JsonFlag = False,
) -> int:
    """Wait until sessions are no longer working, and print their states."""
    wanted, pattern = _parse_states(states or []), _parse_pattern(text)
    if timeout is not None:  # a pattern that backtracks, or a daemon that hangs, must not outlast it
        signal.signal(signal.SIGALRM, _give_up)
        signal.setitimer(signal.ITIMER_REAL, timeout + _LATE_SECONDS)
    is_alone = len(names) == 1 and not first_only

    def await_one(host: "Host | None", name: str) -> SessionInfo:
        session = Golem(host=host).wait(name, wanted, text=pattern, timeout=timeout)
        if host and not is_alone:
            from golemctl.hosts import qualified

            return qualified(host.name, session)
        return session

    chosen, status = targets(context, names), 0
    if len(chosen) == 1:
        host, name = chosen[0]
        results: Iterable[SessionInfo | Failure] = [by_prefix(host, name, lambda full: await_one(host, full))]
    else:  # a wrong name fails before any wait begins
        ids = [(host, by_prefix(host, name, Golem(host=host).session).id) for host, name in chosen]
        results = side_by_side(list(dict.fromkeys(ids)), await_one)
    for result in results:
        if not isinstance(result, SessionInfo):
            status = report(result, status)
            continue
        if result.queued and result.state != "working":
            warn(f"{counted(len(result.queued), 'queued message')} not delivered; see `golemctl queue {result.name}`")
        print_json(result) if json else print(*[result.name] * (not is_alone), result.state, flush=True)
        if first_only:
            status = 0
            break
    signal.setitimer(signal.ITIMER_REAL, 0)
    return status


def _parse_states(given: list[str]) -> list[State]:
    wanted = [state.strip().lower() for words in given for state in words.split(",")]
    if unknown := [state for state in wanted if state not in _STATES]:
        raise CommandError(f"{unknown[0]!r} is not a state; use any of {', '.join(_STATES)}", WRONG_USAGE)
    return cast(list[State], wanted)


def _parse_pattern(text: str | None) -> re.Pattern[str] | None:
    try:
        return None if text is None else re.compile(text, re.MULTILINE)
    except (re.error, OverflowError, RecursionError) as error:
        raise CommandError(
            f"--text is not a regular expression ({error}); put \\ before ( [ * ?", WRONG_USAGE
        ) from None


def _give_up(*_: object) -> None:
    raise CommandError("the time ran out; the daemon or the --text pattern is slow", TIMED_OUT)
