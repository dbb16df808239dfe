"""Whose input a session is acting on, a person's or an agent's, now and in the past.

An agent's first key opens a span of time. It lasts until someone else starts to type on an empty prompt, with nothing
of the agent's unread or running in the foreground. A command that starts within a span is that agent's for good.
"""

import math
import os
from collections.abc import Sequence
from itertools import takewhile

import trio
from msgspec.structs import replace

from golemd.sessions.lineage import Ancestor, ancestors, ticks_now
from golemd.sessions.terminal import Terminal
from golemd.store.record import AgentSpan
from golemd.timing import TIMING

_MAX_SPANS = 64
_SEVERAL = "several agents"  # stands for an agent, and has the rights of none of them


class Authors:
    def __init__(self, terminal: Terminal, spans: Sequence[AgentSpan], *, agent_typed: bool) -> None:
        self.spans = list(spans)
        self.agent_typed = agent_typed  # some of what is on the prompt, or is being done, may be an agent's
        self._terminal = terminal
        self._last_agent_key = -math.inf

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
        if (not agent or agent != self.present_agent) and data.strip() and self._is_at_empty_prompt():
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

    def agent_behind(self, line: Sequence[Ancestor]) -> str | None:
        """Return the agent that typed the command that a process is part of, or that has typed into it since.

        `line` is the process and its ancestors. A shell does what is typed next, whoever started it, so it ends them.
        """
        command = list(takewhile(lambda ancestor: not ancestor.is_shell_at_terminal, line)) if self.spans else []
        starters = (span.agent for each in reversed(command) for span in self.spans if span.covers(each.started))
        return next(starters, self.present_agent if any(each.in_foreground for each in command) else None)

    def _begin_span(self, agent: str) -> None:
        self.spans.append(AgentSpan(agent, ticks_now()))
        if len(self.spans) > _MAX_SPANS:
            first, second = self.spans[:2]
            self.spans[:2] = [
                AgentSpan(first.agent if first.agent == second.agent else _SEVERAL, first.start, second.end)
            ]

    def _is_at_empty_prompt(self) -> bool:
        """Whether all that agents have typed is done with. The kernel is asked only if the screen says so."""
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
        return reader.is_shell_at_terminal or not (self.present_agent and self.spans[-1].covers(reader.started))
