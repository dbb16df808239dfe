"""Placing each word of an agent's command line: it stays on a resume, it goes, or it stands in the way of one."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field

from golemd.detect.process import Process
from golemd.detect.profiles.profile import Profile, compile_pattern
from golemd.protocol.text import one_line

_FLAG, _VALUE, _OPTIONAL, _LIST = "", "=", "=?", "=*"
_TRUTH_VALUES = ("true", "false")  # some parsers take these as a flag's value


@dataclass
class CommandLine:
    program: list[str]  # with its interpreter or launcher
    kept: list[str] = field(default_factory=list)
    prompt: list[str] = field(default_factory=list)
    selectors: list[str] = field(default_factory=list)  # the words that chose a conversation
    obstacle: str = ""  # why it cannot be resumed as it is
    used: set[str] = field(default_factory=set)  # the names of its options, and the word that may be a subcommand

    def with_arguments(self, arguments: Sequence[str], conversation: str = "") -> list[bytes]:
        """Return the command with `arguments` in place of its first prompt and its selectors."""
        added = (word.replace("{id}", conversation) for word in arguments)
        return [os.fsencode(word) for word in (*self.program, *added, *self.kept)]

    def named_conversation(self, profile: Profile) -> str | None:
        rules = profile.conversation
        if not (rules.id and self.selectors) or not set(rules.forks).isdisjoint(self.selectors):
            return None
        words = (one_line(word) for word in (*self.selectors, *self.prompt[:1]))
        return next((word for word in words if compile_pattern(rules.id).fullmatch(word)), None)


def read_command_line(argv: Sequence[bytes], profile: Profile) -> CommandLine:
    words = list(map(os.fsdecode, argv))
    target = Process(tuple(words)).target
    start = words.index(target) + 1 if target in words else 1
    line, rest = CommandLine(words[:start]), words[start:]
    resuming = [
        words[0] + _OPTIONAL * (len(words) > 1) for words in (profile.resume, profile.conversation.resume) if words
    ]
    places = {
        name: (equals + kind, place)
        for place, options in (
            (line.kept, profile.kept_options),
            (line.prompt, profile.prompt_options),
            (line.selectors, resuming + profile.conversation_options),
        )
        for name, equals, kind in (option.partition("=") for option in options)
    }
    operands = line.kept if profile.keeps_operands else line.prompt
    while rest:
        word = rest.pop(0)
        if word == "--":
            operands += [word] * profile.keeps_operands + rest
            break
        name, attached = _split(word, places)
        if not _is_option(word) and (line.prompt or line.selectors):  # so it is no subcommand
            operands.append(word)
            continue
        line.used.add(name)
        if _is_option(word) and word[1] != "-" and name not in places:
            line.used.update(f"-{letter}" for letter in name[1:])
        if name in profile.refused_words:
            line.obstacle = line.obstacle or f"with `{one_line(name)}` it is not a conversation that can be continued"
        if name in places:
            kind, place = places[name]
            values = _take_values(kind, rest) if attached is None else [attached]
            if place is line.kept:
                place += [word, *values] if attached is None else [word]
            else:
                place += values if place is line.prompt else [name, *values]
        elif _is_option(word):
            line.kept.append(word)
            hides_dropped = word[1] != "-" and any(
                places.get(f"-{letter}", ("", line.kept))[1] is not line.kept for letter in word[1:]
            )
            if hides_dropped:
                line.obstacle = line.obstacle or f"`{one_line(word, 40)}` may be several options, not all of which stay"
            if attached is None and rest and not (_is_option(rest[0]) or profile.keeps_operands):
                line.kept += (values := _take_values(_LIST, rest))
                line.obstacle = line.obstacle or (
                    f"`{one_line(values[-1], 40)}` may be the value of `{one_line(word, 40)}` or the first prompt, "
                    "so leave it out if it is the prompt"
                )
        else:
            operands.append(word)
    return line


def _is_option(word: str) -> bool:
    return word.startswith("-") and word != "-"


def _split(word: str, places: dict[str, tuple[str, list[str]]]) -> tuple[str, str | None]:
    """Return an option's name, and its value if that is in the same word."""
    if not _is_option(word):
        return word, None
    if word[1] != "-" and word[2:3] not in ("", "=") and places.get(word[:2], (_FLAG,))[0] != _FLAG:
        return word[:2], word[2:]
    name, equals, value = word.partition("=")
    return name, value if equals else None


def _take_values(kind: str, rest: list[str]) -> list[str]:
    values = [rest.pop(0)] if rest and (kind in (_VALUE, _LIST) or rest[0] in _TRUTH_VALUES) else []
    while rest and not _is_option(rest[0]) and (kind == _LIST or (kind == _OPTIONAL and not values)):
        values.append(rest.pop(0))
    return values
