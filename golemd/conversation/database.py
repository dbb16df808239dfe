"""Reading an agent's SQLite database, with a query that can do nothing else."""

import contextlib
import sqlite3
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from golemd.timing import TIMING

_READING = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION)


@contextlib.contextmanager
def select(path: Path, query: str, parameters: Mapping[str, str]) -> Iterator[Iterator[tuple[Any, ...]]]:
    """Yield the query's rows. Raises OSError, also while they are read."""
    if not path.is_file():
        raise OSError(f"{path} is not a regular file")
    # Even a reader would create the write-ahead log. Without one, nobody is writing.
    mode = "mode=ro" if path.with_name(f"{path.name}-wal").exists() else "immutable=1"
    deadline = time.monotonic() + TIMING.file_system
    try:
        with contextlib.closing(sqlite3.connect(f"{path.as_uri()}?{mode}", timeout=1, uri=True)) as database:
            database.text_factory = lambda raw: raw.decode(errors="replace")
            database.set_authorizer(lambda action, *_: sqlite3.SQLITE_OK if action in _READING else sqlite3.SQLITE_DENY)
            database.set_progress_handler(lambda: time.monotonic() > deadline, 100_000)
            yield database.execute(query, parameters)
    except sqlite3.Error as error:
        raise OSError(f"{path}: {error}") from None
