import contextlib
import os
import select
import socket
import threading
from collections.abc import Iterator
from typing import Annotated

import typer

from golemctl.attach.console import STDIN, STDOUT, write_all
from golemctl.login import login_path
from golemd.client.blocking import connect
from golemd.client.caller import describe_caller, working_folder
from golemd.client.remote import GREETING, Login
from golemd.paths import Locations
from golemd.protocol.framing import FrameReader, ProtocolError, encode


def relay(no_start: Annotated[bool, typer.Option("--no-start", help="Fail if no daemon runs.")] = False) -> None:
    """Join standard input and output to the daemon. --host runs this through ssh."""
    connect(start=not no_start).close()
    with socket.socket(socket.AF_UNIX) as daemon:
        daemon.connect(bytes(Locations().socket))
        write_all(STDOUT, GREETING + encode(Login(describe_caller(None), working_folder(None))))

        def pass_requests() -> None:
            with contextlib.suppress(OSError, ProtocolError):
                for request in _requests():
                    daemon.sendall(encode(_with_login_path(request)))
            with contextlib.suppress(OSError):
                daemon.shutdown(socket.SHUT_WR)

        threading.Thread(target=pass_requests, daemon=True).start()
        while data := daemon.recv(1 << 16):
            write_all(STDOUT, data)


def _requests() -> Iterator[object]:
    """Yield each as plain data, so that fields which this version does not know still get through."""
    frames: FrameReader[object] = FrameReader(object)
    while select.select([STDIN], [], []) and (data := os.read(STDIN, 1 << 16)):
        frames.feed(data)
        yield from iter(frames.next_message, None)


def _with_login_path(request: object) -> object:
    """Give a program that is to start the PATH of a login. Finding that is slow, so other requests do without."""
    match request:
        case {"caller": {"env": dict(env)}} if env.get(b"PATH") == os.environb.get(b"PATH"):
            env[b"PATH"] = login_path()
    return request
