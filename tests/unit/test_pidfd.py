import os
import select
import signal
import subprocess

import pytest

from golemd.pidfd import open_pidfd, signal_pidfd
from tests.support.system import PATIENCE


def test_a_python_without_the_pidfd_functions_signals_and_awaits_a_process(monkeypatch):
    monkeypatch.delattr(os, "pidfd_open", raising=False)
    monkeypatch.delattr(signal, "pidfd_send_signal", raising=False)
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as child, open(open_pidfd(child.pid)) as pidfd:
        assert not os.get_inheritable(pidfd.fileno()) and select.select([pidfd], [], [], 0)[0] == []
        signal_pidfd(pidfd.fileno(), signal.SIGTERM)
        assert select.select([pidfd], [], [], PATIENCE)[0] == [pidfd]
    assert child.returncode == -signal.SIGTERM
    with pytest.raises(ProcessLookupError):
        open_pidfd(child.pid)
