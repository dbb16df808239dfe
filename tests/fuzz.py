"""Coverage-guided fuzzing of our own parsers: `pip install atheris; python -m tests.fuzz TARGET -max_total_time=60`."""

import contextlib
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["golemd", "golemctl"]):
    from golemctl.attach.facts import FactFinder
    from golemctl.attach.keys import KeyScanner, Reply
    from golemctl.attach.modes import ModeTracker
    from golemctl.drive.lines import LineRules
    from golemctl.standard_input import Decoder
    from golemd.config import ConfigError, load_config
    from golemd.protocol import messages
    from golemd.protocol.framing import FrameReader, ProtocolError, encode
    from golemd.protocol.keys import parse_key
    from golemd.protocol.model import Size
    from golemd.sessions.transcript import Transcript
    from golemd.storage import StorageError
    from golemd.store.journal import read_journal
    from golemd.tools.errors import ToolError
    from golemd.tools.flags import parse_flags
    from golemd.worker.definition import WorkerFileError, load_worker
    from golemd.worker.slash import parse_command
    from tests.support.deploy_tool import deploy
    from tests.support.stage import Stage

# Regular expressions give the fuzzer no coverage to follow, so bytes from 0x80 up stand for whole tokens.
_TOKENS = (
    "\x1b[|\x1b[?|\x1b]|\x1b\\|\x1bP|\x1b_G|\x1b[>|\x1b[<|\x1b[=|\x1b[200~|\x1b[201~|\x1bPtmux;|\x1bc|7501;|state=|"
    "blocked|9;4;|99;|777;notify;|1049h|1049l|2026h|2026l|2004h|25l|7m|44m|0m|6n|$p|$y|92;5u|27;5;92~|rgb:|11;?|4;1;|8;;|"
    "52;c;?|65535|99999999999999999999|\r\n|❯ |1. Yes|2. No|Proceed? |[y/N] |──────────────|│ |╭─|╰─|┃|● |<Ok>|漢|"
    "\u0301|⠋ |²|   |---\n|name: |tools: |sandbox:|workers: |\n  root: |[alerts]\n|command = |--env|--offset|ctrl-|"
    "<<: |&a |*a|!!set "
)
TOKENS = _TOKENS.split("|")
FILE = Path(tempfile.mkdtemp()) / "a.worker"


def expand(data):
    return b"".join(TOKENS[byte - 128].encode() if 0 <= byte - 128 < len(TOKENS) else bytes([byte]) for byte in data)


def output(data):
    stage = Stage(cols=30, rows=8)
    screen = stage.screen
    with contextlib.closing(Transcript(screen, stage.monitor.scene())) as transcript:
        for number, piece in enumerate(expand(data).split(b"\xff")[:6]):
            ModeTracker(focus_reports=True).note(bytes(stage.monitor.output(piece, stage.now).shown))
            stage.wait(0.3)
            transcript.follow(stage.monitor.scene(), stage.now, at_rest=number % 2)
            stage.resize(20 + len(piece) % 20, 1 + len(piece) % 9) if number == 2 else stage.press(
                piece[:4].decode(errors="replace")
            )
    list(screen.checkpoint())
    screen.crop(Size(7, 3))


def keys(data):
    scanner, finder = KeyScanner(), FactFinder()
    finder.ask()
    for item in [*(item for piece in expand(data).split(b"\xff") for item in scanner.feed(piece)), *scanner.flush()]:
        if isinstance(item, Reply) and finder.note(item.data) and finder.facts:
            encode(messages.Learnt(finder.facts))
    Stage().press(expand(data).decode(errors="replace"), 0)


def frames(data):
    reader = FrameReader(messages.ClientMessage)
    reader.feed(len(data).to_bytes(4) + data)
    with contextlib.suppress(ProtocolError):
        reader.next_message()
    FILE.write_bytes((b"golemd-out\0\0" + data).ljust(4096, b"\0") + data)
    with contextlib.suppress(ValueError, StorageError):
        list(read_journal(FILE))


def text(data):
    FILE.write_bytes(raw := expand(data))
    with contextlib.suppress(ConfigError):
        load_config(FILE)
    FILE.write_bytes(b"---\n" + raw + b"\n---\n")
    with contextlib.suppress(WorkerFileError):
        load_worker(FILE)
    LineRules().feed(words := Decoder().decode(raw))
    with contextlib.suppress(ToolError):
        parse_flags(deploy.info, parse_command(f"/deploy {words}").words)
    with contextlib.suppress(ValueError):
        parse_key(words)


if __name__ == "__main__":
    atheris.Setup(sys.argv[:1] + sys.argv[2:], {f.__name__: f for f in (output, keys, frames, text)}[sys.argv[1]])
    atheris.Fuzz()
