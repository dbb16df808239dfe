"""The parts of `top` that need no terminal: columns, heights and pages."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from rich.cells import cell_len

from golemctl.top import columns, layout, pages
from golemd.protocol import messages
from golemd.protocol.model import FOREVER, Changes, LastReply, Prompt, Queued
from tests.support.scripted_daemon import asking

SESSION = replace(
    asking(Prompt("p", "Delete the build folder?"), "api-refactor"),
    task="edit the file and run the tests",
    changes=Changes(3, 120, 45),
    queued=[Queued("q", "next")],
    muted_until=FOREVER,
    since=9e9,
)
ROW = columns.cells(SESSION, "feature/login")


def test_task_branch_changes_and_queue_fit_in_80_columns():
    widths = columns.column_widths([ROW], 79)
    assert set(widths) == set(columns.COLUMNS) - {columns.FOLDER, columns.MEMORY, columns.CPU}
    assert columns.FOLDER in columns.column_widths([ROW], 130)


def test_memory_and_cpu_need_a_scope_and_are_the_first_to_make_way():
    scoped = columns.cells(replace(SESSION, scope="a.scope"), "feature/login")
    assert columns.MEMORY not in columns.column_widths([ROW], 130)
    assert set(columns.column_widths([scoped], 140)) == set(columns.COLUMNS)
    assert set(columns.column_widths([scoped], 79)) >= set(columns.column_widths([ROW], 79))


@pytest.mark.parametrize("total", range(20, 200, 7))
def test_the_columns_fill_the_window_and_changes_are_whole_or_absent(total):
    widths = columns.column_widths([ROW], total)
    assert columns.MARGIN + sum(widths.values()) + len(widths) <= total
    assert widths.get(columns.CHANGES, 8) == len("+120 -45")


@given(st.text("a漢 ", max_size=20), st.integers(1, 12), st.booleans())
def test_a_cell_is_whole_or_marked(text, width, keeps_end):
    cell = columns.fitted(text, width, keeps_end=keeps_end)
    assert cell_len(cell) == width and (cell.startswith(text) or "…" in cell)


@given(st.integers(8, 60), st.integers(0, 200), st.integers(0, 400), st.booleans(), st.booleans())
def test_a_prompt_always_has_rows_in_the_window(window, sessions, prompt, wants_preview, is_zoomed):
    heights = layout.share(window - 2, window, sessions, prompt, wants_preview=wants_preview, is_zoomed=is_zoomed)
    assert heights.sessions + bool(heights.sessions) + heights.prompt + 2 * bool(prompt) <= window - 2
    assert heights.prompt >= min(prompt, 3)


def test_no_page_lets_a_control_character_or_markup_through():
    text = "[b]a[/b]\x1b]0;title\x07\x1b[2J\x9b\u202e\x1b[31mb\x08\x1b"
    session = replace(SESSION, task=text, command=[text], queued=[Queued("q", text, text)])
    for page in (
        pages.screen_page(text),
        pages.reply_page(session, LastReply(text, "screen"), 80),
        pages.diff_page(session, messages.Patch(session, text.encode(), False, [text]), 80),
        pages.details_page(session, text, 80),
    ):
        shown = "".join(line.plain for line in page.lines)
        assert shown.isprintable() and "[b]a[/b]" in shown


@pytest.mark.parametrize(
    ("drawn", "colour"),
    [("40", "color(231)"), ("107", "color(16)"), ("97", "default"), ("38;2;0;0;0", "default"), ("32", "color(2)")],
)
def test_a_screen_that_was_drawn_for_one_background_shows_on_the_other(drawn, colour):
    (line,) = pages.screen_page(f"\x1b[{drawn}mtext").lines
    assert line.spans[0].style.color.name == colour
