"""Targets for files: our own, an agent's, and those that the user writes. A first letter says which kind it is."""

import contextlib
import shutil
from pathlib import Path
from types import SimpleNamespace

import msgspec

from golemd import storage
from golemd.config import ConfigError, load_config
from golemd.conversation.chat_logs import ChatLogs
from golemd.conversation.resuming import new_note
from golemd.detect import profiles as built_in
from golemd.detect.profiles.loading import _load as load_profile
from golemd.phone.ledger import Ledger
from golemd.phone.pairing import Pairing
from golemd.protocol.framing import encode
from golemd.protocol.model import MAX_COLS, MAX_ROWS
from golemd.store.answer_log import AnswerLog
from golemd.store.archive import StoredSession
from golemd.store.journal import older_file, read_journal
from golemd.store.mutes import MuteTable
from golemd.store.record import decode_record, encode_record
from golemd.store.worker_log import WorkerLog
from golemd.worker.conversation import load_conversation
from golemd.worker.definition import WorkerFileError, load_worker
from tests.fuzz.target import FIXTURES, assert_plain, target
from tests.fuzz.terminal import profiles
from tests.support.chat_logs import ChatLog

_JSON = '\n¦{¦}¦[¦]¦"¦,¦:¦null¦\\ud800¦\\u001b¦\\u202e¦"x":'
_JOURNAL_HEAD_BYTES = 60  # of the header; the rest of it is zeros, which would waste the mutations
_STORED = {
    b"r": "live-v1/record",
    b"w": "worker-log-v1.jsonl",
    b"a": "state-v1/history.v1.jsonl",
    b"c": "conversation-v2.json",
    b"s": "state-v1/sessions/0123456789abcdef.json",
    b"m": "mutes-v1.json",
    b"p": "phone-v1/pairing.json",
    b"l": "phone-v1/pushes.json",
}
_DOCUMENTS = {b"s": StoredSession, b"m": MuteTable, b"p": Pairing, b"l": Ledger}
_AGENTS = {b"c": "claude", b"x": "codex", b"g": "gemini"}
_CONVERSATION = "0a1b2c3d-0000-4000-8000-000000000000"
_CONFIG = """c[alerts]\nbell = false\nremind_seconds = 1.5\ncommand = ["a", "b"]\n[sessions]\nhistory_lines = 100
[shell]\ncommands = ["pi"]\n[remote]\nhosts = ["desk"]\n[web]\nport = 80\norigin = "https://desk.example.net:8443"\n"""
_WORKER = """w---\nname: a\ndescription: "Words"\nmodel: openai:x\nmax_output_tokens: 100\nreasoning_effort: low
tools: [shell]\nworkers: [other]\nsandbox:\n  root: .\n  readonly: true\n  hidden: [.env, ~]\n  variables:\n    - A
---\nInstructions.\n"""


def _stored_seeds(_):
    journal = (FIXTURES / "live-v1/journal").read_bytes()
    yield b"j" + journal[:_JOURNAL_HEAD_BYTES] + journal[4096:].rstrip(b"\0")
    yield b"c" + (FIXTURES / "conversation-v1.json").read_bytes()
    yield from (kind + (FIXTURES / name).read_bytes() for kind, name in _STORED.items())


@target(_stored_seeds, _JSON, 8192)
def stored(data, folder):
    """A damaged file gives the documented error, and a damaged line in a log costs no other line."""
    kind, content, path = data[:1], data[1:], folder / "stored"
    path.write_bytes(content)
    if kind == b"j":
        _check_journal(content, path)
    elif kind == b"r":
        with contextlib.suppress(ValueError):
            encode_record(decode_record(content))
    elif kind in (b"w", b"a"):
        log = WorkerLog(SimpleNamespace(conversation=lambda _: path), "") if kind == b"w" else AnswerLog(folder)
        if kind == b"a":
            log.writer.submit(None)  # or each input would leave a thread
        path, read = (log.path, log.read) if kind == b"w" else (log._current, log._read)
        path.write_bytes(sound := (FIXTURES / _STORED[kind]).read_bytes().strip().partition(b"\n")[0])
        (expected,) = read()
        path.write_bytes(content + b"\n" + sound)
        assert expected in read()
    else:
        with contextlib.suppress(storage.StorageError):
            shape = _DOCUMENTS.get(kind)
            msgspec.json.encode(storage.load(path, shape, 1) if shape else load_conversation(path))


def _check_journal(content, path):
    output = content[_JOURNAL_HEAD_BYTES:]
    for each in (path, older_file(path)):
        each.write_bytes(content[:_JOURNAL_HEAD_BYTES].ljust(4096, b"\0") + output)
    try:
        pieces = read_journal(path)
    except (ValueError, storage.NewerFormatError):
        return
    assert all(0 < size.cols <= MAX_COLS and 0 < size.rows <= MAX_ROWS for size, _ in pieces)


def _chat_seeds(folder):
    for kind, agent in _AGENTS.items():
        log = ChatLog(agent, folder / "seeds", "/project", _CONVERSATION)
        for role, text in (("user", "Do it"), ("assistant", "First"), ("tool", ""), ("assistant", "Done")):
            log.add(role, text)
        yield kind + log.path.read_bytes()
    shutil.rmtree(folder / "seeds")


@target(_chat_seeds, _JSON + '¦"type":"user",¦"text":"a",¦"id":"1",¦"isMeta":true,¦"timestamp":', 8192)
def chat_logs(data, folder):
    """Listing and reading a chat log never raise. The reply is plain text, and all that was read can be sent."""
    agent = _AGENTS.get(data[:1], "claude")
    profile = next(each for each in profiles() if each.name == agent)
    ChatLog(agent, folder, "/project", _CONVERSATION).path.write_bytes(data[1:])
    logs = ChatLogs(profile, new_note(profile, b"/project", {"HOME": str(folder)}))
    for log in logs.changed_since(0):
        log.may_be_of(b"/project")
        for since, max_bytes in ((None, 10**6), (1.0, 300)):
            tail = logs.tail(log, since, max_bytes)
            assert_plain(tail.reply, log.id)
            encode([tail.reply, tail.replied_at])
            assert all(isinstance(entry.time, float) for entry in tail.messages)


def _setting_seeds(_):
    yield from (_CONFIG, _WORKER, 'p[vocabulary]\npointers = "»"\nyes_words = ["ja"]\n[idle]\noverrules = ["all"]')
    yield from (b"p" + path.read_bytes() for path in sorted(Path(built_in.__file__).parent.glob("*.toml")))


@target(
    _setting_seeds, "\n¦  ¦- ¦: ¦[¦]¦{¦}¦'¦\"¦.¦=¦#¦\\¦(¦*¦~¦? ¦<<: ¦&a ¦*a¦!!set ¦!!int ¦!!bool ¦!!omap ¦---\n", 8192
)
def settings(data, folder):
    """The config, a profile or a worker file loads, or gives the error that names the file."""
    kind, path = data[:1], folder / "a.worker"
    path.write_bytes(data[1:])
    (folder / "other.worker").write_text("---\n---\n")
    documented = WorkerFileError if kind == b"w" else ConfigError
    try:
        load_worker(path) if kind == b"w" else load_profile(path, {}) if kind == b"p" else load_config(path)
    except documented as error:
        assert str(path) in str(error)
