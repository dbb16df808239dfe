"""The dashboard: its state and its keys."""

import contextlib
import json
import shlex
import signal
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual import events, work
from textual.app import App, ComposeResult
from textual.binding import BindingType
from textual.message import Message
from textual.widgets import Static

from golemctl.choices import HOW_TO_TICK, read_choices
from golemctl.hosts import qualified
from golemctl.listing import by_urgency
from golemctl.top import views
from golemctl.top.dialogs import AskChoice, AskText
from golemctl.top.feeds import start_feed
from golemctl.top.reading import Reading
from golemctl.top.remote_alerts import RemoteAlerts
from golemd.approval import UNREAD_SECONDS
from golemd.client import ClientError, Golem, SessionInfo
from golemd.client.errors import HostDownError
from golemd.client.remote import Host
from golemd.client.stream import Stream
from golemd.config import Config, ConfigError, load_config
from golemd.protocol import messages
from golemd.protocol.model import AlertEvent
from golemd.protocol.text import one_line

_GOLEMCTL = (sys.executable, "-P", "-m", "golemctl")
_SAID_ROWS = 3
_HERE = ""


class _News(Message):
    def __init__(self, source: str, news: messages.DaemonMessage | ClientError) -> None:
        super().__init__()
        self.source, self.news = source, news


class Top(App[None]):
    ENABLE_COMMAND_PALETTE = False
    CSS = """
    Screen { overflow: hidden; }
    #sessions, #prompt { height: auto; text-wrap: nowrap; text-overflow: ellipsis; }
    #screen { height: 1fr; border-top: solid; }
    #prompt { border-top: solid; }
    #said { height: auto; }
    #keys { height: 1; text-style: reverse; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        *((str(digit), f"answer({digit})") for digit in range(1, 10)),
        ("up", "move(-1)"),
        ("down,j", "move(1)"),
        ("space,pagedown", "turn_page(1)"),
        ("pageup", "turn_page(-1)"),
        ("a", "submit"),
        ("w", "with_text"),
        ("enter", "attach"),
        ("s", "send"),
        ("i", "interrupt"),
        ("t", "tool"),
        ("n", "start"),
        ("k", "kill"),
        ("slash", "filter"),
        ("q,ctrl+c", "quit"),
    ]

    def __init__(self, only: Host | None) -> None:
        """Show the sessions of `only`, or else those of this machine and of every configured host."""
        super().__init__(ansi_color=True)
        try:
            self._config, self._said = load_config(), ""
        except ConfigError as error:
            self._config, self._said = Config(), str(error)
        self._sources = {
            name: views.Source() for name in ([only.name] if only else [_HERE, *self._config.remote.hosts])
        }
        self._remote_alerts: RemoteAlerts | None = None
        self._listed: list[SessionInfo] = []
        self._selected: SessionInfo | None = None
        self._has_moved = False
        self._reading: Reading | None = None
        self._pressed_at = 0.0
        self._filter = self._screen_text = ""
        self._screen_feed: Stream | None = None
        self._parts = {name: Static(id=name) for name in ("sessions", "screen", "prompt", "said", "keys")}

    def compose(self) -> ComposeResult:
        yield from self._parts.values()

    def on_mount(self) -> None:
        if any(self._sources) and self._config.alerts.desktop:
            self._remote_alerts = RemoteAlerts(self._config.alerts)
        for name in self._sources:
            start_feed(_host(name), messages.WatchInbox(), partial(self._receive_inbox, name))
        self._parts["keys"].update(views.KEYS)
        self.set_interval(1, self._draw)

    def on_unmount(self) -> None:
        if self._remote_alerts:
            self._remote_alerts.close()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key):  # it may have queued while a prompt was being drawn
            self._pressed_at = event.time
        await super().on_event(event)

    def on_resize(self) -> None:
        self.call_after_refresh(self._draw)

    def _receive_inbox(self, source: str, news: messages.DaemonMessage | ClientError) -> None:
        """Pass on a feed's news. This runs on its thread, so remote alerts also come while a session is attached."""
        if source and isinstance(news, messages.Inbox):
            news = messages.Inbox([qualified(source, session) for session in news.sessions], news.branches)
        if source and self._remote_alerts:
            if isinstance(news, messages.Happened) and isinstance(news.event, AlertEvent):
                self._remote_alerts.note_alert(news.event)
            elif isinstance(news, messages.Inbox | ClientError):
                self._remote_alerts.note_sessions(source, news.sessions if isinstance(news, messages.Inbox) else [])
        self.post_message(_News(source, news))

    def on__news(self, message: _News) -> None:
        source, news = message.source, message.news
        if isinstance(news, messages.Sight):
            if self._selected and news.session.id == self._selected.id:
                self._screen_text = news.text
        elif isinstance(news, messages.Inbox):
            self._sources[source] = views.Source(news.sessions, news.branches, None)
        elif isinstance(news, ClientError):
            self._sources[source] = views.Source(
                problem=f"down: {news.reason if isinstance(news, HostDownError) else news}"
            )
        elif isinstance(news, messages.Bell):
            self.bell()
        self._draw()

    def _draw(self) -> None:
        sessions = by_urgency([session for source in self._sources.values() for session in source.sessions])
        texts = {s.id: views.cells(s, self._sources[s.host or _HERE].branches.get(s.cwd, "")) for s in sessions}
        self._listed = [s for s in sessions if self._filter.casefold() in " ".join(texts[s.id] + s.command).casefold()]
        kept = self._selected and (self._has_moved or self._selected.needs_you)
        same = [s for s in self._listed if kept and self._selected and s.id == self._selected.id]
        self._select(next(iter(same or self._listed), None))
        widths = views.column_widths([texts[s.id] for s in self._listed], self.size.width)
        room, at = max(self.size.height // 3, 3), self._listed.index(self._selected) if self._selected else 0
        first = max(at + 1 - room, 0)
        lines = [views.heading(widths)]
        lines += (
            views.row(s, texts[s.id], widths, selected=s is self._selected) for s in self._listed[first : first + room]
        )
        notes = [
            f"{name or 'this machine'}: {source.problem}" for name, source in self._sources.items() if source.problem
        ]
        notes += [f"{len(self._listed) - room} more; the arrows scroll"] * (len(self._listed) > room)
        notes += [f"filter: {self._filter}"] * bool(self._filter) + ["No sessions; n starts one."] * (not sessions)
        lines += (Text(one_line(f"  {note}", self.size.width)) for note in notes)
        said = Text(one_line(self._said), "bold").wrap(self.console, self.size.width)[:] if self._said else []
        if len(said) > _SAID_ROWS:
            said[_SAID_ROWS - 1 :] = [Text("…")]
        parts = self._parts
        parts["sessions"].update(Text("\n").join(lines))
        parts["said"].display = bool(said)
        parts["said"].update(Text("\n").join(said))
        self._draw_prompt(self.size.height - len(lines) - len(said) - 2)  # less its border and the keys
        self.call_after_refresh(self._draw_screen)

    def _draw_prompt(self, room: int) -> None:
        """Draw as much of the prompt as `room` rows hold. The session's screen gets what is left."""
        self._parts["prompt"].display, used = self._reading is not None, 0
        if self._reading:
            text, page = self._reading.draw(self.size, room)
            self._parts["prompt"].update(text)
            self.call_after_refresh(self._note_shown, self._reading, self.size, text, page)
            used = len(page) + 1
        self._parts["screen"].display = room - used > 1

    def _note_shown(self, reading: Reading, window: tuple[int, int], text: Text, page: range) -> None:
        """Tell `reading` which rows of `page` the layout has really put in the window, with no dialog over them."""
        pane = self._parts["prompt"]
        visible = pane.content_region.intersection(self.size.region)
        is_in_view = pane.content is text and visible.width == window[0] and len(self.screen_stack) == 1
        if is_in_view and reading.note_shown(window, page[: visible.height]):
            self._draw()
            self.set_timer(reading.unread_seconds, self._draw)

    def _draw_screen(self) -> None:
        pane = self._parts["screen"]
        pane.update(views.preview(self._screen_text, *pane.content_size))

    def _select(self, session: SessionInfo | None, unread_seconds: float = UNREAD_SECONDS) -> None:
        before, self._selected = self._selected, session
        if not session or not session.prompt:
            self._reading = None
        elif self._reading and before and before.id == session.id and self._reading.is_of(session.prompt):
            self._reading.prompt = session.prompt
        else:
            self._reading = Reading(session.prompt, unread_seconds)
        if (before and (before.id, before.pid)) != (session and (session.id, session.pid)):
            self._screen_text = ""
            if self._screen_feed:
                self._screen_feed.close()
            if session:
                request = messages.Follow(session.id, picture=True)
                self._screen_feed = start_feed(_host(session.host), request, self._receive_screen)

    def _receive_screen(self, news: messages.DaemonMessage | ClientError) -> None:
        if isinstance(news, messages.Sight):
            self.post_message(_News(_HERE, news))
            if news.state == "exited" and self._screen_feed and self._selected and self._selected.id == news.session.id:
                self._screen_feed.close()

    def _say(self, text: str) -> None:
        self._said = text
        self._draw()

    @work(thread=True)
    def _act(self, host: str | None, doing: str, action: Callable[[Golem], object]) -> None:
        self.call_from_thread(self._say, f"{doing}…")
        try:
            action(Golem(host=host, via="top", unattended=True))
            said = f"{doing}: done"
        except (ClientError, ValueError) as error:
            said = str(error)
        with contextlib.suppress(RuntimeError):
            self.call_from_thread(self._say, said)

    def action_move(self, step: int) -> None:
        if self._selected:
            self._has_moved = True
            chosen = self._listed[(self._listed.index(self._selected) + step) % len(self._listed)]
            self._select(chosen, UNREAD_SECONDS / 2)  # the user expects another prompt
            self._say("")

    def action_turn_page(self, step: int) -> None:
        if self._reading:
            self._reading.turn_page(step)
            self._say("")

    def _prompt_meant(self) -> tuple[SessionInfo, Reading] | None:
        """Return what the last key was pressed for. If no prompt had been up for long enough, say so."""
        if not self._selected or not self._reading:
            self._say("There is no question to answer.")
        elif self._reading.is_fresh(self._pressed_at):
            self._say("That question has only just come up; press again to answer it.")
        else:
            return self._selected, self._reading
        return None

    def _may_answer(self, reading: Reading, choices: list[str]) -> bool:
        """Whether enough has been shown for this answer. If not, say so."""
        if not (permitted := reading.offer.permits(reading.prompt, choices)):
            self._say(f"Nothing was done. {reading.objection}")
        return permitted

    def _answer(self, session: SessionInfo, reading: Reading, choices: list[str], text: str | None = None) -> None:
        if self._may_answer(reading, choices):
            prompt, self._has_moved = reading.prompt, False
            doing = f"{session.name}: {', '.join(choices) or 'none'}" if prompt.options else f"Answering {session.name}"
            self._act(session.host, doing, lambda g: g.answer(session.id, choices, text=text, prompt=prompt.id))

    def action_answer(self, digit: int) -> None:
        if not (meant := self._prompt_meant()):
            return
        session, reading = meant
        if not (choices := reading.prompt.options[digit - 1 : digit]):
            self._say(f"There is no option {digit} to choose.")
        elif reading.prompt.multiple:
            reading.tick(digit - 1)
            self._say("")
        elif not reading.wants_text:
            self._answer(session, reading, choices)
        elif self._may_answer(reading, choices):
            reading.wants_text = False
            self._say("")
            self._answer_with_text(session, reading, choices)

    @work
    async def _answer_with_text(self, session: SessionInfo, reading: Reading, choices: list[str]) -> None:
        if text := await self.push_screen_wait(AskText(f"Text to go with: {one_line(', '.join(choices))}")):
            self._answer(session, reading, choices, text)

    def action_with_text(self) -> None:
        if (reading := self._reading) and reading.prompt.options:
            reading.wants_text = not reading.wants_text
            step = "Submit with a" if reading.prompt.multiple else "Press the option's digit"
            self._say(f"{step}, and then type the text." * reading.wants_text)

    def action_submit(self) -> None:
        if self._reading and self._reading.prompt.multiple and (meant := self._prompt_meant()):
            session, reading = meant
            choices = [reading.prompt.options[index] for index in sorted(reading.ticked)]
            (self._answer_with_text if reading.wants_text else self._answer)(session, reading, choices)

    def action_attach(self) -> None:
        if session := self._selected:
            self._run_in_terminal("attach", session.name)

    def action_interrupt(self) -> None:
        if session := self._selected:
            self._act(session.host, f"Interrupting {session.name}", lambda golem: golem.interrupt(session.id))

    def action_send(self) -> None:
        if self._selected and not self._reading:
            self._send_message(self._selected)
        elif self._selected and self._reading:
            # The dialog opens in any case: the keys that follow are text, and must not be taken for commands.
            self._type_answer(self._selected, self._reading, is_fresh=self._reading.is_fresh(self._pressed_at))

    @work
    async def _send_message(self, session: SessionInfo) -> None:
        if (text := await self.push_screen_wait(AskText(f"Message for {session.name}"))) is None:
            return
        if any(s.id == session.id and s.prompt for source in self._sources.values() for s in source.sessions):
            self._say(
                f"Nothing was sent: {session.name} has asked something meanwhile, and might take it as the answer."
            )
        else:
            self._act(session.host, f"Sending to {session.name}", lambda golem: golem.send(session.id, text))

    @work
    async def _type_answer(self, session: SessionInfo, reading: Reading, *, is_fresh: bool) -> None:
        prompt = reading.prompt
        notes = [HOW_TO_TICK] * prompt.multiple + [reading.objection] * bool(reading.objection)
        dialog = AskText("\n".join([one_line(prompt.question, 200), *notes]), secret=prompt.secret)
        if (typed := await self.push_screen_wait(dialog)) is None:
            return
        if is_fresh:
            self._say("That question had only just come up; press again to answer it.")
            return
        try:
            self._answer(session, reading, read_choices(prompt, typed))
        except ValueError as error:
            self._say(str(error))

    @work
    async def action_start(self) -> None:
        beside = self._selected
        host, folder = (beside.host, beside.cwd) if beside else (next(iter(self._sources)) or None, None)
        if command := await self.push_screen_wait(
            AskText(f"Command to start in {host + ':' if host else ''}{one_line(folder or '.')}")
        ):
            self._act(host, f"Starting {command}", lambda golem: golem.run(shlex.split(command), cwd=folder))

    @work
    async def action_kill(self) -> None:
        if not (session := self._selected):
            return
        verb = "Remove" if session.state == "exited" else "Kill"
        if await self.push_screen_wait(AskChoice(f"{verb} {session.name}?", {"": "No", "yes": verb})):
            self._act(
                session.host, f"{verb} {session.name}", lambda g: (g.kill if verb == "Kill" else g.rm)(session.id)
            )

    @work
    async def action_filter(self) -> None:
        text = await self.push_screen_wait(AskText("Show only sessions with this text", self._filter))
        self._filter = text or ""
        self._draw()

    @work
    async def action_tool(self) -> None:
        session = self._selected
        where = ["--host", session.host] if session and session.host else []
        target = ["-s", session.id] if session else []
        command = [*_GOLEMCTL, *where, "tools", *target, "--json"]
        listing = partial(
            subprocess.run, command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False
        )
        if (listed := await self.run_worker(listing, thread=True).wait()).returncode:
            self._say(listed.stderr)
            return
        labels = {tool["name"]: one_line(f"{tool['category']}: {tool['label']}") for tool in json.loads(listed.stdout)}
        if name := await self.push_screen_wait(AskChoice("Which tool?", labels)):
            self._run_in_terminal(*where, "tool", *target, "-i", name, pause=True)

    def _run_in_terminal(self, *words: str, pause: bool = False) -> None:
        with self.suspend():
            previous = signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the command
            failed = subprocess.run([*_GOLEMCTL, *words], check=False).returncode
            if pause or failed:
                with contextlib.suppress(EOFError):
                    input("Press Enter to go back. ")
            signal.signal(signal.SIGINT, previous)


def _host(name: str | None) -> Host | None:
    return Host(name, unattended=True, seconds=15) if name else None
