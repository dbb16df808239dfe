"""The fields that text is typed into."""

from textual import events
from textual.widget import Widget
from textual.widgets import Input, TextArea


class TextField(TextArea):
    """It wraps, and takes a paste of several lines whole. Enter is left to the dialog."""

    def __init__(self, text: str) -> None:
        super().__init__(text, compact=True, highlight_cursor_line=False)
        self.cursor_blink = False

    def on_mount(self) -> None:
        self.move_cursor(self.document.end)

    async def on_key(self, event: events.Key) -> None:
        if event.key in ("ctrl+j", "shift+enter", "alt+enter"):
            event.stop().prevent_default()
            self.insert("\n")
        else:
            await _act_at_once(self, event)


class SecretField(Input):
    def __init__(self, text: str) -> None:
        super().__init__(text, password=True, compact=True, select_on_focus=False)
        self.cursor_blink = False

    def on_mount(self) -> None:
        self.cursor_position = len(self.value)

    @property
    def text(self) -> str:
        return self.value

    async def on_key(self, event: events.Key) -> None:
        await _act_at_once(self, event)

    def on_paste(self, event: events.Paste) -> None:
        if len(event.text.splitlines()) > 1:  # Input would keep the first line, and nobody could see that
            event.stop().prevent_default()
            self.border_subtitle = "A secret is one line, so nothing was pasted"


async def _act_at_once(field: Widget, event: events.Key) -> None:
    """Run the key's binding now. Textual would do so later, when letters that came after a Backspace are in already."""
    if not event.is_printable and (bound := field.screen.active_bindings.get(event.key)):
        event.stop().prevent_default()
        node = field.screen if event.key in ("enter", "ctrl+c") else bound.node
        action = {"enter": "submit", "ctrl+c": "cancel"}.get(event.key, bound.binding.action)
        await field.app.run_action(action, node)
