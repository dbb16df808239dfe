"""Input for a worker. It goes over the worker's own connection, where each message is acknowledged."""

import trio

from golemd.protocol import ui
from golemd.sessions.input.typist import Typist
from golemd.sessions.worker_link import WorkerLink
from golemd.timing import TIMING


async def deliver_message(typist: Typist, link: WorkerLink, text: str) -> None:
    origin = typist.origin.actor.origin
    waiting = set(link.requests)
    await _deliver(typist, link, ui.UserInput(text, origin=origin))
    if link.status and not link.status.busy:
        await _until_closed(typist, link, waiting)


async def deliver_answer(typist: Typist, link: WorkerLink, answer: str | int) -> None:
    """`answer` is text, or an option's index."""
    request, session = link.question, typist.session
    assert request
    if isinstance(request, ui.ApprovalRequest):
        assert isinstance(answer, int)
        decision, text = list(ui.DECISIONS.items())[answer]
        reply: ui.ToWorker = ui.ApprovalReply(request.id, decision)
    else:
        text = request.options[answer] if isinstance(answer, int) else answer
        reply = ui.UserInput(text, request.id, typist.origin.actor.origin)
    with session.answer_note.given(typist.origin, text):
        await _deliver(typist, link, reply)
    await _until_closed(typist, link, {request.id})


async def deliver_interrupt(typist: Typist, link: WorkerLink) -> None:
    with typist.session.answer_note.given(typist.origin, "(interrupt)"):
        await _deliver(typist, link, ui.InterruptRequest())


async def _until_closed(typist: Typist, link: WorkerLink, requests: set[str]) -> None:
    """So that whoever looks next does not find the state from before."""
    with trio.move_on_after(TIMING.confirm):
        while requests & set(link.requests) and not typist.session.has_exited:
            await typist.session.next_look()


async def _deliver(typist: Typist, link: WorkerLink, message: ui.ToWorker) -> None:
    session = typist.session
    session.observer.answering(session)
    session.observer.attended(session, typed=False)
    if not (await link.request(message, TIMING.confirm)).accepted:
        raise typist.failure(f"that prompt of {session.name} has just been answered elsewhere")
    typist.has_typed = True
