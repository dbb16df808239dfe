"""The folder that a worker's tools are confined to."""

import os
from dataclasses import dataclass
from pathlib import Path

from golemd.tools.errors import ToolError

PROTECTED = (".git", ".golem")  # what is written there gets run without anyone being asked
_MAX_FILE_BYTES = 10 * 1024 * 1024


@dataclass(frozen=True)
class Sandbox:
    root: Path  # with no symbolic link in it
    readonly: bool = False
    network: bool = True

    def narrowed(self, root: str, *, readonly: bool, network: bool) -> "Sandbox":
        """Return a sub-worker's sandbox, which never allows more than this one. Raises ToolError."""
        folder = self.resolve(root)
        if not folder.is_dir():
            raise ToolError(f"the sandbox root {root!r} is not a folder in {self.root}")
        return Sandbox(folder, self.readonly or readonly or self._is_protected(folder), self.network and network)

    def resolve(self, path: str, *, writing: bool = False) -> Path:
        """The real path that `path` names. Raises ToolError if it is out of bounds."""
        try:
            real = Path(os.path.realpath(self.root / path))
        except (OSError, ValueError) as error:
            raise ToolError(f"{path!r} is not a usable path: {error}") from None
        if not real.is_relative_to(self.root) or path.startswith("~/"):
            raise ToolError(f"{path} is outside the sandbox; use a path within {self.root}")
        if writing and self.readonly:
            raise ToolError("the sandbox is read-only")
        if writing and self._is_protected(real):
            raise ToolError(f"{path} is in {' or '.join(PROTECTED)}, where tools may not write")
        return real

    def read_text(self, path: str) -> str:
        """Return a file's text unchanged, line ends and byte order mark included. Raises ToolError."""
        real = self.resolve(path)
        try:
            if real.exists() and not real.is_file():
                raise ToolError(f"{path} is {'a folder' if real.is_dir() else 'not a regular file'}")
            if real.stat().st_size > _MAX_FILE_BYTES:
                raise ToolError(f"{path} is over {_MAX_FILE_BYTES // 2**20} MB; use the shell to look at a part")
            raw = real.read_bytes()
        except OSError as error:
            raise ToolError(f"cannot read {path}: {error.strerror}") from None
        if b"\0" in raw:
            raise ToolError(f"{path} is not a text file")
        return raw.decode(errors="surrogateescape")

    def _is_protected(self, real: Path) -> bool:
        named = any(part.lower() in PROTECTED for part in real.relative_to(self.root).parts)
        return named or any(real.is_relative_to(os.path.realpath(self.root / name)) for name in PROTECTED)
