"""A work tree as it was when a session started, and how it differs now.

The baseline is a git folder of our own: an index of every file that is not ignored, and the contents of those that
were not committed or staged. Git runs on that folder and never on the user's, so it reads none of the user's
configuration, and can start no filter, hook, monitor, diff driver or fetch. The user's objects are lent only to
commands that write none, because git touches an object that it is asked to write again.
"""

import contextlib
import json
import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from golemd.changes.git import Git, GitError
from golemd.paths import config_home
from golemd.protocol.model import Changes
from golemd.protocol.text import readable
from golemd.storage import make_private_folder
from golemd.store.record import Baseline

_MAX_COPIED_BYTES = 200 * 1024 * 1024
MAX_PATCH_BYTES = 32 * 1024 * 1024
# The user's settings that say what a file's content and mode are. None of them names a program.
_SETTINGS = ("autocrlf", "eol", "filemode", "symlinks", "ignorecase", "trustctime", "checkstat")
_DIFF = ("diff", "--find-renames", "--ignore-submodules=dirty")  # to look inside a submodule, git would run there
_COLOUR_KEY = re.compile(r"color\.diff\.\w+")


def take_baseline(cwd: bytes, folder: Path, seconds: float) -> Baseline:
    """Note in the new `folder` what the work tree around `cwd` holds. Raises GitError, and then leaves nothing."""
    try:
        here = Path(os.fsdecode(cwd)).resolve()
        if not any((place / ".git").exists() for place in (here, *here.parents)):
            raise GitError(f"{readable(cwd)} was not in a git repository when it started")
        return _take(here, folder, seconds)
    except (GitError, OSError) as error:
        shutil.rmtree(folder, ignore_errors=True)
        raise GitError(str(error)) from None


def count_changes(baseline: Baseline, seconds: float) -> Changes:
    """Raises GitError."""
    with _with_new_files(baseline, seconds) as (git, start):
        summary = git.run(*_DIFF, "--shortstat", *start, env=_lending(baseline))
    counts = (re.search(rb"(\d+) " + word, summary) for word in (b"file", b"insertion", b"deletion"))
    return Changes(*(int(found[1]) if found else 0 for found in counts))


def show_changes(
    baseline: Baseline, seconds: float, *, stat_columns: int | None, colours: Mapping[str, str] | None
) -> tuple[bytes, bool]:
    """Return the patch, or with `stat_columns` its summary, and whether that is whole. Raises GitError."""
    settings = [f"{key}={value}" for key, value in (colours or {}).items() if _COLOUR_KEY.fullmatch(key)]
    arguments = [word for setting in settings for word in ("-c", setting.replace("\0", ""))] + list(_DIFF)
    arguments += ["--color"] * (colours is not None) + [f"--stat={stat_columns}"] * (stat_columns is not None)
    with _with_new_files(baseline, seconds) as (git, start), tempfile.TemporaryFile(dir=baseline.folder) as patch:
        git.run(*arguments, *start, stdout=patch, env=_lending(baseline))
        patch.seek(0)
        return patch.read(MAX_PATCH_BYTES), not patch.read(1)


def _take(here: Path, folder: Path, seconds: float) -> Baseline:
    own_env = {name: value for name, value in os.environ.items() if name in ("HOME", "XDG_CONFIG_HOME")}
    asking = Git(bytes(here), own_env, seconds)
    paths = [word for name in ("objects", "index", "info") for word in ("--git-path", name)]
    places = os.fsdecode(asking.run("rev-parse", "--show-toplevel", *paths)).removesuffix("\n").split("\n")
    if len(places) != 4:
        raise GitError("the path of its repository holds a line break")
    top, objects, index, info = ((here / place).resolve() for place in places)
    listed = os.fsdecode(asking.run("config", "--list", "-z")).split("\0")
    config = {key: value if has_value else "true" for key, has_value, value in (x.partition("\n") for x in listed)}
    state = folder.resolve().parent.parent  # which is inside the work tree if the home folder is one
    excluded = bytes(state.relative_to(top)) if state.is_relative_to(top) else b""
    _make_git_folder(folder, config, info)
    shared = list(index.parent.glob("sharedindex.*"))
    for path in [*shared, index] if index.exists() else ():
        shutil.copy2(path, folder)  # with its time, by which git knows which entries to trust
    baseline = Baseline(bytes(top), bytes(folder), bytes(objects), excluded)
    git = _git_on(baseline, seconds)
    if index.exists() and (shared or "index.sparse" in config):
        git.run("update-index", "--no-split-index", "--force-write-index", env=_lending(baseline))
    _watch_all_files(git, baseline)
    unstaged = _list_files(git, baseline, "--modified", "--others")
    links = {name for name in unstaged if (top / os.fsdecode(name)).is_symlink()}
    unstaged = [name for name in unstaged if links.isdisjoint(_folders_of(name))]  # the link replaces those
    if sum(_size(top / os.fsdecode(name)) for name in unstaged) > _MAX_COPIED_BYTES:
        megabytes = _MAX_COPIED_BYTES // 2**20
        raise GitError(f"over {megabytes} MB of its files were neither committed nor ignored when it started")
    if unstaged:
        git.run("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=b"\0".join(unstaged) + b"\0")
    with contextlib.suppress(FileNotFoundError):
        (folder / "index").chmod(0o600)
    return baseline


def _make_git_folder(folder: Path, config: Mapping[str, str], info: Path) -> None:
    for name in ("objects", "refs"):
        make_private_folder(folder / name)
    (folder / "info").symlink_to(info)
    core = {name: config[f"core.{name}"] for name in _SETTINGS if f"core.{name}" in config}
    for name, default in (("excludesfile", "ignore"), ("attributesfile", "attributes")):
        core[name] = os.path.expanduser(config.get(f"core.{name}", str(config_home() / "git" / default)))  # noqa: PTH111
    core |= {"repositoryformatversion": "1", "sharedrepository": "0600", "compression": "1", "safecrlf": "false"}
    core |= {"untrackedcache": "false", "quotepath": "false"}
    lines = ["[core]", *(f"{name} = {json.dumps(value, ensure_ascii=False)}" for name, value in core.items())]
    if config.get("extensions.objectformat") == "sha256":
        lines += ["[extensions]", "objectformat = sha256"]
    for name, text in (("config", "\n".join(lines)), ("HEAD", "ref: refs/heads/none")):
        (folder / name).touch(0o600)
        (folder / name).write_bytes(os.fsencode(f"{text}\n"))


@contextlib.contextmanager
def _with_new_files(baseline: Baseline, seconds: float) -> Iterator[tuple[Git, list[str]]]:
    """Yield a git whose index is the baseline's with the new files marked as to be added, and what to diff against."""
    folder = Path(os.fsdecode(baseline.folder))
    if not folder.is_dir():
        raise GitError(f"what it started from is no longer in {folder}")
    try:
        with tempfile.TemporaryDirectory(dir=folder, ignore_cleanup_errors=True) as scratch:
            with contextlib.suppress(FileNotFoundError):  # there is none if the work tree was empty
                shutil.copy2(folder / "index", scratch)
            git = _git_on(baseline, seconds, GIT_INDEX_FILE=f"{scratch}/index")
            known, new = _watch_all_files(git, baseline), _list_files(git, baseline, "--others")
            # A file in the place of a folder, or the reverse, pushes that out of the index. A tree still has it.
            start = [git.run("write-tree", "--missing-ok").decode().strip(), "--"] if _collide(known, new) else []
            try:
                _mark_new_files(git, new)
            except GitError:  # one may have gone meanwhile
                _mark_new_files(git, _list_files(git, baseline, "--others"))
            yield git, start
    except OSError as error:
        raise GitError(str(error)) from None


def _watch_all_files(git: Git, baseline: Baseline) -> set[bytes]:
    """Clear the flags with which git passes over files that are there, and return the names in the index."""
    entries = git.run("ls-files", "-z", "-v", env=_lending(baseline)).split(b"\0")[:-1]
    flagged = [entry for entry in entries if entry[:1] != b"H" and os.path.lexists(baseline.top + b"/" + entry[2:])]
    for option, tags in (("--no-assume-unchanged", b"hs"), ("--no-skip-worktree", b"Ss")):
        if names := [entry[2:] + b"\0" for entry in flagged if entry[0] in tags]:
            git.run("update-index", option, "-z", "--stdin", stdin=b"".join(names), env=_lending(baseline))
    return {entry[2:] for entry in entries}


def _collide(known: set[bytes], new: list[bytes]) -> bool:
    """Whether a new file has the name of a known folder, or is in a folder that has the name of a known file."""
    parents = {name.rpartition(b"/")[0] + b"/" for name in known} if new else set()
    folders = {folder for parent in parents for folder in _folders_of(parent)}
    return any(name in folders or not known.isdisjoint(_folders_of(name)) for name in new)


def _folders_of(name: bytes) -> Iterator[bytes]:
    while name := name.rpartition(b"/")[0]:
        yield name


def _mark_new_files(git: Git, new: list[bytes]) -> None:
    if new:
        listed = ("--pathspec-from-file=-", "--pathspec-file-nul")
        git.run("--literal-pathspecs", "add", "--intent-to-add", "--force", *listed, stdin=b"\0".join(new))


def _list_files(git: Git, baseline: Baseline, *kinds: str) -> list[bytes]:
    """List files that are not ignored. A repository inside the work tree, which ends in a slash, is left out."""
    names = git.run("ls-files", "-z", "--exclude-standard", *kinds, env=_lending(baseline)).split(b"\0")
    return [
        name
        for name in dict.fromkeys(names)
        if name and not name.endswith(b"/") and not name.startswith(baseline.excluded + b"/")
    ]


def _git_on(baseline: Baseline, seconds: float, **env: str) -> Git:
    folder, top = os.fsdecode(baseline.folder), os.fsdecode(baseline.top)
    isolated = {"GIT_DIR": folder, "GIT_WORK_TREE": top, "HOME": folder, "GIT_CONFIG_NOSYSTEM": "1"}
    return Git(baseline.top, isolated | env, seconds)


def _lending(baseline: Baseline) -> dict[str, str]:
    return {"GIT_ALTERNATE_OBJECT_DIRECTORIES": json.dumps(os.fsdecode(baseline.objects), ensure_ascii=False)}


def _size(path: Path) -> int:
    try:
        return path.lstat().st_size
    except OSError:
        return 0
