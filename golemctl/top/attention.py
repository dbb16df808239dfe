"""Seen and mute, for one session or for all on every host that is up."""

from collections.abc import Callable
from functools import partial

from golemctl.listing import describe_mute
from golemctl.top.context import Context
from golemctl.top.dialogs import AskChoice, AskText, Choice
from golemctl.top.requests import golem_on
from golemd.client import ClientError, Golem, SessionInfo
from golemd.protocol.text import parse_duration

_LENGTHS = {"For 15 minutes": 900, "For 1 hour": 3600, "Until unmuted": None}


def mark_seen(top: Context, session: SessionInfo | None = None) -> None:
    if session and (session.prompt or session.queue_problem):
        why = "asks a question" if session.prompt else "has a queued message on hold"
        top.status.say(f"{session.name} still {why}; m holds its alert back.")
    else:
        _act(top, session, "Marking {} as seen", Golem.seen)


def mute(top: Context, session: SessionInfo | None = None) -> None:
    def mute_for(seconds: float | None) -> None:
        _act(top, session, "Muting {}", partial(Golem.mute, seconds=seconds))

    def ask_length(problem: str = "", text: str = "") -> None:
        top.ask(AskText(f"{problem}For how long? Give a time such as 90s, 45m, 1h30m or 2d.", take_length, text))

    def take_length(text: str) -> None:
        if seconds := parse_duration(text):
            mute_for(seconds)
        else:
            ask_length("That is no length of time. ", text)

    choices: list[Choice] = [(label, partial(mute_for, seconds)) for label, seconds in _LENGTHS.items()]
    choices.append(("For another time…", ask_length))
    if any(each.muted_until for each in ([session] if session else top.inbox.sessions)):
        choices.insert(0, ("Unmute", partial(_act, top, session, "Unmuting {}", Golem.unmute)))
    state = f" (now {describe_mute(session)})" if session and session.muted_until else ""
    top.ask(AskChoice(f"Mute {session.name if session else 'all sessions'}{state}", choices))


def _act(top: Context, session: SessionInfo | None, doing: str, request: Callable[[Golem, str | None], object]) -> None:
    if session:
        top.requests.act(doing.format(session.name), lambda: request(golem_on(session.host), session.id))
        return
    problems = {host: source.problem for host, source in top.inbox.sources.items()}

    def everywhere() -> str:
        for host in [host for host, problem in problems.items() if not problem]:
            try:
                request(golem_on(host), None)
            except ClientError as error:
                problems[host] = str(error)
        missed = "; ".join(f"not on {host or 'this machine'} ({why})" for host, why in problems.items() if why)
        if all(problems.values()):
            raise ClientError(missed)
        return missed

    top.requests.act(doing.format("all sessions"), everywhere)
