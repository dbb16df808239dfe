"""All that a worker has shown, as JSON lines, so that the page has its whole conversation after any restart.

The worker appends, and the page reads. A later line with the same id takes the place of the earlier one. The version
is in the file's name, so a file of a newer format is left alone.
"""

import contextlib
import math
import os
from collections.abc import Iterable

import msgspec

from golemd.paths import Locations
from golemd.protocol import ui
from golemd.protocol.backlog import Backlog
from golemd.storage import make_private_folder, store_bytes

FORMAT_VERSION = 1
_MAX_BYTES = 16 * 1024 * 1024
_LEFT_OUT = ui.ChatMessage("left out", "notice", "The conversation grew too long to keep, so its start is left out.")


class WorkerLog:
    def __init__(self, locations: Locations, session_id: str) -> None:
        self.path = locations.conversation(session_id).with_suffix(f".shown.v{FORMAT_VERSION}.jsonl")

    def read(self) -> list[ui.Shown]:
        """Return the events in order, passing over a line that a crash has cut short. Raises OSError."""
        decoder, backlog = msgspec.json.Decoder(ui.Shown), Backlog(math.inf, math.inf)
        with contextlib.suppress(FileNotFoundError, NotADirectoryError), self.path.open("rb") as file:
            for line in file:
                with contextlib.suppress(msgspec.DecodeError, UnicodeDecodeError, RecursionError):
                    backlog.put(decoder.decode(line))
        return backlog.events

    def add(self, event: ui.Shown) -> None:
        """Store a whole event. Raises OSError."""
        if isinstance(event, ui.ChatMessage) and event.starts_over:
            self.rewrite([event])
            return
        make_private_folder(self.path.parent)
        with open(os.open(self.path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), "ab") as file:
            file.write(b"\n" + msgspec.json.encode(event))  # the line before may have been cut short
            size = file.tell()
        if size > _MAX_BYTES:
            self.rewrite(self.read())

    def rewrite(self, events: Iterable[ui.Shown]) -> None:
        """Store these events alone, less the oldest if they leave no room for more. Raises OSError."""
        lines = [msgspec.json.encode(event) for event in events]
        if sum(map(len, lines)) > _MAX_BYTES * 0.9:
            while sum(map(len, lines)) > _MAX_BYTES * 0.7:
                del lines[: len(lines) // 10 + 1]
            lines.insert(0, msgspec.json.encode(_LEFT_OUT))
        store_bytes(self.path, b"\n".join(lines))
