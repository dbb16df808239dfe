"""The questions that `top` asks. Esc cancels each. A dialog knows nothing of the selection, which may change."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial
from typing import ClassVar

from rich.console import RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Label, OptionList, Static

from golemctl.top.fields import SecretField, TextField
from golemd.protocol.text import plain_lines, printable

Choice = tuple[str, Callable[[], object] | None]  # a label, and what choosing it does


class Dialog(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [("escape,ctrl+c", "cancel")]

    def __init__(self, question: str, body: Widget, keys: str) -> None:
        super().__init__()
        self.takes_keys = asyncio.Event()
        self._label, self._body, self._keys = Label(Text(plain_lines(question))), body, keys

    def compose(self) -> ComposeResult:
        box = Vertical(self._label, self._body)
        box.border_subtitle = self._keys
        yield box

    def on_mount(self) -> None:
        self.set_focus(self._body)
        self.takes_keys.set()

    def action_cancel(self) -> None:
        self._close(None)

    def _close(self, then: Callable[[], object] | None) -> None:
        """Close, and act at once: if another dialog follows, no key in between may count as a command."""
        if self.app.screen is self:
            self.dismiss()
            if then:
                then()


class AskText(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [("enter", "submit")]

    def __init__(
        self,
        question: str,
        then: Callable[[str], object],
        text: str = "",
        *,
        secret: bool = False,
        on_cancel: Callable[[str], object] | None = None,
    ) -> None:
        self._field, self._then, self._on_cancel = SecretField(text) if secret else TextField(text), then, on_cancel
        super().__init__(question, self._field, "Enter confirms, Esc cancels")

    def action_cancel(self) -> None:
        self._close(self._on_cancel and partial(self._on_cancel, self._field.text))

    def action_submit(self) -> None:
        self._close(lambda: self._then(self._field.text))


class AskChoice(Dialog):
    def __init__(self, question: str, choices: Sequence[Choice]) -> None:
        self._list, self._choices = OptionList(*_labels(choices), compact=True), list(choices)
        super().__init__(question, self._list, "Enter chooses, Esc cancels")

    def extend(self, question: str, choices: Sequence[Choice] = ()) -> None:
        """Add what had to be fetched. The choices that are there keep their places."""
        self._label.update(Text(plain_lines(question)))
        self._choices += choices
        self._list.add_options(_labels(choices))
        if self._choices and self._list.highlighted is None:
            self._list.highlighted = 0

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self._close(self._choices[event.option_index][1])


class Help(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [("question_mark,q,enter", "cancel"), ("space", "page_down")]

    def __init__(self, text: RenderableType) -> None:
        super().__init__("Keys", VerticalScroll(Static(text)), "The arrows scroll, Esc closes")

    def action_page_down(self) -> None:
        self._body.scroll_page_down(animate=False)


def _labels(choices: Sequence[Choice]) -> list[Text]:
    return [Text(plain_lines(printable(label))) for label, _ in choices]
