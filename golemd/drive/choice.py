"""Which of a prompt's options some words mean."""

import re
from collections.abc import Callable, Sequence

from golemd.vocabulary import DEFAULT, Vocabulary

# What a label has for the reader. Any other mark may tell two options apart, as in "C++", "1.5" and "./build".
_DECORATION = re.compile(r"""['\u2018\u2019"`()\[\]]|(?<=\w)[,.:;!?…]+(?!\S)|(?<!\S)(?:[^\w\0-\x7f]+|-)(?!\S)""")
_KEY_TAG = re.compile(r"^(?:\[\w\]|\d{1,3}+ [-–=:] )")  # as in "[q]quit" and "2 - Staging"
_PUNCTUATION = re.compile(r"[^\w\s]|_")


def exact_option(choice: str, labels: Sequence[str], keys: Sequence[str]) -> list[int]:
    """Return the options that have `choice` as their whole label or number. `keys` are shown beside them."""
    choice, plain = choice.strip(), _plain(choice)
    # With no numbers shown, "2" could mean the second option or the one called "2 cores".
    starting_with_it = _where(labels, lambda label: choice.isdigit() and not keys and label.startswith(choice + " "))
    return (
        _where(labels, lambda label: label == choice)
        or sorted({*_where(numbers_of(labels, keys), lambda number: number == choice), *starting_with_it})
        or _where(labels, lambda label: any(map(str.isalpha, plain)) and _plain(label) == plain)
    )


def numbers_of(labels: Sequence[str], keys: Sequence[str]) -> Sequence[str]:
    """Return the number by which each option is chosen: the one shown with it, or else its place."""
    places = [str(number + 1) for number in range(len(labels))]
    if not keys and all(map(str.isdigit, labels)) and set(labels) & set(places):
        return labels  # "3" among 1, 2, 4 and 8 does not mean the third
    return keys if any(map(str.isdigit, keys)) else places


def matching_options(
    choice: str,
    labels: Sequence[str],
    keys: Sequence[str],
    vocabulary: Vocabulary = DEFAULT,
    aliases: Sequence[str] = (),
) -> list[int]:
    """Return the options that `choice` fits best. Unless that is one, it must not be acted on.

    `aliases` has another whole name for each option, such as its hot key or its label without a tag.
    """
    plain = _plain(choice)
    if (exact := exact_option(choice, labels, keys)) or not plain or plain.isdigit():
        return exact
    untagged = [_KEY_TAG.sub("", label) for label in labels]
    is_only_words = plain.replace(" ", "").isalpha()  # then "nodejs" may stand for "Node.js"
    return (
        _where(keys, lambda key: key == choice.strip())
        or _where(aliases, lambda alias: _plain(alias) == plain)
        or _where(untagged, lambda label: _plain(label) == plain)
        or _where(labels, lambda label: _plain(label).startswith(plain + " "))
        or _where(labels, lambda label: _starts_with_letters(_plain(label), plain, vocabulary))
        or _where(labels, lambda label: is_only_words and _starts_with_letters(_bare(label), plain, vocabulary))
        or _by_initial(plain, labels, vocabulary)
        or _where(keys, lambda key: "".join(keys).isupper() and key.lower() == plain)
        or (matching_options(choice, untagged, keys, vocabulary) if untagged != list(labels) else [])
    )


def _by_initial(word: str, labels: Sequence[str], vocabulary: Vocabulary) -> list[int]:
    """Return the option that a word for yes or no spells out, as "ja" and "nein" do at [J/n]."""
    letters = [label.casefold() for label in labels]
    if letters[1:] != ["n"]:
        return []
    for index, words in enumerate((vocabulary["foreign_yes_words"], vocabulary["open_refusals"])):
        if word in words and word[0] == letters[index]:
            return [index]
    return []


def _starts_with_letters(label: str, choice: str, vocabulary: Vocabulary) -> bool:
    """Whether a choice that is no whole word fits. One that could be taken for yes or no fits only yes or no."""
    first_word = label.partition(" ")[0]
    if choice[-1].isdigit() and label[len(choice) : len(choice) + 1].isdigit():
        return False  # "3.1" is no short form of "3.12"
    for words in (vocabulary["yes_words"], vocabulary["no_words"]):
        if any(word.startswith(choice) for word in words):
            return first_word in words
    return choice not in vocabulary["assents"] + vocabulary["refusals"] and label.startswith(choice)


def _where(texts: Sequence[str], fits: Callable[[str], bool]) -> list[int]:
    return [index for index, text in enumerate(texts) if fits(text)]


def _plain(text: str) -> str:
    return " ".join(_DECORATION.sub("", text).casefold().split())


def _bare(text: str) -> str:
    return _plain(_PUNCTUATION.sub("", text))
