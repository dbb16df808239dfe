"""Targets for what a program prints, and for recordings of it."""

import base64
import contextlib
import hashlib
import json
import lzma
import re
import zlib
from functools import cache

import msgspec

from golemctl.attach.modes import ModeTracker
from golemctl.output import describe_prompt
from golemd.config import DetectionSettings
from golemd.conversation.program_resume import INTRODUCER, named_conversation, read_report
from golemd.detect.evidence.signals import Signals
from golemd.detect.process import KernelView, Process
from golemd.detect.profiles.loading import load_profiles
from golemd.detect.replay import RecordingError, Replay
from golemd.protocol.framing import encode
from golemd.protocol.model import Size
from golemd.sessions.transcript import Transcript
from golemd.terminal.screen import Effects, Screen
from tests.fuzz.target import FIXTURES, assert_plain, split_anywhere, target
from tests.support.stage import Stage

SEQUENCES = (
    "\x1b[¦\x1b[?¦\x1b]¦\x1b\\¦\x07¦\x1bP¦\x1b_G¦\x1b[>¦\x1b[<¦\x1b[=¦\x1bPtmux;¦\x1b\x1b¦\x1bc¦\x1bk¦\x1b7¦\x1b8¦\x18¦"
    "\x1b[?1049h¦\x1b[?1049l¦\x1b[?2026h¦\x1b[?2026l¦\x1b[?2004h¦\x1b[?25l¦\x1b[?2048h¦\x1b[?6h¦\x1b[?7l¦\x1b[?69h¦"
    "\x1b[2;5r¦\x1b[3;9s¦\x1b[2J¦\x1b[3J¦\x1b[H¦\x1b[9;9H¦\x1b[A¦\x1b[K¦\x1b[2L¦\x1b[2P¦\x1bM¦\x1b(0¦\x1b#8¦\x1b[999b¦"
    "\x1b[7m¦\x1b[44m¦\x1b[0m¦\x1b[38;2;1;2;3m¦6n¦$p¦$q¦+q¦rgb:¦11;?¦4;1;¦8;;¦52;c;?¦a=q¦;¦?¦\r\n¦\t¦\b¦漢¦\u0301¦👩‍👧"
)
_WIDGETS = (
    "\r\n¦\r\n\r\n¦   ¦❯ ¦> ¦$ ¦1. Yes¦2. No¦3) ¦Proceed? ¦[y/N] ¦Password: ¦──────────────¦│ ¦ │¦╭─¦─╮¦╰─¦─╯¦┃¦● ¦○ ¦"
    "[x] ¦[ ] ¦<Ok>¦[ Cancel ]¦↑¦↓ 3 more¦…¦漢¦\u0301¦⠋ ¦²¦٣¦\u202e¦Esc to cancel¦esc to interrupt¦Error: ¦(default)¦"
    "\x1b[7m¦\x1b[44m¦\x1b[36m¦\x1b[2m¦\x1b[1m¦\x1b[0m¦\x1b[A¦\x1b[H¦\x1b[2J¦\x1b[?25l¦\x1b[?25h¦\x1b[?1049h¦\f¦\f\f"
)
_QUERIES = (
    "\x1b[6n\x1b[c\x1b[>c\x1b[>q\x1b[?u\x1b[?4m\x1b[?2026$p\x1b[18t\x1b[16t\x1bP$qm\x1b\\\x1bP+q544e\x1b\\",
    "\x1b]11;?\x07\x1b]4;1;rgb:11/22/33;2;?\x1b\\\x1b]10;#fff\x07\x1b]52;c;?\x07\x1b_Gi=1,a=q;AAAA\x1b\\",
    "\x1bPtmux;\x1b\x1b]9;done\x07\x1b\\\x1bktitle\x1b\\\x1b]2;title\x07\x1b]8;;https://a.example\x1b\\a\x1b]8;;\x1b\\",
    "one\r\n\x1b[?1049h\x1b[>1u\x1b[2;6r\x1b[1;31m漢字e\u0301\x1b[200b\x1b[?1049l" + "a long line that wraps " * 20,
)
_KEYS = ("\r", "y", "\x1b[B", "2", "\x1b", "words", "\x7f", "\x03")
_AGENTS = ("unknown", "unknown", "unknown", "bash", "claude", "codex", "gemini", "opencode", "aider")


@cache
def profiles():
    return load_profiles(FIXTURES)


def _recorded(pattern):
    return [lzma.decompress(path.read_bytes()) for path in sorted((FIXTURES.parent / "recordings").glob(pattern))]


def _drawings(_):
    """Yield what the recorded programs showed at their ends, and the agents at four moments."""
    for recording, moments in [(each, 1) for each in _recorded("programs/*.xz")] + [
        (each, 4) for each in _recorded("*100x30*.xz") + _recorded("*90x30*.xz") + _recorded("*56x24*.xz")
    ]:
        events = [event[2] for event in map(json.loads, recording.splitlines()[1:]) if event[1] == "o"]
        screen, step = Screen(Size(100, 30), 0), len(events) // moments + 1
        for start in range(0, len(events), step):
            screen.feed("".join(events[start : start + step]).encode())
            yield screen.redraw(0)


def _fed(pieces):
    screen, effects = Screen(Size(30, 8), 100), Effects()
    for piece in pieces:
        effects.extend(screen.feed(piece))
    return screen, effects


@target(lambda _: _QUERIES, SEQUENCES)
def output(data, _):
    """Output has one effect however it is split, and any screen can be stored, cropped, resized and transcribed."""
    (screen, whole), (_, split) = _fed([data]), _fed(split_anywhere(data))
    if not re.search(rb"\x1b\[\d{3}[\d;]*b|\x1b[^\x1b]{256}", data):  # limits that hold for each piece
        assert (whole.replies, whole.signals, whole.rang) == (split.replies, split.signals, split.rang)
    _fed(screen.checkpoint())[0].frame()
    screen.crop(Size(7, 3))
    stage, modes = Stage(cols=30, rows=8), ModeTracker(focus_reports=True)
    with contextlib.closing(Transcript(stage.screen, stage.monitor.scene())) as transcript:
        for number, piece in enumerate(data.split(b"\xff")[:4]):
            modes.note(bytes(stage.monitor.output(piece, number).shown))
            transcript.follow(stage.monitor.scene(), number, at_rest=number % 2)
            stage.resize(20 + len(piece) % 20, 1 + len(piece) % 9)
    modes.undo(None, 30)


@target(_drawings, _WIDGETS, 8192)
def screens(data, _):
    """Any screens, with a key at each form feed, can be judged. A prompt can be sent, and prints as plain text."""
    choice = zlib.crc32(data)
    command = _AGENTS[choice % len(_AGENTS)]
    stage = Stage(*((100, 30), (100, 30), (56, 24), (20, 4))[choice >> 8 & 3], command, profiles())
    flags = [bool(choice >> bit & 1) for bit in range(10, 14)]
    stage.kernel = KernelView(*flags, foreground=(Process((command,)),)) if choice >> 14 & 1 else None
    for number, piece in enumerate(data.split(b"\f")[:4]):
        if number:
            stage.press(_KEYS[(choice >> 16 + 3 * number) % len(_KEYS)])
        stage.monitor.output(piece, stage.now)
        seen = stage.wait(0.6).snapshot
        encode([seen.prompt, seen.findings, seen.draft, seen.must_echo, seen.is_input_covered, seen.is_questioning])
        if prompt := seen.prompt:
            assert_plain(describe_prompt(prompt))
            assert not prompt.numbers or len(prompt.numbers) == len(prompt.options)


def _signal_seeds(_):
    words = base64.b64encode(b"May I?").decode()
    yield f"7501;state=blocked:kind=permission:id=a/b:msg={words}:title={words}\n7501;state=clear:id=a"
    yield f"99;i=1:d=0;Title\n99;i=1:p=body:e=1;{words}\n9;4;3\n9;Done\n777;notify;Title;Body"
    yield "pid=7:time=1000:argv=YWdlbnQ=,LS1yZXN1bWU=,YWJj:cwd=L3RtcA==:need=cwd"
    yield "pid=7:time=1000:clear=1"


@target(_signal_seeds, "\n¦:¦;¦=¦,¦/¦7501;¦99;¦9;¦9;4;¦777;¦state=¦clear¦idle¦id=¦msg=¦d=0¦e=1¦p=¦G1sx¦4oCu¦AA¦need=")
def signals(data, _):
    """Each line is the body of an OSC. Its words come out as plain text, and OSC 7577 counts only if it is signed."""
    heard = Signals()
    for body in data.split(b"\n"):
        heard.note_output(b"", [b"\x1b]%s\x07" % body], False, 1)
        texts = [text for record in heard.records.values() for text in (record.message, record.title)]
        assert_plain(heard.attention_text, *texts)
        encode([heard.foremost, heard.records])
        signed = b"%s%s:mac=%s\x07" % (INTRODUCER, body, hashlib.sha256(body + b":token").hexdigest().encode())
        assert read_report(signed, "another", 1000) is read_report(INTRODUCER + body, "token", 1000) is None
        if report := read_report(signed, "token", 1000):
            assert not re.search(rb"[\x00-\x1f]", b"".join([*report.argv, report.cwd or b""]))
            assert_plain(named_conversation(report.argv) or "")


def _recording_seeds(_):
    yield from sorted(_recorded("programs/*.xz"), key=len)[:40:4]
    yield (FIXTURES / "case-v1.cast").read_bytes()
    yield Stage().print("Delete it? [y/N] ").monitor.case()
    yield Stage().draw("Proceed?\n❯ 1. Yes\n  2. No").press("\x1b[B", 1).monitor.case()
    report = json.dumps(json.dumps({"state": "blocked", "at": 0, "source": "report", "options": ["a", "b"]}))
    yield f'{{"version":3,"term":{{"cols":40,"rows":9}}}}\n# note\n[0.5,"r","30x5"]\n[1,"s",{report}]\n[1,"i","y"]'


@target(_recording_seeds, '\n¦"o"¦"i"¦"r"¦"k"¦"s"¦"e"¦\\u001b[¦\\r\\n¦\\ud800¦\\"¦-Infinity¦NaN¦null¦[¦]¦-¦x', 8192)
def recordings(data, _):
    """A recording or a case gives transitions that can be printed, or else RecordingError."""
    with contextlib.suppress(RecordingError):
        times = []
        for transition in Replay(DetectionSettings(), profiles()).transitions(data.split(b"\n")):
            msgspec.json.encode(transition)
            times.append(transition.t)
        assert times == sorted(times)
