"""Real git repositories."""

import subprocess

from tests.support.system import require


def git(folder, *arguments):
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "protocol.file.allow=always")
    env = {"PATH": "/usr/local/bin:/usr/bin:/bin", "GIT_CONFIG_NOSYSTEM": "1"}
    return subprocess.check_output([require("git"), "-C", folder, *identity, *arguments], env=env, text=True)


def make_repository(folder, ignored="*.log\n"):
    """It has one commit, with `kept.txt` and `gone.txt`."""
    folder.mkdir(exist_ok=True)
    git(folder, "init", "-q")
    for name, text in (("kept.txt", "a\nb\n"), ("gone.txt", "old\n"), (".gitignore", ignored)):
        (folder / name).write_text(text)
    git(folder, "add", "-f", "kept.txt", "gone.txt", ".gitignore")
    git(folder, "commit", "-qm", "Start")
    return folder
