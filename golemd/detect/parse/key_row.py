"""Reading a row of single keys that agree to something or refuse it."""

import re

from golemd.detect.parse.offers import Offer, ends_in_yes_or_no, inline_offer, is_approval
from golemd.vocabulary import Vocabulary, pattern

_KEY_AND_VERB = pattern(
    r"(?:{press_words} )?[\[(<]?(enter|esc|space|[a-z])[\])>]?(?::| {linking_words}| -)? "
    r"([a-z]{2,16}+(?: [a-z]{2,16}+)?)",
    re.IGNORECASE,
)
_KEYS_GAP = pattern(r" [·•|/] |,? {or_words} |, |  ++")
_WIDE_GAP = re.compile(r" {3,}")


def keys_on(line: str, vocabulary: Vocabulary) -> Offer | None:
    line = _WIDE_GAP.sub("  ", line)
    offer = inline_offer(line, vocabulary)
    return offer if offer and ends_in_yes_or_no(line, vocabulary) and all(len(key) == 1 for key in offer.keys) else None


def keys_and_verbs(line: str, vocabulary: Vocabulary) -> Offer | None:
    """Return the keys of a row such as "enter to approve · esc to reject", if one agrees and another refuses."""
    parts = [_KEY_AND_VERB(vocabulary).fullmatch(part) for part in _KEYS_GAP(vocabulary).split(line)]
    keys, labels = (tuple(part[n] for part in parts if part) for n in (1, 2))
    offer = Offer(labels, tuple(key.lower() if len(key) > 1 or "".join(keys).isupper() else key for key in keys))
    is_whole = all(parts) and len({*offer.keys}) == len(keys)
    return offer if is_whole and is_approval(offer, vocabulary) else None


def starts_with_key(line: str, offer: Offer) -> bool:
    """Whether no words stand before the first of the keys that the line offers."""
    return not any(map(str.isalpha, line.partition(offer.labels[0])[0].rstrip(" -:=)]>")[:-1]))
