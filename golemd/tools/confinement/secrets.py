"""What is kept from a worker by default: the homes of keys, golemd's own files, and secrets in the environment."""

import contextlib
import os
import re
import tomllib
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from golemd import paths
from golemd.tools.confinement.access import is_kernel_path, real_path

MODEL_KEYS = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OPENAI_API_KEY")
_SECRET_NAME = re.compile(
    r"(TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL|(API|ACCESS|PRIVATE)_?KEY)S?(_|$)"
    r"|_(KEY|PASS|PWD|PAT|AUTH|COOKIE|CUSTOM_HEADERS)$"
    r"|^(SSH_AUTH_SOCK$|BW_SESSION$|OP_SESSION_)",
    re.IGNORECASE,
)
_NPM_SETTING = re.compile(
    rb"^[ \t]*(?:(?:@[\w.-]+:)?registry|(?:https-|no)?proxy|cafile|strict-ssl|ignore-scripts|min-release-age"
    rb"|legacy-peer-deps|save-exact) *=[^@\n]*$",
    re.MULTILINE,
)


def without_secrets(env: Mapping[str, str], kept: Collection[str]) -> dict[str, str]:
    """Return `env` without the variables that are named like secrets, other than those in `kept`."""
    allowed = set(kept).difference(MODEL_KEYS)
    return {name: value for name, value in env.items() if name in allowed or not _SECRET_NAME.search(name)}


def key_homes() -> frozenset[Path]:
    """Return the real paths at which keys are usually kept, whether they exist or not."""
    found = {real_path(place) for place in _listed_places() if place.is_absolute()}
    for folder in list(found):
        with contextlib.suppress(OSError), os.scandir(folder) as entries:  # dotfile managers link each file by itself
            found.update(real_path(entry.path) for entry in entries if entry.is_symlink() and entry.is_file())
    home = real_path(Path.home())
    too_wide = {home, *home.parents, Path("/tmp")}
    return frozenset(place for place in found - too_wide if not is_kernel_path(place))


def daemon_files(root: Path) -> set[Path]:
    """Return the real paths of golemd's sockets, state and caches, which no worker file can reveal."""
    own = paths.Locations()
    places = [paths.default_socket().parent, paths.state_home(), paths.sandbox_caches()]
    places += [own.socket, own.keeper_socket, own.log, own.notifications, own.ssh_agents, own.output]
    return {real_path(place) for place in places} | ({real_path(own.folder)} - {root, Path("/tmp")})


def public_part(hidden_file: Path) -> bytes:
    """Return what a command finds in a hidden file. That is nothing, except for npm's registries and the like."""
    home_file = Path.home() / ".npmrc"
    named = os.environ.get("NPM_CONFIG_USERCONFIG") or os.environ.get("npm_config_userconfig")  # noqa: SIM112
    with contextlib.suppress(OSError):
        if hidden_file == real_path(named or home_file) and hidden_file.is_file():
            return b"".join(line + b"\n" for line in _NPM_SETTING.findall(hidden_file.read_bytes()))
    return b""


def _listed_places() -> Iterator[Path]:
    listed, home = _listing(), Path.home()
    yield from (home / name for name in (*listed["home"], *listed["system"]))
    for variable in listed["variables"]:
        yield from map(Path, os.environ.get(variable, "").split(":"))
    for variable, table in listed["within"].items():
        folders = [Path(os.environ.get(variable, "")), *([home / table["default"]] if "default" in table else [])]
        yield from (folder / name for folder in folders for name in table["paths"])
    if runtime := paths.runtime_folder():
        yield runtime


@cache
def _listing() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("secrets.toml").read_text())
