"""A client's errors can cross to another process, as they must in a process pool."""

import pickle
from pathlib import Path

import pytest

from golemd.client import errors
from golemd.protocol.messages import Failure


@pytest.mark.parametrize(
    "error",
    [
        errors.NotRunningError(Path("/run/control.sock")),
        errors.HostDownError("box", "no route", 255, timed_out=True),
        errors.DisconnectedError(),
        errors.UnansweredError(),
        errors.request_error(Failure(code="refused", message="a prompt is open")),
    ],
    ids=lambda error: type(error).__name__,
)
def test_an_error_is_the_same_after_pickling(error):
    copy = pickle.loads(pickle.dumps(error))
    assert (type(copy), str(copy), vars(copy)) == (type(error), str(error), vars(error))
