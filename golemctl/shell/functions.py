"""What `shell-init` prints."""

import os
import re
import shlex
from pathlib import Path

from golemctl.output import warn
from golemd.config import COMMAND_NAME, Config, ConfigError, load_config
from golemd.detect.profiles.loading import load_profiles
from golemd.paths import golemctl_command

_ALIASES = {"bash": "BASH_ALIASES", "zsh": "aliases"}


def init_script(shell: str) -> str:
    is_fish = shell == "fish"
    words = [_quote_for_fish(word) if is_fish else shlex.quote(word) for word in golemctl_command()]
    script = Path(__file__).with_name("init.fish" if is_fish else "init.sh").read_text()
    lines = [script.replace("@PROGRAM@", words[0]).replace("@GOLEMCTL@", " ".join(words))]
    for name in _command_names():
        lines.append(f"golemd_define {name}" + ("" if is_fish else f' "${{{_ALIASES[shell]}[{name}]-}}"'))
    return "\n".join([*lines, "functions --erase golemd_define" if is_fish else "unset -f golemd_define"])


def _command_names() -> list[str]:
    try:
        config, profiles = load_config(), load_profiles()
    except ConfigError as error:
        warn(f"only the built-in agents will run under golemd: {error}")
        config, profiles = Config(), load_profiles(Path(os.devnull))
    names = [name for profile in profiles for name in profile.commands or [profile.name]] + config.shell.commands
    return sorted({name for name in names if re.search(COMMAND_NAME, name)} - set(config.shell.skip))


def _quote_for_fish(word: str) -> str:
    return "'" + word.replace("\\", "\\\\").replace("'", "\\'") + "'"
