"""Messages as plain dicts, and the constants that a client needs for them.

Importing msgspec and the typed messages takes longer than all the rest of starting a program. So the commands that
stand between a person and an agent send and read dicts, whose keys are the fields in `messages` and `model`.
"""

from typing import Any, Literal

Plain = dict[str, Any]
ReportedState = Literal["working", "blocked", "idle", "done", "error", "clear"]

PROTOCOL_VERSION = 1
MAX_COLS, MAX_ROWS = 1000, 500
DEFAULT_COLS, DEFAULT_ROWS = 120, 36
# Private modes that only some terminals have, so that a program must hear about the real one.
OPTIONAL_MODES = (1016, 2026, 2027, 2031, 2048)


def as_plain(struct: object) -> Plain:
    import msgspec

    plain: Plain = msgspec.to_builtins(struct, builtin_types=(bytes,))
    return plain
