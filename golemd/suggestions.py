"""What to tell someone who gave a name that is not one of a short list."""

import difflib
from collections.abc import Callable, Collection


def suggest(given: str, valid: Collection[str], *, quote: Callable[[str], str] = str) -> str:
    """The nearest valid name, or else all of them."""
    if similar := difflib.get_close_matches(given, valid, n=1):
        return f"did you mean {quote(similar[0])}?"
    return f"there are {', '.join(valid)}" if valid else "it takes nothing"
