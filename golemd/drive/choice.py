"""Which of a prompt's options some words mean."""

import re
from collections.abc import Callable, Sequence

from golemd.vocabulary import DEFAULT, Vocabulary

_PUNCTUATION = re.compile(r"[^\w\s]|_")


def exact_option(choice: str, labels: Sequence[str], keys: Sequence[str]) -> list[int]:
    """Return the options that have `choice` as their whole label or number. `keys` are shown beside them."""
    choice, plain = choice.strip(), _plain(choice)
    numbers = keys if keys and all(map(str.isdigit, keys)) else [str(number + 1) for number in range(len(labels))]
    return (
        _where(labels, lambda label: label == choice)
        or _where(numbers, lambda number: number == choice)
        or _where(labels, lambda label: bool(plain) and _plain(label) == plain)
    )


def matching_options(
    choice: str, labels: Sequence[str], keys: Sequence[str], vocabulary: Vocabulary = DEFAULT
) -> list[int]:
    """Return the options that `choice` fits best. Unless that is one, it must not be acted on."""
    plain = _plain(choice)
    if (exact := exact_option(choice, labels, keys)) or not plain or plain.isdigit():
        return exact
    return (
        _where(keys, lambda key: key == choice.strip())
        or _where(labels, lambda label: _plain(label).startswith(plain + " "))
        or _where(
            labels,
            lambda label: _plain(label) == plain[0] and plain in vocabulary["yes_words"] + vocabulary["no_words"],
        )
        or _where(labels, lambda label: _plain(label).startswith(plain))
    )


def _where(texts: Sequence[str], fits: Callable[[str], bool]) -> list[int]:
    return [index for index, text in enumerate(texts) if fits(text)]


def _plain(text: str) -> str:
    return " ".join(_PUNCTUATION.sub("", text).casefold().split())
