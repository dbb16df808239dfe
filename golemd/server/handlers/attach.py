"""The attach stream: one terminal, shown one session at a time."""

import math
import time
from typing import ClassVar

import trio

from golemd.errors import SessionError
from golemd.protocol import messages
from golemd.protocol.framing import ProtocolError
from golemd.protocol.model import RenamedEvent, Size
from golemd.server.connection import ClientGoneError
from golemd.server.context import Context
from golemd.sessions.attach.attachment import Attachment, Update
from golemd.sessions.attach.text_attachment import TextAttachment
from golemd.sessions.session import Session
from golemd.timing import TIMING

_RESIZE_PAUSE, _RESIZE_LIMIT = 4, 50  # in times what the last resize took


class Viewing:
    """One client's attach stream. Call `join`, then `stream`, which leaves the session again."""

    _all: ClassVar[set["Viewing"]] = set()

    def __init__(self, context: Context, viewer: messages.Viewer) -> None:
        self._registry, self._connection, self._viewer = context.registry, context.connection, viewer
        self._size, self._facts, self._focused = viewer.size, viewer.terminal, False
        self._session: Session
        self._attachment: Attachment
        self._context, self._origin = context, context.origin("terminal")
        self._home_agent: str | None = None  # who was typing into the client's own session when it was last traced
        self._joined = 0
        self._resized_at, self._resize_seconds = -math.inf, 0.0
        self._waiting = trio.CancelScope()

    @property
    def agent(self) -> str | None:
        return self._origin.agent

    def choose(self, name: str | None) -> Session:
        """Return the named session, or else the one that needs the user most. Raises SessionError."""
        if name is not None:
            session = self._registry.find(name)
            if self._would_loop(session):
                raise SessionError(
                    f"cannot attach to {session.name} from inside it; "
                    "use another terminal, or unset GOLEMD_SESSION_ID if this one only inherited it"
                )
            return session
        sessions = [session for session in self._registry.by_urgency() if not self._would_loop(session)]
        live = [session for session in sessions if not session.has_exited]
        if waiting := [session for session in sessions if session.needs_you]:
            return min(waiting, key=lambda session: self._registry.mutes.table.until(session.id) is not None)
        if len(live) == 1:
            return live[0]
        hint = f"name one of {', '.join(s.name for s in live[:10])}" if live else "start one with `golemctl run -- CMD`"
        raise SessionError(f"no session needs you; {hint}", "not_found")

    def join(self, session: Session, *, history: bool = True) -> None:
        viewer = self._viewer
        self._session = session
        if viewer.as_text:
            self._attachment = TextAttachment(
                session.terminal, lambda: session.driver.is_at_rest, read_only=viewer.read_only
            )
        else:
            self._attachment = Attachment(
                self._size,
                read_only=viewer.read_only,
                keep_size=viewer.keep_size,
                is_pipe=viewer.is_pipe,
                history=history,
            )
        outer = next((s.id for s in self._registry.sessions.values() if self._is_on_terminal_of(s)), None)
        self._attachment.place, self._attachment.inside = viewer.place, outer
        self._joined += 1
        self._offer_agent(viewer.ssh_agent)
        session.controls.join(self._attachment, self._facts)
        if self._focused:
            session.controls.focus(self._attachment, True)

    async def stream(self, notice: str = "") -> None:
        if notice:
            self._attachment.notice(notice)
        self._all.add(self)
        try:
            async with trio.open_nursery() as tasks:
                tasks.start_soon(self._listen)
                await self._show()
                tasks.cancel_scope.cancel()
        finally:
            self._all.discard(self)
            self._session.controls.leave(self._attachment)

    async def _show(self) -> None:
        announced = None
        while True:
            session, attachment = self._session, self._attachment
            if attachment is not announced:
                announced = attachment
                await self._connection.send(messages.Attached(session.info()))
                self._connection.is_streaming = True
                continue
            update = None
            with trio.CancelScope() as self._waiting:
                attachment.shortcut = self._pass_on
                update = await attachment.next_update(session.terminal.screen)
            attachment.shortcut = None
            if not update:
                await self._connection.flush()
            else:
                await self._connection.send(_as_message(update, session))
                if update.kind == "exited":
                    return

    def _pass_on(self, output: bytes) -> None:
        if self._connection.send_at_once(messages.Output(output)):
            self._attachment.shortcut = None
            self._waiting.cancel()

    async def _listen(self) -> None:
        while True:
            message: messages.ClientMessage | None = await self._connection.receive()
            if isinstance(message, messages.Resize) and not (message := await self._follow_resizes(message.size)):
                continue
            controls, attachment = self._session.controls, self._attachment
            match message:
                case messages.Input() | messages.EndOfInput():
                    await self._take_input(message)
                case messages.Leave():
                    self._session.terminal.drain()
                    attachment.end()
                case messages.Progress():
                    attachment.note_progress()
                case messages.Focus():
                    self._focused = message.focused
                    controls.focus(attachment, message.focused)
                case messages.Learnt():
                    self._facts = message.terminal
                    controls.learn(attachment, message.terminal)
                    self._offer_agent(message.ssh_agent)
                case messages.ShowNotice():
                    attachment.notice(message.text)
                case messages.NextSession():
                    self._move_on()
                case _:
                    raise ProtocolError(f"{type(message).__name__} does not belong in an attach stream")

    def _offer_agent(self, ssh_agent: bytes | None) -> None:
        if ssh_agent and not (self._viewer.read_only or self._origin.agent):
            self._registry.ssh_agents.offer(self._session.id, ssh_agent)

    async def _follow_resizes(self, size: Size) -> messages.ClientMessage | None:
        """Take the last of a run of sizes, and return the message that ended the run, if one did.

        A resize rewraps the whole history while all other sessions wait. So one that closely follows another is put
        off until the sizes pause, and the slower the last one was, the longer.
        """
        following, pause = None, _RESIZE_PAUSE * self._resize_seconds
        limit = self._resized_at + _RESIZE_LIMIT * self._resize_seconds
        while not following and (self._connection.buffered() or trio.current_time() < limit):
            if not self._connection.buffered():
                await trio.sleep(pause)
            with trio.move_on_after(math.inf if self._connection.buffered() else TIMING.first_poll) as wait:
                following = await self._connection.receive()
            if wait.cancelled_caught:
                break
            if isinstance(following, messages.Resize):
                size, following = following.size, None
        await trio.sleep_until(self._resized_at + pause)  # keys between the sizes must not hurry them
        self._size, started = size, trio.current_time()
        self._session.controls.resize(self._attachment, size)
        self._resized_at = trio.current_time()
        self._resize_seconds = self._resized_at - started
        return following

    async def _take_input(self, keys: messages.Input | messages.EndOfInput) -> None:
        session, attachment = self._session, self._attachment
        home = self._registry.sessions.get(self._origin.home or "")
        if home and home.authors.present_agent != self._home_agent:  # its keys come through that session
            self._home_agent, self._origin = home.authors.present_agent, self._context.origin("terminal")
        if refusal := self._refusal():
            await self._connection.send(refusal)
        elif isinstance(keys, messages.EndOfInput):
            if session.terminal.pty and not attachment.read_only:
                session.terminal.pty.end_input()
        elif not self._is_blind(keys):
            session.controls.input(attachment, keys.data, self._origin, typed=keys.typed, paste_open=keys.paste_open)
            await self._wait_for_program()

    def _is_blind(self, keys: messages.Input) -> bool:
        """Whether the keys were typed before the user could see the question that they would answer."""
        return keys.drawn is not None and keys.drawn < self._joined and self._session.state == "blocked"

    def _refusal(self) -> messages.Failure | None:
        """Return why this client may not type now. An agent gains nothing by attaching instead of sending."""
        session = self._session
        if not self._origin.agent or session.has_exited or self._attachment.read_only:
            return None
        try:
            self._origin.check_may_type(session.access)
            if self._origin.may_answer(session.access):
                return None
            session.terminal.drain()
            session.terminal.look()
            if session.snapshot.question:
                self._origin.check_may_answer(session.access)
        except SessionError as error:
            return messages.Failure(str(error), error.code)
        return None

    async def _wait_for_program(self) -> None:
        """Stop taking input that the program is not reading, but still notice a client that leaves."""
        while (pty := self._session.terminal.pty) and pty.is_backed_up:
            with trio.move_on_after(TIMING.hang_up_poll):
                await pty.wait_for_room()
            if self._connection.has_hung_up:
                raise ClientGoneError

    def _move_on(self) -> None:
        """Go to the next of the sessions that need the user, in the order of the list."""
        waiting = [
            s for s in self._registry.by_urgency() if s.needs_you and (s is self._session or not self._would_loop(s))
        ]
        place = waiting.index(self._session) if self._session in waiting else -1
        others = waiting[place + 1 :] + waiting[: max(place, 0)]
        if not (live := [session for session in others if not session.has_exited]):
            ended = f"; {', '.join(session.name for session in others)} exited" if others else ""
            self._attachment.notice(f"No other session is waiting for you{ended}")
            return
        self._attachment.shortcut = None
        self._session.controls.leave(self._attachment)
        self.join(live[0])
        self._waiting.cancel()

    def _is_inside(self, session: Session) -> bool:
        return not session.has_exited and (self._viewer.inside == session.id or self._is_on_terminal_of(session))

    def _is_on_terminal_of(self, session: Session) -> bool:
        device, pty = self._viewer.device, session.terminal.pty
        return device is not None and pty is not None and device == pty.device

    def _would_loop(self, session: Session) -> bool:
        """Whether what this viewer draws would come back to it, through the session or one that it shows."""
        reached, waiting = {session}, [session]
        while waiting:
            shown = waiting.pop()
            if self._is_inside(shown):
                return True
            nested = {other._session for other in self._all if other is not self and other._is_inside(shown)} - reached
            reached |= nested
            waiting += nested
        return False


async def attach(context: Context, request: messages.Attach) -> None:
    viewing = Viewing(context, request.viewer)
    viewing.join(viewing.choose(request.session), history=request.history)
    await viewing.stream()


def _as_message(update: Update, session: Session) -> messages.DaemonMessage:
    match update.kind:
        case "output":
            return messages.Output(update.data)
        case "redraw":
            return messages.Redraw(update.data)
        case "bell":
            return messages.Bell()
        case "renamed":
            return messages.Happened(RenamedEvent(time.time(), session.name, session.id, update.data.decode()))
        case "exited":
            return messages.Exited(session.exit_code) if session.has_exited else messages.Done()
