"""Session names."""

import itertools
import re
from collections.abc import Collection
from pathlib import PurePosixPath

from golemd.errors import SessionError
from golemd.protocol.model import MAX_NAME_CHARACTERS, is_valid_name
from golemd.suggestions import suggest


def check_name(name: str, taken: Collection[str]) -> None:
    if not is_valid_name(name):
        raise SessionError(
            f"{name[:80]!r} cannot be a session name; use up to {MAX_NAME_CHARACTERS} letters, digits and _ . @ + -,"
            " starting with a letter or digit"
        )
    if name in taken:
        raise SessionError(f"a session named {name} exists; choose another name, or free it with `golemctl rm {name}`")


def default_name(program: str, cwd: str, taken: Collection[str]) -> str:
    """Such as claude-api, then claude-api-2."""
    parts = (re.sub(r"[^\w.+-]+", "-", part).strip("-.+")[:24] for part in (program, PurePosixPath(cwd).name))
    return free_name("-".join(filter(None, parts)) or "session", taken)


def free_name(base: str, taken: Collection[str]) -> str:
    names = itertools.chain([base], (f"{base[: MAX_NAME_CHARACTERS - 6]}-{number}" for number in itertools.count(2)))
    return next(name for name in names if name not in taken)


def unknown_name(name: str, known: Collection[str]) -> SessionError:
    hint = suggest(name[:80], known, otherwise="`golemctl ls` lists them")
    return SessionError(f"no session named {name[:80]!r}; {hint}", "not_found")
