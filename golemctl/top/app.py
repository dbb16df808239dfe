"""The dashboard: its state and its keys."""

import contextlib
import json
import shlex
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual import work
from textual.app import App, ComposeResult
from textual.binding import BindingType
from textual.message import Message
from textual.widgets import Static

from golemctl.hosts import qualified
from golemctl.listing import by_urgency
from golemctl.top import views
from golemctl.top.dialogs import AskChoice, AskText
from golemctl.top.feeds import start_feed
from golemctl.top.remote_alerts import RemoteAlerts
from golemd.client import ClientError, Golem, SessionInfo
from golemd.client.errors import HostDownError
from golemd.client.remote import Host
from golemd.client.stream import Stream
from golemd.config import Config, ConfigError, load_config
from golemd.protocol import messages
from golemd.protocol.model import AlertEvent
from golemd.protocol.text import one_line

_GOLEMCTL = (sys.executable, "-P", "-m", "golemctl")
_UNREAD_SECONDS = 0.4  # a digit this soon after a prompt came into view was meant for the one before
_HERE = ""


class _News(Message):
    def __init__(self, source: str, news: messages.DaemonMessage | ClientError) -> None:
        super().__init__()
        self.source, self.news = source, news


class Top(App[None]):
    ENABLE_COMMAND_PALETTE = False
    CSS = """
    #sessions { height: auto; }
    #screen { height: 1fr; border-top: solid; }
    #prompt { height: auto; max-height: 55%; border-top: solid; }
    #said { height: auto; max-height: 3; }
    #keys { height: 1; text-style: reverse; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        *((str(digit), f"answer({digit})") for digit in range(1, 10)),
        ("up", "move(-1)"),
        ("down,j", "move(1)"),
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
        self._prompt_shown_at = 0.0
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
        self._listed = [s for s in sessions if self._filter.casefold() in " ".join(texts[s.id]).casefold()]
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
        parts, prompt = self._parts, self._selected.prompt if self._selected else None
        parts["sessions"].update(Text("\n").join(lines))
        parts["prompt"].display, parts["said"].display = prompt is not None, bool(self._said)
        parts["prompt"].update(views.prompt_text(prompt) if prompt else "")
        parts["said"].update(Text(one_line(self._said), "bold"))
        self.call_after_refresh(self._draw_screen)

    def _draw_screen(self) -> None:
        pane = self._parts["screen"]
        pane.update(views.preview(self._screen_text, *pane.content_size))

    def _select(self, session: SessionInfo | None) -> None:
        before, self._selected = self._selected, session
        if (before and before.prompt) != (session and session.prompt):
            self._prompt_shown_at = time.monotonic()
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
            self._select(self._listed[(self._listed.index(self._selected) + step) % len(self._listed)])
            self._prompt_shown_at = 0  # the user chose it
            self._say("")

    def action_answer(self, digit: int) -> None:
        session = self._selected
        if not session or not (prompt := session.prompt) or digit > len(prompt.options):
            self._say(f"There is no option {digit} to choose.")
        elif time.monotonic() - self._prompt_shown_at < _UNREAD_SECONDS:
            self._say("That question has only just come up; press again to answer it.")
        else:
            label, self._has_moved = prompt.options[digit - 1], False
            self._act(session.host, f"{session.name}: {label}", lambda g: g.answer(session.id, label, prompt=prompt.id))

    def action_attach(self) -> None:
        if session := self._selected:
            self._run_in_terminal("attach", session.name)

    def action_interrupt(self) -> None:
        if session := self._selected:
            self._act(session.host, f"Interrupting {session.name}", lambda golem: golem.interrupt(session.id))

    @work
    async def action_send(self) -> None:
        if not (session := self._selected):
            return
        prompt = session.prompt
        question = one_line(prompt.question) if prompt else f"Message for {session.name}"
        if (text := await self.push_screen_wait(AskText(question, secret=bool(prompt and prompt.secret)))) is None:
            return
        if prompt:
            self._act(session.host, f"Answering {session.name}", lambda g: g.answer(session.id, text, prompt=prompt.id))
        else:
            self._act(session.host, f"Sending to {session.name}", lambda golem: golem.send(session.id, text))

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
