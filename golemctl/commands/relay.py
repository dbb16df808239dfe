import contextlib
import os
import select
import socket
import threading
from typing import Annotated

import typer

from golemctl.attach.console import STDIN, STDOUT, write_all
from golemd.client.blocking import connect
from golemd.client.caller import describe_caller, working_folder
from golemd.client.remote import GREETING, Login
from golemd.paths import Locations
from golemd.protocol.framing import encode


def relay(no_start: Annotated[bool, typer.Option("--no-start", help="Fail if no daemon runs.")] = False) -> None:
    """Join standard input and output to the daemon. --host runs this through ssh."""
    connect(start=not no_start).close()
    with socket.socket(socket.AF_UNIX) as daemon:
        daemon.connect(bytes(Locations().socket))
        write_all(STDOUT, GREETING + encode(Login(describe_caller(None), working_folder(None))))

        def pass_requests() -> None:
            with contextlib.suppress(OSError):
                while select.select([STDIN], [], []) and (data := os.read(STDIN, 1 << 16)):
                    daemon.sendall(data)
                daemon.shutdown(socket.SHUT_WR)

        threading.Thread(target=pass_requests, daemon=True).start()
        while data := daemon.recv(1 << 16):
            write_all(STDOUT, data)
