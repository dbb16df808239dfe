"""A home folder, a project in it and a worker's tools, for the tests of the sandbox."""

import functools
import os
import subprocess
import tempfile
from pathlib import Path

import pytest

from golemd.tools import ToolContext
from golemd.tools.approval import Approver
from golemd.tools.call import Call
from golemd.tools.loading import load_tools
from golemd.worker.definition import load_worker
from tests.support.system import require


@functools.cache
def bubblewrap_works():
    """The machine is asked, and not golemd, or a fault in golemd's own trial would skip the tests."""
    isolation = ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--unshare-pid", "--unshare-net"]
    return not subprocess.run([require("bwrap"), *isolation, "true"], capture_output=True).returncode


class World:
    def __init__(self, home):
        self.home, self.root = home, home / "project"
        self.root.mkdir()

    def write(self, name, text="secret\n", mode=0o644):
        """Make a file, by a path from the home folder."""
        file = self.home / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        file.chmod(mode)
        return file

    def definition(self, settings=""):
        return load_worker(self.write("a.worker", f"---\nsandbox: {{{settings}}}\n---"))

    def sandbox(self, settings="", root=None):
        return self.definition(settings).sandbox_in(root or self.root)

    def repository(self, folder, *options):
        """Make a repository with one commit, of `sub/a`."""
        self.write(folder / "sub" / "a", "one\n")
        git(folder, "init", "-qb", "main", "--template=", *options)
        git(folder, "add", ".")
        git(folder, "commit", "-qm", "first")
        return folder


@pytest.fixture
def world(monkeypatch):
    """It is not in /tmp, of which a command sees nothing anyway."""
    if not bubblewrap_works():
        pytest.skip("bubblewrap does not work here")
    with tempfile.TemporaryDirectory(prefix="golem-", dir="/var/tmp") as folder:
        for name in [name for name in os.environ if name.startswith(("XDG_", "GIT_", "GOLEMD_", "CARGO_"))]:
            monkeypatch.delenv(name)
        made = World(Path(folder).resolve())
        monkeypatch.setenv("HOME", str(made.home))
        monkeypatch.setenv("XDG_RUNTIME_DIR", str(made.home / "run"))
        made.write(".gitconfig", '[user]\nname = Test\nemail = test@example.org\n[protocol "file"]\nallow = always\n')
        yield made


def git(folder, *arguments):
    return subprocess.check_output([require("git"), "-C", folder, *arguments], text=True)


def call_of(sandbox, tool, /, by_model=True, **arguments):
    return Call(load_tools(sandbox.root).tools[tool], arguments, ToolContext(sandbox, by_model))


async def use(sandbox, tool, /, **arguments):
    """Return the text of a tool's result."""
    return (await call_of(sandbox, tool, **arguments).run(Approver("approve-all", None))).text


def _trying(scripts):
    return (
        "\n".join(f"({script}) >/dev/null 2>&1 && echo {number}" for number, script in enumerate(scripts))
        + "\necho end"
    )


async def working(sandbox, scripts):
    """Return those of the shell scripts that succeed in the sandbox. One command runs them all, in order."""
    lines = (await use(sandbox, "shell", command=_trying(scripts))).splitlines()
    assert "end" in lines, lines
    return [scripts[int(number)] for number in lines[: lines.index("end")]]


def working_unconfined(folder, scripts):
    lines = subprocess.check_output(["bash", "-c", _trying(scripts)], cwd=folder, text=True).split()
    return [scripts[int(number)] for number in lines[:-1]]
