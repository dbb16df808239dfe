"""The log of prompts and their answers: JSON lines in two files that take turns, so that it stays bounded."""

import os
from collections import deque
from pathlib import Path

import msgspec

from golemd.logs import warn_unstored
from golemd.protocol.model import HistoryEntry
from golemd.storage import make_private_folder
from golemd.threads import Writer, in_thread

FORMAT_VERSION = 1
_FILE_BYTES = 1024 * 1024
_MAX_UNWRITTEN = 20_000  # more than both files hold


class AnswerLog:
    """The version is in the files' names, so those of a newer format are left alone."""

    def __init__(self, folder: Path) -> None:
        self._current = folder / f"history.v{FORMAT_VERSION}.jsonl"
        self._older = folder / f"history.v{FORMAT_VERSION}.old.jsonl"
        self._unwritten: deque[bytes] = deque(maxlen=_MAX_UNWRITTEN)  # belongs to the writer's thread
        self.writer = Writer(lambda error: warn_unstored(folder, error), retry=self._write)

    def add(self, entry: HistoryEntry) -> None:
        line = msgspec.json.encode(entry) + b"\n"
        self.writer.submit(lambda: self._write(line))

    async def entries(self) -> list[HistoryEntry]:
        """Return the entries, oldest first, passing over damaged lines. Raises TimeoutError."""
        await self.writer.flush()
        return await in_thread(self._read)

    def _write(self, *lines: bytes) -> None:
        self._unwritten += lines
        while self._unwritten:
            self._append(self._unwritten[0])
            self._unwritten.popleft()

    def _append(self, line: bytes) -> None:
        """Append the whole line, or raise OSError and leave none of it."""
        make_private_folder(self._current.parent)
        if self._current.exists() and self._current.stat().st_size > _FILE_BYTES:
            self._current.replace(self._older)
        with open(os.open(self._current, os.O_RDWR | os.O_CREAT | os.O_APPEND, 0o600), "ab", buffering=0) as file:
            size = file.tell()
            cut_short = size > 0 and os.pread(file.fileno(), 1, size - 1) != b"\n"
            rest = b"\n" * cut_short + line
            try:
                while rest:
                    rest = rest[file.write(rest) :]
            except OSError:
                file.truncate(size)
                raise

    def _read(self) -> list[HistoryEntry]:
        decoder, entries = msgspec.json.Decoder(HistoryEntry), []
        for path in (self._older, self._current):
            try:
                lines = path.read_bytes().splitlines()
            except OSError:
                continue
            for line in lines:
                try:
                    entries.append(decoder.decode(line))
                except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
                    continue
        return entries
