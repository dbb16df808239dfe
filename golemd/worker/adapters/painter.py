"""What the terminal adapter prints. Text from models, tools and users is never markup, and never moves the cursor."""

import re
from typing import TextIO

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.segment import SegmentLines
from rich.spinner import Spinner
from rich.text import Text

from golemd.protocol import ui
from golemd.protocol.text import one_line, plain_lines

_FENCE = re.compile(r" {0,3}(`{3,}|~{3,})")
_MARKS = {
    "done": ("✓", "green"),
    "failed": ("✗", "red"),
    "denied": ("✗", "yellow"),
    "interrupted": ("■", "yellow"),
    "abandoned": ("■", "yellow"),
}
_ROLE_STYLES = {"user": "bold", "notice": "dim", "error": "red", "result": ""}
_DIFF_STYLES = {"+++": "bold", "---": "bold", "+": "green", "-": "red", "@@": "cyan"}
_WORKING = "Working (esc to interrupt)"
_SHOWN_TASKS = 8
_LIVE_CHARACTERS = 4000


class Painter:
    def __init__(self, file: TextIO) -> None:
        self.console = Console(file=file, markup=False, emoji=False, highlight=False)
        self._running: dict[str, ui.TaskProgress] = {}
        self._unfinished = ""  # the end of a streaming message, from the start of its last block
        self._live: Live | None = None
        self._spinner = Spinner("dots", Text(_WORKING, style="dim"))

    def message(self, message: ui.ChatMessage) -> None:
        if message.role != "assistant":
            text = _safe(message.text)
            lead = {"user": "> ", "error": "Error: "}.get(message.role, "")
            shown = lead + (text.replace("\n", "\n  ") if message.role == "user" else text)
            self.console.print(Text(shown, style=_ROLE_STYLES[message.role]), soft_wrap=True)
            return
        text = self._unfinished + message.text
        cut = _end_of_finished_blocks(text) if message.partial else len(text)
        self._unfinished = text[cut:]
        if text[:cut].strip():
            self.console.print(_markdown(text[:cut]))
            self.console.print()

    def diff(self, diff: ui.Diff) -> None:
        for line in _safe(diff.text).rstrip("\n").split("\n"):
            style = next((style for start, style in _DIFF_STYLES.items() if line.startswith(start)), "")
            self.console.print(Text(line, style=style), soft_wrap=True)

    def progress(self, task: ui.TaskProgress) -> None:
        if task.state == "running":
            self._running[task.id] = task
            return
        self._running.pop(task.id, None)
        mark, colour = _MARKS[task.state]
        lines = task.detail.strip().split("\n")
        more = f" (+{len(lines) - 1} lines)" if len(lines) > 1 else ""
        detail = (
            one_line(lines[-1 if task.state == "failed" else 0].strip(), 60 if task.state == "done" else 300) + more
        )
        note = (f"  {detail}" if detail else "", "dim")
        self.console.print(Text.assemble("  " * task.depth, (mark, colour), f" {task.title}", note), soft_wrap=True)

    def approval(self, request: ui.ApprovalRequest) -> None:
        if request.details:
            self.console.print(Text(_safe(request.details), style="cyan"), soft_wrap=True)
        if request.diff:
            self.diff(request.diff)
        self.console.print(Text(one_line(request.question), style="bold yellow"), soft_wrap=True)

    def set_footnote(self, text: str) -> None:
        """Show `text` beside the spinner."""
        self._spinner.update(text=Text(f"{_WORKING} · {text}" if text else _WORKING, style="dim"))

    def animate(self) -> None:
        """Draw the next frame of what is still changing, under all that is final."""
        if not self._live:
            self._live = Live(console=self.console, auto_refresh=False, transient=True, get_renderable=self._changing)
            self._live.start()
        self._live.refresh()

    def stop_animating(self) -> None:
        if self._live:
            self._live.stop()
            self._live = None

    def _changing(self) -> RenderableType:
        tasks = [Text(f"{'  ' * task.depth}… {task.title}", "dim", no_wrap=True) for task in self._tree(None)]
        parts: list[RenderableType] = [*tasks[-_SHOWN_TASKS:], self._spinner]
        if self._unfinished.strip():
            rows = self.console.render_lines(_markdown(self._unfinished[-_LIVE_CHARACTERS:]), pad=False)
            parts.insert(0, SegmentLines(rows[-max(self.console.height - len(parts) - 2, 1) :], new_lines=True))
        return Group(*parts)

    def _tree(self, parent: str | None) -> list[ui.TaskProgress]:
        children = [task for task in self._running.values() if task.parent == parent]
        return [task for child in children for task in (child, *self._tree(child.id))]


def _safe(text: str) -> str:
    return plain_lines(text.replace("\r\n", "\n").expandtabs(4))


def _markdown(text: str) -> RenderableType:
    """Render Markdown, keeping HTML and single line breaks as they were written."""
    from markdown_it import MarkdownIt
    from rich.markdown import Markdown

    rendered = Markdown("", code_theme="ansi_dark", hyperlinks=False)
    rendered.parsed = MarkdownIt("commonmark", {"html": False}).enable(["strikethrough", "table"]).parse(_safe(text))
    for token in (child for block in rendered.parsed for child in block.children or ()):
        token.type = "hardbreak" if token.type == "softbreak" else token.type
        token.content = plain_lines(token.content)  # an entity such as &#27; has been decoded by now
    return rendered


def _end_of_finished_blocks(text: str) -> int:
    """The start of the last line that follows a blank one, outside a code fence, and is not indented."""
    cut = at = 0
    fence, after_blank = "", False
    for line in text.splitlines(keepends=True):
        if after_blank and not fence and line[0] not in " \t\r\n":
            cut = at
        if (found := _FENCE.match(line)) and found[1].startswith(fence):
            fence = "" if fence else found[1]
        at, after_blank = at + len(line), not line.strip()
    return cut
