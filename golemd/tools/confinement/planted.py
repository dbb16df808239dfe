"""Setting aside a .git or .golem that a command made. A mount can protect only what exists, and not a symbolic link."""

import contextlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from golemd.tools.confinement.access import real_path


@contextlib.contextmanager
def setting_aside(entries: Iterable[Path]) -> Iterator[list[str]]:
    """Rename those of `entries` that appear, or are linked anew, in the block. The list then says which they were."""
    before = {entry: _identity(entry) for entry in sorted(entries, key=lambda entry: len(entry.parts))}
    closed_before = {entry.parent for entry in before if _is_closed(entry.parent)}
    notes: list[str] = []
    try:
        yield notes
    finally:
        for entry, old in before.items():
            folder = entry.parent
            if real_path(folder) != folder:  # a new link could lead to anybody's .git
                continue
            if _is_closed(folder) and folder not in closed_before:  # which would prevent the renaming
                with contextlib.suppress(OSError):
                    folder.chmod(folder.stat().st_mode | 0o700)
            if _identity(entry) not in (old, None):
                notes.append(_set_aside(entry))


def _is_closed(folder: Path) -> bool:
    return os.path.isdir(folder) and not os.access(folder, os.W_OK | os.X_OK)


def _identity(entry: Path) -> str | None:
    """Return where a link leads, an empty text for anything else, or None if nothing is there."""
    try:
        return str(entry.readlink())
    except OSError:
        return "" if os.path.lexists(entry) else None


def _set_aside(entry: Path) -> str:
    new_name = f"{entry.name}-untrusted-{os.urandom(3).hex()}"
    try:
        entry.rename(entry.with_name(new_name))
    except OSError as error:
        return f"[the command made {entry}, which cannot be renamed: {error.strerror}; tell the user not to trust it]"
    return f"[{entry} would be obeyed outside the sandbox, so it is now {new_name}; only the user may rename it back]"
