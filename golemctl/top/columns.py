"""What a session's row says, and how the columns share the window's width."""

import re
import time
from pathlib import Path
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from golemctl.listing import describe_state, describe_work
from golemctl.top.palette import BLUE, GREEN, GREY, RED
from golemd.protocol.model import Load, SessionInfo
from golemd.protocol.text import duration, memory_size, one_line

_STATE_STYLES = {"blocked": RED, "working": BLUE, "idle": GREEN, "exited": GREY}
_LONGEST_CELL = 300
MARGIN = 2  # for the mark of the selection


class Column(NamedTuple):
    title: str
    least: int  # it is never cut to less
    most: int
    is_optional: bool = False  # it is left out while it is empty


NAME, STATE, FOR = Column("NAME", 10, 32), Column("STATE", 20, 20), Column("FOR", 6, 6)
FOLDER, BRANCH = Column("FOLDER", 14, 28), Column("BRANCH", 6, 24, True)
CHANGES, QUEUE = Column("CHANGES", 20, 20, True), Column("QUEUE", 5, 5, True)
TASK, WHAT = Column("TASK", 8, 50, True), Column("WHAT", 12, _LONGEST_CELL)
MEMORY, CPU = Column("MEM", 5, 5, True), Column("CPU", 5, 5, True)
COLUMNS = (NAME, STATE, FOR, MEMORY, CPU, FOLDER, BRANCH, CHANGES, QUEUE, TASK, WHAT)
_FIRST_TO_GO = (CPU, MEMORY, FOR, BRANCH, CHANGES, TASK, QUEUE, WHAT)
_ROOM_FOR_FOLDER = 36  # to spare, once every other column has its least

Cells = dict[Column, str]


def cells(session: SessionInfo, branch: str) -> Cells:
    changes = session.changes
    texts = {
        NAME: session.name,
        STATE: re.sub(r"(?<=muted) .*", "", describe_state(session)),
        FOR: waited(session),
        FOLDER: folder_of(session),
        BRANCH: branch,
        CHANGES: f"+{changes.insertions} -{changes.deletions}" if changes and changes.files else "",
        QUEUE: f"{len(session.queued) or ''}{'!' * bool(session.queue_problem)}",
        TASK: session.task or "",
        WHAT: describe_work(session, _LONGEST_CELL),
    }
    return {column: one_line(text, _LONGEST_CELL) for column, text in texts.items()} | load_cells(session, None)


def load_cells(session: SessionInfo, load: Load | None) -> Cells:
    """Return the cells that change by themselves. They always fill their columns, so that the others stay put."""
    memory = memory_size(load.memory) if load else ""
    cpu = f"{load.cpu_percent}%" if load and load.cpu_percent is not None else ""
    return {MEMORY: memory.rjust(MEMORY.most), CPU: cpu.rjust(CPU.most)} if session.scope else {MEMORY: "", CPU: ""}


def waited(session: SessionInfo) -> str:
    """Say how long the state has lasted, in its largest unit alone, so that a row at rest seldom changes."""
    return re.sub(r"(?<=\D)\d.*", "", duration(time.time() - session.since))


def folder_of(session: SessionInfo) -> str:
    home = str(Path.home())
    is_at_home = f"{session.cwd}/".startswith(f"{home}/") and not session.host
    return "~" + session.cwd[len(home) :] if is_at_home else session.cwd


def searchable(session: SessionInfo, branch: str) -> str:
    return " ".join([*(text for column, text in cells(session, branch).items() if column != FOR), *session.command])


def column_widths(rows: list[Cells], total: int) -> dict[Column, int]:
    """Return the columns that `total` cells have room for, each with its width. A gap follows each."""
    longest = {column: max((cell_len(row[column]) for row in rows), default=0) for column in COLUMNS}
    wanted = {c: min(max(len(c.title), longest[c]), c.most) for c in COLUMNS if longest[c] or not c.is_optional}
    wanted[WHAT] = WHAT.most
    widths = {column: min(width, column.least) for column, width in wanted.items()}

    def spare() -> int:
        return total - MARGIN - sum(widths.values()) - len(widths)

    if spare() < _ROOM_FOR_FOLDER:
        del widths[FOLDER]
    for column in _FIRST_TO_GO:
        if spare() < 0:
            widths.pop(column, None)
    if spare() < 0:
        widths[STATE] = max(widths[STATE] + spare(), 1)
    for _ in range(spare()):
        for column in (NAME, WHAT, TASK, BRANCH, NAME, WHAT, FOLDER):
            if column in widths and spare() > 0 and widths[column] < wanted[column]:
                widths[column] += 1
    return widths


def draw_cell(session: SessionInfo, column: Column, text: str, width: int, *, selected: bool) -> Text:
    keeps_end = column == FOLDER or (column == WHAT and _shows_reply(session))
    mark = ("> " if selected else "  ") * (column == NAME)
    colour = _STATE_STYLES[session.state] if column == STATE else ""
    style = f"{'reverse' if selected else colour} {'bold' * session.needs_you}".strip()
    return Text.assemble((f"{mark}{fitted(text, width, keeps_end=keeps_end)} ", style), no_wrap=True, end="")


def fitted(text: str, width: int, *, keeps_end: bool = False) -> str:
    """Pad `text` to `width` cells, or cut it and mark the cut."""
    if cell_len(text) > width and keeps_end:
        text = text[-width:]
        while text and cell_len(text) >= width:
            text = text[1:]
        text = f"…{text}"
    elif cell_len(text) > width:
        text = set_cell_size(text, width - 1) + "…"
    return set_cell_size(text, width)


def _shows_reply(session: SessionInfo) -> bool:
    has_trouble = session.fault or session.queue_problem or (session.needs_you and session.error)
    return session.state == "idle" and bool(session.reply) and not has_trouble
