"""Targets for what a user's terminal sends, and for what a person or a script types."""

import contextlib
import math
import os

from golemctl.attach.facts import FactFinder
from golemctl.attach.keys import Command, FocusChange, Keys, KeyScanner, Reply
from golemctl.choices import read_choices
from golemctl.drive.lines import LineRules
from golemctl.shell.interactive import possible_names
from golemctl.shortcuts import find_shortcut
from golemctl.standard_input import Decoder
from golemctl.top.terminal_input import InputParser
from golemd.conversation.program_resume import find_obstacle
from golemd.detect.process import Process
from golemd.detect.profiles.resume import read_command_line
from golemd.drive.choice import matching_options
from golemd.drive.script import read_script_line
from golemd.phone.errors import PhoneError
from golemd.phone.pairing import server_address
from golemd.protocol import messages, ui
from golemd.protocol.framing import encode
from golemd.protocol.keys import parse_key
from golemd.protocol.model import Caller
from golemd.protocol.text import parse_duration, parse_memory_limit
from golemd.tools.errors import ToolError
from golemd.tools.flags import form_value, parse_flags
from golemd.vocabulary import DEFAULT
from golemd.worker.slash import complete_command, parse_command
from tests.fuzz.target import split_anywhere, target
from tests.fuzz.terminal import profiles
from tests.support.stage import Stage

_KEY_SEEDS = (
    "ab\r\x1b[A\x1bOP\x1bx\x1cd\x1c\x1c\x1b[92;5u\x1b[92;5:3u\x1b[27;5;92~?é\x7f\x15\x17",
    "\x1b[200~one\r\x1c\x1b[31m2\x1b[201~\x1b[I\x1b[O\x1b[<35;1;2M\x1b[M 12\x1b[5;7R",
    "\x1bP>|kitty(1)\x1b\\\x1b[>1;2c\x1b[?1u\x1b[6;16;8t\x1b[?2026;2$y\x1b]11;rgb:00/00/00\x07\x1b[>4;2m\x1b[?62c",
)
_KEY_TOKENS = (
    "\x1b¦\x1b[¦\x1b[?¦\x1b[<¦\x1b[M¦\x1b]¦\x1bP¦\x1b_G¦\x1b\\¦\x07¦\x1c¦\x1b[200~¦\x1b[201~¦92;5u¦:3¦;¦u¦~¦$y¦t¦漢"
)
_KINDS = ("text", "number", "boolean", "select", "json")
_TOOL = ui.ToolInfo("all", "", "", "", "manual", [ui.Field(kind, kind, False, options=["a", 2]) for kind in _KINDS])
_MENU = Stage().draw("Which ones?\n❯ [ ] 1. Yes\n  [x] 2. Yes, always\n  [ ] 3. No, and say why").snapshot
_WORD_SEEDS = (
    "first\r\nsecond \\\ncontinued \\\\\nlast",
    "\ufeffwide\nlines".encode("utf-16-le"),
    """/all --text 'a b' --number=1.5 --no-boolean --select 2 --json '{"a": [1]}' -y""",
    "node /usr/bin/claude --model x -r 0a1b2c3d-0000-4000-8000-000000000000 -pc --add-dir a b -- prompt",
    *("run -d -n name -- sh -c true", "report blocked why", "attach name"),
    *("ctrl-alt-pgup", "shift-a", "1h 30m", "1.5 GiB", "1, 2", "No, and say why: because", "https://[::1]:8080/ntfy/"),
)


def _scanned(pieces):
    scanner = KeyScanner()
    return [*(item for piece in pieces for item in scanner.feed(piece)), *scanner.flush()]


def _commands(items):
    return [item for item in items if isinstance(item, Command | FocusChange)]


def _heard_by_top(pieces):
    parser = InputParser()
    found = [*(message for piece in pieces for message in parser.feed(piece)), *parser.after_silence(5)]
    return [(type(each), getattr(each, "key", None), getattr(each, "text", None)) for each in found]


@target(lambda _: _KEY_SEEDS, _KEY_TOKENS, 512)
def keys(data, _):
    """Without the prefix, `attach` neither loses nor changes a byte. `top` hears the same in any pieces."""
    text = data.decode(errors="replace")
    for pieces in ([data], split_anywhere(data)):
        items = _scanned(pieces)
        if not (_commands(items) or b"\x1c" in data or b"92" in data):
            assert b"".join(item.data for item in items if isinstance(item, Keys | Reply)).startswith(data)
    finder = FactFinder()
    finder.ask()
    for item in items:
        if isinstance(item, Reply) and finder.note(item.data):
            encode(messages.Learnt(finder.facts))
    assert _heard_by_top([text]) == _heard_by_top(split_anywhere(text))
    encode(Stage(20, 2).press(text, 0).snapshot.keyboard)


def _submissions(pieces):
    decoder, rules = Decoder(), LineRules()
    return [*(each for piece in (*pieces, b"") for each in rules.feed(decoder.decode(piece))), *rules.end()]


@target(
    lambda _: _WORD_SEEDS, " ¦\n¦\r¦\\¦'¦\"¦-¦--¦=¦,¦: ¦--json ¦--number ¦[¦ctrl-¦shift-¦ß¦İ¦²¦٣¦-c ¦resume ¦env ", 400
)
def words(data, _):
    """A drive script, a tool's flags, a command line, a choice, a key's name, a time or a size, a server's address."""
    submissions = _submissions([data] if data else [])
    assert submissions == _submissions(split_anywhere(data))
    assert [each.first_line for each in submissions] == [1, *(e.last_line + 1 for e in submissions)][: len(submissions)]
    text = data.decode(errors="replace")
    with contextlib.suppress(ToolError):
        parse_flags(_TOOL, command.words if (command := parse_command(text)) else text.split())
    for field in _TOOL.fields:
        with contextlib.suppress(ToolError):
            form_value(field, text)
    complete_command(text, [_TOOL])
    _check_command_line(data.split(b" "))
    labels = _MENU.question.labels
    assert set(matching_options(text, labels, _MENU.question.keys)) <= set(range(len(labels)))
    read_script_line(text, _MENU.question, DEFAULT)
    with contextlib.suppress(ValueError):
        read_choices(_MENU.prompt, text)
    try:
        key = parse_key(text)
    except ValueError:
        pass
    else:
        Stage(20, 2).screen.encode_key(key)
    assert 0 <= parse_duration(text) < math.inf
    with contextlib.suppress(ValueError):
        encode(messages.Run([], b"", Caller({})).with_memory_limit(parse_memory_limit(text)))
    with contextlib.suppress(PhoneError):
        assert server_address(address := server_address(text)) == address


def _check_command_line(argv):
    process = Process(tuple(map(os.fsdecode, argv)))
    process.without_arguments()
    find_shortcut(list(process.argv))
    find_obstacle(argv[:2], [process], [])
    profile = profiles()[len(argv) % len(profiles())]
    line = read_command_line(argv, profile)
    assert set(line.with_arguments([])) <= set(argv), "a resumed command has a word that the first one lacked"
    assert line.used <= possible_names(list(process.argv[1:]))
    line.named_conversation(profile)
