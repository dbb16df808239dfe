"""Targets for what other processes send or leave behind. Nothing here connects to anything."""

import contextlib
import os
import socket
from pathlib import Path

import msgspec

from golemd.alerts.buttons import Button as DesktopButton
from golemd.client.remote import GREETING, Login, _read_login
from golemd.config import Config
from golemd.keeper import messages as keeper
from golemd.phone.ledger import Button, Ledger, Push
from golemd.phone.ntfy import Event, Lines, NtfyError
from golemd.phone.taps import find_tap, spend
from golemd.protocol import messages, ui
from golemd.protocol.framing import FrameReader, ProtocolError
from golemd.protocol.model import Caller, Size, TerminalFacts
from golemd.tools.builtin.git import _unquoted
from golemd.tools.confinement import guard, repository
from tests.fuzz.target import split_anywhere, target
from tests.support.system import descriptors

_MESSAGES = (
    messages.Run([b"sh"], b"/", Caller({b"A": b"b"}), "name"),
    messages.Attach("name", messages.Viewer(Size(80, 24))),
    messages.Learnt(TerminalFacts(colours={"10": "rgb:00/00/00"}, modes={2026: True}, cell_pixels=(8, 16))),
    messages.Input(b"keys"),
    messages.Output(b"text"),
    messages.ReadScreen("name"),
    messages.Done(),
    Login(Caller({b"SSH_TTY": b"a"}), b"/home"),
    keeper.Spawn("id", b"sh", [b"sh"], {b"A": b"b"}, b"/", 0o22, {7: 1024}, 80, 24, b""),
    keeper.Held("id", 1, b"", has_master=True),
    ui.ChatMessage("1", "user", "text"),
)
_NEIGHBOUR_SEEDS = (
    'n{"id":"a","time":1,"event":"open"}\n{"id":"b","time":2,"event":"message","message":"yes-token"}\n',
    'n{"id":"b","time":2,"event":"message","message":"no-token","sequence_id":"1"}\n',
    *("banswer:0a:1b:2", 'g[submodule "a"]\n\tpath = lib/a\n[include]\n\tpath = "~/b"\n', "gcaf\u00e9\t\\"),
    *("s/run/socket\0", "s../run/link", "s/proc/self/fd/3/socket", "s\0abstract"),
)


def _frame_seeds(_):
    return [msgspec.msgpack.encode(message) for message in _MESSAGES]


def _read(shape, pieces):
    reader, found = FrameReader(shape, 8192), []
    try:
        for piece in pieces:
            reader.feed(piece)
            while (message := reader.next_message()) is not None:
                found.append(repr(message))
    except ProtocolError:
        found.append("refused")
    return found


@target(_frame_seeds, "type¦run¦attach¦send¦answer¦spawn¦\0\0\0\1")
def frames(data, _):
    """A stream gives the same messages however it is split, or else ProtocolError. A relay's greeting is read too."""
    stream = len(data).to_bytes(4) + data + data
    for shape in (messages.ClientMessage, messages.DaemonMessage, keeper.ToKeeper, keeper.FromKeeper, dict):
        assert _read(shape, [stream]) == _read(shape, split_anywhere(stream))
    ours, ssh = socket.socketpair()
    with ours, contextlib.suppress(EOFError, ProtocolError):
        with ssh:
            ssh.sendall(data[:8] + GREETING + stream)
        _read_login(ours).caller_here()


@target(lambda _: _NEIGHBOUR_SEEDS, '\n¦\0¦/¦../¦./¦link¦run¦/proc/self/fd/¦path = ¦gitdir: ¦~/¦"¦\\¦yes-token¦{¦}¦[')
def neighbours(data, folder):
    """By its first letter: ntfy's stream of taps, a notification's action, git's files, or a socket's address."""
    kind, content = data[:1], data[1:]
    if kind == b"n":
        _check_taps(content)
    elif kind == b"b":
        if button := DesktopButton.parse(content.decode(errors="replace")):
            assert DesktopButton.parse(button.key) == button
    elif kind == b"g":
        _check_repository(content, folder)
    else:
        _check_address(content[:126], folder)


def _events(pieces):
    async def chunks():
        for piece in pieces:
            yield piece

    async def read():
        with contextlib.suppress(NtfyError):
            while event := await lines.next(Event):
                events.append(event)

    lines, events = Lines(chunks(), "server"), []
    with contextlib.suppress(StopIteration):
        read().send(None)  # it never waits, so it needs no event loop
    return events


def _check_taps(stream):
    """Only a whole token answers, and a prompt is answered once at most."""
    events = _events([stream])
    assert events == _events(split_anywhere(stream))
    buttons = [Button("Yes", "Yes", "yes-token"), Button("No", "No", "no-token")]
    ledger = Ledger(1, "topic", pushes=[Push(None, ["alert"], buttons, prompt_id="1")])
    answers = [e.message for e in events if (tap := find_tap(ledger, e.message)) and spend(ledger, tap, 0, Config())]
    assert answers in ([], ["yes-token"], ["no-token"])


def _check_repository(content, folder):
    """A sandboxed command may have written any of these files."""
    top = folder.resolve() / "top"
    (top / ".git/objects").mkdir(parents=True, exist_ok=True)
    (top / ".git/HEAD").write_text("ref: refs/heads/main")
    for name in (".gitmodules", ".git/config", ".git/index"):
        (top / name).write_bytes(content)
    assert all(top in path.parents for path in (*repository.submodules(top), *repository.gitlinks(top)))
    repository.included_settings(top / ".git")
    quoted = "".join(chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f"\\{byte:03o}" for byte in content)
    assert os.fsencode(_unquoted(f'"{quoted}"')) == content


def _check_address(name, folder):
    """No address leads out of the command's root, which is a folder of ours here, or leaves a descriptor open."""
    root = folder.resolve() / "thread/root"
    if not root.exists():
        (root / "run").mkdir(parents=True)
        (root.parent / "fd").mkdir()
        (root / "run/socket").touch()
        for link, leads_to in (("cwd", "/run"), ("fd/3", "/run"), ("root/run/link", "../../..")):
            (root.parent / link).symlink_to(leads_to)
    before, thread = descriptors("self"), os.open(root.parent, os.O_PATH)
    with (
        contextlib.suppress(OSError),
        socket.socket(socket.AF_UNIX) as client,
        # The guard looks under /proc/THREAD, so this makes it take our folder for the command's.
        guard._Supervisor([])._checked_address(f"self/fd/{thread}", client, b"\1\0" + name) as checked,
    ):
        assert not name or Path(os.fsdecode(checked[2:])).readlink().is_relative_to(root)
    os.close(thread)
    assert descriptors("self") <= before
