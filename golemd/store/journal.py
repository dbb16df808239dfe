"""A session's output, stored beside the socket so that the next daemon can rebuild the screen.

The file is a header and then plain terminal output: a checkpoint that draws the screen as it once was, and all
that the program has printed since. The PTY is read straight into the mapped, zero-filled file, so no byte is
ever in the daemon's memory alone. Terminals ignore NUL, so the end of the data need not be written down.

A checkpoint with its history is slow to make, and in a flood a full file holds the whole history anyway. That file
is then kept as NAME.older, and the next one is a sequel: its checkpoint has the screen alone, and is passed over
as long as the older file is there.

A file that has missed some output, as on a full disk, is made read-only. That mark needs no room.

Header, little-endian: magic, u32 format version, u64 length of the checkpoint in a sequel and otherwise 0, then
(u64 offset, u16 cols, u16 rows) for the first size and each resize. An entry with no columns ends the list.
"""

import contextlib
import mmap
import os
import stat
import struct
from pathlib import Path

from golemd.protocol.model import MAX_COLS, MAX_ROWS, Size
from golemd.storage import NewerFormatError

FORMAT_VERSION = 1
_MAGIC = b"golemd-out\0\0"
_START = struct.Struct("<12sIQ")
_SIZE_ENTRY = struct.Struct("<QHH")
_HEADER_BYTES = 4096
_ROOM_BYTES = 16 * 1024 * 1024  # for output after a checkpoint; only a flood uses it all
_MAX_STEP_BYTES = 256 * 1024


class Journal:
    """Every method may raise OSError, after which the journal can only be closed."""

    def __init__(self, path: Path, size: Size, checkpoint: bytes, *, is_sequel: bool = False) -> None:
        """Replace the file at `path` in one step. If that fails, what was stored stays."""
        header = _START.pack(_MAGIC, FORMAT_VERSION, len(checkpoint) * is_sequel) + _SIZE_ENTRY.pack(
            0, size.cols, size.rows
        )
        self._next_entry = len(header)
        self._start = self._end = self._allocated = _HEADER_BYTES + len(checkpoint)
        draft = draft_file(path)
        self._file = os.open(draft, os.O_RDWR | os.O_CREAT, 0o600)  # `recycle` may have left its room there
        try:
            with open(self._file, "wb", closefd=False) as file:
                file.write(header.ljust(_HEADER_BYTES, b"\0") + checkpoint)
            os.ftruncate(self._file, self._end + _ROOM_BYTES)
            self._map = mmap.mmap(self._file, 0)
            os.ftruncate(self._file, self._end)  # `reserve` extends it, so a crash leaves few zeros to be read
            if is_sequel:
                path.replace(older_file(path))
            draft.replace(path)
            if not is_sequel:
                older_file(path).unlink(missing_ok=True)
        except OSError:
            os.close(self._file)
            draft.unlink(missing_ok=True)
            raise

    @property
    def output_bytes(self) -> int:
        """How much output follows the checkpoint."""
        return self._end - self._start

    @property
    def checkpoint_bytes(self) -> int:
        return self._start - _HEADER_BYTES

    def unload(self) -> None:
        """Take what was written out of this process's memory."""
        self._map.madvise(mmap.MADV_DONTNEED)

    def has_room(self, count: int) -> bool:
        """Whether that much output and one more resize fit. If not, it is time for a new journal."""
        return self._end + count <= len(self._map) and self._next_entry + _SIZE_ENTRY.size <= _HEADER_BYTES

    def reserve(self, count: int) -> memoryview:
        """Return the space for the next output. Release the view, and `commit` what was written."""
        if self._end + count > self._allocated:  # reading into a page that cannot be had would lose the bytes
            target = min(self._end + count + min(self.output_bytes, _MAX_STEP_BYTES), len(self._map))
            os.posix_fallocate(self._file, self._allocated, target - self._allocated)
            self._allocated = target
        return memoryview(self._map)[self._end : self._end + count]

    def commit(self, count: int) -> None:
        self._end += count

    def note_resize(self, size: Size) -> None:
        os.pwrite(self._file, _SIZE_ENTRY.pack(self._end - _HEADER_BYTES, size.cols, size.rows), self._next_entry)
        self._next_entry += _SIZE_ENTRY.size

    def close(self) -> None:
        self._map.close()
        with contextlib.suppress(OSError):
            os.ftruncate(self._file, self._end)
        os.close(self._file)


def older_file(path: Path) -> Path:
    return path.with_suffix(".older")


def draft_file(path: Path) -> Path:
    return path.with_suffix(".new")


def mark_gap(path: Path) -> None:
    """Note that output has come which the journal at `path` lacks."""
    for file in (path, older_file(path)):
        with contextlib.suppress(OSError):
            file.chmod(0o400)


def has_gap(path: Path) -> bool:
    return any(file.exists() and not file.stat().st_mode & stat.S_IWUSR for file in (path, older_file(path)))


def recycle(path: Path, checkpoint_bytes: int) -> bool:
    """Give a file of the journal up for the next one to overwrite, if one is large enough. Raises OSError."""
    for file in (older_file(path), path):
        if file.exists() and file.stat().st_size >= _HEADER_BYTES + checkpoint_bytes:
            file.replace(draft_file(path)).chmod(0o600)
            return True
    return False


def was_cut_off(path: Path) -> bool:
    """Whether a daemon ended while it overwrote the journal's only file, of which nothing can then be trusted."""
    return draft_file(path).exists() and not (path.exists() or older_file(path).exists())


def read_journal(path: Path) -> list[tuple[Size, bytes]]:
    """Return each size with the output that came at that size. Raises OSError, ValueError or NewerFormatError."""
    older = older_file(path)
    skipped, pieces = _read_file(path if path.exists() or not older.exists() else older)
    if not (skipped and path.exists() and older.exists()):
        return pieces
    (size, first), *rest = pieces
    return [*_read_file(older)[1], (size, first[skipped:]), *rest]


def _read_file(path: Path) -> tuple[int, list[tuple[Size, bytes]]]:
    stored = path.read_bytes()
    if len(stored) < _HEADER_BYTES or not stored.startswith(_MAGIC):
        raise ValueError("it is not stored output")
    _, version, skipped = _START.unpack_from(stored)
    if version > FORMAT_VERSION:
        raise NewerFormatError(f"{path} was written by a newer golemd (format {version}), and is left as it is")
    places = range(_START.size, _HEADER_BYTES - _SIZE_ENTRY.size + 1, _SIZE_ENTRY.size)
    entries = [entry for place in places if (entry := _SIZE_ENTRY.unpack_from(stored, place))[1]]
    if not entries or not all(cols <= MAX_COLS and 1 <= rows <= MAX_ROWS for _, cols, rows in entries):
        raise ValueError("its header is damaged")
    output = stored[_HEADER_BYTES:].rstrip(b"\0")
    ends = [offset for offset, _, _ in entries[1:]] + [len(output)]
    return skipped, [(Size(cols, rows), output[at:end]) for (at, cols, rows), end in zip(entries, ends, strict=True)]
