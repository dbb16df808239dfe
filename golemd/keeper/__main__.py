"""python -m golemd.keeper SOCKET"""

import contextlib
import os
import signal
import sys
from pathlib import Path

from golemd.keeper.keeper import Keeper
from golemd.protocol.endpoint import Endpoint


def main(path: Path) -> None:
    os.umask(0o077)
    os.chdir("/")
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    with contextlib.closing(Endpoint(path, Path(f"{path}.lock"))) as endpoint:
        if endpoint.lock():  # or another keeper serves this socket
            endpoint.listen().close()
            Keeper(endpoint).run()


main(Path(sys.argv[1]))
