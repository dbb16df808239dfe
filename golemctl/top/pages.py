"""What the preview can show of a session. Text from programs is only ever a rich Text, never markup."""

import re
import shlex
import textwrap
from typing import NamedTuple

from rich.ansi import AnsiDecoder
from rich.cells import cell_len, chop_cells
from rich.style import Style
from rich.text import Span, Text

from golemctl.listing import describe_state, describe_work
from golemctl.top.columns import folder_of
from golemctl.top.palette import BLUE, GREEN, RED, legible
from golemd.protocol import messages
from golemd.protocol.model import LastReply, SessionInfo
from golemd.protocol.text import one_line, printable, readable

_STYLE = re.compile(r"(\x1b\[[\d;:]*m)")
_OTHER_SEQUENCE = re.compile(r"\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|\x1b\[[0-?]*[ -/]*[@-ln-~]")
_DIFF_STYLES = (("diff ", "bold"), ("+++ ", "bold"), ("--- ", "bold"), ("@@", BLUE), ("+", GREEN), ("-", RED))
_MOST_DIFF_LINES, _LONGEST_DIFF_LINE = 20_000, 2_000


class Page(NamedTuple):
    lines: list[Text]
    width: int = 0  # of the longest line, unless they are wrapped


def wrapped(text: str, width: int, style: str = "") -> list[Text]:
    width = max(width, 2)
    return [
        Text(piece, style)
        for line in printable(text).expandtabs(4).split("\n")
        for part in textwrap.wrap(one_line(line), width, break_on_hyphens=False) or [""]
        for piece in chop_cells(part, width) or [""]
    ]


def note_page(text: str, width: int) -> Page:
    return Page(wrapped(text, width, "italic"))


def screen_page(screen: str) -> Page:
    """Return a screen with its colours, and with one blank row for each run of them."""
    decoder, lines = AnsiDecoder(), list[Text]()
    for row in _OTHER_SEQUENCE.sub("", screen).split("\n"):
        pieces = _STYLE.split(row.rstrip("\r"))
        line = decoder.decode_line("".join(piece if at % 2 else one_line(piece) for at, piece in enumerate(pieces)))
        line.spans = [Span(start, end, legible(s)) for start, end, s in line.spans if isinstance(s, Style)]
        if line.plain.strip() or (lines and lines[-1].plain.strip()):
            lines.append(line)
    if lines and not lines[-1].plain.strip():
        lines.pop()
    return Page(lines, max((cell_len(line.plain.rstrip()) for line in lines), default=0))


def reply_page(session: SessionInfo, reply: LastReply, width: int) -> Page:
    notes = ["This reply may be incomplete; Enter attaches."] * reply.incomplete
    if not reply.text:
        notes = notes or [f"{session.name} has no reply to show."]
    elif session.state in ("working", "blocked"):
        notes.append(f"{session.name} is {session.state}, so a newer reply may follow.")
    return Page([*(row for note in notes for row in note_page(note, width).lines), *wrapped(reply.text, width)])


def diff_page(session: SessionInfo, patch: messages.Patch, width: int) -> Page:
    rows = readable(patch.text).removesuffix("\n").split("\n", _MOST_DIFF_LINES) if patch.text else []
    notes = [] if rows else [f"Nothing has changed since {session.name} started."]
    if patch.shared_with or patch.session.shares_work_tree:
        others = ", ".join(patch.shared_with) or "a session that has been removed"
        notes.append(f"It shares its work tree with {others}, so not all changes need be its own.")
    lines = [row for note in notes for row in note_page(note, width).lines]
    for row in rows[:_MOST_DIFF_LINES]:
        style = next((style for start, style in _DIFF_STYLES if row.startswith(start)), "")
        lines.append(Text(one_line(printable(row.removesuffix("\r")).expandtabs(4), _LONGEST_DIFF_LINE), style))
    if patch.is_cut or len(rows) > _MOST_DIFF_LINES:
        lines += note_page(f"… The diff goes on; `golemctl diff {session.name}` shows more.", width).lines
    return Page(lines, max(line.cell_len for line in lines))


def details_page(session: SessionInfo, branch: str, width: int) -> Page:
    """Return in full what the session's row has to cut or leave out."""
    changes = session.changes and f"{session.changes}{', in a shared work tree' * session.shares_work_tree}"
    command, work = shlex.join(session.command), describe_work(session, 2_000)
    facts = [
        ("Name", session.name),
        ("State", describe_state(session)),
        ("Task", session.task),
        ("What", work if work != command else None),
        ("Command", command),
        ("Folder", folder_of(session)),
        ("Branch", branch),
        ("Changes", changes),
        *(("Queued", each.text + (f"\nOn hold: {each.problem}" if each.problem else "")) for each in session.queued),
    ]
    return Page(
        [
            Text.assemble((f"{'' if at else label:9}", "bold"), row)
            for label, text in facts
            if text
            for at, row in enumerate(wrapped(text, width - 9))
        ]
    )
