"""What a worker's tools and commands may read, write and reach."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from golemd import paths
from golemd.tools.confinement import repository, secrets
from golemd.tools.confinement.access import Access, Rules, access_to, intersect, is_socket, real_path
from golemd.tools.errors import ToolError

PROTECTED = (".git", ".golem")  # what is written there gets run without anyone being asked
_MAX_FILE_BYTES = 10 * 1024 * 1024
_TMP = Path("/tmp")


@dataclass(frozen=True)
class Sandbox:
    """All its paths are real: they have no symbolic link in them."""

    root: Path
    readonly: bool = False
    network: bool = True
    hidden: tuple[Path, ...] = ()
    readable: tuple[Path, ...] = ()
    writable: tuple[Path, ...] = ()
    sockets: tuple[Path, ...] = ()  # that commands may connect to
    variables: tuple[str, ...] = ()  # that commands get although they are named like secrets
    caller: "Sandbox | None" = None  # a sub-worker's sandbox allows nothing that its caller's does not

    def narrowed(self, root: str, *, readonly: bool, network: bool) -> "Sandbox":
        """Return a sub-worker's sandbox, which never allows more than this one. Raises ToolError."""
        folder = self.resolve(root)
        if not folder.is_dir():
            raise ToolError(f"the sandbox root {root!r} is not a folder in {self.root}")
        readonly = readonly or self.readonly or not self._may_write(folder)
        return Sandbox(folder, readonly, self.network and network, caller=self)

    def for_reading(self) -> "Sandbox":
        """Return a sandbox that shows the same files, but has no writing, no network and no sockets."""
        shown = self.readable + self.writable
        return Sandbox(self.root, readonly=True, network=False, hidden=self.hidden, readable=shown, caller=self)

    def hides(self, real: Path) -> bool:
        return access_to(real, self._fixed_rules) is Access.HIDDEN or bool(self.caller and self.caller.hides(real))

    def is_daemon_file(self, real: Path) -> bool:
        """Whether `real` is among golemd's own files. A root that lies in one of its folders is not."""
        rules = {self.root: Access.READABLE} | dict.fromkeys(secrets.daemon_files(self.root), Access.HIDDEN)
        return access_to(real, rules) is Access.HIDDEN

    def allowed_sockets(self) -> list[Path]:
        named = [path for path in self.sockets if not self.is_daemon_file(path)]
        return [path for path in named if not self.caller or path in self.caller.allowed_sockets()]

    def allowed_variables(self) -> list[str]:
        return [name for name in self.variables if not self.caller or name in self.caller.allowed_variables()]

    def restricts_commands(self) -> bool:
        """Whether its worker file, or a caller's, asks for a limit that must not be dropped."""
        keeps_a_part = any(path.is_relative_to(self.root) for path in self.readable)
        is_limited = self.readonly or not self.network or bool(self.hidden) or keeps_a_part
        return is_limited or bool(self.caller and self.caller.restricts_commands())

    def current_rules(self) -> Rules:
        """Return the access to every path, given where the repository's parts and the allowed sockets are now."""
        rules = dict(self._fixed_rules)
        trees = self._working_trees()
        entries = [*(tree / ".git" for tree in trees), self.root / os.environ.get("GIT_DIR", ".git")]
        git_folders = [folder for entry in entries for folder in repository.git_folders(entry)]
        for path in (*git_folders, *_programs_on_path()):
            if path != _TMP and access_to(path, rules) is Access.REPLACED:  # never what is hidden
                rules[path] = Access.READABLE
        obeyed = [*git_folders, *self._control_entries(trees), paths.config_home() / "golemd"]
        obeyed += [file for folder in git_folders for file in repository.included_settings(folder)]
        # Git would enter a repository that appeared in the place of a submodule that is not checked out.
        obeyed += [tree for tree in trees - self._nested_repositories if self._is_empty_submodule(tree)]
        opened = [folder for folder in git_folders if folder in self.writable]  # with its worktrees' and submodules'
        for path in map(real_path, obeyed):
            is_listed = path in self.writable or any(map(path.is_relative_to, opened))
            if not is_listed and access_to(path, rules) is Access.WRITABLE:
                rules[path] = Access.READABLE
        rules |= {path: Access.READABLE for path in self.allowed_sockets() if is_socket(path)}
        return intersect(rules, self.caller.current_rules()) if self.caller else rules

    def creatable_entries(self) -> list[Path]:
        """Return where a command could put a .git or the like that programs outside the sandbox would obey."""
        rules = self.current_rules()
        entries = [entry for entry in self._control_entries(self._working_trees()) if entry not in self.writable]
        return [entry for entry in entries if access_to(entry.parent, rules) is Access.WRITABLE]

    def caller_could_write(self, real: Path) -> bool:
        """Whether a command of one of the workers above this one may write `real`."""
        if not self.caller:
            return False
        return access_to(real, self.caller.current_rules()) is Access.WRITABLE or self.caller.caller_could_write(real)

    def may_hold_planted(self, real: Path) -> bool:
        """Whether a command may have written `real`: one of this worker or a caller, or an earlier one in a root."""
        is_own = real.is_relative_to(self.root) or access_to(real, self._fixed_rules) is Access.WRITABLE
        return is_own or bool(self.caller and self.caller.may_hold_planted(real))

    def resolve(self, path: str, *, writing: bool = False) -> Path:
        """The real path that `path` names. Raises ToolError if it is out of bounds."""
        try:
            real = Path(os.path.realpath(self.root / path))
        except (OSError, ValueError) as error:
            raise ToolError(f"{path!r} is not a usable path: {error}") from None
        if not real.is_relative_to(self.root) or path.startswith("~/"):
            raise ToolError(f"{path} is outside the sandbox; use a path within {self.root}")
        if self.hides(real):
            raise ToolError(f"{path} is hidden from this worker; only the user can change that, in its worker file")
        if writing and self.readonly:
            raise ToolError("the sandbox is read-only")
        if writing and self._is_protected(real):
            raise ToolError(f"{path} is in {' or '.join(PROTECTED)}, where tools may not write")
        if writing and not self._may_write(real):
            raise ToolError(f"{path} is read-only in this sandbox, so tools may not write it")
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

    @cached_property
    def _fixed_rules(self) -> Rules:
        """The rules that are settled at the first use, so that a command cannot undo one by removing a link."""
        rules = {_TMP: Access.REPLACED} | dict.fromkeys(secrets.key_homes(), Access.HIDDEN)
        rules[self.root] = Access.READABLE if self.readonly else Access.WRITABLE
        for listed, access in ((self.writable, Access.WRITABLE), (self.readable, Access.READABLE)):
            rules |= {path: access for path in listed if not self.is_daemon_file(path)}
        rules |= dict.fromkeys((*self.hidden, *secrets.daemon_files(self.root)), Access.HIDDEN)
        # The root's working tree may lie in /tmp, or deep in a hidden folder, as those that agents make do.
        top = repository.top_of(self.root)
        if top and access_to(top, rules) < Access.READABLE and not any(map(top.is_relative_to, self.hidden)):
            rules.setdefault(top, Access.READABLE)
        return rules

    @cached_property
    def _nested_repositories(self) -> frozenset[Path]:
        """Those that were there at the first use. One that a command clones later stays its own to change or remove."""
        return frozenset() if self.caller else repository.nested_repositories(self.root)

    @cached_property
    def _gitlinks(self) -> frozenset[Path]:
        top = repository.top_of(self.root)
        return frozenset(repository.gitlinks(top) if top else ())

    def _working_trees(self) -> set[Path]:
        tops = set(filter(None, (repository.top_of(self.root), *self._nested_repositories)))
        return tops.union(self._gitlinks, *map(repository.submodules, tops))

    def _is_empty_submodule(self, tree: Path) -> bool:
        return self.root in tree.parents and os.path.isdir(tree) and not os.path.lexists(tree / ".git")

    def _control_entries(self, trees: set[Path]) -> list[Path]:
        folders = {self.root, *trees, *filter(os.path.isdir, self.writable)}
        return [folder / name for folder in folders for name in (*PROTECTED, ".gitmodules")]

    def _may_write(self, real: Path) -> bool:
        return not self._is_protected(real) and access_to(real, self.current_rules()) is Access.WRITABLE

    def _is_protected(self, real: Path) -> bool:
        named = any(part.lower() in PROTECTED for part in real.relative_to(self.root).parts)
        return named or any(real.is_relative_to(os.path.realpath(self.root / name)) for name in PROTECTED)


def _programs_on_path() -> Iterator[Path]:
    """Yield the folders on PATH. A virtual environment needs the folder above its bin too."""
    for folder in map(Path, os.get_exec_path()):
        if folder.is_absolute():
            yield real_path(folder.parent if os.path.exists(folder.parent / "pyvenv.cfg") else folder)
