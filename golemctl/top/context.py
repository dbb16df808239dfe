"""What the commands of `top` work with."""

from collections.abc import Callable
from dataclasses import dataclass, field

from textual.app import App

from golemctl.top.dialogs import Dialog
from golemctl.top.inbox import Inbox
from golemctl.top.requests import Requests
from golemctl.top.status import Status
from golemd.protocol.model import SessionInfo

SLIPPED = "The selected session had just left the list, and another was selected"


@dataclass
class Context:
    app: App[None]
    inbox: Inbox
    status: Status
    requests: Requests
    pressed_at: float = 0.0  # when the present key or click was read, which may be long before it is acted on
    drafts: dict[tuple[str, str], str] = field(default_factory=dict)  # text that failed, by session and purpose

    def ask(self, dialog: Dialog) -> None:
        self.app.push_screen(dialog)

    @property
    def has_slipped(self) -> bool:
        return self.inbox.has_just_slipped(self.pressed_at)

    def with_session(self, command: Callable[["Context", SessionInfo], None], *, asks: bool = False) -> None:
        """Run `command` on the selected session, if the user can have meant that one.

        A command that `asks` for text opens its dialog in any case, or that text would be taken for commands.
        """
        if not (session := self.inbox.selected or (self.inbox.awaited if asks else None)):
            self.status.say("No session is selected.")
        elif self.has_slipped and not asks:
            self.status.say(f"Nothing was done. {SLIPPED}.")
        else:
            command(self, session)

    def keeper(self, draft: tuple[str, str], text: str, keys: str) -> Callable[[], str]:
        """Return a function that keeps `text` for the dialog that `keys` open, and says so."""

        def keep() -> str:
            if not text:
                return ""
            self.drafts[draft] = "\n".join(filter(None, [self.drafts.get(draft), text]))
            return f"Your text is kept; {keys} brings it back."

        return keep
