"""The optional config.toml, and the strict TOML reader that profiles share."""

import codecs
import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct

from golemd import paths
from golemd.protocol.text import parse_memory_limit
from golemd.suggestions import suggest

Seconds = Annotated[float, Meta(ge=0, le=7 * 86400)]
COMMAND_NAME = r"^\w[\w.+-]*\Z"
Table = TypeVar("Table", bound=Struct)

_TOML_WORDS = {
    "`bool`": "true or false",
    "`float`": "a number",
    "`int`": "a whole number",
    "`str`": "a quoted string",
    "`array`": "an array",
    "`object`": "a table",
    "`str | array`": "a quoted string or an array",
}


class ConfigError(Exception):
    """The message names the file, the key and the fix."""


class AlertSettings(Struct, frozen=True):
    desktop: bool = True
    bell: bool = True
    bell_everywhere: bool = False
    critical: bool = False
    show_text: bool = True
    remind_seconds: Seconds = 600
    min_turn_seconds: Seconds = 10
    typing_seconds: Seconds = 5
    max_defer_seconds: Seconds = 30
    command: str | list[str] = ""
    command_delay_seconds: Seconds = 0
    command_timeout_seconds: Annotated[float, Meta(gt=0, le=3600)] = 30
    terminal: str | list[str] = ""
    focus_command: str | list[str] = ""


class AgentSettings(Struct, frozen=True):
    answer_anywhere: bool = False


class DetectionSettings(Struct, frozen=True):
    stall: bool = True
    stall_seconds: Seconds = 10
    stall_typing_seconds: Seconds = 5


class SessionSettings(Struct, frozen=True):
    history_lines: Annotated[int, Meta(ge=0, le=1_000_000)] = 10_000
    kill_grace_seconds: Annotated[float, Meta(ge=0, le=60)] = 3
    memory_limit: str = "none"

    def __post_init__(self) -> None:
        try:
            parse_memory_limit(self.memory_limit)
        except ValueError as error:
            raise ValueError(f"sessions.memory_limit cannot be {self.memory_limit!r}: {error}") from None


class ShellSettings(Struct, frozen=True):
    commands: list[Annotated[str, Meta(pattern=COMMAND_NAME)]] = []
    skip: list[str] = []


class WorktreeSettings(Struct, frozen=True):
    copy: list[Annotated[str, Meta(min_length=1)]] = []


class RemoteSettings(Struct, frozen=True):
    hosts: list[Annotated[str, Meta(pattern=r"^[^\s-]\S*$")]] = []
    ssh: Annotated[list[str], Meta(min_length=1)] = msgspec.field(default_factory=lambda: ["ssh"])
    command: str = "golemctl"


class WebSettings(Struct, frozen=True):
    port: Annotated[int, Meta(ge=0, le=65535)] = 0
    origin: str = ""

    def __post_init__(self) -> None:
        origin = self.origin.lower().rstrip("/").removesuffix(":443")  # as a browser writes it
        found = re.fullmatch(r"https://(?:[a-z0-9._-]+|\[[0-9a-f:]+\])(?::([1-9][0-9]{0,4}))?", origin)
        if self.origin and not (found and int(found[1] or 0) <= 65535):
            wanted = "give an https address with no path, such as https://desk.example.net"
            raise ValueError(f"web.origin cannot be {self.origin!r}: {wanted}")
        msgspec.structs.force_setattr(self, "origin", origin)

    def link(self, session_id: str) -> str | None:
        """Return the outside address of a session's page, if there is one. It holds no token."""
        return f"{self.origin}/#/s/{session_id}" if self.origin else None


class PhoneSettings(Struct, frozen=True):
    delay_seconds: Seconds = 30
    names_only: bool = False
    tap_seconds: Annotated[float, Meta(ge=2, le=600)] = 30


class Config(Struct, frozen=True):
    alerts: AlertSettings = AlertSettings()
    agents: AgentSettings = AgentSettings()
    detection: DetectionSettings = DetectionSettings()
    sessions: SessionSettings = SessionSettings()
    shell: ShellSettings = ShellSettings()
    worktrees: WorktreeSettings = WorktreeSettings()
    remote: RemoteSettings = RemoteSettings()
    phone: PhoneSettings = PhoneSettings()
    web: WebSettings = WebSettings()


def load_config(path: Path | None = None) -> Config:
    """The defaults if there is no file. Raises ConfigError."""
    path = path or paths.config_file()
    return convert_table(read_toml(path), Config, path)


def read_text_file(path: Path) -> str:
    """However an editor has saved it. Raises OSError or ConfigError."""
    raw = path.read_bytes()
    wide = raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return re.sub(r"\r\n?", "\n", raw.decode("utf-16" if wide else "utf-8-sig"))
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise ConfigError(f"{path}: line {line} is not UTF-8; save the file as UTF-8") from None


def read_toml(path: Path) -> dict[str, Any]:
    """Empty if there is no file."""
    try:
        return tomllib.loads(read_text_file(path))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        raise ConfigError(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:  # the parser lets these out for a huge number and for deep nesting
        raise ConfigError(f"{path}: not valid TOML: {error}; see golemd.toml(5)") from None


def convert_table(table: dict[str, Any], shape: type[Table], path: Path) -> Table:
    """Check the keys and values read from `path` against `shape`. Raises ConfigError."""
    try:
        _check_table(table, shape, "", keys_of(shape), path)
        return msgspec.convert(table, shape)
    except msgspec.ValidationError as error:  # from a table's own check
        raise ConfigError(f"{path}: {error.__cause__ or error}") from None
    except (ValueError, RecursionError):  # from quoting the value in a message
        raise ConfigError(f"{path}: a value is far too large or too deeply nested; see golemd.toml(5)") from None


def keys_of(shape: type[Struct], prefix: str = "") -> list[str]:
    """Every dotted key, tables too."""
    keys = []
    for field in msgspec.structs.fields(shape):
        keys.append(prefix + field.name)
        if _is_table(field.type):
            keys += keys_of(field.type, f"{prefix}{field.name}.")
    return keys


def _is_table(annotation: object) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, Struct)


def _check_table(table: dict[str, Any], shape: type[Struct], prefix: str, valid: list[str], path: Path) -> None:
    fields = {field.name: field for field in msgspec.structs.fields(shape)}
    for name, value in table.items():
        key, field = prefix + name, fields.get(name)
        if field is None:
            raise ConfigError(f"{path}: unknown key {key!r}; {suggest(key, valid, quote=repr, cutoff=0)}")
        if _is_table(field.type) and isinstance(value, dict):
            _check_table(value, field.type, f"{key}.", valid, path)
            continue
        try:
            msgspec.convert(value, field.type)
        except msgspec.ValidationError as error:
            wanted = re.sub(r"`[^`]*`", lambda m: _TOML_WORDS.get(m[0], m[0]), str(error).partition(", got")[0])
            raise ConfigError(f"{path}: {key} cannot be {value!r}: {wanted[0].lower()}{wanted[1:]}") from None
