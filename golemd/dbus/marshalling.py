"""The messages and marshalling of dbus-next, loaded without the rest of it.

The package's own `__init__` imports its asyncio and GLib back ends. They would cost the daemon 2.5 MB, and they fail to
import on Python 3.15. This rests on the layout of the pinned version.
"""

import importlib.util
import sys
from collections.abc import Iterator
from contextlib import contextmanager

__all__ = ["Message", "MessageType", "Unmarshaller", "Variant"]


@contextmanager
def _without_init(package: str) -> Iterator[None]:
    """Let the modules of `package` be imported alone. Whoever imports it later gets all of it, afresh."""
    if package in sys.modules or (spec := importlib.util.find_spec(package)) is None:
        yield
        return
    sys.modules[package] = importlib.util.module_from_spec(spec)
    try:
        yield
    finally:
        for name in [name for name in sys.modules if name.partition(".")[0] == package]:
            del sys.modules[name]


with _without_init("dbus_next"):
    import dbus_next.errors  # noqa: F401 (its import cycle resolves only from here)
    from dbus_next._private.unmarshaller import Unmarshaller
    from dbus_next.constants import MessageType
    from dbus_next.message import Message
    from dbus_next.signature import Variant
