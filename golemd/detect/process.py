"""What the kernel says of a terminal, and what kind of program a command line is."""

import re
from functools import cached_property
from itertools import takewhile

from msgspec import Struct

_SHELLS = {"sh", "bash", "dash", "ash", "zsh", "ksh", "mksh", "fish", "csh", "tcsh", "nu", "elvish", "xonsh", "pwsh"}
_EDITORS = {"vi", "vim", "nvim", "view", "nano", "pico", "emacs", "micro", "hx", "helix", "kak", "joe", "mcedit"}
_PAGERS = {"less", "more", "most", "man", "pager"}
_LAUNCHERS = {"node", "nodejs", "bun", "bunx", "deno", "npx", "npm", "pnpm", "yarn", "python", "pypy", "ruby", "perl"}
_LAUNCHERS |= {"uv", "uvx", "pipx", "env", "nice", "nohup", "sudo", "doas", "busybox"}
_RELAYS = {"ssh", "mosh-client", "et", "telnet", "sudo", "su", "script", "tmux", "screen", "zellij", "socat"}
_RELAYS |= {"docker", "podman", "kubectl", "lxc", "incus", "machinectl", "asciinema"}
_LAUNCHER_VERBS = {"exec", "run", "dlx", "x", "tool"}


class Process(Struct, frozen=True, dict=True):
    argv: tuple[str, ...]

    @cached_property
    def executable(self) -> str:
        return _stem(self.argv[0].split(" ")[0].removeprefix("-")) if self.argv else ""

    @cached_property
    def target(self) -> str:
        """The script, module or package that it runs, looking through interpreters and launchers."""
        words = self.argv[0].split() if len(self.argv) == 1 else self.argv  # some programs rewrite their arguments
        if self.executable in _LAUNCHERS | _SHELLS and any(map(_runs_command_string, takewhile(_is_option, words[1:]))):
            return words[0]
        for index, word in enumerate(words):
            skipped = index and (
                _is_option(word) or "=" in word or " " in word.rpartition("/")[2] or word in _LAUNCHER_VERBS
            )
            if not skipped and _stem(word.removeprefix("-")) not in _LAUNCHERS | _SHELLS:
                return word
        return words[0].removeprefix("-") if words else ""

    @cached_property
    def name(self) -> str:
        return _stem(self.target)

    @cached_property
    def is_shell(self) -> bool:
        return self.executable in _SHELLS

    @cached_property
    def is_interactive_shell(self) -> bool:
        arguments = self.argv[1:]
        valued = {
            index + 1 for index, word in enumerate(arguments) if word in ("--rcfile", "--init-file", "-o", "-O", "-C")
        }
        operands = [word for index, word in enumerate(arguments) if index not in valued and word[:1] not in "-+"]
        return self.is_shell and not operands

    @cached_property
    def is_repl(self) -> bool:
        """An interpreter that was given nothing to run."""
        return self.executable in _LAUNCHERS and all(map(_is_option, self.argv[1:]))

    @cached_property
    def is_editor_or_pager(self) -> bool:
        return self.name in _EDITORS | _PAGERS


class KernelView(Struct, frozen=True):
    canonical: bool
    echo: bool
    reading: bool  # some process waits for input from this terminal
    selecting: bool = False  # a foreground process waits in select or poll, perhaps for this terminal
    on_the_side: bool = False  # the reader is a helper thread, so the program may be busy all the same
    foreground: tuple[Process, ...] = ()  # the foreground process group, parents first
    sleeping: bool = False  # every one of those waits for a timer or a child

    @property
    def is_relay(self) -> bool:
        """It only passes keys on to another terminal, so how it waits says nothing."""
        return any(process.executable in _RELAYS for process in self.foreground)


def _is_option(word: str) -> bool:
    return word.startswith("-")


def _runs_command_string(word: str) -> bool:
    return re.fullmatch(r"-[a-z]*c[a-z]*|--eval", word) is not None


def _stem(path: str) -> str:
    """python3.12, vim.basic, cli.js and codex@latest are python, vim, cli and codex."""
    name = path.rstrip("/").rpartition("/")[2].lstrip(".")
    return re.sub(r"(?<=[a-z])\d$", "", re.split(r"[.@]", name)[0])
