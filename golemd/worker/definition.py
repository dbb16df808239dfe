"""Worker files: YAML front matter, and then the instructions."""

import os
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, get_args

import msgspec

from golemd import paths
from golemd.config import ConfigError, read_text_file
from golemd.suggestions import suggest
from golemd.tools.confinement import repository
from golemd.tools.confinement.access import is_kernel_path, real_path
from golemd.tools.confinement.secrets import MODEL_KEYS
from golemd.tools.errors import ToolError
from golemd.tools.sandbox import Sandbox
from golemd.worker.models import Effort, ModelSettings, Tokens, split_model_name

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}")
_KEYS: dict[str, tuple[Any, str]] = {
    "name": (str, "a word"),
    "description": (str, "text"),
    "model": (str, "PROVIDER:NAME"),
    "max_output_tokens": (Tokens, "a whole number of tokens, as in 32000"),
    "reasoning_effort": (Effort, f"one of {', '.join(get_args(Effort))}"),
    "context_tokens": (Tokens, "a whole number of tokens, as in 128000"),
    "tools": (list[str], "a list of names, as in [read_file, shell]"),
    "workers": (list[str], "a list of names, as in [reviewer]"),
    "sandbox": (str | dict[str, Any], "a folder, or a table with keys such as root and readonly"),
}
_SANDBOX_KEYS: dict[str, tuple[Any, str]] = {
    "root": (str, "a folder"),
    "readonly": (bool, "true or false"),
    "network": (bool, "true or false"),
    "hidden": (list[str], "a list of paths, as in [.env, ~/notes, '2024']"),
    "readable": (list[str], "a list of paths, as in [~/.npmrc]"),
    "writable": (list[str], "a list of paths, as in [../build]"),
    "sockets": (list[str], "a list of paths, as in [/run/postgresql/.s.PGSQL.5432]"),
    "variables": (list[str], "a list of names, as in [NPM_TOKEN]"),
}
_PATH_KEYS = ("hidden", "readable", "writable", "sockets")
_GENERAL_INSTRUCTIONS = (
    "You are a careful coding agent, working in the user's project. Read the code before you change it, make the "
    "smallest change that does the job, and run the tests afterwards. If approval for something is denied, do not "
    "look for another way to do the same thing: ask what the user wants. Keep your replies short."
)


class WorkerFileError(Exception):
    """The message names the file, the line and the fix."""


@dataclass(frozen=True)
class WorkerDefinition:
    """With its defaults, the general coding worker."""

    name: str = "worker"
    description: str = ""
    instructions: str = _GENERAL_INSTRUCTIONS
    model: str | None = None
    tools: tuple[str, ...] | None = None  # None for all
    workers: tuple["WorkerDefinition", ...] = ()
    root: str = "."
    readonly: bool = False
    network: bool = True
    places: dict[str, str] = field(default_factory=dict, compare=False)  # of each key, as FILE:LINE
    settings: ModelSettings = field(default_factory=ModelSettings)
    hidden: tuple[str, ...] = ()
    readable: tuple[str, ...] = ()
    writable: tuple[str, ...] = ()
    sockets: tuple[str, ...] = ()
    variables: tuple[str, ...] = ()

    def check_tools(self, known: Collection[str], left_out: Sequence[str]) -> None:
        """Raise WorkerFileError if this worker or a sub-worker names an unknown tool. `left_out` says why some are."""
        for name in self.tools or ():
            if name not in known:
                hint = "; ".join(left_out) or suggest(name, known, quote=repr)
                raise WorkerFileError(f"{self.place_of('tools')}: there is no tool {name!r}; {hint}")
        for worker in self.workers:
            if worker.name in known:
                raise WorkerFileError(f"{self.place_of('workers')}: {worker.name} is a tool's name; rename that worker")
            worker.check_tools(known, left_out)

    def sandbox_root(self, folder: Path) -> Path:
        """Return the sandbox's root for a top-level worker started in `folder`. Raises WorkerFileError."""
        root = Path(os.path.realpath(folder / os.path.expanduser(self.root)))
        place = self.place_of("root" if "root" in self.places else "sandbox")
        if not root.is_relative_to(folder.resolve()) or not root.is_dir():
            raise WorkerFileError(f"{place}: the sandbox root {self.root!r} is not a folder within {folder}")
        if root != folder.resolve() and Sandbox(folder.resolve()).hides(root):
            raise WorkerFileError(f"{place}: the sandbox root {self.root!r} is hidden; choose another folder")
        return root

    def sandbox_in(self, folder: Path) -> Sandbox:
        """Return the sandbox of a top-level worker started in `folder`. Raises WorkerFileError."""
        return self._with_lists(Sandbox(self.sandbox_root(folder), self.readonly, self.network))

    def sandbox_within(self, callers: Sandbox) -> Sandbox:
        """Return its sandbox as a sub-worker, which never allows more than its caller's. Raises ToolError."""
        try:
            return self._with_lists(callers.narrowed(self.root, readonly=self.readonly, network=self.network))
        except WorkerFileError as error:
            raise ToolError(str(error)) from None

    def place_of(self, key: str) -> str:
        return self.places.get(key, self.name)

    def _with_lists(self, sandbox: Sandbox) -> Sandbox:
        """Return `sandbox` with the paths and the variables that this worker lists. Raises WorkerFileError."""
        listed: dict[Path, str] = {}
        for key in _PATH_KEYS:
            for text in getattr(self, key):
                path = real_path(sandbox.root / os.path.expanduser(text))
                if problem := _path_problem(key, path, sandbox, listed):
                    raise WorkerFileError(f"{self.place_of(key)}: {key} cannot have {text!r}: {problem}")
                listed[path] = key
                if key == "writable" and path.name == ".git":  # a worktree's only points to its repository
                    folders = list(repository.git_folders(path))[:2]
                    listed |= {folder: key for folder in folders if not sandbox.hides(folder)}
        hidden, readable, writable, sockets = (tuple(p for p in listed if listed[p] == key) for key in _PATH_KEYS)
        return replace(
            sandbox, hidden=hidden, readable=readable, writable=writable, sockets=sockets, variables=self.variables
        )


def _path_problem(key: str, path: Path, sandbox: Sandbox, listed: dict[Path, str]) -> str | None:
    if listed.get(path, key) != key:
        return f"it is under {listed[path]} too; remove one"
    if is_kernel_path(path):
        return "commands have a /dev and a /proc of their own; remove it"
    if key == "hidden" and path in (sandbox.root, Path("/")):
        return "nothing could run; name what is in it"
    if key != "hidden" and sandbox.is_daemon_file(path):
        return "golemd's own sockets, state and caches are always hidden; remove it"
    if key == "sockets" and os.path.isdir(path):
        return "it is a folder; name the socket in it"
    return None


def _entry_problem(key: str, text: str) -> str | None:
    """Return what is wrong with an entry of one of the sandbox's lists, wherever the worker is started."""
    if key == "variables":
        if text in MODEL_KEYS:
            return "commands never get the model's keys; put a key for them in another variable"
        return None if re.fullmatch(r"[A-Za-z_]\w*", text, re.ASCII) else "give only a variable's name"
    if not text or not text.isprintable():
        return "give a path"
    if "://" in text:
        return "give a path, not an address"
    if set(text) & set("*?$"):
        return "patterns and variables are not expanded; name each file or folder"
    return "there is no such user; write ~/ for your home" if os.path.expanduser(text).startswith("~") else None


def load_worker(path: Path | str) -> WorkerDefinition:
    """Load a worker file, and those of the workers that it may call. Raises WorkerFileError."""
    return _load(Path(path), (), {})


def find_worker_file(name: str, beside: Path) -> Path | None:
    folders = (beside, Path(".golem/workers"), paths.config_home() / "golemd" / "workers")
    file = name.removesuffix(".worker") + ".worker"
    return next((folder / file for folder in folders if os.path.isfile(folder / file)), None)


def _load(path: Path, callers: tuple[Path, ...], loaded: dict[Path, WorkerDefinition]) -> WorkerDefinition:
    values, places, instructions = _parse(path)
    name = values.get("name") or re.sub(r"[^\w-]+", "-", path.stem, flags=re.ASCII).strip("-_")
    if not _NAME.fullmatch(name):
        raise WorkerFileError(
            f"{places.get('name', path)}: name cannot be {name!r}; use up to 64 letters, digits, _, -"
        )
    if "model" in values:
        try:
            split_model_name(values["model"])
        except ValueError as error:
            raise WorkerFileError(f"{places['model']}: {error}") from None
    workers: dict[str, WorkerDefinition] = {}
    chain = (*callers, path.resolve())
    for wanted in values.get("workers", ()):
        if not (file := find_worker_file(wanted, path.parent)):
            raise WorkerFileError(f"{places['workers']}: there is no {wanted}.worker; put it beside {path.name}")
        if (real := file.resolve()) in chain:
            cycle = " -> ".join(each.stem for each in (*chain[chain.index(real) :], real))
            raise WorkerFileError(f"{places['workers']}: workers may not call each other in a cycle: {cycle}")
        worker = loaded[real] = loaded.get(real) or _load(file, chain, loaded)
        if workers.setdefault(worker.name, worker) is not worker:
            raise WorkerFileError(f"{places['workers']}: two of these are named {worker.name}; rename one")
    return WorkerDefinition(
        name,
        values.get("description", "").strip(),
        instructions or _GENERAL_INSTRUCTIONS,
        values.get("model"),
        tuple(values["tools"]) if "tools" in values else None,
        tuple(workers.values()),
        places=places,
        settings=msgspec.convert(values, ModelSettings),
        **_sandbox_fields(values.get("sandbox", {}), places),
    )


def _sandbox_fields(given: str | dict[str, Any], places: dict[str, str]) -> dict[str, Any]:
    if isinstance(given, str):
        return {"root": given}
    lists = {key: tuple(value) for key, value in given.items() if isinstance(value, list)}
    for key, entries in lists.items():
        for text in entries:
            if problem := _entry_problem(key, text):
                raise WorkerFileError(f"{places[key]}: {key} cannot have {text!r}: {problem}")
    return given | lists


def _parse(path: Path) -> tuple[dict[str, Any], dict[str, str], str]:
    import yaml

    try:
        text = read_text_file(path)
    except OSError as error:
        raise WorkerFileError(f"cannot read {path}: {error.strerror}; check the name") from None
    except ConfigError as error:
        raise WorkerFileError(str(error)) from None
    if not (opening := re.match(r"\s*---[ \t]*\n", text)):
        raise WorkerFileError(f"{path}:1: a worker file starts with a line of ---; see golemd.worker(5)")
    if not (closing := re.compile(r"^---[ \t]*$", re.MULTILINE).search(text, opening.end())):
        raise WorkerFileError(f"{path}:{opening[0].count(chr(10))}: this front matter never ends; add a line of ---")
    front = "\n" * opening[0].count("\n") + text[opening.end() : closing.start()]  # so that lines keep their numbers
    places: dict[str, str] = {}
    try:
        values = _check(path, yaml.compose(front, yaml.SafeLoader), yaml.safe_load(front), _KEYS, places)
    except (yaml.YAMLError, ValueError, LookupError, AttributeError, OverflowError, RecursionError) as error:
        # PyYAML lets the others out for a value that does not fit its tag or its escape, and for deep nesting.
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None) or error
        line = mark.line + 1 if mark else 1
        raise WorkerFileError(
            f"{path}:{line}: not valid YAML: {problem}; indent with spaces, and quote text that has : or * in it"
        ) from None
    return values, places, text[closing.end() :].strip()


def _check(
    path: Path, node: Any, values: Any, keys: dict[str, tuple[Any, str]], places: dict[str, str]
) -> dict[str, Any]:
    if node is None:
        return {}
    if not isinstance(values, dict):
        raise WorkerFileError(f"{path}:{node.start_mark.line + 1}: write the front matter as lines of `key: value`")
    for key_node, value_node in node.value:
        key, place = str(key_node.value), f"{path}:{key_node.start_mark.line + 1}"
        if key not in keys:
            raise WorkerFileError(f"{place}: unknown key {key!r}; {suggest(key, keys, quote=repr)}")
        if key in places:
            raise WorkerFileError(f"{place}: {key} is given twice; remove one")
        places[key] = place
        if values[key] is None:
            values[key] = [] if key == "tools" else None
            continue
        if key in _PATH_KEYS and isinstance(values[key], list):  # YAML reads a lone ~ as null
            values[key] = [
                "~" if item.value == "~" else value for item, value in zip(value_node.value, values[key], strict=False)
            ]
        try:
            msgspec.convert(values[key], keys[key][0])
        except msgspec.ValidationError:
            raise WorkerFileError(f"{place}: {key} cannot be {values[key]!r}; give {keys[key][1]}") from None
        if isinstance(values[key], dict):
            values[key] = _check(path, value_node, values[key], _SANDBOX_KEYS, places)
    return {key: value for key, value in values.items() if value is not None}
