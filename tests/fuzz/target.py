"""What a fuzz target is, and the checks that several share."""

import random
import re
from collections.abc import Callable, Iterable
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

FIXTURES = Path(__file__).parent.parent / "fixtures"
_ACTS_ON_A_TERMINAL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class Target(NamedTuple):
    check: Callable[[bytes, Path], None]  # raises if a parser misbehaves; it may keep files in the folder
    seeds: Callable[[Path], Iterable[bytes | str]]
    tokens: list[bytes]  # for the mutator, since patterns and compiled code give it no coverage to follow
    max_bytes: int

    def inputs(self, folder):
        return [seed.encode() if isinstance(seed, str) else seed for seed in self.seeds(folder)]


def target(seeds, tokens="", max_bytes=4096):
    """Make a target of a check. `tokens` has ¦ between them."""
    return lambda check: Target(check, seeds, [token.encode() for token in tokens.split("¦")], max_bytes)


def split_anywhere(data):
    """Cut `data` at places that depend only on it, so that a finding can be repeated."""
    chance = random.Random(ascii(data))
    count = min(chance.choice((1, 3, 40)), len(data))
    cuts = sorted({0, len(data), *chance.sample(range(len(data)), count)})
    return [data[start:end] for start, end in pairwise(cuts)]


def assert_plain(*texts):
    for text in texts:
        assert not _ACTS_ON_A_TERMINAL.search(text), ascii(text)
