"""python -m golemd.keeper SOCKET"""

import fcntl
import os
import signal
import socket
import sys
from pathlib import Path

from golemd.keeper.keeper import Keeper


def main(path: Path) -> None:
    os.umask(0o077)
    os.chdir("/")
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    lock = os.open(f"{path}.lock", os.O_CREAT | os.O_RDWR, 0o600)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return  # another keeper serves this socket
    path.unlink(missing_ok=True)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(bytes(path))
        listener.listen()
        Keeper(listener).run()
        path.unlink(missing_ok=True)


main(Path(sys.argv[1]))
