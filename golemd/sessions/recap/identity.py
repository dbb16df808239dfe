"""Which conversation a session's agent is in, from its start through every /clear and resume.

The id comes from the agent's file for its process, or else from its command line and then from `matching`. Input
that may change the conversation withdraws the id at once, so that a crash leaves none rather than a wrong one.
The agent's files are read a few times after such input, and when a turn ends.
"""

import contextlib
import math
import os
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import trio
from msgspec.structs import replace

from golemd.conversation.chat_logs import ChatLog, ChatLogs, is_id
from golemd.conversation.entries import Tail
from golemd.conversation.matching import Peer, Submitted, best_shown, receivers, sole_receiver
from golemd.conversation.resuming import new_note
from golemd.detect.process import Process
from golemd.detect.profiles.profile import Profile, compile_pattern
from golemd.detect.profiles.resume import read_command_line
from golemd.detect.snapshot import Readiness, Snapshot
from golemd.protocol.text import readable
from golemd.sessions.lineage import Ancestor, command_line, environment, foreground_of, working_folder
from golemd.sessions.recap.commands import is_command, may_run
from golemd.sessions.surroundings import Surroundings
from golemd.sessions.terminal import Terminal
from golemd.store.record import ConversationNote, SessionRecord
from golemd.threads import in_thread
from golemd.timing import TIMING

_MAX_SUBMITTED, _MAX_CANDIDATES = 8, 200
_ENCODINGS = {"tab": ("\t",), "shift-tab": ("\x1b[Z", "\x1b[9;2u", "\x1b[27;2;9~")}
_CANDIDATE_BYTES = 1024 * 1024
_SHOWN_HISTORY_ROWS, _FAREWELL_ROWS = 200, 8


class _Survey(NamedTuple):
    """What the agent's files say."""

    stated: str | None  # by its file for the process
    logs: dict[str, ChatLog]
    recent: dict[str, Tail]  # of the logs that have changed since something was submitted
    shown: list[str]  # the conversations that the screen may be showing


@dataclass
class _Expected:
    """A message that is about to be typed, and until when it keeps the same one from being typed elsewhere."""

    text: str
    until: float


class Identity:
    def __init__(
        self,
        record: SessionRecord,
        terminal: Terminal,
        around: Surroundings,
        others: Callable[[], Iterable["Identity"]],
    ) -> None:
        """`others` are those of all live sessions."""
        self.note = record.conversation
        self.on_found: Callable[[], None] = lambda: None  # is told when the id has become known, or another
        self.may_be_choosing = False  # no message has followed what may have opened a list of conversations
        self.profiles: Sequence[Profile] = ()
        self._terminal, self._around, self._others = terminal, around, others
        self._argv, self._is_watched_from_start = record.argv, record.status is None
        self._processes: list[tuple[int, int]] = []  # the agent's, with their starts; the first may be a launcher
        self._submitted: list[Submitted] = []  # and not yet found in a log
        self._expected = _Expected("", -math.inf)
        self._log: ChatLog | None = None
        self._alike: list[ChatLog] = []  # several that got the same message at the same time
        self._switched_at, self._inputs = record.started, 0
        self._before_new: ConversationNote | None = None  # while a dialog of that command may yet cancel it
        self._first_prompt = ""  # of the command line, until a message is typed
        self._checks: list[float] = []
        self._lock = trio.Lock()

    @property
    def profile(self) -> Profile | None:
        return next((each for each in self.profiles if self.note and each.name == self.note.program), None)

    @property
    def conversation(self) -> str | None:
        """The id, as the agent knows it."""
        note, profile = self.note, self.profile
        return note.id if note and profile and is_id(note.id, profile.conversation.id) else None

    @property
    def leaves_it_to_the_log(self) -> bool:
        """Whether an Enter may well go to a list of conversations, and the chat log will tell if it did not."""
        return self.may_be_choosing and self._log is not None and bool(self.note and self.note.is_switching)

    def find_agent(self, seen: Snapshot) -> None:
        """Take note of the agent in the foreground, and start afresh if it is a new process."""
        if not (profile := seen.profile) or not (pty := self._terminal.pty):
            return
        found = [each for each in foreground_of(pty.master) if profile.describes(each.process)]
        self._processes = [(each.pid, each.started) for each in found] or self._processes
        if found and (not self.note or (self.note.pid, self.note.started) not in self._processes):
            self._begin(profile, found[0])
            self._check_soon()

    def go_on(self) -> None:
        """Look for a conversation that an earlier daemon had not found yet. What it knew of messages is gone."""
        if self.note and self._terminal.pty and not (self.note.id or self.note.is_blank):
            self._change(replace(self.note, is_switching=True))
            self._check_soon()

    def forget_if_gone(self) -> None:
        """Forget an agent that has ended and left the session to another program, such as a shell."""
        if self.note and self.note.pid and not command_line(self.note.pid):
            self._submitted = []
            self._change(None)

    def note_keys(self, keys: Sequence[str]) -> None:
        if not (self.note and (profile := self.profile)):
            return
        rules, seen = profile.conversation, self._terminal.monitor.snapshot
        is_asked = seen.prompt is not None
        if seen.composer.boxed and not (is_asked or seen.question):  # a later dialog is not that command's
            self._before_new = None
        if _is_pressed(rules.mode_keys, keys) and not is_asked:
            self._change(replace(self.note, has_other_mode=True))
        if self._before_new and is_asked and not set(keys).isdisjoint("\x1b\x03"):
            self._inputs += 1
            self._change(self._before_new)
            self._before_new = None
        elif _is_pressed(rules.switch_keys, keys):
            self._doubt(self.note, may_open_list=True)
        elif self.note.is_switching and not all(map(str.isprintable, keys)):
            self._check_soon()

    def note_enter(self, at: float, forms: Sequence[str], before: Snapshot, *, is_sure: bool = True) -> bool:
        """Note an Enter, with the text that it submitted if any. Return whether that starts a new conversation.

        Unless `is_sure`, it was another key, which may only have put a command aside.
        """
        self.find_agent(before)
        if not ((note := self.note) and (profile := self.profile) and before.profile):
            return False
        rules, word = profile.conversation, next((text.split()[0] for text in forms if text.strip()), "")
        scene = self._terminal.monitor.scene()
        is_new = is_sure and word in rules.new_commands and before.state == "idle"
        may_switch = may_run(word, rules.new_commands + rules.switch_commands, scene)
        self._before_new = note if is_new else None
        if may_run(word, rules.mode_commands, scene):
            note = replace(note, has_other_mode=True)
        if before.prompt and self._first_prompt:  # after a dialog of trust, an agent may start over and send it again
            self._submitted.append(Submitted(at, at + 2 * TIMING.reply_start, (self._first_prompt,)))
        if word:
            self._first_prompt = ""
            earlier = [] if is_new or may_switch else self._submitted[1 - _MAX_SUBMITTED :]
            self._submitted = [*earlier, Submitted(at, at + TIMING.reply_start, (*forms,))]
        if word and not is_command(word):
            note, self.may_be_choosing = replace(note, is_blank=False), self.leaves_it_to_the_log
        if is_new:
            self._change(replace(note, id=None, is_blank=True, is_switching=False))
        elif may_switch or (before.is_input_covered and not before.prompt):
            self._doubt(note, may_open_list=True)
        elif note.is_switching:
            self._doubt(note, may_open_list=False)
        else:
            self._change(note)
        self._inputs += 1
        self._check_soon()
        return is_new

    def note_exit(self, exit_code: int | None) -> None:
        """Take the id that the agent has printed in parting. One that was cut off may only be quoting a command."""
        self._processes, self._checks = [], self._checks[:1]
        if not (self.note and (profile := self.profile) and profile.conversation.on_exit and exit_code == 0):
            return
        rules, text = profile.conversation, self._terminal.screen.text(history=True, history_rows=0)
        for line in reversed([line for line in text.split("\n") if line.strip()][-_FAREWELL_ROWS:]):
            found = compile_pattern(rules.on_exit).search(line)
            if found and is_id(conversation := found.group(found.re.groups and 1), rules.id):
                self._inputs += 1
                self._submitted = []
                self._change(replace(self.note, id=conversation, is_switching=False))
                return

    async def let_twins_pass(self, text: str) -> None:
        """Wait, before `text` is typed, for the peers that are being sent the same, if their logs could be confused."""
        if not (self.note and self.profile and self.profile.conversation.id) or self.note.id or is_command(text):
            return
        twins = [(peer, peer._expected) for peer in self._peers() if peer._expected.text == text]
        own = self._expected = _Expected(text, math.inf)
        try:
            while any(trio.current_time() < its.until and peer.note and not peer.note.id for peer, its in twins):
                await trio.sleep(TIMING.poll)
        finally:
            own.until = trio.current_time() + TIMING.twin_message

    async def read(self, since: float | None) -> Tail | None:
        """Bring the id up to date, and return the end of the conversation if its chat log can be read."""
        await self._check()
        if not ((note := self.note) and (profile := self.profile) and (note.id or self._alike)):
            return None
        logs, known, alike = ChatLogs(profile, note), self._log, self._alike

        def read_log() -> tuple[ChatLog | None, Tail | None]:
            if not note.id:  # whichever of them it is, the reply is known if they agree
                tails = [logs.tail(log, since) for log in alike]
                return None, tails[0] if len({tail.reply for tail in tails}) == 1 else None
            log = known if known and known.id == note.id and known.path.exists() else logs.find(note.id)
            return log, log and logs.tail(log, since)

        with contextlib.suppress(OSError):
            self._log, tail = await in_thread(read_log)
            if tail and tail.messages and tail.messages[-1].time >= self._switched_at:
                self.may_be_choosing = False
            return tail
        return None

    def _begin(self, profile: Profile, agent: Ancestor) -> None:
        is_own = profile.describes(Process(tuple(map(readable, self._argv))))
        is_first = not (self.note and self.note.pid)
        line = read_command_line(self._argv if is_own and is_first else command_line(agent.pid) or [b""], profile)
        note = new_note(profile, working_folder(agent.pid), dict(os.environ) | environment(agent.pid))
        prompt = self._first_prompt = " ".join(line.prompt)
        if not (is_own or line.obstacle):
            note = replace(note, options=list(map(os.fsencode, line.kept)))
        if is_first and not self._is_watched_from_start:  # an earlier daemon kept no track
            note = replace(note, is_switching=True)
        elif conversation := line.named_conversation(profile):
            note = replace(note, id=conversation, is_blank="--session-id" in line.selectors and not prompt)
        else:
            is_choosing = bool(line.selectors) or is_command(prompt)
            note = replace(note, is_switching=is_choosing, is_blank=not (is_choosing or prompt))
            self.may_be_choosing = is_choosing and (not prompt or is_command(prompt))
        self._switched_at, self._inputs = time.time(), self._inputs + 1
        self._submitted = [Submitted(agent.started_at, math.inf, (prompt,))] if prompt else []
        self._change(replace(note, pid=agent.pid, started=agent.started))

    def _doubt(self, note: ConversationNote, *, may_open_list: bool) -> None:
        self._switched_at, self._inputs = time.time(), self._inputs + 1
        self.may_be_choosing |= may_open_list
        self._change(replace(note, id=None, is_switching=True))
        self._check_soon()

    def _change(self, note: ConversationNote | None) -> None:
        if note != self.note:
            was, self.note, self._alike = self.note, note, []
            self._around.changed()
            if note and note.id and note.id != (was.id if was else None):
                self.on_found()

    def _check_soon(self) -> None:
        was_checking, now = bool(self._checks), trio.current_time()
        self._checks = [now + delay for delay in TIMING.conversation_checks]
        if not was_checking:
            self._around.start("following the conversation", self._check_when_due)

    async def _check_when_due(self) -> None:
        try:
            while self._checks:
                await trio.sleep_until(min(self._checks[0], trio.current_time() + TIMING.conversation_checks[0]))
                if self._checks[0] <= trio.current_time():
                    checks = self._checks
                    await self._check()
                    if checks is self._checks:  # or newer input has planned them afresh
                        self._checks = checks[1:] if self._is_worth_checking(len(checks)) else []
        finally:
            self._checks = []

    def _is_worth_checking(self, checks_left: int) -> bool:
        """Whether something is open. The first check may also have come before the agent acted on the input."""
        was_first = checks_left == len(TIMING.conversation_checks)
        return bool(was_first or self._submitted or (self.note and self.note.is_switching))

    async def _check(self) -> None:
        async with self._lock:
            if not ((note := self.note) and (profile := self.profile) and profile.conversation.id):
                return
            inputs, submitted, screen = self._inputs, list(self._submitted), ""
            has_replied = self._terminal.monitor.snapshot.readiness is Readiness.READY
            if self._terminal.pty and (note.is_switching or (submitted and has_replied and not note.id)):
                screen = self._terminal.screen.text(history=True, history_rows=_SHOWN_HISTORY_ROWS)
            with contextlib.suppress(OSError):
                survey = await in_thread(self._survey, ChatLogs(profile, note), note, submitted, screen)
                if inputs == self._inputs and self.note:
                    self._conclude(self.note, survey)

    def _survey(self, logs: ChatLogs, note: ConversationNote, submitted: list[Submitted], screen: str) -> _Survey:
        """Runs on a thread."""
        stated = next(filter(None, (logs.id_of_process(*process) for process in self._processes)), None)
        if stated or not (submitted or screen):
            return _Survey(stated, {}, {}, [])
        since = min((each.at for each in submitted), default=math.inf)
        if (own := self._log) and own.id == note.id and receivers(recent := {own.id: logs.tail(own, since)}, submitted):
            return _Survey(None, {own.id: own}, recent, [])
        listed = logs.changed_since(0 if note.is_switching else since - TIMING.file_times)
        found = {log.id: log for log in reversed(list(islice(listed, _MAX_CANDIDATES)))}
        recent = {key: logs.tail(log, since) for key, log in found.items() if log.changed >= since - TIMING.file_times}
        here = (log for log in found.values() if screen and log.may_be_of(note.folder))
        ends = {log.id: logs.tail(log, None, _CANDIDATE_BYTES) for log in here}
        return _Survey(None, found, recent, best_shown(ends, screen))

    def _conclude(self, note: ConversationNote, survey: _Survey) -> None:
        peers = self._peers()
        claims = [Peer(peer.note.id if peer.note else None, peer._submitted) for peer in peers]
        got, taken = receivers(survey.recent, self._submitted), {claim.conversation for claim in claims}
        nearby = {key: survey.recent[key] for key in got if survey.logs[key].may_be_of(note.folder)}
        receiver = note.id if note.id in got else sole_receiver(nearby or survey.recent, self._submitted, claims)
        if not receiver and len(got) > 1 and len(survey.shown) == 1 and survey.shown[0] in set(got) - taken:
            receiver = survey.shown[0]  # several got the message, and their replies differ
        if survey.stated:
            self._submitted = []
            self._change(replace(note, id=survey.stated, is_switching=False))
        elif receiver:
            self._submitted, self._log, self.may_be_choosing = [], survey.logs[receiver], False
            self._change(replace(note, id=receiver, is_blank=False, is_switching=False))
            for peer in peers:
                if peer._submitted:  # this may have been what it could not tell from its own
                    peer._check_soon()
        elif alike := [survey.logs[key] for key in got if key not in taken]:
            self._change(replace(note, id=None))
            self._alike = alike
        else:
            self._submitted = [each for each in self._submitted if each.until > time.time()]
            if note.is_switching and survey.shown and note.id not in survey.shown:
                self._change(replace(note, id=self._tell_apart([survey.logs[key] for key in survey.shown], taken)))

    def _tell_apart(self, shown: list[ChatLog], taken: set[str | None]) -> str | None:
        """Return the conversation that is shown. Of several that end alike, it is one that was touched just now."""
        if len(shown) > 1:
            shown = [log for log in shown if log.changed >= self._switched_at]
        free = [log.id for log in shown if log.id not in taken]  # another session's may merely end alike
        return free[0] if len(free) == 1 else None

    def _peers(self) -> list["Identity"]:
        """Return those of the other live sessions whose agents keep their logs in the same place."""
        place = self.note and (self.note.program, self.note.home)
        return [o for o in self._others() if o is not self and o.note and (o.note.program, o.note.home) == place]


def _is_pressed(names: Sequence[str], keys: Sequence[str]) -> bool:
    encodings = (_ENCODINGS.get(name) or (chr(ord(name[-1]) & 0x1F),) for name in names)
    return any(not set(keys).isdisjoint(each) for each in encodings)
