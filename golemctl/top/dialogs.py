"""The questions that `top` asks. Esc cancels each."""

from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Input, Label, OptionList


class _Dialog(ModalScreen[str | None]):
    DEFAULT_CSS = """
    _Dialog { align: center middle; }
    _Dialog > Vertical { width: 90%; max-width: 100; height: auto; border: round; padding: 0 1; background: $surface; }
    _Dialog Label { width: 100%; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [("escape", "dismiss(None)", "Cancel")]


class AskText(_Dialog):
    def __init__(self, question: str, value: str = "", *, secret: bool = False) -> None:
        super().__init__()
        self._question, self._input = question, Input(value, password=secret)

    def compose(self) -> ComposeResult:
        yield Vertical(Label(Text(self._question)), self._input)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.dismiss(event.value)


class AskChoice(_Dialog):
    def __init__(self, question: str, labels: dict[str, str]) -> None:
        """The result is the chosen label's key."""
        super().__init__()
        self._question, self._labels = question, labels

    def compose(self) -> ComposeResult:
        yield Vertical(Label(Text(self._question)), OptionList(*map(Text, self._labels.values())))

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(list(self._labels)[event.option_index])
