"""An earlier release, taken from git history and installed on this environment's dependencies."""

import shutil
import site
import subprocess
import venv
from pathlib import Path

import pytest

import golemd

CHECKOUT = Path(__file__).parents[2]


def unpack(commit, folder):
    """Writes the release's packages into `folder`. Skips the test if git cannot supply them."""
    if not shutil.which("git"):
        pytest.skip(f"git is not installed, so release {commit} cannot be taken from history")
    if not (CHECKOUT / ".git").exists():
        pytest.skip(f"this copy has no git history to take release {commit} from")
    git = ["git", "-C", CHECKOUT]
    if (found := subprocess.run([*git, "cat-file", "-e", commit], capture_output=True, text=True)).returncode:
        pytest.skip(
            f"git has no commit {commit}; a shallow clone needs `git fetch --unshallow` ({found.stderr.strip()})"
        )
    archive = subprocess.check_output([*git, "archive", commit, "golemd", "golemctl"])
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    with (folder / "golemd" / "__init__.py").open("a") as file:
        # A release may have this checkout's version number, and the tests have to tell which of the two is running.
        file.write(f'__version__ += "+{commit}"\n')
        # 0.1.0 cannot import dbus-next on Python 3.15 without this name.
        file.write('vars(__import__("typing")).setdefault("no_type_check_decorator", lambda decorator: decorator)\n')


class Installation:
    """A virtual environment that holds a release.

    golemd starts its daemon, keeper and workers through `sys.executable`, so they all run the release's code.
    """

    def __init__(self, commit, source, folder):
        self.mark, self.python = f"+{commit}", str(folder / "bin" / "python")
        self.golemctl = (self.python, "-P", "-m", "golemctl")
        venv.create(folder, symlinks=True)
        (self._packages,) = folder.glob("lib/*/site-packages")
        self._install(source)

    def upgrade(self):
        """Replaces the release with this checkout, in place as an installer does. What is running runs on."""
        self._install(Path(golemd.__file__).parents[1])

    def _install(self, source):
        (self._packages / "golemd.pth").write_text("".join(f"{path}\n" for path in (source, *site.getsitepackages())))
