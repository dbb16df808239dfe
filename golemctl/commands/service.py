import contextlib
import getpass
import os
import re
import subprocess
import sys
from pathlib import Path

import typer

import golemctl
from golemctl.output import CommandError, warn
from golemd import paths

service = typer.Typer(
    name="service", help="Install or remove the systemd user service.", add_completion=False, rich_markup_mode=None
)

_UNIT = "golemd.service"
_PLACEHOLDER = "/usr/bin/golemd"


@service.command()
def install() -> None:
    """Write the user unit, the man pages and the shell completions."""
    for path, content in _files().items():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(content, errors="surrogateescape")
        except OSError as error:
            raise CommandError(f"cannot write {path}: {error.strerror}; check its folder's owner and mode") from None
        print(f"wrote {path}")
    if run_quietly("systemctl", "--user", "daemon-reload") is None:
        warn("no systemd user manager answers, so golemctl will go on starting the daemon by itself")
        return
    run_quietly("systemctl", "--user", "enable", _UNIT)
    print("It will start at login, or when first used. To start it now: systemctl --user start golemd")
    if not is_lingering():
        print("Lingering is off, so sessions end at your last logout. To keep them: loginctl enable-linger")


@service.command()
def uninstall() -> None:
    """Stop the service and remove what install wrote. Sessions live on."""
    run_quietly("systemctl", "--user", "disable", "--now", _UNIT)
    for path in _files():
        if path.exists():
            path.unlink()
            print(f"removed {path}")
    run_quietly("systemctl", "--user", "daemon-reload")


def unit_text() -> str:
    return (_shipped_files() / "contrib" / "systemd" / _UNIT).read_text().replace(_PLACEHOLDER, _daemon_command())


def _shipped_files() -> Path:
    package = Path(golemctl.__file__).parent
    return package.parent if (package.parent / "contrib" / "systemd" / _UNIT).exists() else package / "share"


def _files() -> dict[Path, str]:
    from typer._completion_shared import get_completion_script

    data, files = paths.xdg_home("XDG_DATA_HOME", ".local/share"), {paths.unit_file(): unit_text()}
    for page in sorted((_shipped_files() / "man").glob("*.[1-8]")):
        files[data / "man" / f"man{page.suffix[1:]}" / page.name] = page.read_text()
    completions = {
        "bash": "bash-completion/completions/golemctl",
        "zsh": "zsh/site-functions/_golemctl",
        "fish": "fish/vendor_completions.d/golemctl.fish",
    }
    for shell, place in completions.items():
        files[data / place] = (
            get_completion_script(prog_name="golemctl", complete_var="_GOLEMCTL_COMPLETE", shell=shell) + "\n"
        )
    files[data / completions["zsh"]] += '_golemctl_completion "$@"\n'  # zsh runs this file in place of the first Tab
    return files


def _daemon_command() -> str:
    """Return the command that runs this installation's golemd, quoted for a unit file."""
    script = Path(sys.executable).parent / "golemd"
    words = [str(script)] if os.access(script, os.X_OK) else [sys.executable, "-P", "-m", "golemd"]
    escaped = (word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%") for word in words)
    return " ".join(word if re.fullmatch(r"[\w/.+%-]+", word) else f'"{word}"' for word in escaped)


def is_lingering() -> bool:
    answer = run_quietly("loginctl", "show-user", str(os.getuid()), "--property=Linger", "--value")
    if answer is not None:
        return answer.strip() == "yes"
    with contextlib.suppress(KeyError, OSError):
        return Path("/var/lib/systemd/linger", getpass.getuser()).exists()
    return False


def run_quietly(*command: str) -> str | None:
    """Run a command and return its output, or None if it failed."""
    try:
        return subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=30, check=True
        ).stdout
    except (OSError, subprocess.SubprocessError):
        return None
