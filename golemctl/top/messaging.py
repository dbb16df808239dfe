"""Sending a message, queueing one, and cancelling what is queued."""

from functools import partial

from golemctl.top.context import CHOICE, SLIPPED, Context
from golemctl.top.dialogs import AskChoice, Choice
from golemctl.top.feeds import host_named
from golemctl.top.requests import golem_on
from golemd.client.blocking import connect
from golemd.protocol import messages
from golemd.protocol.model import Queued, SessionInfo
from golemd.protocol.text import counted


def send(top: Context, session: SessionInfo, *, queues: bool = False) -> None:
    draft, has_slipped, golem = (session.id, "message"), top.has_slipped, golem_on(session.host)

    def take(text: str) -> None:
        now = top.inbox.find(session.id)
        keep = top.keeper(draft, text, "e" if now and now.prompt else "s or e")
        if not text.strip():
            top.status.say("Nothing was sent, since no text was given.")
        elif has_slipped:
            top.status.complain(f"Nothing was sent. {SLIPPED}. You wrote: {text}")
        elif queues:
            top.requests.act(f"Queueing for {session.name}", lambda: golem.enqueue(session.id, text), keep)
        elif now and now.prompt:
            why = f"{session.name} has asked something meanwhile, and might take it as the answer"
            top.status.complain(f"Nothing was sent: {why}. {keep()}")
        else:
            top.requests.act(f"Sending to {session.name}", lambda: golem.send(session.id, text), keep)

    question = f"Message {'to queue ' * queues}for {session.name} (Ctrl-J starts a new line)"
    if session.state == "working" and not queues:
        question += "\nIt is working, so this is sent after its turn, if top still runs. With e, the daemon keeps it."
    # An answer that came too late is as good as a message, unless its question is still open.
    open_prompt = session.prompt.id if session.prompt else None
    for late in [key for key in top.drafts if key[0] == session.id and key[1] not in ("message", "name", open_prompt)]:
        if not late[1].startswith(CHOICE):
            top.keeper(draft, top.drafts.pop(late), "")()
    top.ask_text(question, take, draft)


def show_queue(top: Context, session: SessionInfo) -> None:
    if not session.queued:
        top.status.say(f"Nothing is queued for {session.name}; e queues a message.")
        return
    heading = f"{counted(len(session.queued), 'message')} queued for {session.name}"
    choices: list[Choice] = [(_describe(each), partial(_cancel, top, session, each)) for each in session.queued]
    top.ask(dialog := AskChoice(heading, [("Keep the queue as it is", None), *choices]))

    def read() -> messages.Queue:
        with connect(host=host_named(session.host)) as client:
            return client.request(messages.ReadQueue(session.id), messages.Queue)

    def explain(queue: messages.Queue) -> None:
        if queue.session.queue_problem:
            dialog.extend(f"{heading}\nA message on hold keeps the later ones back until it is cancelled.")
        elif queue.obstacle:
            dialog.extend(f"{heading}\nWaiting, because {queue.obstacle}.")

    top.requests.fetch(read, explain, top.status.complain)


def _describe(message: Queued) -> str:
    text = (message.text or "(its text is lost)").replace("\n", " ↵ ")
    return f"Cancel: {text}" + (f"\n  On hold: {message.problem}" if message.problem else "")


def _cancel(top: Context, session: SessionInfo, message: Queued) -> None:
    golem = golem_on(session.host)
    top.requests.act(f"Cancelling a message for {session.name}", lambda: golem.queue(session.id, cancel=message.id))
