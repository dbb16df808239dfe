"""An adapter for programs and tests."""

from collections.abc import Callable

from golemd.protocol import ui
from golemd.worker.adapters.messaging import MessagingAdapter


class HeadlessAdapter(MessagingAdapter):
    """It keeps what it is shown in `events`. Give it input with `deliver`, `call_tool` and `end_input`."""

    def __init__(
        self,
        *,
        approve: Callable[[ui.ApprovalRequest], ui.Decision | None] = lambda _: "no",
        on_event: Callable[[ui.ToUser], None] = lambda _: None,
    ) -> None:
        """If `approve` returns None, the request stays open for `deliver`."""
        super().__init__()
        self.events: list[ui.ToUser] = []
        self._approve, self._on_event = approve, on_event

    def emit(self, event: ui.ToUser) -> None:
        self.events.append(event)
        self._on_event(event)
        if isinstance(event, ui.ApprovalRequest) and (decision := self._approve(event)):
            self.deliver(ui.ApprovalReply(event.id, decision))

    def end_input(self) -> None:
        self._post.send_nowait(None)
