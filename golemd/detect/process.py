"""What the kernel says of a terminal, and what kind of program a command line is."""

import re
from functools import cached_property
from itertools import takewhile

from msgspec import Struct
from msgspec.structs import replace

from golemd.vocabulary import DEFAULT

_RUNS_OTHERS = DEFAULT["launchers"] + DEFAULT["shells"]


class Process(Struct, frozen=True, dict=True):
    argv: tuple[str, ...]

    @cached_property
    def executable(self) -> str:
        return _stem(self.argv[0].split(" ")[0].removeprefix("-")) if self.argv else ""

    @cached_property
    def target(self) -> str:
        """The script, module or package that it runs, looking through interpreters and launchers."""
        words = self.argv[0].split() if len(self.argv) == 1 else self.argv  # some programs rewrite their arguments
        if self.executable in _RUNS_OTHERS and any(map(_runs_command_string, takewhile(_is_option, words[1:]))):
            return words[0]
        for index, word in enumerate(words):
            skipped = index and (
                _is_option(word) or "=" in word or " " in word.rpartition("/")[2] or word in DEFAULT["launcher_verbs"]
            )
            if not skipped and _stem(word.removeprefix("-")) not in _RUNS_OTHERS:
                return word
        return words[0].removeprefix("-") if words else ""

    @cached_property
    def name(self) -> str:
        return _stem(self.target)

    @cached_property
    def is_shell(self) -> bool:
        return self.executable in DEFAULT["shells"]

    @cached_property
    def is_interactive_shell(self) -> bool:
        arguments = self.argv[1:]
        valued = {index + 1 for index, word in enumerate(arguments) if word in DEFAULT["shell_options_with_value"]}
        operands = [word for index, word in enumerate(arguments) if index not in valued and word[:1] not in "-+"]
        return self.is_shell and not operands

    @cached_property
    def is_repl(self) -> bool:
        """Whether it is an interpreter that was given nothing to run."""
        return self.executable in DEFAULT["launchers"] and all(map(_is_option, self.argv[1:]))

    @cached_property
    def is_multiplexer(self) -> bool:
        return self.executable in DEFAULT["multiplexers"]

    @cached_property
    def is_editor_or_pager(self) -> bool:
        """Whether it is one of those that are known by name. A script such as view.py is not."""
        is_source = self.target.endswith(DEFAULT["source_endings"])
        return self.name in DEFAULT["editors"] + DEFAULT["pagers"] and not is_source

    def without_arguments(self) -> "Process":
        """Return a process of the same kind and name. The other arguments may hold a secret."""
        program = self.argv[0].split(" ")[0] if self.argv else ""
        if not self.argv or self.is_repl or self.is_interactive_shell:
            return Process((program,) if self.argv else ())
        is_own_target = self.target.removeprefix("-") == program.removeprefix("-")
        return Process((program, "-c", "*") if is_own_target else (program, self.target, "*"))


class KernelView(Struct, frozen=True):
    canonical: bool
    echo: bool
    reading: bool  # some process waits for input from this terminal
    selecting: bool = False  # a foreground process waits in select or poll, perhaps for this terminal
    on_the_side: bool = False  # the reader is a helper thread, so the program may be busy all the same
    foreground: tuple[Process, ...] = ()  # the foreground process group, parents first
    sleeping: bool = False  # every one of those waits for a timer or a child
    watching: bool = False  # one of them waits in epoll, and surely for this terminal
    deaf: bool = False  # the terminal is raw, and no thread of theirs waits for it in any way
    is_first_job: bool = False  # they are the command that was started, and no job of a shell

    @property
    def is_script(self) -> bool:
        """Whether the innermost program in the foreground is a shell."""
        return any(process.is_shell for process in self.foreground[-1:])

    @property
    def is_relay(self) -> bool:
        """Whether the foreground only passes keys on to another terminal, so that how it waits says nothing."""
        return any(process.executable in DEFAULT["relays"] for process in self.foreground)

    def without_arguments(self) -> "KernelView":
        return replace(self, foreground=tuple(process.without_arguments() for process in self.foreground))


def _is_option(word: str) -> bool:
    return word.startswith("-")


def _runs_command_string(word: str) -> bool:
    return re.fullmatch(r"-[a-z]*c[a-z]*|--eval", word) is not None


def _stem(path: str) -> str:
    """Return a program's bare name: python for python3.12, cli for cli.js, claude for .claude-unwrapped."""
    name = re.split(r"[.@:]", path.rstrip("/").rpartition("/")[2].lstrip("."))[0].rstrip("_")
    while (parts := name.rpartition("-"))[0] and parts[2] in DEFAULT["wrapped_suffixes"]:
        name = parts[0].rstrip("_")
    return re.sub(r"(?<=[a-z])\d$", "", name)
