"""What the commands of `top` work with."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from textual.app import App

from golemctl.top.dialogs import AskText, Dialog
from golemctl.top.inbox import Inbox
from golemctl.top.requests import Requests
from golemctl.top.status import Status
from golemd.protocol.model import SessionInfo

CHOICE = "choice "  # starts the purpose of a draft that names an option, and so is of no use to another prompt
SLIPPED = "The selected session had just left the list, and another was selected"


@dataclass
class Context:
    app: App[None]
    inbox: Inbox
    status: Status
    requests: Requests
    pressed_at: float = 0.0  # when the present key or click was read, which may be long before it is acted on
    drafts: dict[tuple[str, str], str] = field(default_factory=dict)  # text that was not sent, by session and purpose

    def ask(self, dialog: Dialog) -> None:
        self.app.push_screen(dialog)

    @property
    def has_slipped(self) -> bool:
        """Whether the present key may have been meant for a session that has just left the list."""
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

    def ask_text(self, question: str, then: Callable[[str], object], draft: tuple[str, str]) -> None:
        """Ask for text, beginning with that draft. If the dialog is cancelled, its text is the draft again."""
        keep = partial(self._keep, draft)
        self.ask(AskText(question, then, self.drafts.pop(draft, ""), on_cancel=keep))

    def keeper(self, draft: tuple[str, str], text: str, keys: str) -> Callable[[], str]:
        """Return a function that keeps `text` for the dialog that `keys` open, and says so."""

        def keep() -> str:
            if not text:
                return ""
            if not self._is_reachable(draft):
                return f"You wrote: {text}"
            self._keep(draft, text)
            return f"Your text is kept; {keys} brings it back."

        return keep

    @property
    def has_drafts(self) -> bool:
        return any(self._is_reachable(draft) and not draft[1].startswith(CHOICE) for draft in self.drafts)

    def _keep(self, draft: tuple[str, str], text: str) -> None:
        if text:
            self.drafts[draft] = "\n".join(filter(None, [self.drafts.get(draft), text]))

    def _is_reachable(self, draft: tuple[str, str]) -> bool:
        """Whether its session is listed, or may be again when a daemon is back."""
        is_unsure = any(source.problem for source in self.inbox.sources.values())
        return not draft[0] or is_unsure or self.inbox.find(draft[0]) is not None
