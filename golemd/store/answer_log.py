"""The log of prompts and their answers: JSON lines in two files that take turns, so that it stays bounded."""

import os
from pathlib import Path

import msgspec

from golemd.logs import warn_unstored
from golemd.protocol.model import HistoryEntry
from golemd.storage import make_private_folder

FORMAT_VERSION = 1
_FILE_BYTES = 1024 * 1024


class AnswerLog:
    """Never raises OSError. The version is in the files' names, so those of a newer format are left alone."""

    def __init__(self, folder: Path) -> None:
        self._current = folder / f"history.v{FORMAT_VERSION}.jsonl"
        self._older = folder / f"history.v{FORMAT_VERSION}.old.jsonl"

    def add(self, entry: HistoryEntry) -> None:
        try:
            make_private_folder(self._current.parent)
            with open(os.open(self._current, os.O_RDWR | os.O_CREAT | os.O_APPEND, 0o600), "ab", buffering=0) as file:
                size = file.tell()
                cut_short = size > 0 and os.pread(file.fileno(), 1, size - 1) != b"\n"
                file.write(b"\n" * cut_short + msgspec.json.encode(entry) + b"\n")
            if size > _FILE_BYTES:
                self._current.replace(self._older)
        except OSError as error:
            warn_unstored(self._current.parent, error)

    def entries(self) -> list[HistoryEntry]:
        """Oldest first. A damaged line is passed over."""
        decoder, entries = msgspec.json.Decoder(HistoryEntry), []
        for path in (self._older, self._current):
            try:
                lines = path.read_bytes().splitlines()
            except OSError:
                continue
            for line in lines:
                try:
                    entries.append(decoder.decode(line))
                except (msgspec.DecodeError, UnicodeDecodeError):
                    continue
        return entries
