"""The terminals attached to one session, as its output sees them."""

import trio

from golemd.protocol.model import Place
from golemd.sessions.attach.attachment import Attachment
from golemd.terminal.screen import Effects
from golemd.timing import TIMING


class Audience:
    def __init__(self) -> None:
        self.attachments: list[Attachment] = []
        self.leader: Attachment | None = None  # the writable one that attached or typed last: it sets size and pace
        self.last_places: list[Place] = []  # the shells whose terminals show how it ended

    @property
    def is_focused(self) -> bool:
        return any(attachment.focused for attachment in self.attachments)

    def is_watched(self, within_seconds: float) -> bool:
        """Whether anyone is looking. A terminal that does not report its focus counts for a while after its use."""
        recently = trio.current_time() - within_seconds
        return any(a.is_pipe or a.focused or (a.focused is None and a.last_active > recently) for a in self.attachments)

    def was_just_used(self) -> bool:
        """Whether a terminal has attached or typed a moment ago, whatever it says of its focus."""
        return any(a.last_active > trio.current_time() - TIMING.just_used for a in self.attachments)

    def show(self, effects: Effects) -> None:
        if effects.shown and self.attachments:
            self.pass_on(bytes(effects.shown), effects.rang)
        if effects.clipboard_query and self.leader:
            self.leader.show(effects.clipboard_query)

    def pass_on(self, output: bytes, rang: bool = False) -> None:
        for attachment in self.attachments:
            attachment.show(output, rang)

    async def keep_up(self) -> None:
        if self.leader:
            await self.leader.keep_up()

    def looked(self) -> None:
        for attachment in self.attachments:
            attachment.looked()

    def tell_new_name(self, previous: str) -> None:
        for attachment in self.attachments:
            attachment.tell_new_name(previous)

    def end(self) -> None:
        places = (attachment.place for attachment in self.attachments)
        self.last_places = [Place(place.machine, place.parent) for place in places if place and place.parent]
        for attachment in self.attachments:
            attachment.end()
