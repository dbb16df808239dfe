"""The daemon, with faults that a test switches on by writing to files in its home.

`break` holds `module:Class.method` or `module:function`, which then raises when it runs for the session `victim`.
Any file operation on a path that contains `dead-mount` hangs while the file `hang` exists.
"""

import functools
import os
import pkgutil
import sys
import time
from pathlib import Path

import golemd.timing

golemd.timing.TIMING = golemd.timing.Timing(file_system=1, fault_retry=0.1, fault_shown=1)
BREAK, HANG = Path.home() / "break", Path.home() / "hang"


def is_for_victim():
    from golemd.barrier import Barrier
    from golemd.sessions.session import Session

    frame = sys._getframe()
    while frame := frame.f_back:
        owner = frame.f_locals.get("self")
        barrier = owner.barrier if isinstance(owner, Session) else getattr(owner, "_barrier", owner)
        if isinstance(barrier, Barrier):
            return barrier._owner() == "victim"
    return False


def breakable(name):
    place, _, attribute = name.replace(":", ".").rpartition(".")
    owner = pkgutil.resolve_name(place)
    original = getattr(owner, attribute)

    @functools.wraps(original)
    def wrapper(*arguments, **options):
        if BREAK.exists() and BREAK.read_text() == name and is_for_victim():
            raise ZeroDivisionError
        return original(*arguments, **options)

    setattr(owner, attribute, wrapper)


def hanging(original):
    def wrapper(path, *arguments, **options):
        while "dead-mount" in str(path) and HANG.exists():
            time.sleep(0.05)
        return original(path, *arguments, **options)

    return wrapper


for name in sys.argv[1:]:
    breakable(name)
del sys.argv[1:]
os.stat, os.open = hanging(os.stat), hanging(os.open)
pkgutil.resolve_name("golemd.server.main:main")()
