"""One session's terminal: output goes in; out come what to pass on, what to reply and what the program signalled."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from golemd.protocol.keys import Key
from golemd.protocol.model import Size, TerminalFacts
from golemd.terminal.bookmark import Bookmark
from golemd.terminal.deferred_lines import is_plain
from golemd.terminal.emulator import Cursor, Emulator
from golemd.terminal.frame import Frame, plain_row, width, with_plain_blanks
from golemd.terminal.keyboard import encode_key
from golemd.terminal.queries import QUERY, Responder
from golemd.terminal.redraw import Crop, crop, overlay, redraw
from golemd.terminal.settings import SETTING, Settings, colour_pairs, split_osc
from golemd.terminal.stream import SequenceBuffer, bytes_pattern

# The look-ahead turns away colours and cursor movements, which are nearly all there is, in one step.
_SPECIAL = re.compile(
    rb"\x1b(?!\[[\d;:]*+[A-Zadfm])(?:"
    rb"(?P<wrapped>Ptmux;(?>(?:[^\x1b]++|\x1b\x1b)*)\x1b\\|k[^\x00-\x1f]{0,256}+\x1b\\)"
    rb"|(?P<query>" + QUERY + rb")"
    rb"|(?P<setting>" + SETTING + rb")"
    rb"|(?P<signal>\](?:7501|7577|9|99|777);[^\x07\x18\x1a\x1b]*+(?:\x07|\x1b\\))"
    rb"|(?P<clipboard>\]52;[^;\x07\x18\x1a\x1b]*;\?(?:\x07|\x1b\\))"
    rb"|(?P<repeat>\[\d{3,}+[\d;]*+b)"
    rb"|(?P<resizes>\[\?(?:\d+;)*2048(?:;\d+)*h))"
)
# Text, colours, movements, modes with no reply, titles and links. RE2 passes over these ten times as fast.
_ORDINARY = bytes_pattern(rb"(?:[^\x1b]|\x1b(?:\[[\d;:]*[A-Zadfm]|\[\?(?:\d{1,3}|1\d{3}|20[0-3]\d)[hl]|\][028];|\\))*")
_QUERY = re.compile(rb"\x1b(?:" + QUERY + rb")")
FULL_RESET = b"\x1bc"
_MAX_REPEATS = 4096  # in one piece of output; beyond them, a repeat fills one row at most
_MAX_REWRAP = 8
_SHORT_BYTES = 512  # up to here, calling RE2 costs more than it saves
_MAX_STYLED_CHARACTERS = 100_000
_FLOOD_PIECE_BYTES, _FLOOD_BYTES = 512, 256 * 1024
_ROWS_IN_A_PIECE, _SEAM_ROWS = 10_000, 100
_MIN_KEPT_ROWS = 5000  # for bookmarks; they are shown only up to the limit


@dataclass
class Effects:
    """What the caller must pass on after feeding a piece of output."""

    shown: bytearray = field(default_factory=bytearray)  # for attached terminals: whole sequences, less the queries
    replies: bytearray = field(default_factory=bytearray)  # for the program
    clipboard_query: bytes = b""  # for one terminal alone, since only a real one has a clipboard
    signals: list[bytes] = field(default_factory=list)  # status and notification OSCs, and FULL_RESET
    rang: bool = False

    def extend(self, later: "Effects") -> None:
        self.shown += later.shown
        self.replies += later.replies
        self.signals += later.signals
        self.clipboard_query, self.rang = later.clipboard_query or self.clipboard_query, self.rang or later.rang


class Screen:
    def __init__(self, size: Size, history_lines: int) -> None:
        self.size = size
        self.revision = 0  # grows with every change
        self.history_lines = self._history_limit = history_lines
        self._widest, self._repeats_left, self._flood_bytes = size.cols, 0, 0
        self._emulator = Emulator.create(size, self._kept_rows)
        self._buffer = SequenceBuffer()
        self._settings = Settings()
        self._responder = Responder(self._emulator, self._settings)

    def learn(self, facts: TerminalFacts) -> None:
        self._responder.facts = facts

    def feed(self, data: bytes) -> Effects:
        effects, data, done = Effects(), self._buffer.take(data), 0
        self._repeats_left = _MAX_REPEATS
        self.revision += 1
        if data and self._defer_if_flood(data):
            effects.shown += data
            return effects
        for special in _SPECIAL.finditer(data, _ORDINARY.match(data).end() if len(data) > _SHORT_BYTES else 0):
            self._draw(data[done : special.start()], effects)
            self._handle(special.lastgroup, special[0], effects)
            done = special.end()
        self._draw(data[done:], effects)
        return effects

    def resize(self, size: Size) -> bytes:
        """Resize the screen, and return the in-band report for a program that asked for one."""
        self.size, self._widest = size, max(self._widest, size.cols)
        self.revision += 1
        # History is counted in rows, and a narrow window wraps each line over several.
        kept, self.history_lines = (
            self._kept_rows,
            self._history_limit * min(-(-self._widest // size.cols), _MAX_REWRAP),
        )
        self._emulator.limit_history(max(kept, self._kept_rows))
        self._emulator.resize(size)
        self._emulator.limit_history(self._kept_rows)
        return self._responder.size_report()

    @property
    def is_behind(self) -> bool:
        """Whether some lines are not emulated yet. Reading the screen is then slow; `catch_up` works them off."""
        return bool(self._emulator.deferred_lines)

    def catch_up(self) -> None:
        self._emulator.catch_up()

    def _defer_if_flood(self, data: bytes) -> bool:
        deferred = self._emulator.deferred_lines
        if len(data) < _FLOOD_PIECE_BYTES and not deferred:
            return False
        if not is_plain(data):
            self._flood_bytes = 0
            return False
        self._flood_bytes += len(data)
        if self._flood_bytes < _FLOOD_BYTES or (not deferred and self._emulator.format_extras("scrolling_region")):
            self._flood_bytes %= _FLOOD_BYTES
            return False
        if not deferred:
            deferred.enter_history = not self._emulator.on_alternate_screen
        deferred.add(data, self.history_lines + self.size.rows + 1)
        while deferred.is_full:
            self.catch_up()
        return True

    def compress(self) -> bool:
        """Pack some of the history away. Returns whether there is more to pack."""
        return self._emulator.compress()

    @property
    def _kept_rows(self) -> int:
        """The emulator's history limit. It is above ours, because the emulator drops a page at a time."""
        return max(self.history_lines, _MIN_KEPT_ROWS) + 1000

    @property
    def wants_focus_reports(self) -> bool:
        return self._emulator.mode(1004)

    @property
    def is_between_sequences(self) -> bool:
        return self._buffer.is_empty

    @property
    def is_mid_frame(self) -> bool:
        """Whether the program has begun a synchronised update and not ended it."""
        return self._emulator.mode(2026)

    def text(self, *, history: bool = False, ansi: bool = False, history_rows: int | None = None) -> str:
        """Return the rows as shown; with `history`, whole lines however they were wrapped."""
        wanted = self.history_lines if history_rows is None else history_rows
        first = -min(self._emulator.history_rows, wanted) if history else 0
        raw = self._emulator.format_rows(first, self.size.rows - 1, styled=ansi, unwrap=history)
        return _trimmed(raw).rstrip("\n")

    def history_pieces(self, *, ansi: bool = False) -> Iterator[str]:
        """Yield the lines of `text(history=True)`, thousands at a time. Stop iterating if `revision` changes."""
        emulator = self._emulator
        first = -min(emulator.history_rows, self.history_lines)
        for last in range(first + _ROWS_IN_A_PIECE, 0, _ROWS_IN_A_PIECE):
            # A piece ends with a line that has text, because the formatter drops blank rows at its end.
            ends = (y for y in range(last, last - _SEAM_ROWS, -1) if not emulator.is_wrapped(y))
            if end := next((y for y in ends if emulator.format_rows(y, y).strip()), None):
                yield _trimmed(emulator.format_rows(first, end, styled=ansi, unwrap=True))
                first = end + 1
        if rest := self.text(history=True, ansi=ansi, history_rows=-first):
            yield rest

    @property
    def history_rows(self) -> int | None:
        """How many rows have scrolled off and are kept, or None while the alternate screen hides them."""
        return None if self._emulator.on_alternate_screen else min(self._emulator.history_rows, self.history_lines)

    def styled_history(self, rows: int) -> list[str]:
        """Return the last rows of the history, with their styles."""
        raw = self._emulator.format_rows(-rows, -1, styled=True) if rows else b""
        found = raw.decode(errors="replace").split("\r\n") if raw else []
        return found + [""] * (rows - len(found))

    def frame(self, history_rows: int = 0) -> Frame:
        """Return a picture of the screen, made taller by up to so many rows of history."""
        emulator, (x, y) = self._emulator, self._emulator.cursor
        size, in_history = self.size, emulator.history_rows
        above = min(history_rows, in_history)
        height, last = size.rows + above, size.rows - 1
        styled = emulator.format_rows(-above, last, styled=True).decode(errors="replace")
        padding = [""] * (height - 1 - styled.count("\n"))
        rows = styled.split("\r\n")
        plain = rows
        if len(styled) > _MAX_STYLED_CHARACTERS:  # formatting again is then faster than taking the styles out
            plain = emulator.format_rows(-above, last).decode(errors="replace").split("\n")
        x += emulator.wrap_is_pending
        before = emulator.format_cells(Cursor(0, y), Cursor(x - 1, y)).decode(errors="replace") if x else ""
        joined = emulator.format_rows(-above, last, unwrap=True).count(b"\n") + 1 < len(rows)
        return Frame(
            size=Size(size.cols, height) if above else size,
            rows=(*map(plain_row, plain), *[""] * (height - len(plain))),
            styled_rows=(*rows, *padding),
            wrapped=frozenset(row for row in range(len(rows)) if joined and emulator.is_wrapped(row - above)),
            cursor_row=y + above,
            before_cursor=with_plain_blanks(before) + " " * (x - width(before)),
            cursor_visible=emulator.mode(25),
            scrolled=in_history - above,
            title=emulator.title,
            alternate_screen=emulator.on_alternate_screen,
            bracketed_paste=emulator.mode(2004),
            application_keys=emulator.mode(1),
        )

    def history_within(self, rows: int, characters: int) -> int:
        """Return how many rows at the end of the history, up to `rows`, hold about that much text or its styles."""
        rows, step = min(rows, self._emulator.history_rows), 20
        for taken in range(0, rows, step):
            first, last = -min(taken + step, rows), -taken - 1
            plain, styled = (self._emulator.format_rows(first, last, styled=each) for each in (False, True))
            if (characters := characters - len(plain.decode(errors="replace")) - len(styled) // 8) < 0:
                return -first
        return rows

    def bookmark(self, *, whole_lines: bool = True) -> Bookmark:
        return Bookmark(self._emulator, whole_lines=whole_lines)

    def encode_key(self, key: Key) -> bytes:
        return encode_key(self._emulator, key)

    def redraw(self, history_rows: int) -> bytes:
        return b"".join(redraw(self._emulator, self._settings, min(history_rows, self.history_lines)))

    def checkpoint(self, *, history: bool = True) -> Iterator[bytes]:
        """Yield output that recreates this screen on a new one of its size. Stop iterating if `revision` changes."""
        yield from redraw(self._emulator, self._settings, self.history_lines * history)
        yield self._buffer.held

    def crop(self, size: Size) -> Crop:
        return crop(self._emulator, self._settings, size)

    def overlay(self, text: str) -> tuple[bytes, bytes]:
        return overlay(self._emulator, text)

    def _draw(self, data: bytes, effects: Effects) -> None:
        if data:
            effects.shown += data
            effects.rang |= self._emulator.feed(data)

    def _handle(self, kind: str | None, sequence: bytes, effects: Effects) -> None:
        if kind == "wrapped":  # addressed to a multiplexer that the program believes it is in
            inner = sequence[len(b"\x1bPtmux;") : -2].replace(b"\x1b\x1b", b"\x1b")
            if queries := _QUERY.findall(inner):
                effects.replies += b"".join(map(self._responder.answer, queries))
            else:
                effects.shown += sequence
                effects.signals += (found[0] for found in _SPECIAL.finditer(inner) if found.lastgroup == "signal")
        elif kind == "query":
            for setting in _colour_settings_within(sequence):
                self._handle("setting", setting, effects)
            effects.replies += self._responder.answer(sequence)
        elif kind == "repeat":  # a few bytes of these could keep the emulator busy for seconds
            count = min(int(sequence[2:-1].partition(b";")[0][-6:]), max(self._repeats_left, self.size.cols))
            self._repeats_left -= count
            effects.shown += sequence
            self._emulator.feed(b"\x1b[%db" % count)
        elif kind == "clipboard":
            effects.clipboard_query = sequence
        else:
            self._draw(sequence, effects)
            if kind == "setting":
                self._settings.note(sequence, self._emulator.on_alternate_screen, self._emulator.cursor)
            if kind == "signal" or sequence == FULL_RESET:
                effects.signals.append(sequence)
            if kind == "resizes":
                effects.replies += self._responder.size_report()


def _trimmed(rows: bytes) -> str:
    return "\n".join(line.rstrip("\r ") for line in rows.decode(errors="replace").split("\n"))


def _colour_settings_within(query: bytes) -> list[bytes]:
    """Return the settings in a sequence that sets some colours and asks about others."""
    if not query.startswith((b"\x1b]4;", b"\x1b]10;", b"\x1b]11;")):
        return []
    (command, *arguments), terminator = split_osc(query)
    return [b"\x1b]%s;%s%s" % (*pair, terminator) for pair in colour_pairs(command, arguments) if pair[1] != b"?"]
