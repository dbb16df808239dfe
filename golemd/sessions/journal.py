"""A session's output, stored beside the socket so that the next daemon can rebuild the screen.

The file is a header and then plain terminal output: a checkpoint that draws the screen as it once was, and all
that the program has printed since. The PTY is read straight into the mapped, zero-filled file, so no byte is
ever in the daemon's memory alone. Terminals ignore NUL, so the end of the data need not be written down.

Header, little-endian: magic, u32 format version, then (u64 offset, u16 cols, u16 rows) for the first size and
each resize. An entry with no columns ends the list.
"""

import contextlib
import mmap
import os
import struct
from collections.abc import Iterator
from pathlib import Path

from golemd.protocol.model import MAX_COLS, MAX_ROWS, Size
from golemd.storage import NewerFormatError

FORMAT_VERSION = 1
_MAGIC = b"golemd-out\0\0"
_START = struct.Struct("<12sI")
_SIZE_ENTRY = struct.Struct("<QHH")
_HEADER_BYTES = 4096
_ROOM_BYTES = 8 * 1024 * 1024  # for output after a checkpoint
_MAX_STEP_BYTES = 256 * 1024


class Journal:
    """Every method may raise OSError, after which the journal can only be closed."""

    def __init__(self, path: Path, size: Size, checkpoint: bytes) -> None:
        """Replaces the file at `path` in one step."""
        header = _START.pack(_MAGIC, FORMAT_VERSION) + _SIZE_ENTRY.pack(0, size.cols, size.rows)
        self._next_entry = len(header)
        self._start = self._end = self._allocated = _HEADER_BYTES + len(checkpoint)
        draft = path.with_suffix(".new")
        self._file = os.open(draft, os.O_RDWR | os.O_CREAT | os.O_TRUNC, 0o600)
        try:
            with open(self._file, "wb", closefd=False) as file:
                file.write(header.ljust(_HEADER_BYTES, b"\0") + checkpoint)
            os.ftruncate(self._file, self._end + _ROOM_BYTES)
            self._map = mmap.mmap(self._file, 0)
            draft.replace(path)
        except OSError:
            os.close(self._file)
            draft.unlink(missing_ok=True)
            raise

    @property
    def output_bytes(self) -> int:
        """Since the checkpoint."""
        return self._end - self._start

    @property
    def checkpoint_bytes(self) -> int:
        return self._start - _HEADER_BYTES

    def unload(self) -> None:
        """Take what was written out of this process's memory."""
        self._map.madvise(mmap.MADV_DONTNEED)

    def has_room(self, count: int) -> bool:
        """For that much output and one more resize. If not, it is time for a new journal."""
        return self._end + count <= len(self._map) and self._next_entry + _SIZE_ENTRY.size <= _HEADER_BYTES

    def reserve(self, count: int) -> memoryview:
        """Where the next output goes. Release the view, and `commit` what was written."""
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


def read_journal(path: Path) -> Iterator[tuple[Size, bytes]]:
    """Each size with the output that came at that size. Raises OSError, ValueError or NewerFormatError."""
    stored = path.read_bytes()
    if len(stored) < _HEADER_BYTES or not stored.startswith(_MAGIC):
        raise ValueError("it is not stored output")
    if (version := _START.unpack_from(stored)[1]) > FORMAT_VERSION:
        raise NewerFormatError(f"{path} was written by a newer golemd (format {version}), and is left as it is")
    entries = [entry for entry in _SIZE_ENTRY.iter_unpack(stored[_START.size : _HEADER_BYTES]) if entry[1]]
    output = stored[_HEADER_BYTES:].rstrip(b"\0")
    ends = [offset for offset, _, _ in entries[1:]] + [len(output)]
    for (offset, cols, rows), end in zip(entries, ends, strict=False):
        if not (cols <= MAX_COLS and 1 <= rows <= MAX_ROWS):
            raise ValueError("its header is damaged")
        yield Size(cols, rows), output[offset:end]
