"""Whose input a session is acting on, a person's or an agent's, now and in the past.

An agent's first key opens a span of time. It lasts until someone else starts to type on an empty prompt, with nothing
of the agent's unread or running in the foreground. A command that starts within a span is that agent's for good,
unless it comes from an older job that the keys did not reach.
"""

import math
import os
from collections.abc import Iterator, Sequence
from itertools import takewhile

import trio
from msgspec.structs import replace

from golemd.detect.snapshot import Keyboard, Snapshot
from golemd.sessions.lineage import Ancestor, ancestors, ticks_now
from golemd.sessions.terminal import Terminal
from golemd.store.record import AgentSpan
from golemd.timing import TIMING
from golemd.vocabulary import DEFAULT, pattern

_MAX_SPANS = 64
_SEVERAL = "several agents"  # stands for an agent, and has the rights of none of them
_CTRL_C = "\x03"
_CONTINUATION = pattern(r"(?!>>>)[ {continuation_marks}]*|(?:{open_constructs} ?)+>")(DEFAULT)


class Authors:
    def __init__(self, terminal: Terminal, spans: Sequence[AgentSpan], *, agent_typed: bool) -> None:
        self.spans = list(spans)
        self.agent_typed = agent_typed  # some of what is on the prompt, or is being done, may be an agent's
        self._terminal = terminal
        self._last_agent_key = -math.inf
        self._merge_oldest_spans()

    @property
    def present_agent(self) -> str | None:
        """The agent whose span is open."""
        return self.spans[-1].agent if self.spans and self.spans[-1].end is None else None

    def note(self, agent: str | None, data: bytes) -> bool:
        """Note that an agent, or else a person, is about to write `data`. Return whether there is news to store."""
        if not (agent or self.agent_typed):
            return False
        before = (self.agent_typed, self.spans[-1:])
        # A bare Enter starts nothing new, and may finish a command that was continued over lines.
        if (not agent or agent != self.present_agent) and data.strip() and self._is_at_empty_prompt(data):
            self.end_span()
            self.agent_typed = False
        if agent:
            self.agent_typed, self._last_agent_key = True, trio.current_time()
            if not self.present_agent:
                self._begin_span(agent)
            elif agent != self.present_agent:
                self.spans[-1] = replace(self.spans[-1], agent=_SEVERAL)
        return before != (self.agent_typed, self.spans[-1:])

    def end_span(self) -> None:
        if self.present_agent:
            self.spans[-1] = replace(self.spans[-1], end=ticks_now())

    def agent_behind(self, line: Sequence[Ancestor], reached_until: float = math.inf) -> str | None:
        """Return the agent that typed the command that a process is part of, or that has typed into it since.

        `line` is the process and its ancestors. A shell does what is typed next, whoever started it, so it ends them.
        Spans that began after the tick `reached_until` are known not to have reached the process.
        """
        reached_until = min([reached_until, *(job.started for job in _background_jobs(line))])
        spans = [span for span in self.spans if span.start <= reached_until]
        command = list(takewhile(lambda ancestor: not ancestor.is_shell_at_terminal, line))
        starters = [span for each in reversed(command) for span in spans if span.covers(each.started)]
        # A terminal that has had no key since a span ended is still busy with what was typed during it.
        in_front = any(each.in_foreground for each in command)
        typists = [span for span in spans if in_front and (span.end is None or reached_until <= span.end)]
        return next((span.agent for span in starters + typists), None)

    def _begin_span(self, agent: str) -> None:
        self.spans.append(AgentSpan(agent, ticks_now(), prompt=_continuation_prompt(self._terminal.monitor.snapshot)))
        self._merge_oldest_spans()

    def _merge_oldest_spans(self) -> None:
        while len(self.spans) > _MAX_SPANS:
            first, second = self.spans[:2]
            self.spans[:2] = [
                AgentSpan(first.agent if first.agent == second.agent else _SEVERAL, first.start, second.end)
            ]

    def _is_at_empty_prompt(self, data: bytes) -> bool:
        """Whether all that agents have typed is done with, or `data` discards it. The screen is asked first."""
        seen, pty = self._terminal.monitor.snapshot, self._terminal.pty
        known_at = seen.now if seen.keyboard.is_composing else trio.current_time()
        if not pty or seen.state != "idle" or known_at <= self._last_agent_key + TIMING.agent_echo or seen.draft:
            return False
        try:
            reader = next(ancestors(os.tcgetpgrp(pty.master)), None)
        except OSError:
            return False
        if not reader or pty.unread_bytes:
            return False
        if not self.present_agent:
            return True
        span = self.spans[-1]
        reads_commands = reader.is_shell_at_terminal or reader.process.is_repl or (seen.kernel and seen.kernel.is_relay)
        if reads_commands and _continuation_prompt(seen) not in (None, span.prompt):
            return _CTRL_C in Keyboard().after(data.decode(errors="replace"), 0)[1]
        # Nothing of the agent's can be waiting for the session's own program to end.
        return reader.is_shell_at_terminal or reader.pid == reader.leader or not span.covers(reader.started)


def _continuation_prompt(seen: Snapshot) -> str | None:
    """Return the prompt at the cursor if it looks like one that asks for the rest of a command."""
    here = seen.composer
    return here.line.strip() if not here.boxed and _CONTINUATION.fullmatch(here.line.strip()) else None


def _background_jobs(line: Sequence[Ancestor]) -> Iterator[Ancestor]:
    """Yield the first process of each job in `line` that keys do not reach, as its terminal has another in front."""
    for index, shell in enumerate(line[1:], 1):
        on_its_terminal = [each for each in line[:index] if each.leader == shell.leader]
        if shell.is_shell_at_terminal and not any(
            each.in_foreground or each.is_shell_at_terminal for each in on_its_terminal
        ):
            yield line[index - 1]
