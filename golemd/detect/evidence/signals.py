"""What a program has said about itself: status reports (OSC 7501, `golemctl report`) and calls for attention."""

import base64
import binascii
import math
import re
from typing import cast

from msgspec import Struct

from golemd.protocol.model import ReportedState
from golemd.protocol.text import one_line, plain_lines
from golemd.terminal.frame import Frame

FULL_RESET = b"\x1bc"
_STATES = ("blocked", "working", "error", "done", "idle")  # the most pressing first
_MAX_RECORDS = 256
_MAX_STATUS_BYTES = 4096
_MAX_MESSAGE_CHARACTERS = 2000
_INTERACTIVE = re.compile(rb"\x1b\[\?(?:2026l|25l|1049h)")
_ID = re.compile(r"[\w.+-]+(?:/[\w.+-]+)*", re.ASCII)


class StatusReport(Struct, frozen=True):
    state: ReportedState
    at: float
    source: str
    kind: str = ""
    message: str = ""
    title: str = ""
    options: tuple[str, ...] = ()
    secret: bool = False


class Signals(Struct):
    records: dict[str, StatusReport] = {}
    progress: str = ""  # the last OSC 9;4
    progress_at: float = -math.inf  # when that last showed other work than before, if it still shows work
    progress_renewed_at: float = -math.inf
    lapsed_at: float = -math.inf  # signals from before then have given way to an idle screen, and do not come back
    attention_at: float = -math.inf
    attention_text: str = ""
    last_bell: float = -math.inf
    interactive: bool = False  # a sequence that full-screen programs draw with came since the last key
    had_line_editor: bool = False
    unfinished_note: tuple[str, str, str] = ("", "", "")  # the id, title and body of an OSC 99 that comes in pieces

    @property
    def foremost(self) -> StatusReport | None:
        """The record that matters most. Only the root's says that the whole program is at rest."""
        counted = (r for key, r in self.records.items() if r.state in (("blocked", "working") if key else _STATES))
        return min(counted, key=lambda record: (_STATES.index(record.state), -record.at), default=None)

    def note_output(self, shown: bytes | bytearray, sequences: list[bytes], rang: bool, now: float) -> None:
        if not self.interactive and b"?" in shown and _INTERACTIVE.search(shown):
            self.interactive = True
        if rang:
            self.last_bell = now
            self._attention("", now)
        for sequence in sequences:
            if sequence == FULL_RESET:
                self.forget()
                continue
            number, _, body = sequence[2:].removesuffix(b"\x07").removesuffix(b"\x1b\\").partition(b";")
            text = body[:_MAX_STATUS_BYTES].decode(errors="replace")
            if number == b"7501":
                if len(sequence) <= _MAX_STATUS_BYTES:
                    self._status(text, now)
            elif number == b"777":
                if text.startswith("notify;"):
                    self._attention(": ".join(filter(None, text.split(";", 2)[1:])), now)
            elif number == b"99":
                self._kitty_note(text, now)
            elif number == b"9" and text.startswith("4;"):
                self._progress(text, now)
            elif number == b"9" and not re.match(r"\d{1,2}(;|$)", text):  # a number makes it a ConEmu command
                self._attention(text, now)

    def note_frame(self, frame: Frame) -> None:
        self.had_line_editor |= frame.bracketed_paste

    def put(self, record: StatusReport, key: str = "") -> None:
        if record.state == "clear":
            beneath = [other for other in self.records if not key or other == key or other.startswith(key + "/")]
            for other in beneath:
                del self.records[other]
            return
        self.records.pop(key, None)
        self.records[key] = record
        if len(self.records) > _MAX_RECORDS:
            del self.records[next(other for other in self.records if other)]

    def forget(self, before: float = math.inf) -> None:
        """Drop the reports made before that time, because the program that made them is gone."""
        self.records = {key: record for key, record in self.records.items() if record.at >= before}
        if self.progress_at < before:
            self.progress_at = -math.inf

    def _progress(self, text: str, now: float) -> None:
        if text[2:3] not in ("1", "3"):
            self.progress_at = -math.inf
        elif text != self.progress or self.progress_at == -math.inf:
            self.progress_at = now
        self.progress, self.progress_renewed_at = text, now

    def _kitty_note(self, text: str, now: float) -> None:
        """Take one piece of a notification. Queries, and requests to close one, call for nobody."""
        metadata, _, payload = text.partition(";")
        fields = {key: value for key, _, value in (pair.partition("=") for pair in metadata.split(":"))}
        part, name = fields.get("p", "title"), fields.get("i", "")
        if part not in ("title", "body", "icon", "buttons"):
            return
        _, title, body = self.unfinished_note if self.unfinished_note[0] == name else (name, "", "")
        words = _decoded(payload) if fields.get("e") == "1" else payload
        title, body = (title + words * (part == "title"))[:_MAX_STATUS_BYTES], body + words * (part == "body")
        self.unfinished_note = (name, title, body[:_MAX_STATUS_BYTES]) if fields.get("d") == "0" else ("", "", "")
        if fields.get("d") != "0" and (title or body):
            self._attention(": ".join(filter(None, (title, body))), now)

    def _attention(self, text: str, now: float) -> None:
        if text or now - self.attention_at > 1:  # a bell often comes with the words
            self.attention_text = one_line(text, _MAX_MESSAGE_CHARACTERS)
        self.attention_at = now

    def _status(self, body: str, now: float) -> None:
        pairs = (pair.partition("=") for pair in body.split(":"))
        fields = {key.strip(): value.strip() for key, equals, value in pairs if equals}
        state, key = fields.get("state", ""), fields.get("id", "")
        if state in (*_STATES, "clear") and (not key or _ID.fullmatch(key)):
            message, title = _decoded(fields.get("msg", "")), _decoded(fields.get("title", ""))
            kind = fields.get("kind", "")
            self.put(StatusReport(cast(ReportedState, state), now, "OSC 7501", kind, message, title), key)


def _decoded(value: str) -> str:
    try:
        raw = base64.b64decode(value + "=" * (-len(value) % 4), validate=True)
    except (binascii.Error, ValueError):
        return ""
    return plain_lines(raw.decode(errors="replace"), _MAX_MESSAGE_CHARACTERS).strip()
