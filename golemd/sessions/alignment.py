"""Finding the lines of one picture of a screen in the next. Conversations repeat themselves, so a plain diff errs."""

from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from itertools import takewhile
from typing import NamedTuple

_TELLING_CHARACTERS = 15
_CONVINCING_LINES = 3


class Alignment(NamedTuple):
    top: int  # the old lines before this one have scrolled away
    pairs: dict[int, int]  # from a line's new place to its old one


def align(old: Sequence[str], new: Sequence[str], old_top: int = 0, *, scrolled: bool = True) -> Alignment:
    """`old` starts with `old_top` lines that were above the screen. Without `scrolled`, the text was printed anew."""
    heading = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(old[old_top:], new, strict=False)))
    top = _best_top(old, new, range(old_top, len(old)), heading) if scrolled else None
    if scrolled and top is None:
        top = _best_top(old, new, range(old_top - 1, -1, -1), heading)
    pairs: dict[int, int] = {}
    if top is not None:
        pairs = {at: old_top + at for at in range(heading)}
        pairs |= {at: top + at for at in range(min(len(new), len(old) - top)) if new[at] == old[top + at]}
    top, taken = old_top if top is None else top, set(pairs.values())
    rest_old = [at for at in range(top, len(old)) if at not in taken]
    rest_new = [at for at in range(len(new)) if at not in pairs]
    blocks = SequenceMatcher(None, [old[at] for at in rest_old], [new[at] for at in rest_new], autojunk=False)
    moved = {rest_new[b + n]: rest_old[a + n] for a, b, size in blocks.get_matching_blocks() for n in range(size)}
    mostly_alike = 2 * len({new[at] for at in pairs | moved}) > min(len(set(old[old_top:])), len(set(new)))
    is_same_page = mostly_alike or len({new[at] for at in pairs}) >= _CONVINCING_LINES
    return Alignment(top, pairs | moved if is_same_page else pairs)


def _best_top(old: Sequence[str], new: Sequence[str], candidates: Iterable[int], heading: int) -> int | None:
    """Where the new picture starts in the old text. Its first lines may be a fixed heading, and its last a dialog."""
    best, best_score = None, 0
    for top in candidates:
        overlap = min(len(old) - top, len(new))
        if 3 * overlap <= best_score:
            continue
        score, counted = 0, set()
        for at in range(overlap):
            if new[at] != old[top + at]:
                score -= 6 if at >= max(heading, 1) else 0
                if score < -12:
                    break
                continue
            if new[at] not in counted:
                counted.add(new[at])
                score += 3 if len(new[at]) >= _TELLING_CHARACTERS else 2
            if (total := score - min(overlap - 1 - at, 2)) > best_score:
                best, best_score = top, total
    return best
