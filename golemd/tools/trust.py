"""Which projects' tool files the user has agreed to run. Trust is in their exact contents."""

import hashlib
from pathlib import Path

import msgspec

from golemd import paths, storage

FORMAT_VERSION = 1


class _Trusted(msgspec.Struct):
    version: int = FORMAT_VERSION
    folders: dict[str, str] = {}  # to the digest of the files in it


def project_tools_folder(start: Path) -> Path | None:
    """The nearest .golem/tools, up to the top of the repository."""
    for folder in (start, *start.parents):
        if (folder / ".golem" / "tools").is_dir():
            return (folder / ".golem" / "tools").resolve()
        if (folder / ".git").exists():
            break
    return None


def read_sources(folder: Path) -> dict[Path, bytes]:
    """Return the content of each tool file in `folder`. Raises OSError."""
    return {path: path.read_bytes() for path in sorted(folder.glob("*.py")) if path.is_file() and path.name[0] != "."}


def why_untrusted(folder: Path, sources: dict[Path, bytes]) -> str | None:
    """Return why these tool files may not run, or None if they may. Raises StorageError."""
    known = _load().folders.get(folder.as_uri())
    return None if known == _digest(sources) else "have changed since you trusted them" if known else "are not trusted"


def set_trust(folder: Path, sources: dict[Path, bytes] | None) -> None:
    """Trust these `sources`, or with None revoke the folder's trust. Raises StorageError or OSError."""
    trusted = _load()
    trusted.folders.pop(folder.as_uri(), None)
    if sources is not None:
        trusted.folders[folder.as_uri()] = _digest(sources)
    storage.store(_file(), trusted)


def _file() -> Path:
    return paths.state_home() / "trusted.json"


def _load() -> _Trusted:
    return storage.load(_file(), _Trusted, FORMAT_VERSION) or _Trusted()


def _digest(sources: dict[Path, bytes]) -> str:
    return hashlib.sha256(msgspec.msgpack.encode([(bytes(path), text) for path, text in sources.items()])).hexdigest()
