"""What `top` draws. Text from programs is only ever a rich Text, never markup."""

import time
from dataclasses import dataclass, field
from pathlib import Path

from rich.cells import set_cell_size
from rich.text import Text

from golemctl.listing import describe_state, describe_work
from golemd.protocol.model import SessionInfo
from golemd.protocol.text import duration, one_line

KEYS = "1-9 answer  ⏎ attach  s send  i stop  t tool  n new  k kill  / filter  q quit"
_STATE_STYLES = {"blocked": "bold red", "working": "cyan", "idle": "green", "exited": "dim"}
_COLUMNS = (("NAME", 12, 24), ("STATE", 8, 12), ("FOR", 6, 6), ("FOLDER", 9, 26), ("BRANCH", 7, 18))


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
    return [session.name, describe_state(session), waited, folder, branch, describe_work(session)]


def column_widths(rows: list[list[str]], total: int) -> list[int]:
    """Return each column's width. In a narrow window the question keeps a third of `total`."""
    widths = [
        min(max([len(title), *(len(row[n]) for row in rows)]), most) for n, (title, _, most) in enumerate(_COLUMNS)
    ]
    for index in (3, 4, 0):
        excess = sum(widths) + len(widths) + 2 - total * 2 // 3
        widths[index] = max(widths[index] - max(excess, 0), min(widths[index], _COLUMNS[index][1]))
    return [*widths, max(total - sum(widths) - len(widths) - 2, 5)]


def heading(widths: list[int]) -> Text:
    return Text(
        "  " + " ".join(map(_fitted, [*(title for title, _, _ in _COLUMNS), "QUESTION"], widths)), "bold underline"
    )


def row(session: SessionInfo, texts: list[str], widths: list[int], *, selected: bool) -> Text:
    if len(texts[3]) > widths[3]:
        texts = [*texts[:3], "…" + texts[3][1 - widths[3] :], *texts[4:]]
    line = Text("> " if selected else "  ", style=" ".join(["reverse"] * selected + ["bold"] * session.needs_you))
    for index, (text, width) in enumerate(zip(texts, widths, strict=True)):
        line.append(
            _fitted(text, width) + " " * (index < 5), "" if selected or index != 1 else _STATE_STYLES[session.state]
        )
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
