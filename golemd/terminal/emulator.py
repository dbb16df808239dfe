"""Ghostty's terminal core behind plain Python types. Not thread-safe: all emulators share their callbacks."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple, Self

from pyghostty import GhosttyError, ffi, lib
from pyghostty._ffi import check, union_fn
from pyghostty.core import init_sized

from golemd.protocol.model import Size
from golemd.terminal.c_values import new, new_sized
from golemd.terminal.deferred_lines import DeferredLines

_HISTORY_BYTES_PER_LINE = 2400  # the byte limit must never bite before the line limit


class _Effects:
    """What the emulator being fed has done besides drawing."""

    def __init__(self) -> None:
        self.replies = bytearray()
        self.rang = False


_effects = _Effects()
_on_reply = ffi.callback(
    "GhosttyTerminalWritePtyFn", lambda _t, _u, data, size: _effects.replies.extend(ffi.buffer(data, size))
)
_on_bell = ffi.callback("GhosttyTerminalBellFn", lambda _t, _u: setattr(_effects, "rang", True))
_grid_ref = union_fn("ghostty_terminal_grid_ref", "GhosttyResult(*)(GhosttyTerminal, GhosttyPointS, GhosttyGridRef*)")


class Cursor(NamedTuple):
    x: int
    y: int


class Emulator:
    """Rows are numbered from the top of the screen; negative ones are history."""

    def __init__(self, handle: Any) -> None:
        self._handle = ffi.gc(handle, lib.ghostty_terminal_free)
        self.deferred_lines = DeferredLines()

    @property
    def handle(self) -> Any:
        """The C terminal, after any deferred lines have been fed to it."""
        while self.deferred_lines:
            self.catch_up()
        return self._handle

    def catch_up(self) -> None:
        """Emulate one piece of the deferred lines."""
        piece = self.deferred_lines.take()
        lib.ghostty_terminal_vt_write(self._handle, piece, len(piece))

    @classmethod
    def create(cls, size: Size, history_lines: int) -> Self:
        out = new("GhosttyTerminal")
        check(lib.ghostty_terminal_new(ffi.NULL, out, size.cols, size.rows), "terminal_new")
        emulator = cls(out[0])
        history_bytes = history_lines * _HISTORY_BYTES_PER_LINE
        emulator.limit_history(history_lines)
        emulator._set(lib.GHOSTTY_TERMINAL_OPT_SCROLLBACK_MAX_BYTES, new("size_t", history_bytes))
        emulator._set(lib.GHOSTTY_TERMINAL_OPT_KITTY_IMAGE_STORAGE_LIMIT, new("uint64_t", 0))
        emulator._set(lib.GHOSTTY_TERMINAL_OPT_COLOR_FOREGROUND, new("GhosttyColorRgb", (229, 229, 229)))
        emulator._set(lib.GHOSTTY_TERMINAL_OPT_COLOR_BACKGROUND, new("GhosttyColorRgb", (0, 0, 0)))
        emulator._set(lib.GHOSTTY_TERMINAL_OPT_CONTINUATION_MAX_BYTES, new("size_t", 4096))
        emulator._set(lib.GHOSTTY_TERMINAL_OPT_WRITE_PTY, _on_reply)
        emulator._set(lib.GHOSTTY_TERMINAL_OPT_BELL, _on_bell)
        return emulator

    def limit_history(self, rows: int) -> None:
        self._set(lib.GHOSTTY_TERMINAL_OPT_SCROLLBACK_MAX_LINES, new("size_t", rows))

    def compress(self) -> bool:
        """Compress one part of the history, and return whether more remains."""
        result = new("GhosttyTerminalCompressionResult")
        failed = lib.ghostty_terminal_compress(self.handle, lib.GHOSTTY_TERMINAL_COMPRESSION_MODE_INCREMENTAL, result)
        return not failed and result[0] == lib.GHOSTTY_TERMINAL_COMPRESSION_RESULT_PENDING

    def close(self) -> None:
        """Free the C terminal now rather than when it is collected. The emulator must not be used again."""
        ffi.release(self._handle)

    def feed(self, data: bytes) -> bool:
        """Emulate `data`, and return whether the bell rang."""
        _effects.replies.clear()
        _effects.rang = False
        lib.ghostty_terminal_vt_write(self.handle, data, len(data))
        return _effects.rang

    def ask(self, query: bytes) -> bytes:
        self.feed(query)
        return bytes(_effects.replies)

    def resize(self, size: Size) -> None:
        check(lib.ghostty_terminal_resize(self.handle, size.cols, size.rows, 8, 16), "resize")

    @property
    def size(self) -> Size:
        return Size(self._get("COLS", "uint16_t"), self._get("ROWS", "uint16_t"))

    @property
    def cursor(self) -> Cursor:
        return Cursor(self._get("CURSOR_X", "uint16_t"), self._get("CURSOR_Y", "uint16_t"))

    @property
    def wrap_is_pending(self) -> bool:
        return bool(self._get("CURSOR_PENDING_WRAP", "bool"))

    @property
    def on_alternate_screen(self) -> bool:
        return bool(self._get("ACTIVE_SCREEN", "int") == lib.GHOSTTY_TERMINAL_SCREEN_ALTERNATE)

    @property
    def history_rows(self) -> int:
        return int(self._get("SCROLLBACK_ROWS", "size_t"))

    @property
    def title(self) -> str:
        out = new("GhosttyString")
        lib.ghostty_terminal_get(self.handle, lib.GHOSTTY_TERMINAL_DATA_TITLE, out)
        return bytes(ffi.buffer(out.ptr, out.len)).decode(errors="replace") if out.len else ""

    def mode(self, number: int, *, ansi: bool = False) -> bool:
        config = _mode_query(number | ansi << 15)
        config.value = False
        lib.ghostty_terminal_get(self.handle, lib.GHOSTTY_TERMINAL_DATA_MODE, config)
        return bool(config.value)

    def is_wrapped(self, y: int) -> bool:
        """Whether the row's line goes on in the next row."""
        row, wrapped = new("GhosttyRow"), new("bool")
        lib.ghostty_grid_ref_row(self.cell_at(0, y), row)
        lib.ghostty_row_get(row[0], lib.GHOSTTY_ROW_DATA_WRAP, wrapped)
        return bool(wrapped[0])

    def point(self, x: int, y: int) -> Any:
        point = new("GhosttyPointS")
        point.tag = lib.GHOSTTY_POINT_TAG_ACTIVE if y >= 0 else lib.GHOSTTY_POINT_TAG_SCREEN
        point.value.x, point.value.y = x, y if y >= 0 else self.history_rows + y
        return point

    def cell_at(self, x: int, y: int) -> Any:
        """Return a reference to a cell. It is valid until the terminal next changes."""
        point = self.point(x, y)
        reference = new_sized("GhosttyGridRef")
        check(_grid_ref(self.handle, point[0], reference), "grid_ref")
        return reference

    def format_rows(self, first: int, last: int, *, styled: bool = False, unwrap: bool = False) -> bytes:
        """Return rows `first` to `last`, less trailing blank ones. Styled rows end in CRLF, plain ones in LF."""
        return self.format_cells(
            Cursor(0, first), Cursor(self._get("COLS", "uint16_t") - 1, last), styled=styled, unwrap=unwrap
        )

    def format_cells(self, start: Cursor, end: Cursor, *, styled: bool = False, unwrap: bool = False) -> bytes:
        options = _formatter_options(styled)
        options.unwrap = unwrap
        return self._format(options, start, end)

    def format_extras(self, *names: str) -> bytes:
        """Return the sequences that restore the named parts of the formatter's `extra` and `extra.screen`."""
        options = _formatter_options(styled=True)
        for name in names:
            setattr(options.extra if hasattr(options.extra, name) else options.extra.screen, name, True)
        corner = Cursor(0, 0)  # there is no formatting of no cells
        return self._format(options, corner, corner).replace(self.format_cells(corner, corner, styled=True), b"", 1)

    @contextmanager
    def primary_screen(self) -> Iterator["Emulator | None"]:
        """Yield a copy that has left the alternate screen, or None in the rare states that cannot be copied."""
        decoder, out = new("GhosttySnapshotDecoder"), new("GhosttyTerminal")
        try:
            snapshot = _allocated(
                lambda data, size: lib.ghostty_snapshot_encode_alloc(self.handle, ffi.NULL, data, size)
            )
            check(lib.ghostty_snapshot_decoder_new_buf(ffi.NULL, decoder, snapshot, len(snapshot)), "decoder_new")
            failed = lib.ghostty_snapshot_decoder_decode(decoder[0], out)
            lib.ghostty_snapshot_decoder_free(decoder[0])
            check(failed, "decode")
        except GhosttyError:
            yield None
            return
        copy = Emulator(out[0])
        try:
            copy.feed(b"\x18\x1b[?1049l")
            yield copy
        finally:
            copy.close()

    def _format(self, options: Any, start: Cursor, end: Cursor) -> bytes:
        selection = new_sized("GhosttySelection")
        selection.start, selection.end = self.cell_at(*start)[0], self.cell_at(*end)[0]
        options.selection = selection
        out = new("GhosttyFormatter")
        check(lib.ghostty_formatter_terminal_new(ffi.NULL, out, self.handle, options[0]), "formatter_new")
        try:
            return _allocated(lambda data, size: lib.ghostty_formatter_format_alloc(out[0], ffi.NULL, data, size))
        finally:
            lib.ghostty_formatter_free(out[0])

    def _set(self, option: int, value: Any) -> None:
        check(lib.ghostty_terminal_set(self.handle, option, value), "terminal_set")

    def _get(self, name: str, c_type: str) -> Any:
        key, out = _key_and_room(name, c_type)
        check(lib.ghostty_terminal_get(self.handle, key, out), name)
        return out[0]


@cache
def _key_and_room(name: str, c_type: str) -> tuple[int, Any]:
    """Return the number of one of the terminal's values, and room for it that every reading uses again."""
    return getattr(lib, "GHOSTTY_TERMINAL_DATA_" + name), new(c_type)


@cache
def _mode_query(mode: int) -> Any:
    return new("GhosttyTerminalModeConfig", {"mode": mode})


_BLANK_OPTIONS = init_sized("GhosttyFormatterTerminalOptions")


def _formatter_options(styled: bool) -> Any:
    options = new("GhosttyFormatterTerminalOptions", _BLANK_OPTIONS[0])
    options.emit = lib.GHOSTTY_FORMATTER_FORMAT_VT if styled else lib.GHOSTTY_FORMATTER_FORMAT_PLAIN
    return options


def _allocated(produce: Any) -> bytes:
    data, size = new("uint8_t*"), new("size_t")
    check(produce(data, size), "format")
    if not size[0]:
        return b""
    try:
        return bytes(ffi.buffer(data[0], size[0]))
    finally:
        lib.ghostty_free(ffi.NULL, data[0], size[0])
