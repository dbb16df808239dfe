"""Taking out of a program's output what a masked field showed of a secret, such as each character for a moment."""

import re
from collections.abc import Sequence
from itertools import accumulate, pairwise

from golemd.vocabulary import DEFAULT

_CHARACTER = re.compile(
    r"(?P<style>\x1b\[[0-?]*m)|\x1b\[[0-?]*[ -/]*[@-~]|\x1b[ -/]*[0-~]|(?P<printed>[^\x00-\x1f])|.", re.DOTALL
)
_WORD = r"[^\W_]+|\S"
_MASKS = "".join(DEFAULT["mask_marks"])


def without_glimpses(outputs: Sequence[str], typed: str, rows: Sequence[str]) -> list[str]:
    """Return `outputs` with every word masked that is a part of `typed`, provided that they draw masks at all.

    `rows` is the screen before the typing. Its words are kept: gaps in a known label would spell the secret out.
    """
    output = "".join(outputs)  # a read may end anywhere
    characters = [found for found in _CHARACTER.finditer(output) if not found["style"]]
    text = "".join(found["printed"] or "\n" for found in characters)
    labels = {label for row in rows for label in (row.strip(), *row.split()) if len(label) > 1}
    known = [re.escape(label) for label in sorted(labels, key=len, reverse=True) if label.strip(_MASKS)]
    words = [found for found in re.finditer("|".join([*known, f"({_WORD})"]), text) if found[1]]
    if not any(word[1] in _MASKS for word in words):
        return list(outputs)
    masked = list(output)
    for word in words:
        if word[1] in typed and word[1] not in _MASKS:
            for found in characters[word.start() : word.end()]:
                masked[found.start()] = "*"
    return ["".join(masked[start:end]) for start, end in pairwise(accumulate(map(len, outputs), initial=0))]
