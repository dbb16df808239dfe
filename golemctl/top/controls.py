"""What each key and each click does on the dashboard."""

import math
from collections.abc import Callable
from functools import partial
from typing import ClassVar

from textual import events
from textual.app import App
from textual.binding import BindingType

from golemctl.top import answering, attention, keys, lifecycle, messaging
from golemctl.top.context import Context
from golemctl.top.dashboard import Dashboard
from golemctl.top.dialogs import AskChoice, AskText, Help
from golemctl.top.inbox import Inbox
from golemctl.top.reading import Reading

_DOUBLE_CLICK_SECONDS = 0.5
_LEFT_BUTTON = 1


class Controls(Dashboard):
    BINDINGS: ClassVar[list[BindingType]] = keys.bindings()

    def __init__(self, app: App[None], inbox: Inbox) -> None:
        super().__init__(app, inbox)
        self._last_click = ("", -math.inf)  # the session, and when
        self._pressed_option: tuple[Reading | None, int | None] = (None, None)
        self._attaches_on_release = False
        top, on_session = self.context, self.context.with_session
        self._commands: dict[str, Callable[[], object]] = {
            "submit": partial(self._with_prompt, answering.submit),
            "with_text": partial(self._with_prompt, answering.toggle_text),
            "begin_yes": partial(self._with_prompt, partial(answering.type_answer, begun="y")),
            "read_on": partial(self.turn_page, 1, prefers_prompt=True),
            "attach": partial(on_session, lifecycle.attach),
            "send": self._send,
            "enqueue": partial(on_session, partial(messaging.send, queues=True), asks=True),
            "show_queue": partial(on_session, messaging.show_queue),
            "interrupt": partial(on_session, lifecycle.interrupt),
            "focus": partial(on_session, lifecycle.focus),
            "up": partial(self.move, -1),
            "down": partial(self.move, 1),
            "first": lambda: self.select(next(iter(inbox.listed), None)),
            "last": lambda: self.select(next(reversed(inbox.listed), None)),
            "next_in_need": self._select_next_in_need,
            "next_view": partial(self.preview.next_view, 1),
            "previous_view": partial(self.preview.next_view, -1),
            "page_down": partial(self.turn_page, 1),
            "page_up": partial(self.turn_page, -1),
            "scroll_down": partial(self.scroll_preview, 0, 3),
            "scroll_up": partial(self.scroll_preview, 0, -3),
            "scroll_left": partial(self.scroll_preview, -20, 0),
            "scroll_right": partial(self.scroll_preview, 20, 0),
            "zoom": self._zoom,
            "filter": lambda: top.ask(AskText("Show only sessions with this text", self._filter, inbox.filter)),
            "back": self._go_back,
            "seen": partial(on_session, attention.mark_seen),
            "all_seen": partial(attention.mark_seen, top),
            "mute": partial(on_session, attention.mute),
            "mute_all": partial(attention.mute, top),
            "start": partial(lifecycle.start, top),
            "rename": partial(on_session, lifecycle.rename, asks=True),
            "restart": partial(on_session, lifecycle.restart),
            "kill": partial(on_session, lifecycle.kill),
            "tool": partial(lifecycle.run_tool, top),
            "help": lambda: top.ask(Help(keys.help_text())),
            "quit": self._quit,
        }

    def action_command(self, name: str) -> None:
        self._commands[name]()

    def on_paste(self) -> None:
        self.status.say("Nothing was pasted; s or e opens a field for it.")

    def action_digit(self, digit: str) -> None:
        self._with_prompt(partial(answering.press_digit, digit=digit))

    def press(self, event: events.MouseDown) -> None:
        """Act on a press at once. As a message to a widget, it could be overtaken by the key that follows it."""
        point, is_left = event.screen_offset, event.button == _LEFT_BUTTON
        self._pressed_option = self.prompt.reading, self.prompt.option_at(point) if is_left else None
        self._attaches_on_release = False
        if is_left and (session := self.table.session_at(point)):
            clicked, when = self._last_click
            is_double = clicked == session.id and event.time < when + _DOUBLE_CLICK_SECONDS
            self._attaches_on_release = is_double and not self.table.has_just_changed(point, when)
            self._last_click = session.id, event.time
            self.select(session)

    def release(self, event: events.MouseUp) -> None:
        """Choose an option if the button went down and came up on it."""
        (reading, option), self._pressed_option = self._pressed_option, (None, None)
        is_same = reading is self.prompt.reading and option == self.prompt.option_at(event.screen_offset)
        if self._attaches_on_release:
            self._attaches_on_release = False
            self.action_command("attach")
        elif reading and option is not None and is_same:
            was_fresh = reading.is_fresh(self.context.pressed_at)
            if self.prompt.has_just_moved(self.context.pressed_at) and not was_fresh:
                self.status.say("That option had only just come under the pointer; click again to choose it.")
            else:
                answering.choose(self.context, reading, option, was_fresh=was_fresh)

    def _with_prompt(self, command: Callable[[Context, Reading], None]) -> None:
        if self.prompt.reading:
            command(self.context, self.prompt.reading)
        else:
            self.status.say("There is no question to answer here; Tab goes to the next session that needs you.")

    def _send(self) -> None:
        closed, selected = self.prompt.just_closed(self.context.pressed_at), self.inbox.selected
        if closed and selected and closed.session.id == selected.id and (closed.prompt.secret or not selected.prompt):
            answering.type_answer(self.context, closed)  # a password must not show, nor go out as a message
        elif self.prompt.reading:
            answering.type_answer(self.context, self.prompt.reading)
        else:
            self.context.with_session(messaging.send, asks=True)

    def _select_next_in_need(self) -> None:
        if session := self.inbox.next_in_need():
            self.select(session)
        else:
            self.status.say("No session in the list needs you.")

    def _zoom(self) -> None:
        self.is_zoomed = not self.is_zoomed
        self.draw()

    def _filter(self, text: str) -> None:
        self.inbox.set_filter(text.strip())
        self.status.say("")
        self.draw()

    def _go_back(self) -> None:
        if self.status.clear():
            return
        if self.is_zoomed:
            self._zoom()
        else:
            self._filter("")

    def _quit(self) -> None:
        unfinished = self.context.requests.unfinished
        if unfinished or self.context.has_drafts:
            what = f"{unfinished[0]} has not finished, and its text" if unfinished else "Text that you have not sent"
            self.context.ask(AskChoice(f"{what} would be lost. Quit?", [("No", None), ("Quit", self.app.exit)]))
        else:
            self.app.exit()
