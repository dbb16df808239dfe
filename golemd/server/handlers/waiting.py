"""The requests that wait for a session's state or its text."""

import contextlib
from collections.abc import Generator

from msgspec.structs import replace

from golemd.errors import deadline_after, time_limit
from golemd.protocol import messages
from golemd.server.context import Context
from golemd.sessions.session import Session
from golemd.terminal.scrollback import Scrollback


async def wait(context: Context, request: messages.Wait) -> messages.Outcome:
    session = context.registry.find(request.session)

    async def watch() -> None:
        while not _has_reached(session, request):
            if error := session.driver.target.exit_error:
                raise error
            await session.terminal.schedule.next_look()

    context.connection.is_streaming = True
    session.terminal.drain()
    session.terminal.look()
    if not _has_reached(session, request):
        with time_limit(deadline_after(request.timeout), f"{session.name} did not get there in time"):
            await context.connection.while_connected(watch)
    if "working" not in request.states:  # so that the reply is that of the turn that was waited for
        await session.recap.until_told()
    return messages.Outcome(session.info(), ready=_wants_message(session))


def _wants_message(session: Session) -> bool:
    """Whether it asks nothing. A program that reads line after line without a prompt is blocked, and yet does not."""
    seen = session.snapshot
    return not (session.has_exited or seen.is_questioning or (seen.question and seen.question.line.strip()))


def _has_reached(session: Session, request: messages.Wait) -> bool:
    if session.prompt and session.prompt.id == request.past_prompt:
        return False
    if request.at_rest:
        return session.driver.is_at_rest
    state = "working" if session.queue.is_moving else session.driver.state
    return state in request.states if request.states else state != "working"


async def follow(context: Context, request: messages.Follow) -> None:
    session = context.registry.find(request.session)
    terminal = session.terminal

    async def stream() -> None:
        terminal.drain()
        if request.picture:
            sights = _pictures(session, request.history_rows)
        else:
            sights = _lines(session, await terminal.read_history())
        with contextlib.closing(sights):
            last = None
            for sight in sights:
                if sight != last or sight.scrolled:
                    await context.connection.send(sight)
                if sight.state == "exited":
                    return
                last = replace(sight, scrolled=[], rows_above=None)
                if not session.has_exited:
                    await terminal.schedule.next_look()

    context.connection.is_streaming = True
    await context.connection.while_connected(stream)


def _lines(session: Session, text: str) -> Generator[messages.Sight, None, None]:
    """Yield `text`, which is all there is so far, and from then on the screen after the lines that are new."""
    with contextlib.closing(session.terminal.screen.bookmark()) as bookmark:
        while True:
            yield messages.Sight(text, session.info(), session.driver.state)
            text = session.terminal.screen.text(history=True, history_rows=bookmark.unread_rows)
            bookmark.advance()


def _pictures(session: Session, history_rows: int) -> Generator[messages.Sight, None, None]:
    """Yield the styled screen, with the rows that have scrolled off it."""
    with contextlib.closing(Scrollback(session.terminal.screen, history_rows)) as scrollback:
        while True:
            text = session.terminal.screen.text(ansi=True)
            yield messages.Sight(text, session.info(), session.driver.state, *scrollback.read())
