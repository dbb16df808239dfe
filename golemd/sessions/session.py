"""One session. It puts its parts together, is the only writer of its record, and turns snapshots into events."""

import secrets
import time
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import trio
from msgspec.structs import replace

from golemd.approval import refuses
from golemd.barrier import Barrier
from golemd.config import Config
from golemd.conversation.program_resume import named_conversation
from golemd.detect.monitor import Monitor
from golemd.detect.process import Process
from golemd.detect.profiles.profile import Profile, find_profile
from golemd.detect.snapshot import Snapshot
from golemd.drive.driver import Driver
from golemd.drive.origin import Access, Origin
from golemd.protocol.model import Prompt, SessionInfo, State
from golemd.protocol.text import readable
from golemd.sessions import events
from golemd.sessions.attach.controls import Controls
from golemd.sessions.authors import Authors
from golemd.sessions.pty import Pty
from golemd.sessions.queue import MessageQueue
from golemd.sessions.recap.identity import Identity
from golemd.sessions.recap.recap import Ending, Recap
from golemd.sessions.recap.resume_reports import ResumeReports
from golemd.sessions.recap.work_tree import Baselines, WorkTree
from golemd.sessions.recipient import is_for_a_person
from golemd.sessions.scope import Scope
from golemd.sessions.terminal import Terminal
from golemd.sessions.terminal_target import TerminalTarget
from golemd.sessions.worker_target import WorkerTarget
from golemd.store.archive import is_doubtful_end
from golemd.store.mutes import Mutes
from golemd.store.output_store import OutputStore
from golemd.store.record import AlertNote, SessionRecord
from golemd.store.recorder import Recorder
from golemd.terminal.screen import Screen


class Services(NamedTuple):
    """What the daemon does for every session."""

    listeners: Mapping[str, events.Listener]  # named for the fault barrier
    store: Callable[[SessionRecord], None]  # is given the record after each change
    flush: Callable[[], Awaitable[None]]  # returns once the keeper has been sent what was stored
    start_soon: Callable[[Callable[[], Awaitable[None]]], None]
    sessions: Mapping[str, "Session"]  # by id
    baselines: Baselines
    on_baseline: Callable[["Session"], None]  # is told of one that was taken while the session ran
    mutes: Mutes


class Session:
    def __init__(
        self,
        record: SessionRecord,
        pid: int,
        master: int | None,
        *,
        journal: Path,
        history_lines: int,
        services: Services,
    ) -> None:
        self.record, self.pid = record, pid
        self.command = Process(tuple(map(readable, record.argv)))
        self.exit_code: int | None = None
        self.has_exited = False
        self.ended_in_view = False  # the user was watching, and nothing is left that calls for them
        self.ended = trio.Event()  # set once its last output has been read
        self.barrier = Barrier(lambda: record.name)
        self._config, self._services = Config(), services
        self.scope = Scope(record.scope) if record.scope.cgroup else None
        now, screen = trio.current_time(), Screen(record.size, history_lines)
        status = record.status and replace(record.status, since=now - max(time.time() - record.since, 0.001))
        self._monitor = Monitor(screen, self.command, lambda: secrets.token_hex(6), now, status, self.barrier)
        self._monitor.restore(record.reports, composing=record.composing, declared=record.worker is not None)
        self._status = self.snapshot.status  # the one that was last told
        pty = None if master is None else Pty(master)
        recorder = Recorder(record) if record.recording and pty else None
        terminal = Terminal(
            pty, screen, self._monitor, OutputStore(journal, screen), recorder, self.barrier, self._on_look
        )
        if record.terminal:
            terminal.learn(record.terminal)
        self.terminal = terminal
        self.authors = Authors(terminal, record.agent_spans, agent_typed=record.agent_typed)
        self.worker = WorkerTarget(terminal, self) if record.worker else None
        self.driver = Driver(self.worker or TerminalTarget(terminal, self))
        self.controls = Controls(terminal, self.driver, self)
        self.identity = Identity(record, terminal, self, self._live_identities)
        self.driver.before_message = self.identity.let_twins_pass
        self.work_tree = WorkTree(record, services.baselines, self, lambda: services.on_baseline(self))
        self.recap = Recap(record, terminal, self.driver, self.identity, self.work_tree, self, self._on_ending)
        if self.worker:
            self.recap.replies.declared = self.worker.link.last_reply
        self._resume_reports = ResumeReports(record, pid, self)
        terminal.on_signal = self._resume_reports.note_signal
        self.queue = MessageQueue(
            record.queue,
            record.delivered,
            self.driver,
            self,
            is_between_turns=self.recap.is_between_turns,
            flush=services.flush,
            on_held=self._on_queue_held,
        )

    @property
    def id(self) -> str:
        return self.record.id

    @property
    def name(self) -> str:
        return self.record.name

    @property
    def snapshot(self) -> Snapshot:
        return self._monitor.snapshot

    @property
    def state(self) -> State:
        return "exited" if self.has_exited else self.snapshot.state

    @property
    def prompt(self) -> Prompt | None:
        return None if self.has_exited else self.snapshot.prompt

    @property
    def is_asking(self) -> bool:
        return self.state == "blocked" and not self.snapshot.status.is_own_menu

    @property
    def needs_you(self) -> bool:
        return self.is_asking or self.record.unseen or (self.queue.is_held and not self.has_exited)

    @property
    def takes_messages(self) -> bool:
        """Whether an agent is surely in the foreground. A line prompt alone may be that of a shell behind ssh."""
        seen = self.snapshot
        return bool(self.worker or seen.composer.boxed or (seen.profile and seen.profile.resume))

    @property
    def access(self) -> Access:
        seen, anywhere = self.snapshot, self._config.agents.answer_anywhere
        # Until the first look after a start or an adoption, only the command says what runs here.
        profile = seen.profile or find_profile(self.identity.profiles, [self.command])
        program = profile.name if profile else ""
        return Access(self.id, self.name, self.record.started_by, anywhere, is_for_a_person(seen), program)

    def info(self) -> SessionInfo:
        """Describe the session. This never raises, because one listing describes them all."""
        record, seen, terminal = self.record, self.snapshot, self.terminal
        cwd, size, program, fault, task, conversation = "", record.size, "", None, None, None
        with self.barrier("describing"):
            cwd, size, program = readable(record.cwd), terminal.screen.size, record.worker or seen.program
            fault = terminal.recorder.failure if terminal.recorder else None
            task, report = self.recap.task or self.recap.title, self._resume_reports.report
            conversation = (report and named_conversation(report.argv)) or self.identity.conversation
        return SessionInfo(
            name=record.name,
            state=self.state,
            needs_you=self.needs_you,
            since=record.since,
            pid=self.pid,
            command=list(self.command.argv),
            cwd=cwd,
            exit_code=self.exit_code,
            prompt=self.prompt,
            id=record.id,
            size=size,
            attached=len(terminal.audience.attachments),
            program=program,
            worker=self.worker is not None,
            exit_reason=record.lost or record.memory_kill,
            worktree=record.worktree,
            error=seen.status.error,
            fault=self.barrier.fault or fault,
            task=task,
            reply=self.recap.replies.end,
            conversation=conversation,
            changes=self.work_tree.changes,
            shares_work_tree=record.shares_work_tree,
            queued=self.queue.summaries,
            muted_until=self._services.mutes.table.until(record.id),
            scope=self.scope.unit if self.scope else None,
            memory_limit=record.scope.memory_limit,
        )

    def go_on(self) -> None:
        """Take up what an earlier daemon left. Call this once an adopted session has appeared."""
        self.identity.go_on()
        self.recap.recall()
        self.queue.resume()

    def configure(self, config: Config, profiles: Sequence[Profile]) -> None:
        self._config, self.identity.profiles, self.queue.profiles = config, profiles, profiles
        self._monitor.configure(config.detection, profiles)

    def emit(self, event: events.Event) -> None:
        for name, listener in self._services.listeners.items():
            with self.barrier(name):
                listener(event)

    def save(self) -> None:
        with self.barrier("storing"):
            record, seen = self.record, self.snapshot
            record.status, record.reports, record.composing = (
                seen.status,
                self._monitor.reports,
                seen.keyboard.is_composing,
            )
            record.size, record.terminal = self.terminal.screen.size, self.terminal.facts
            record.agent_typed, record.agent_spans = self.authors.agent_typed, self.authors.spans
            record.conversation, record.resume_report = self.identity.note, self._resume_reports.report
            record.baseline, record.changes = self.work_tree.baseline, self.work_tree.changes
            recap, record.queue, record.delivered = self.recap, self.queue.messages, self.queue.delivered
            record.turn, record.last_input = recap.untold_turn, recap.replies.last_input
            record.task, record.reply = recap.task, recap.replies.end
            self._services.store(record)

    def changed(self) -> None:
        self.save()
        if self._is_listed:
            self.emit(events.Updated(self.info()))

    def start(self, stage: str, work: Callable[[], Awaitable[object]]) -> None:
        async def guarded() -> None:
            with self.barrier(stage):
                await work()

        self._services.start_soon(guarded)

    def rename(self, name: str) -> None:
        previous, self.record.name = self.name, name
        self.save()
        self.terminal.audience.tell_new_name(previous)
        self.emit(events.Renamed(self.info(), previous))

    def note_kill(self) -> None:
        self.record.killed = True
        self.save()

    def note_shared_work_tree(self) -> None:
        if not self.record.shares_work_tree:
            self.record.shares_work_tree = True
            self.changed()

    def note_alert(self, **changes: bool) -> None:
        """Remember how far the open alert has got. One that has fired marks the session as unseen."""
        if self.record.alert:
            alert = self.record.alert = replace(self.record.alert, **changes)
            self.record.unseen = alert.fired and alert.kind != "blocked"
            self.save()

    def mark_unseen(self) -> None:
        self.record.unseen = True
        self.changed()

    def set_alert(self, alert: AlertNote | None) -> None:
        if alert != self.record.alert:
            self.record.alert = alert
            self.save()

    def note_focus(self) -> None:
        self.emit(events.FocusChanged(self.id, self.terminal.audience.is_focused))
        if self.record.unseen and self.terminal.audience.is_focused and not self.record.alert:
            self.note_attention()

    def note_attention(self, *, typed: bool = False, answering: bool = False) -> None:
        self.recap.note_attention()
        if was_unseen := self.record.unseen:
            self.record.unseen = False
            self.save()
        self.emit(events.Attended(self.id, typed, answering, was_unseen))

    def write(self, data: bytes, origin: Origin, *, paste_open: bool = False, typed: bool = False) -> None:
        """Write keys or a paste, and note whose they were. `typed` says that they come from an attached terminal."""
        if self.has_exited:
            return
        before, record, at = self.snapshot, self.record, time.time()
        if self.authors.note(origin.agent, data):
            self.save()
        keys = self.terminal.write(data, paste_open=paste_open)
        keyboard = self.snapshot.keyboard
        with self.barrier("noting the answer"):
            self.driver.note.note_keys(origin, keys, before, keyboard)
        with self.barrier("noting the message"):
            self.recap.note_keys(keys, before, at)
        self.note_attention(typed=typed, answering=before.prompt is not None)
        if record.composing != keyboard.is_composing:
            self.save()

    @contextmanager
    def delivering(self, origin: Origin, answer: str) -> Iterator[None]:
        """Note input that reaches the program without keys, in the block."""
        self.note_attention(answering=True)
        if self.driver.typist and self.driver.typist.message:
            self.recap.note_message(self.driver.typist.message)
        with self.driver.note.given(origin, answer):
            yield

    def note_exit(self, exit_code: int | None, at: float) -> None:
        if self.has_exited:
            return
        terminal, record, is_news = self.terminal, self.record, not self.record.exit_noted
        terminal.drain()
        if is_news:
            self._close_prompt(self.prompt)
        self.has_exited, self.exit_code, record.since = True, exit_code, at
        with self.barrier("packing"):
            if is_news and terminal.store.is_bloated:
                terminal.store.checkpoint()
            while terminal.screen.compress():
                pass
        terminal.stop()
        with self.barrier("noting the author"):
            self.authors.end_span()
        if is_news:
            self.queue.note_exit()
            with self.barrier("noting the last reply"):
                self.identity.note_exit(exit_code)
                self._resume_reports.note_exit(
                    by_itself=not record.killed and exit_code is not None and exit_code <= 128
                )
                self.recap.note_exit()
            with self.barrier("reading the scope"):
                if self.scope and exit_code != 0 and not record.killed:
                    record.memory_kill = self.scope.memory_kill(exit_code, at)
            record.exit_noted, record.unseen = True, False
            self.save()
            is_watched = False
            with self.barrier("showing"):
                is_watched = terminal.audience.is_watched(self._config.alerts.min_turn_seconds)
                is_watched |= record.transient and terminal.audience.was_just_used()
            is_watched &= not record.memory_kill  # its terminal does not show why it has ended
            self.ended_in_view = is_watched and not self.queue.messages and not is_doubtful_end(record, exit_code)
            self.emit(events.Exited(self.info(), is_expected=(record.killed or is_watched) and not self.queue.is_held))
        with self.barrier("replies"):
            self.driver.follow_replies()
        with self.barrier("showing"):
            terminal.audience.end()
        self.ended.set()
        terminal.schedule.wake_waiters()

    def _on_look(self, seen: Snapshot) -> None:
        before, self._status = self._status, seen.status
        if seen.status is not before and seen.is_redrawn:
            self.save()
            self.emit(events.Redrawn(self.info()))
        elif seen.status is not before:
            if seen.prompt != before.prompt:
                self._close_prompt(before.prompt)
            if is_new_state := (seen.state, seen.prompt) != (before.state, before.prompt):
                self.record.since, self.record.unseen = time.time() - (seen.now - seen.status.since), False
            self.save()
            self.emit(events.Changed(self.info(), is_new_state, seen.turn_work is not None))
        is_turn_open = self.recap.untold_turn or self.driver.last_exchange
        if is_turn_open and seen.state == "idle" and not (seen.in_turn or self.driver.typist):
            self.terminal.drain()  # the kernel may show a shell at its prompt before its last output has been read
        with self.barrier("following the turn"):
            self.recap.follow(seen)
            self._resume_reports.forget_if_gone()
        with self.barrier("replies"):
            self.driver.follow_replies()

    def _on_ending(self, ending: Ending) -> None:
        """Mark a turn that nobody watched as unseen, and tell of it. The next queued message makes it old news."""
        is_news = bool(ending.turn.worked or ending.has_agents_reply) and not ending.is_awaited
        if not is_news or self.queue.is_about_to_deliver or self.snapshot.status.error:
            return
        is_missed = ending.has_agents_reply and not self.terminal.audience.is_watched(
            self._config.alerts.min_turn_seconds
        )
        if is_missed and not ending.was_printed:
            self.mark_unseen()
        wants_user = is_missed and (ending.turn.had_prompt or ending.asks)
        self.emit(events.TurnEnded(self.info(), ending.turn.worked, wants_user))

    def _on_queue_held(self) -> None:
        if self._is_listed:
            self.emit(events.QueueHeld(self.info()))

    @property
    def _is_listed(self) -> bool:
        """Whether it has been neither removed nor restarted. A task of its own may outlast that."""
        return self._services.sessions.get(self.id) is self

    def _live_identities(self) -> list[Identity]:
        return [other.identity for other in self._services.sessions.values() if not other.has_exited]

    def _may_list_conversations(self, prompt: Prompt) -> bool:
        """Whether it may be an agent's picker, which quotes messages and so stays out of the answer log."""
        turn = self.recap.untold_turn
        return self.identity.may_be_choosing and not (turn and turn.is_asked) and not any(map(refuses, prompt.options))

    def _close_prompt(self, prompt: Prompt | None) -> None:
        note, screen = self.driver.note, self.terminal.screen
        with self.barrier("noting the answer"):
            if prompt and not self._may_list_conversations(prompt):
                entry = note.entry(prompt, self.record.since, (self.name, self.id), screen.text())
                self.emit(events.PromptClosed(entry))
                if entry.by and entry.answer is None:  # a masked field may have shown each character for a moment
                    self.terminal.store.scrub()
        with self.barrier("noting the answer"):
            note.begin(self.snapshot)
