"""The table of sessions. It takes no keys and holds no selection: it shows those of an Inbox."""

import math
import time
from typing import NamedTuple, Self

from rich.text import Text
from textual.geometry import Offset, Region
from textual.widgets import DataTable

from golemctl.top.columns import (
    FOR,
    MARGIN,
    NAME,
    Cells,
    Column,
    cells,
    column_widths,
    draw_cell,
    fitted,
    load_cells,
    waited,
)
from golemctl.top.inbox import HERE, Inbox
from golemd.approval import UNREAD_SECONDS
from golemd.protocol.model import Load, SessionInfo


class _Row(NamedTuple):
    session: SessionInfo
    branch: str
    cells: Cells
    is_selected: bool


class SessionTable(DataTable[Text], can_focus=False):
    _is_editing = False

    def __init__(self) -> None:
        super().__init__(cell_padding=0, cursor_type="none", show_cursor=False)
        self._rows: list[_Row] = []
        self._drawn: dict[int, _Row] = {}
        self._taken_at: dict[int, float] = {}  # when each place last passed to another session
        self._widths: dict[Column, int] = {}
        self._room = 1
        self.loads: dict[str, dict[str, Load]] = {}  # by host and id; `draw_rows` shows them

    def show(self, inbox: Inbox, width: int, room: int) -> None:
        """List the sessions in a view of `room` rows. The view follows the selection, unless it was scrolled away."""
        before, known = self._rows, {row.session.id: row for row in self._rows}
        was_at = next((at for at, row in enumerate(before) if row.is_selected), None)
        is_same = was_at is not None and inbox.selected and before[was_at].session.id == inbox.selected.id
        follows = not is_same or was_at in self._in_view()
        self._rows, self._room = [], room
        for at, session in enumerate(inbox.listed):
            branch, old = inbox.branch_of(session), known.get(session.id)
            texts = old.cells if old and (old.session, old.branch) == (session, branch) else cells(session, branch)
            self._rows.append(_Row(session, branch, texts, session is inbox.selected))
            if at < len(before) and before[at].session.id != session.id:
                self._taken_at[at] = time.monotonic()
        self._shape(column_widths([row.cells for row in self._rows], width - 1))  # less the scrollbar
        self.draw_rows()
        if follows and inbox.place not in (None, *self._in_view()):
            self.call_after_refresh(self.reveal_selection)

    def draw_rows(self) -> None:
        """Bring the rows in view up to date. The others wait until they are scrolled to."""
        for at in self._in_view():
            row = self._rows[at]
            load = self.loads.get(row.session.host or HERE, {}).get(row.session.id)
            row = row._replace(cells=row.cells | {FOR: waited(row.session)} | load_cells(row.session, load))
            if self._drawn.get(at) != row:
                self._drawn[at] = row
                self._is_editing = True
                for column, width in self._widths.items():
                    cell = draw_cell(row.session, column, row.cells[column], width, selected=row.is_selected)
                    self.update_cell(str(at), column.title, cell)
                self._is_editing = False
                self.refresh(Region(0, self.header_height + at - self.scroll_offset.y, self.size.width, 1))

    def refresh(self, *regions: Region, repaint: bool = True, layout: bool = False, recompose: bool = False) -> Self:
        """Repaint, except while a row is edited: DataTable would repaint every row for each cell."""
        if self._is_editing:
            return self
        return super().refresh(*regions, repaint=repaint, layout=layout, recompose=recompose)

    def reveal_selection(self) -> None:
        for at in (at for at, row in enumerate(self._rows) if row.is_selected):
            self.scroll_to(y=min(max(self.scroll_offset.y, at + 1 - self._room), at), animate=False)

    def session_at(self, point: Offset) -> SessionInfo | None:
        at = self._place_at(point)
        return None if at is None else self._rows[at].session

    def has_just_changed(self, point: Offset, now: float) -> bool:
        """Whether a click there may have been meant for the session that had the row before."""
        at = self._place_at(point)
        return at is None or now < self._taken_at.get(at, -math.inf) + UNREAD_SECONDS

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self.draw_rows()

    def _place_at(self, point: Offset) -> int | None:
        region = self.scrollable_content_region
        at = point.y - region.y - self.header_height + self.scroll_offset.y
        return at if self.display and region.contains_point(point) and at in self._in_view() else None

    def _in_view(self) -> range:
        return range(self.scroll_offset.y, min(self.scroll_offset.y + self._room, len(self._rows)))

    def _shape(self, widths: dict[Column, int]) -> None:
        """Give the table these columns, and a row for each session."""
        if widths != self._widths:
            top, self._widths, self._drawn = self.scroll_y, widths, {}
            rows, self._rows = self._rows, []  # clearing scrolls, and there is nothing to draw into yet
            self.clear(columns=True)
            for column, width in widths.items():
                title = " " * MARGIN * (column == NAME) + fitted(column.title, width) + " "
                self.add_column(Text(title), width=len(title), key=column.title)
            self.scroll_to(y=top, animate=False)
            self._rows = rows
        for at in range(self.row_count, len(self._rows)):
            self.add_row(*[Text()] * len(widths), key=str(at))
        for at in reversed(range(len(self._rows), self.row_count)):
            self.remove_row(str(at))
            self._drawn.pop(at, None)
