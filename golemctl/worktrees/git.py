"""Running git in a folder, whatever repository the environment names."""

import os
import subprocess
from pathlib import Path

from golemctl.output import CommandError


def git(folder: Path, *arguments: str, given: str = "", index: Path | None = None) -> subprocess.CompletedProcess[str]:
    """Run git with `given` as its input, and with `index` in place of the work tree's own."""
    env = {
        name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
    }
    try:
        return subprocess.run(
            ["git", "-C", folder, *arguments],
            env=env | ({"GIT_INDEX_FILE": str(index)} if index else {}),
            input=given,
            capture_output=True,
            errors="surrogateescape",
            check=False,
        )
    except FileNotFoundError:
        raise CommandError("git is not installed; worktrees need it") from None
