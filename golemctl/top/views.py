"""What `top` draws. Text from programs is only ever a rich Text, never markup."""

import time
from dataclasses import dataclass, field
from pathlib import Path

from rich.cells import set_cell_size
from rich.text import Text

from golemctl.listing import OPTIONAL_HEADINGS, describe_state, describe_work, optional_cells
from golemd.protocol.model import SessionInfo
from golemd.protocol.text import duration, one_line

KEYS = "1-9 answer  ⏎ attach  s send  i stop  t tool  n new  k kill  / filter  q quit"
_STATE_STYLES = {"blocked": "bold red", "working": "cyan", "idle": "green", "exited": "dim"}
_COLUMNS = (
    ("NAME", 12, 24),
    ("STATE", 8, 12),
    ("FOR", 6, 6),
    ("FOLDER", 9, 26),
    ("BRANCH", 7, 18),
    *zip(OPTIONAL_HEADINGS, (6, 26, 10), (6, 26, 30), strict=True),
)
_FIRST_OPTIONAL = len(_COLUMNS) - len(OPTIONAL_HEADINGS)


@dataclass
class Source:
    """What is known of one daemon."""

    sessions: list[SessionInfo] = field(default_factory=list)
    branches: dict[str, str] = field(default_factory=dict)
    problem: str | None = "connecting"


def cells(session: SessionInfo, branch: str) -> list[str]:
    home = str(Path.home())
    folder = (
        "~" + session.cwd[len(home) :] if f"{session.cwd}/".startswith(f"{home}/") and not session.host else session.cwd
    )
    waited = duration(time.time() - session.since)
    return [
        session.name,
        describe_state(session),
        waited,
        folder,
        branch,
        *optional_cells(session, None),
        describe_work(session),
    ]


def column_widths(rows: list[list[str]], total: int) -> list[int]:
    """Return each column's width, 0 if it is left out. In a narrow window the question keeps a third of `total`."""
    longest = [max((len(row[n]) for row in rows), default=0) for n in range(len(_COLUMNS))]
    widths = [
        min(max(len(title), longest[n]), most) if longest[n] or n < _FIRST_OPTIONAL else 0
        for n, (title, _, most) in enumerate(_COLUMNS)
    ]

    def used() -> int:
        return sum(width + 1 for width in widths if width) + 2

    for index in (3, 4, 7, 0):
        excess = max(used() - total * 2 // 3, 0)
        widths[index] = max(widths[index] - excess, min(widths[index], _COLUMNS[index][1]))
    for index in (4, 3, 7, 6) if any(widths[_FIRST_OPTIONAL:]) else ():  # branch, folder, task and changes make way
        widths[index] *= used() <= total * 2 // 3
    return [*widths, max(total - used(), 5)]


def heading(widths: list[int]) -> Text:
    titles = zip([*(title for title, _, _ in _COLUMNS), "QUESTION OR REPLY"], widths, strict=True)
    return Text("  " + " ".join(_fitted(title, width) for title, width in titles if width), "bold underline")


def row(session: SessionInfo, texts: list[str], widths: list[int], *, selected: bool) -> Text:
    texts = [*texts[:-1], describe_work(session, widths[-1])]
    if len(texts[3]) > widths[3]:
        texts[3] = "…" + texts[3][1 - widths[3] :]
    line = Text("> " if selected else "  ", style=" ".join(["reverse"] * selected + ["bold"] * session.needs_you))
    for index, (text, width) in enumerate(zip(texts, widths, strict=True)):
        if width:
            style = "" if selected or index != 1 else _STATE_STYLES[session.state]
            line.append(_fitted(text, width) + " " * (index < len(_COLUMNS)), style)
    return line


def preview(screen: str, width: int, height: int) -> Text:
    """Return the bottom of the screen, cut to fit. Blank rows are dropped first if it is too tall."""
    lines = list(Text.from_ansi(screen).split("\n"))
    if len(lines) > height:
        lines = [line for line in lines if line.plain.strip()]
    for line in lines:
        line.truncate(width)
    return Text("\n", no_wrap=True).join(lines[-max(height, 1) :])


def _fitted(text: str, width: int) -> str:
    return set_cell_size(one_line(text, width), width)
