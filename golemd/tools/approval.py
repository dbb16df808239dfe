"""Deciding whether a call may go ahead: by mode, by what was remembered, or by asking, one question at a time."""

from collections.abc import Awaitable, Callable, Hashable
from typing import Literal

import trio

from golemd.protocol.ui import ApprovalRequest, Decision

ApprovalMode = Literal["interactive", "approve-all", "deny-all"]
APPROVAL_HINT = "[y]es / [n]o / [r]emember for this session: "


class Approver:
    def __init__(self, mode: ApprovalMode, ask: Callable[[ApprovalRequest], Awaitable[Decision]]) -> None:
        self.mode = mode
        self._ask = ask
        self._remembered: set[Hashable] = set()
        self._queue = trio.StrictFIFOLock()

    def knows(self, call: Hashable) -> bool | None:
        """Return whether `call` is approved, or None if somebody has to be asked."""
        if self.mode != "interactive":
            return self.mode == "approve-all"
        return True if call in self._remembered else None

    async def approves(self, call: Hashable, request: ApprovalRequest) -> bool:
        """Whether `call`, the key of a tool and its arguments, is approved. This asks the user if need be."""
        async with self._queue:
            if (known := self.knows(call)) is not None:
                return known
            decision = await self._ask(request)
            if decision == "remember":
                self._remembered.add(call)
            return decision in ("yes", "remember")


def read_decision(text: str) -> Decision:
    """Parse a typed answer. Anything unclear is no."""
    word = text.strip().lower()
    return "yes" if word in ("y", "yes", "1") else "remember" if word in ("r", "remember", "3") else "no"
