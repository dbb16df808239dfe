"""The hint for someone who gave a name that does not exist."""

from collections.abc import Callable, Collection


def suggest(
    given: str, valid: Collection[str], *, quote: Callable[[str], str] = str, otherwise: str = "", cutoff: float = 0.6
) -> str:
    """Return "did you mean …?" with the nearest valid name, or with up to three that contain `given`.

    A name is near if its likeness, from 0 to 1, reaches `cutoff`. If none is, the hint is `otherwise`, or all names.
    """
    nearest = max(valid, key=lambda name: _likeness(given, name), default=None)
    if nearest is not None and _likeness(given, nearest) >= cutoff:
        return f"did you mean {quote(nearest)}?"
    if containing := [name for name in valid if given and given.lower() in name.lower()]:
        return f"did you mean {' or '.join(map(quote, containing[:3]))}?"
    return otherwise or (f"there are {', '.join(valid)}" if valid else "it takes nothing")


def _likeness(given: str, name: str) -> float:
    """Compare two names. The part after the last dot counts double, so that a key under the wrong table is found."""
    from difflib import SequenceMatcher  # only a mistake pays for the import

    pairs = ((given, name), (given.rpartition(".")[2], name.rpartition(".")[2]))
    whole, last = (SequenceMatcher(None, a.lower(), b.lower()).ratio() for a, b in pairs)
    return max(whole, (whole + 2 * last) / 3)
