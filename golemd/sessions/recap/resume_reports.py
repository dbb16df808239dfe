"""The commands that a session's programs have named, by OSC 7577, for bringing them back."""

import time
from itertools import takewhile

from golemd.conversation.program_resume import INTRODUCER, find_obstacle, read_report
from golemd.detect.process import Process
from golemd.protocol.text import readable
from golemd.sessions.lineage import ancestors, command_line
from golemd.sessions.surroundings import Surroundings
from golemd.store.record import ResumeReport, SessionRecord


class ResumeReports:
    """One report is kept. That of a live process is not displaced by its descendants', which it starts itself."""

    def __init__(self, record: SessionRecord, leader: int, around: Surroundings) -> None:
        self.report = record.resume_report
        self._token, self._leader, self._around = record.resume_token, leader, around
        self._command = Process(tuple(map(readable, record.argv)))

    def note_signal(self, sequence: bytes) -> None:
        if not sequence.startswith(INTRODUCER) or not (said := read_report(sequence, self._token, time.time())):
            return
        line = list(takewhile(lambda each: each.leader == self._leader, ancestors(said.pid)))
        if not line or not command_line(said.pid):
            return
        if kept := self.report:
            is_same = (kept.pid, kept.started) == (said.pid, line[0].started)
            is_descendant = any((kept.pid, kept.started) == (each.pid, each.started) for each in line[1:])
            if is_descendant or (is_same and said.time < kept.time) or not (is_same or said.argv):
                return
        own = Process(tuple(map(readable, command_line(said.pid))))
        started_as, wrappers = [own], [each.process for each in line[1:] if each.process.name != own.name]
        if self._command.name == own.name:  # a program may have overwritten its arguments
            started_as.append(self._command)
        elif line[-1].process.name != self._command.name:  # the command has put another in its place
            wrappers.append(self._command)
        obstacle = find_obstacle(said.argv, started_as, wrappers)
        report = ResumeReport(said.argv, said.cwd, said.pid, line[0].started, said.time, obstacle)
        if report != self.report:
            self.report = report if said.argv else None
            self._around.changed()

    def forget_if_gone(self) -> None:
        """Drop the report of a process that has ended while the session goes on."""
        if (report := self.report) and report.pid not in (0, self._leader) and not command_line(report.pid):
            self.report = None
            self._around.changed()

    def note_exit(self, *, by_itself: bool) -> None:
        if by_itself:
            self.report = None
