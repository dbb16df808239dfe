"""What the program in the foreground has shown of how it takes input. It is forgotten when another takes over."""

from msgspec import Struct


class Asked(Struct, frozen=True):
    """A line at which it asked for text."""

    line: str
    at: float
    above: int  # a checksum of the text that stood just above it
    lead: frozenset[int] = frozenset()  # a checksum of each word in the last line of that
    is_repeat: bool = False  # it was asked the time before too


class Habits(Struct, frozen=True):
    asked: Asked | None = None  # the last
    input_line: str = ""  # the prompt at which it takes its messages
    has_rested: bool = False  # it has been idle, so it has an input of its own
    is_editor_at_input: bool = False  # since the last Enter a line editor has started, with no other prompt than that
