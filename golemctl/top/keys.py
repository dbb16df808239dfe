"""Every key of `top`, in one table from which the bindings, the footer and the help are made."""

from typing import NamedTuple

from rich.cells import cell_len
from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Footer


class Key(NamedTuple):
    keys: str  # as Textual names them
    command: str
    shown: str = ""  # in the help
    help: str = ""
    footer: str = ""


GROUPS = {
    "Answer": [
        Key("", "", "1-9", "choose or tick that option; a click on it does the same"),
        Key("y", "begin_yes", "y", "begin to type an answer, such as yes"),
        Key("a", "submit", "a", "submit the ticks"),
        Key("w", "with_text", "w", "give text with the next answer, such as the reason for a No"),
        Key("space", "read_on", "Space", "read on in a long prompt; only what has been shown can be approved"),
    ],
    "Drive": [
        Key("enter", "attach", "Enter", "attach, until Ctrl-\\ d; a double click does the same", "attach"),
        Key("s", "send", "s", "send a message, or type an answer or a secret", "send"),
        Key("e", "enqueue", "e", "queue a message for when the session is next ready", "queue"),
        Key("c", "show_queue", "c", "see what is queued and why it waits, and cancel a message"),
        Key("i", "interrupt", "i", "interrupt the turn", "stop"),
        Key("f", "focus", "f", "bring up the terminal that shows the session", "focus"),
    ],
    "Look": [
        Key("up", "up", "↑ ↓ j", "select a session; Home and End go to the first and the last"),
        Key("down,j", "down"),
        Key("home", "first"),
        Key("end", "last"),
        Key("tab", "next_in_need", "Tab", "select the next session that needs you", "next"),
        Key("v", "next_view", "v V", "preview the screen, the last reply, the diff or the details", "view"),
        Key("V", "previous_view"),
        Key("pagedown", "page_down", "PgUp PgDn", "turn the pages of a long prompt, or else of the preview"),
        Key("pageup", "page_up"),
        Key("J,shift+down", "scroll_down", "K J ← →", "scroll the preview; the wheel scrolls what is under it"),
        Key("K,shift+up", "scroll_up"),
        Key("left", "scroll_left"),
        Key("right", "scroll_right"),
        Key("z", "zoom", "z", "give the preview the window, or take it back", "zoom"),
        Key("slash", "filter", "/", "show only the sessions with some text", "filter"),
        Key("escape", "back", "Esc", "clear the message, or else the zoom, or else the filter"),
    ],
    "Manage": [
        Key("x", "seen", "x X", "mark the session as seen, or all sessions", "seen"),
        Key("X", "all_seen"),
        Key("m", "mute", "m M", "mute or unmute the session, or all sessions", "mute"),
        Key("M", "mute_all"),
        Key("n", "start", "n", "start a command in the session's folder", "new"),
        Key("r", "rename", "r", "rename", "rename"),
        Key("R", "restart", "R", "restart an exited session, afresh or in its conversation", "restart"),
        Key("k", "kill", "k", "kill, or remove an exited session", "kill"),
        Key("t", "tool", "t", "run a manual tool", "tool"),
        Key("question_mark", "help", "?", "show this help", "help"),
        Key("q,ctrl+c", "quit", "q", "quit; the sessions go on", "quit"),
    ],
}
_MOST_USEFUL = ("help", "quit", "attach", "send", "next", "view", "queue", "seen", "mute", "filter", "stop", "kill")


def bindings() -> list[BindingType]:
    """Return bindings with priority, which Textual runs strictly in the order of the keys."""
    listed = [key for group in GROUPS.values() for key in group if key.keys]
    return [
        *(Binding(str(digit), f"digit('{digit}')", show=False, priority=True) for digit in range(10)),
        *(
            Binding(
                key.keys,
                f"command('{key.command}')",
                key.footer,
                bool(key.footer),
                key.shown.split(" ")[0],
                priority=True,
            )
            for key in listed
        ),
    ]


def help_text() -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(no_wrap=True)
    for heading, group in GROUPS.items():
        table.add_row(Text(heading, "underline"))
        for key in group:
            if key.help:
                table.add_row(Text(key.shown, "bold"), Text(key.help))
    return table


class KeyFooter(Footer):
    """It shows as many whole keys as fit, the most useful first. The help has them all."""

    def compose(self) -> ComposeResult:
        keys = {getattr(key, "description", ""): key for key in super().compose()}
        room, kept = self.app.size.width + 2, set()
        for words in [*(words for words in _MOST_USEFUL if words in keys), *(w for w in keys if w not in _MOST_USEFUL)]:
            room -= cell_len(f"{getattr(keys[words], 'key_display', '')} {words}  ")
            if room >= 0:
                kept.add(words)
        yield from (key for words, key in keys.items() if words in kept)

    def on_resize(self) -> None:
        self.refresh(recompose=True)
