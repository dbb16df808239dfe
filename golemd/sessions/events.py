"""What a session tells the rest of the daemon. Events are plain data, and carry no live object."""

from collections.abc import Callable

from msgspec import Struct

from golemd.protocol.model import HistoryEntry, SessionInfo
from golemd.store.record import AlertNote


class Appeared(Struct, frozen=True):
    session: SessionInfo
    adopted: bool  # from an earlier daemon
    alert: AlertNote | None


class Changed(Struct, frozen=True):
    session: SessionInfo
    is_new_state: bool  # or else only its error is new
    ends_turn: bool  # a turn ended by itself


class TurnEnded(Struct, frozen=True):
    """A turn ended without an error, and its reply is known. No program was waiting for it."""

    session: SessionInfo
    worked: float
    wants_user: bool  # however short it was: nobody watched it, and it had a prompt or ends in a question


class Updated(Struct, frozen=True):
    """Its task, reply, conversation, changes, queue or unseen mark is new."""

    session: SessionInfo


class MuteChanged(Struct, frozen=True):
    session: SessionInfo


class QueueHeld(Struct, frozen=True):
    session: SessionInfo


class Redrawn(Struct, frozen=True):
    """The open prompt has a new id or other ticks, but is no new call for the user."""

    session: SessionInfo


class Exited(Struct, frozen=True):
    session: SessionInfo
    is_expected: bool  # the user ended it, or was watching


class Renamed(Struct, frozen=True):
    session: SessionInfo
    previous: str


class Removed(Struct, frozen=True):
    session: SessionInfo


class PromptClosed(Struct, frozen=True):
    entry: HistoryEntry


class Attended(Struct, frozen=True):
    """Someone attached, or gave it input."""

    session_id: str
    typed: bool  # at an attached terminal
    answering: bool  # the input went to an open prompt
    was_unseen: bool


class FocusChanged(Struct, frozen=True):
    session_id: str
    focused: bool


_OfWork = Changed | Redrawn | TurnEnded | Updated | QueueHeld | PromptClosed
Event = _OfWork | Appeared | Exited | Renamed | Removed | Attended | FocusChanged | MuteChanged
Listener = Callable[[Event], None]  # it must not block
