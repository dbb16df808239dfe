"""A session as `drive` sees it, for a worker. Raw keys go to its terminal, and the rest over its own connection."""

import math

import trio

from golemd.detect.snapshot import Snapshot
from golemd.drive.origin import Origin
from golemd.drive.target import Answer, Intent, Message, MovedOnError
from golemd.errors import SessionError
from golemd.protocol import messages, ui
from golemd.sessions.door import Door
from golemd.sessions.terminal import Terminal
from golemd.sessions.terminal_target import TerminalTarget
from golemd.sessions.worker_link import WorkerLink
from golemd.timing import TIMING


class WorkerTarget(TerminalTarget):
    def __init__(self, terminal: Terminal, door: Door) -> None:
        super().__init__(terminal, door)
        self.link = WorkerLink(terminal.declare)

    async def connect(self) -> None:
        with trio.move_on_after(TIMING.worker_connect):  # it is starting, or is finding a new daemon
            while not (self.link.is_connected and self.link.status):
                if error := self.exit_error:
                    raise error
                await self.next_look()
            return
        raise self._silence("does not answer", "failed")

    async def request(self, message: ui.ToWorker, seconds: float = math.inf) -> messages.Receipt:
        """Send a message after `connect`, and return its receipt. Raises SessionError."""
        if receipt := await self.link.request(message, seconds):
            return receipt
        raise self._silence("did not confirm it", "unconfirmed")

    async def deliver(self, intent: Intent, *, after: Snapshot, origin: Origin) -> bool:
        link, asked, open_requests = self.link, self.link.question, set(self.link.requests)
        if (asked.id if asked else None) != (after.prompt.id if after.prompt else None):
            raise MovedOnError
        message, answer = _as_message(intent, asked, origin)
        with self._door.delivering(origin, answer):
            if not (await self.request(message, TIMING.confirm)).accepted:
                raise MovedOnError
        if isinstance(intent, Answer) and asked:
            await self._until_closed({asked.id})
        elif isinstance(intent, Message) and link.status and not link.status.busy:
            await self._until_closed(open_requests)
        return True

    def shares_draft_with(self, origin: Origin) -> bool:
        return origin.actor.via != "web"  # the page has a draft of its own

    def _silence(self, what: str, code: messages.FailureCode) -> SessionError:
        return SessionError(f"the worker {self.access.name} {what}; see `golemctl screen {self.access.name}`", code)

    async def _until_closed(self, requests: set[str]) -> None:
        """Wait, so that whoever looks next does not find the state from before."""
        with trio.move_on_after(TIMING.confirm):
            while requests & set(self.link.requests) and not self.exit_error:
                await self.next_look()


def _as_message(
    intent: Intent, asked: ui.InputRequest | ui.ApprovalRequest | None, origin: Origin
) -> tuple[ui.ToWorker, str]:
    """Return the message for the worker, and its words for the answer log."""
    match intent, asked:
        case Message(text), _:
            return ui.UserInput(text, origin=origin.actor.origin), text
        case Answer(int(index)), ui.ApprovalRequest(id=request):
            decision, label = list(ui.DECISIONS.items())[index]
            return ui.ApprovalReply(request, decision), label
        case Answer(choice), ui.InputRequest(id=request, options=options):
            text = options[choice] if isinstance(choice, int) else choice
            return ui.UserInput(text, request, origin.actor.origin), text
        case Answer(), _:
            raise MovedOnError
    return ui.InterruptRequest(), "(interrupt)"
