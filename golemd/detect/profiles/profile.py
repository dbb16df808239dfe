"""A profile: what is known about one program, as data."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Annotated, Any

import re2
from msgspec import Meta, Struct

from golemd.detect.process import Process
from golemd.detect.profiles.conversation import ChatLogRules, ConversationRules
from golemd.vocabulary import Additions

GENERIC_DETECTORS = ("report", "kernel", "menu", "question", "activity", "input box", "attention", "handover", "stall")
# It ends in = if it takes a value, in =? if it may, and in =* if it takes all up to the next option.
Option = Annotated[str, Meta(pattern=r"^[^=]+(=[?*]?)?$")]


class Rules(Struct, frozen=True):
    """Patterns, each tried on one row at a time. An empty one never matches."""

    title: str = ""
    cursor_line: str = ""
    footer: str = ""  # under the input box
    status: str = ""  # just above the input box
    screen: str = ""
    overrules: list[str] = []  # the detectors that abstain while one of the patterns matches, or "all"


class Lines(Struct, frozen=True):
    """Patterns that say what a line is, whatever the detectors make of it."""

    input: str = ""
    question: str = ""
    nothing: str = ""


class Profile(Struct, frozen=True):
    name: str = ""  # the file's name
    commands: list[str] = []
    paths: list[str] = []
    interrupt: list[str] = []
    resume: list[str] = []
    kept_options: list[Option] = []  # when resuming
    prompt_options: list[Option] = []
    conversation_options: list[Option] = []
    refused_words: list[str] = []
    not_interactive: list[str] = []  # options and subcommands, with which the shell runs it without golemd
    keeps_operands: bool = False  # they are files or folders, and no first prompt
    variables: list[str] = []
    shared_server: list[str] = []  # the arguments that make it a server for all of its sessions
    error: str = ""
    clips_at_rows: int = 0  # a dialog of so many rows may be cut short without a mark
    working: Rules = Rules()
    blocked: Rules = Rules()
    idle: Rules = Rules()
    lines: Lines = Lines()
    disabled: list[str] = []  # the detectors that always abstain
    vocabulary: Additions = Additions()
    conversation: ConversationRules = ConversationRules()
    chat_log: ChatLogRules = ChatLogRules()

    def describes(self, process: Process) -> bool:
        return process.name in (self.commands or [self.name]) or any(part in process.target for part in self.paths)

    def is_shared_server(self, process: Process) -> bool:
        return self.describes(process) and any(word in process.argv[1:] for word in self.shared_server)


def find_profile(profiles: Sequence[Profile], processes: Iterable[Process]) -> Profile | None:
    """Return the profile of the first process that has one, since an agent's own children may be agents too."""
    return next((profile for process in processes for profile in profiles if profile.describes(process)), None)


@lru_cache(maxsize=256)
def compile_pattern(pattern: str) -> Any:
    """Compile with RE2, which takes linear time, so that no profile can hang the daemon. Raises ValueError."""
    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern, options)
    except re2.error as error:
        reason = error.args[0]
        raise ValueError(reason.decode(errors="replace") if isinstance(reason, bytes) else reason) from None


@lru_cache(maxsize=2048)
def matches(pattern: str, text: str) -> bool:
    return bool(pattern) and compile_pattern(pattern).search(text) is not None
