"""Listing an agent's chat logs, and reading the end of one. Nothing is ever written."""

import contextlib
import hashlib
import json
import os
import stat
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, get_args

from golemd.conversation.entries import GAP, Entry, Tail, as_time, entries_of, read_tail, values_at
from golemd.detect.profiles.conversation import Role
from golemd.detect.profiles.profile import Profile, compile_pattern
from golemd.protocol.text import one_line
from golemd.store.record import ConversationNote

_BLOCK_BYTES = 128 * 1024
_MAX_READ_BYTES = 32 * 1024 * 1024
_MAX_HEAD_BYTES, _MAX_HEAD_LINES = 1024 * 1024, 20
_ID_START = 8  # characters, which is all that some agents put into a file's name
_UNREADABLE = (OSError, ValueError, RecursionError)


class ChatLog(NamedTuple):
    id: str
    changed: float
    folder: str | None  # that the agent ran in, or the SHA-256 of its path
    path: Path
    is_headless: bool = False  # it has lost the line with its id, so the agent cannot continue it; `id` is its name

    def may_be_of(self, folder: bytes) -> bool:
        return self.folder in (None, os.fsdecode(folder), hashlib.sha256(folder).hexdigest())


class ChatLogs:
    """Those under one agent's folder. What is missing or cannot be read is left out, and no method raises."""

    def __init__(self, profile: Profile, note: ConversationNote) -> None:
        self._rules, self._conversation = profile.chat_log, profile.conversation
        self._note, self._home = note, Path(os.fsdecode(note.home))

    def is_id(self, text: object) -> bool:
        return is_id(text, self._conversation.id)

    def id_of_process(self, pid: int, started: int) -> str | None:
        """Return the id in the file that the agent keeps for a process. A file of an earlier process is ignored."""
        rules = self._conversation
        with contextlib.suppress(*_UNREADABLE):
            if rules.process_file and self._note.home:
                with _open(self._home / rules.process_file.replace("{pid}", str(pid))) as file:
                    facts = json.loads(file.read(_MAX_HEAD_BYTES))
                found = next(values_at(facts, rules.process_id), None)
                if str(next(values_at(facts, rules.process_start), started)) == str(started) and self.is_id(found):
                    return str(found)
        return None

    def changed_since(self, since: float) -> Iterator[ChatLog]:
        """Yield the logs that have changed since then, the newest first."""
        return self._list(since, "")

    def find(self, conversation: str) -> ChatLog | None:
        """A log that has lost its id is found by its name, or by the start of the id that this holds."""
        named = sorted(self._list(0, conversation[:_ID_START]), key=lambda log: log.is_headless)
        is_whole = self.is_id(conversation)
        return next((log for log in named if log.id == conversation or (is_whole and log.is_headless)), None)

    def tail(self, log: ChatLog, since: float | None, max_bytes: int = _MAX_READ_BYTES) -> Tail:
        entries = self._rows(log, max_bytes) if self._rules.database else self._lines(log, max_bytes)
        with contextlib.closing(entries):
            return read_tail(entries, since)

    def _list(self, since: float, id_start: str) -> Iterator[ChatLog]:
        if not self._note.home:
            return
        if self._rules.database:
            yield from (log for log in self._list_database() if log.changed >= since)
            return
        files = []
        with contextlib.suppress(OSError, ValueError):
            for path in self._home.glob(self._rules.files) if self._rules.files else ():
                with contextlib.suppress(OSError):
                    if id_start in path.name and (changed := path.stat().st_mtime) >= since:
                        files.append((changed, path))
        for changed, path in sorted(files, reverse=True):
            if log := self._describe(path, changed):
                yield log

    def _describe(self, path: Path, changed: float) -> ChatLog | None:
        conversation, folder, has_entries = None, None, False
        with contextlib.suppress(*_UNREADABLE), _open(path) as file:
            for number in range(_MAX_HEAD_LINES):
                line = json.loads(file.readline(_MAX_HEAD_BYTES))
                conversation = conversation if number else next(values_at(line, self._rules.id_key), None)
                if folder := next(values_at(line, self._rules.folder_key), None):
                    break
                has_entries = has_entries or bool(entries_of(line, self._rules, changed))
        if not self.is_id(conversation):
            named = compile_pattern(self._conversation.id).search(path.stem.encode(errors="replace").decode())
            conversation = named and named.group(0)
        folder = folder if isinstance(folder, str) else None
        if self.is_id(conversation):
            return ChatLog(str(conversation), changed, folder, path)
        return ChatLog(one_line(path.stem), changed, folder, path, is_headless=True) if has_entries else None

    def _lines(self, log: ChatLog, max_bytes: int) -> Generator[Entry, None, None]:
        try:
            with _open(log.path) as file:
                changed = os.fstat(file.fileno()).st_mtime
                for line in _lines_backwards(file, max_bytes):
                    try:
                        yield from reversed(entries_of(json.loads(line), self._rules, changed))
                    except (ValueError, RecursionError):
                        yield GAP
        except OSError:
            yield GAP

    def _list_database(self) -> list[ChatLog]:
        path = self._home / self._rules.database
        with contextlib.suppress(*_UNREADABLE), _select(path, self._rules.list_query) as rows:
            logs = [
                ChatLog(conversation, as_time(changed) or 0, folder if isinstance(folder, str) else None, path)
                for conversation, changed, folder in rows
                if self.is_id(conversation)
            ]
            return sorted(logs, key=lambda log: -log.changed)
        return []

    def _rows(self, log: ChatLog, max_bytes: int) -> Generator[Entry, None, None]:
        try:
            with _select(log.path, self._rules.entries_query, id=log.id) as rows:
                for role, value, at in rows:
                    text = value if isinstance(value, str) else ""
                    yield Entry(role, text, as_time(at) or log.changed) if role in get_args(Role) else GAP
                    if (max_bytes := max_bytes - len(text)) < 0:
                        yield GAP
                        return
        except _UNREADABLE:
            yield GAP


def is_id(text: object, pattern: str) -> bool:
    """Whether `text` is a conversation's id. It goes onto a command line, so it is never an option."""
    is_word = isinstance(text, str) and 0 < len(text) <= 200 and text.isprintable() and not text.startswith("-")
    return bool(is_word and pattern and compile_pattern(pattern).fullmatch(text))


def _open(path: Path) -> BinaryIO:
    """Open a regular file. Opening a FIFO in the usual way would never return."""
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY)
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise OSError(f"{path} is not a regular file")
    return open(descriptor, "rb")


def _lines_backwards(file: BinaryIO, max_bytes: int) -> Iterator[bytes]:
    """Yield the lines, the last one first. If `max_bytes` do not reach the start, an empty one comes last."""
    position = file.seek(0, os.SEEK_END)
    floor, rest = max(position - max_bytes, 0), b""
    while position > floor:
        size = min(max(_BLOCK_BYTES, len(rest)), position - floor)
        position = file.seek(position - size)
        rest, *lines = (file.read(size) + rest).split(b"\n")
        yield from filter(bytes.strip, reversed(lines))
    if floor or rest.strip():
        yield b"" if floor else rest


def _select(path: Path, query: str, **parameters: str) -> contextlib.AbstractContextManager[Iterator[tuple[Any, ...]]]:
    from golemd.conversation.database import select  # SQLite takes over a megabyte, and few agents need it

    return select(path, query, parameters)
