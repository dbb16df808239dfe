"""The words and glyphs of vocabulary.toml, a profile's additions to them, and the patterns built from both."""

import re
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from types import MappingProxyType
from typing import Any

from msgspec import defstruct

_FILE = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_BUILT_IN: dict[str, str | list[str]] = _FILE["screen"] | _FILE["common"]
_MAX_ADDED_CHARACTERS = 2000  # for one key

# A profile's [vocabulary] table. It has the keys of [screen].
Additions: Any = defstruct(
    "Additions",
    [
        (key, str, "") if isinstance(value, str) else (key, tuple[str, ...], ())
        for key, value in _FILE["screen"].items()
    ],
    frozen=True,
    cache_hash=True,
)


@dataclass(frozen=True, eq=False, repr=False)
class Vocabulary:
    """`vocabulary["pointers"]` is that key's glyphs or words. It hashes by identity, which is cheap for caches."""

    _entries: Mapping[str, tuple[str, ...]]

    def __getitem__(self, key: str) -> tuple[str, ...]:
        return self._entries[key]


@lru_cache(maxsize=256)
def extended(additions: Any) -> Vocabulary:
    """Return the built-in vocabulary plus these Additions. Raises ValueError, which names the key."""
    entries = {}
    for key, built_in in _BUILT_IN.items():
        added = getattr(additions, key, ())
        if len("".join(added)) > _MAX_ADDED_CHARACTERS:
            raise ValueError(f"{key} is too long: keep it within {_MAX_ADDED_CHARACTERS} characters")
        for entry in added:  # an empty word matches everywhere, and a blank glyph makes patterns backtrack
            if not entry or entry != entry.strip() or not entry.isprintable():
                raise ValueError(f"{key} cannot hold {entry!r}: expected visible text with no blanks around it")
        entries[key] = (*built_in, *added)
    return Vocabulary(MappingProxyType(entries))


DEFAULT = extended(Additions())


def pattern(template: str, flags: int = 0) -> Callable[[Vocabulary], re.Pattern[str]]:
    """Return a function that compiles `template` for a vocabulary, once for each.

    In the template, `{key}` stands for any one of that key's words. A key of glyphs goes in brackets: `[{key}]`.
    """

    @lru_cache(maxsize=256)
    def compiled(vocabulary: Vocabulary) -> re.Pattern[str]:
        def escaped(key: re.Match[str]) -> str:
            entries = map(re.escape, sorted(vocabulary[key[1]], key=len, reverse=True))
            return "".join(entries) if isinstance(_BUILT_IN[key[1]], str) else f"(?:{'|'.join(entries)})"

        return re.compile(re.sub(r"\{([a-z_]+)\}", escaped, template), flags)

    compiled(DEFAULT)  # so that a mistake in the template fails on import
    return compiled
