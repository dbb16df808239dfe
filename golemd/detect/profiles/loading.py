"""Loading the built-in profiles and the user's."""

from pathlib import Path
from typing import Any

from msgspec.structs import asdict, replace

from golemd import paths
from golemd.config import ConfigError, convert_table, read_toml
from golemd.detect.profiles.profile import GENERIC_DETECTORS, Profile, compile_pattern
from golemd.protocol.keys import parse_key
from golemd.vocabulary import extended


def load_profiles(user_folder: Path | None = None) -> list[Profile]:
    """Load all profiles, the user's first. One named as a built-in one overrides it key by key. Raises ConfigError."""
    built_in = {path.stem: _load(path, {}) for path in sorted(paths.BUILT_IN_PROFILES.glob("*.toml"))}
    files = sorted(
        path for path in (user_folder or paths.profiles_folder()).glob("*.toml") if not path.name.startswith(".")
    )
    own = {path.stem: _load(path, read_toml(paths.BUILT_IN_PROFILES / path.name)) for path in files}
    return [*own.values(), *(profile for name, profile in built_in.items() if name not in own)]


def _load(path: Path, base: dict[str, Any]) -> Profile:
    table = read_toml(path)
    for key, value in base.items():
        own = table.setdefault(key, value)
        if isinstance(own, dict) and isinstance(value, dict):
            table[key] = value | own
    profile = convert_table(table, Profile, path)
    _check_detection(profile, path)
    _check_conversation(profile, path)
    try:
        list(map(parse_key, profile.interrupt))
    except ValueError as error:
        raise ConfigError(f"{path}: interrupt: {error}") from None
    try:
        extended(profile.vocabulary)
    except ValueError as error:
        raise ConfigError(f"{path}: vocabulary.{error}; see golemd.toml(5)") from None
    return replace(profile, name=profile.name or path.stem)


def _check_detection(profile: Profile, path: Path) -> None:
    values = {"error": profile.error, "disabled": profile.disabled}
    for table in ("working", "blocked", "idle", "lines"):
        values |= {f"{table}.{key}": value for key, value in asdict(getattr(profile, table)).items()}
    for key, value in values.items():
        if isinstance(value, str):
            _check_pattern(value, key, path)
        elif unknown := [name for name in value if name not in (*GENERIC_DETECTORS, "all")]:
            names = ", ".join(map(repr, GENERIC_DETECTORS))
            raise ConfigError(f"{path}: {key}: no detector is called {unknown[0]!r}; choose from {names} or 'all'")


def _check_conversation(profile: Profile, path: Path) -> None:
    rules = profile.conversation
    for key in ("id", "on_exit", "trailer", "footer"):
        _check_pattern(getattr(rules, key), f"conversation.{key}", path)
    for rule in profile.chat_log.entries:
        for key, pattern in (*rule.when.items(), *rule.unless.items()):
            _check_pattern(pattern, f"{key} in chat_log.entries", path)
    if rules.resume and not (rules.id and "{id}" in "".join(rules.resume)):
        raise ConfigError(f"{path}: conversation.resume needs {{id}} among its words, and a pattern in conversation.id")
    if profile.chat_log.files.startswith("/"):
        raise ConfigError(f"{path}: chat_log.files starts with a slash; give it from the folder in conversation.home")


def _check_pattern(pattern: str, key: str, path: Path) -> None:
    try:
        compile_pattern(pattern)
    except ValueError as error:
        raise ConfigError(f"{path}: {key} is not an RE2 pattern: {error}; see golemd.toml(5)") from None
