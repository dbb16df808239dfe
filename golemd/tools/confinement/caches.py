"""A project's private cache, in which confined builds keep what they download and compile.

A command finds it at a path that does not exist outside the sandbox. So a link to it that is left in the project, as
from a virtual environment, leads nowhere for an unconfined program.
"""

import contextlib
import hashlib
import os
import shutil
import time
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from golemd import paths
from golemd.tools.confinement.access import real_path

_UNUSED_SECONDS = 30 * 24 * 3600
_CACHES = {
    "XDG_CACHE_HOME": "xdg",
    "PIP_CACHE_DIR": "pip",
    "UV_CACHE_DIR": "uv",
    "npm_config_cache": "npm",
    "NPM_CONFIG_CACHE": "npm",
    "GOCACHE": "go-build",
    "CCACHE_DIR": "ccache",
    "GRADLE_USER_HOME": "gradle",
}
# With no network these could never be filled, so the user's own stay in use, read-only.
_DOWNLOADS = {
    "CARGO_HOME": "cargo",
    "GOPATH": "go",
    "GOMODCACHE": "go/pkg/mod",
    "YARN_GLOBAL_FOLDER": "yarn",
    "BUN_INSTALL_CACHE_DIR": "bun",
    "UV_TOOL_DIR": "uv-tools",
    "NUGET_PACKAGES": "nuget",
}
# These are installed in the user's cache folder, and would be lost from sight when XDG_CACHE_HOME moves.
_INSTALLED = {
    "PLAYWRIGHT_BROWSERS_PATH": "ms-playwright",
    "CYPRESS_CACHE_FOLDER": "Cypress",
    "HF_HUB_CACHE": "huggingface/hub",
}
_INSTALLED_IF_OFFLINE = {"POETRY_VIRTUALENVS_PATH": "pypoetry/virtualenvs"}
_CARGO_SETTINGS = ("config", "config.toml", "credentials", "credentials.toml")


class Cache(NamedTuple):
    inside: Path  # where a command finds it
    mounts: list[str]  # bubblewrap's options

    def variables(self, env: Mapping[str, str], root: Path, *, network: bool) -> dict[str, str]:
        """Return the variables that send build tools here."""
        users = paths.xdg_home("XDG_CACHE_HOME", ".cache")
        kept = _INSTALLED | ({} if network else _INSTALLED_IF_OFFLINE)
        variables = {
            name: env.get(name, str(users / part)) for name, part in kept.items() if os.path.isdir(users / part)
        }
        moved = _CACHES | (_DOWNLOADS if network else {})
        variables |= {name: str(self.inside / part) for name, part in moved.items()}
        variables["UV_LINK_MODE"] = "copy"  # hard links cannot cross mounts, and uv would warn each time
        # pnpm before version 11 reads only npm's variables, and npm warns of one that it does not know.
        is_for_pnpm = shutil.which("pnpm") and not (root / "package-lock.json").exists()
        for name in ("pnpm_config_store_dir", "npm_config_store_dir") if is_for_pnpm else ():
            variables[name] = str(self.inside / "pnpm")
        if network:
            variables["MAVEN_OPTS"] = f"{env.get('MAVEN_OPTS', '')} -Dmaven.repo.local={self.inside}/maven".lstrip()
        return variables


def cache_folder(root: Path, *, readonly: bool) -> Path:
    """Return where a cache is kept. A read-only worker has its own, or it could leave code for one that writes."""
    return paths.sandbox_caches() / (hashlib.sha256(bytes(root)).hexdigest()[:16] + "-readonly" * readonly)


def prepare_cache(root: Path, *, readonly: bool) -> Cache:
    """Make the project's cache, and drop the unused ones. If it cannot be made, a command gets one of its own."""
    folder = cache_folder(root, readonly=readonly)
    try:
        folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder / "cargo").mkdir(parents=True, exist_ok=True)
        os.utime(folder)
    except OSError:
        return Cache(Path("/tmp/.cache"), [])
    _link_cargo_settings(folder / "cargo", root)
    _remove_unused(folder.parent)
    inside = real_path(folder.parent) / "own"
    # golemd writes in `cargo`. As a mount of its own, that cannot be swapped for a link that leads elsewhere.
    return Cache(inside, ["--bind", str(folder), str(inside), "--bind", str(folder / "cargo"), str(inside / "cargo")])


def _link_cargo_settings(private: Path, root: Path) -> None:
    """Cargo keeps its settings and its downloads in one folder, so the private one gets links to the settings."""
    users = paths.xdg_home("CARGO_HOME", ".cargo")
    is_found_anyway = users.name == ".cargo" and root.is_relative_to(users.parent)  # twice would double its lists
    for name in _CARGO_SETTINGS:
        with contextlib.suppress(OSError):
            if (users / name).exists() and not (is_found_anyway and name.startswith("config")):
                (private / name).symlink_to(users / name)


def _remove_unused(caches: Path) -> None:
    for folder in caches.iterdir():
        with contextlib.suppress(OSError):
            if time.time() - folder.lstat().st_mtime > _UNUSED_SECONDS and not folder.is_symlink():
                for parent, _, _ in os.walk(folder):
                    Path(parent).chmod(0o700)  # go makes its folders read-only
                shutil.rmtree(folder)
