"""Submitting the lines of standard input, in order."""

import os
import select
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from golemctl.attach.console import STDIN
from golemctl.choices import numbered_options
from golemctl.drive.lines import LineRules, Submission
from golemctl.output import REFUSED, CommandError
from golemctl.standard_input import Decoder, is_text
from golemd.client import Golem, Outcome, RefusedError, RequestError, SessionInfo, UnconfirmedError
from golemd.protocol.text import one_line

_READ_BYTES = 64 * 1024
_COUNTED_READS = 64  # the input may be endless


@dataclass(frozen=True)
class Pacing:
    timeout: float | None
    no_wait: bool
    waits_for_person: bool


class Script:
    """Submits the lines of standard input. Call `run` on a thread of its own, and `stop` from any."""

    def __init__(self, golem: Golem, pacing: Pacing, tell: Callable[[str], None]) -> None:
        self._pacing, self._tell, self._golem = pacing, tell, golem
        self._decoder, self._rules = Decoder(), LineRules()
        self._waiting: deque[Submission] = deque()
        self._at_end = False
        self._stopped, self._stop = os.pipe2(os.O_CLOEXEC)

    def run(self, session_id: str) -> None:
        """Submit lines until the last turn is over or the program has exited. Raises ClientError or CommandError."""
        try:
            while self._await_line():
                self._submit(session_id, self._waiting[0])
                self._waiting.popleft()
            if self._at_end:
                rest = self._golem.wait_until_ready(session_id, timeout=self._pacing.timeout)
                while not rest.ready and rest.session.prompt:
                    rest = self._leave_to_person(rest.session, "the input has ended")
        except UnconfirmedError:
            self._waiting.popleft()  # it may well have been sent
            raise
        except RequestError as error:
            if error.code != "exited":
                raise

    def stop(self, *, at_once: bool) -> None:
        """Make `run` return. Unless `at_once`, it first waits for the outcome of the line that it is sending."""
        os.write(self._stop, b".")
        if at_once:
            self._golem.close()

    def describe_unsent(self) -> str | None:
        """Say how many lines were not sent, if any. Call this after `run` has ended."""
        for _ in range(_COUNTED_READS):
            if not self._at_end and select.select([STDIN], [], [], 0)[0]:
                self._read()
        count = sum(each.last_line - each.first_line + 1 for each in self._waiting) + self._rules.pending_lines
        first = f", from line {self._waiting[0].first_line}" if self._waiting else ""
        return f"{count} {'line was' if count == 1 else 'lines were'} left unsent{first}" if count else None

    def _await_line(self) -> bool:
        while not self._waiting and not self._at_end:
            if self._stopped in select.select([STDIN, self._stopped], [], [])[0]:
                return False
            self._read()
        return bool(self._waiting)

    def _read(self) -> None:
        try:
            data = os.read(STDIN, _READ_BYTES)
        except BlockingIOError:
            return
        except OSError:
            data = b""
        self._waiting += self._rules.feed(self._decoder.decode(data))
        if not data:
            self._waiting += self._rules.end()
            self._at_end = True

    def _submit(self, session_id: str, submission: Submission) -> None:
        pacing, place = self._pacing, f"line {submission.first_line}"
        if not is_text(submission.text):
            raise CommandError(f"{place} is not UTF-8; save the input as UTF-8")
        while True:
            try:
                self._golem.send(session_id, submission.text, now=pacing.no_wait, scripted=True, timeout=pacing.timeout)
                return
            except RefusedError as error:
                if not (error.session and error.session.prompt):
                    raise
                secret = error.session.prompt.secret
                self._leave_to_person(error.session, "a secret is not scripted" if secret else f"{place} is no answer")

    def _leave_to_person(self, session: SessionInfo, reason: str) -> Outcome:
        assert session.prompt
        options = "".join(f" [{n}] {one_line(label, 80)}" for n, label in numbered_options(session.prompt))
        asked = f"{session.name} is asking: {one_line(session.prompt.question, 300)}{options}"
        if not self._pacing.waits_for_person:
            raise CommandError(f"{asked}; {reason}; script an answer, or give --on-blocked wait", REFUSED)
        self._tell(f"{asked}; waiting for someone to answer it")
        return self._golem.wait_until_ready(session.id, past_prompt=session.prompt.id, timeout=self._pacing.timeout)
