"""Logging for the journal or a file. No terminal content and no arguments of programs go into it."""

import logging
import os
import sys
import time
import traceback
from pathlib import Path

from golemd.protocol.text import one_line

log = logging.getLogger("golemd")

_silent_until: dict[int | None, float] = {}
_SYSLOG_PRIORITIES = {logging.DEBUG: 7, logging.INFO: 6, logging.WARNING: 4}


class _JournalFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return f"<{_SYSLOG_PRIORITIES.get(record.levelno, 3)}>{one_line(record.getMessage())}"


class _FileFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return f"{self.formatTime(record, '%F %T')} {record.levelname.lower()}: {one_line(record.getMessage())}"


def start_logging() -> None:
    stderr = os.fstat(sys.stderr.fileno())
    to_journal = os.environ.get("JOURNAL_STREAM") == f"{stderr.st_dev}:{stderr.st_ino}"
    handler = logging.StreamHandler()
    handler.setFormatter(_JournalFormatter() if to_journal else _FileFormatter())
    logging.raiseExceptions = False  # the log's own disk may be full
    log.addHandler(handler)
    log.setLevel(logging.INFO)


def log_fault(where: str, error: BaseException) -> None:
    """Says where it was raised, but not with which message: that could quote a screen."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    frames = traceback.extract_tb(error.__traceback__)[-6:]
    path = " > ".join(f"{frame.filename.rpartition('/')[2]}:{frame.lineno}" for frame in frames)
    log.error("internal error in %s: %s at %s", where, type(error).__name__, path)


def warn_unstored(place: Path, error: OSError) -> None:
    """Once an hour for each cause: a full disk fails every write of every session."""
    now = time.monotonic()
    if now >= _silent_until.get(error.errno, now):
        _silent_until[error.errno] = now + 3600
        log.warning("cannot store in %s (%s); sessions go on, but less will survive a restart", place, error.strerror)
