"""Small JSON documents that outlast a reboot: private, replaced in one step, and versioned."""

import contextlib
import os
from pathlib import Path
from typing import TypeVar

import msgspec

Document = TypeVar("Document")


class StorageError(Exception):
    """The message names the file and what became of it."""


class NewerFormatError(StorageError):
    """The file is left as it is, and must not be written."""


class _Versioned(msgspec.Struct):
    version: int


def make_private_folder(folder: Path) -> None:
    if not folder.is_dir():
        make_private_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)


def store(path: Path, document: msgspec.Struct) -> None:
    """Raises OSError, and then leaves what was there."""
    store_bytes(path, msgspec.json.encode(document) + b"\n")


def store_bytes(path: Path, content: bytes) -> None:
    """Raises OSError, and then leaves what was there."""
    make_private_folder(path.parent)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
            file.write(content)
            file.flush()
            os.fdatasync(file)
        draft.replace(path)
    except OSError:
        with contextlib.suppress(OSError):
            draft.unlink()
        raise


def remove_drafts(folder: Path) -> None:
    """Delete what writers that were killed have left in a folder, which nobody may be writing to now."""
    for draft in folder.glob(".*.json.[0-9]*"):
        with contextlib.suppress(OSError):
            draft.unlink()


def load(path: Path, shape: type[Document], version: int) -> Document | None:
    """None if there is no file. Raises StorageError, having set a damaged file aside."""
    try:
        raw = path.read_bytes()
        if (found := msgspec.json.decode(raw, type=_Versioned).version) > version:
            raise NewerFormatError(f"{path} was written by a newer golemd (format {found}); upgrade to use it")
        return msgspec.json.decode(raw, type=shape)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise StorageError(f"cannot read {path}: {error.strerror}") from None
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        aside = path.with_name(path.name + ".corrupt")
        with contextlib.suppress(OSError):
            path.replace(aside)
        raise StorageError(f"{path} is damaged ({error}); it was moved to {aside}") from None
