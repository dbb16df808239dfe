"""The terminal adapter's keyboard: a line editor at prompts, and a watch for Esc between them."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TextIO

import trio
from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion, PathCompleter
from prompt_toolkit.document import Document
from prompt_toolkit.filters import Condition
from prompt_toolkit.input import create_input
from prompt_toolkit.input.typeahead import get_typeahead, store_typeahead
from prompt_toolkit.key_binding import KeyBindings, KeyPress, KeyPressEvent
from prompt_toolkit.keys import Keys
from prompt_toolkit.output.vt100 import Vt100_Output

from golemd.protocol.ui import ToolInfo
from golemd.worker.slash import complete_command

_ESCAPE_SECONDS = 0.03  # before a lone ESC byte counts as the key


class _StoppedError(Exception):
    pass


class Editor:
    def __init__(self, keyboard: TextIO, screen: TextIO, on_interrupt: Callable[[], None]) -> None:
        self.tools: list[ToolInfo] = []
        self.is_busy = False  # a manual tool runs while the prompt is up
        self.placeholder = ""  # shown while the prompt is empty
        self._on_interrupt = on_interrupt
        self._input = create_input(keyboard)
        self._output = Vt100_Output.from_pty(screen)
        self._output.enable_cpr = False
        self._output.disable_bracketed_paste = lambda: None  # type: ignore[method-assign]
        self._typed_ahead: list[KeyPress] = []  # for the next message, and never for a question
        self._draft = Document()
        self._token: trio.lowlevel.TrioToken
        shared: dict[str, Any] = {"input": self._input, "output": self._output, "erase_when_done": True}
        self._messages: PromptSession[str] = PromptSession(
            "> ",
            multiline=True,
            placeholder=lambda: [("ansibrightblack", self.placeholder)],
            prompt_continuation="  ",
            completer=_Completer(self),
            complete_while_typing=False,
            reserve_space_for_menu=4,
            key_bindings=self._message_keys(),
            **shared,
        )
        self._questions: PromptSession[str] = PromptSession(key_bindings=self._question_keys(), **shared)
        self._messages.app.ttimeoutlen = self._questions.app.ttimeoutlen = _ESCAPE_SECONDS

    @contextlib.contextmanager
    def taken_over(self) -> Iterator[None]:
        """Keep the terminal raw between prompts, so that no key is echoed, lost or turned into a signal."""
        self._token = trio.lowlevel.current_trio_token()
        with self._input.raw_mode():
            try:
                self._output.enable_bracketed_paste()
                self._output.flush()
                yield
            finally:
                Vt100_Output.disable_bracketed_paste(self._output)
                with contextlib.suppress(OSError):
                    self._output.flush()

    def remember(self, message: str) -> None:
        if self._messages.history.get_strings()[-1:] != [message]:
            self._messages.history.append_string(message)

    async def watch_keys(self) -> None:
        """Read the keys that are pressed between prompts, until cancelled."""
        while not self._input.closed:
            await trio.lowlevel.wait_readable(self._input.fileno())
            self._sort(self._input.read_keys())
            with trio.move_on_after(_ESCAPE_SECONDS) as quiet:
                await trio.lowlevel.wait_readable(self._input.fileno())
            if quiet.cancelled_caught:
                self._sort(self._input.flush_keys())
        await trio.sleep_forever()

    async def read_message(self) -> str | None:
        """Read a message, or None at the end of input. If cancelled, the draft is kept for the next time."""
        store_typeahead(self._input, self._typed_ahead)
        try:
            text = await self._prompt(self._messages, default=self._draft)
            self._draft = Document()
            return text
        except _StoppedError:
            self._draft = self._messages.default_buffer.document
            await trio.lowlevel.checkpoint()
            raise
        finally:
            self._typed_ahead = get_typeahead(self._input)

    async def read_answer(self, question: str) -> str | None:
        self._sort(self._input.read_keys())
        try:
            return await self._prompt(self._questions, message=question)
        except _StoppedError:
            await trio.lowlevel.checkpoint()
            raise
        finally:
            self._typed_ahead += get_typeahead(self._input)

    async def _prompt(self, session: PromptSession[str], **options: Any) -> str | None:
        """Run prompt_toolkit, which needs asyncio, on a thread.

        A line entered just as this is cancelled is returned.
        """
        app, is_stopping = session.app, False
        outcome: list[str | _StoppedError | None] = []

        def stop() -> None:
            if is_stopping and app.future and not app.future.done():
                app.exit(exception=_StoppedError())

        def run() -> None:
            try:
                outcome.append(
                    session.prompt(handle_sigint=False, set_exception_handler=False, pre_run=stop, **options)
                )
            except EOFError:
                outcome.append(None)
            except _StoppedError as stopped:
                outcome.append(stopped)

        async def stop_when_cancelled() -> None:
            nonlocal is_stopping
            try:
                await trio.sleep_forever()
            finally:
                is_stopping = True
                with contextlib.suppress(RuntimeError):
                    if (loop := app.loop) and not outcome:
                        loop.call_soon_threadsafe(stop)

        try:
            async with trio.open_nursery() as tasks:
                tasks.start_soon(stop_when_cancelled)
                await trio.to_thread.run_sync(run)
                tasks.cancel_scope.cancel()
        except* trio.Cancelled:
            if not outcome:
                raise
        if isinstance(outcome[0], _StoppedError):
            raise outcome[0]
        return outcome[0]

    def _sort(self, keys: list[KeyPress]) -> None:
        for key in keys:
            if key.key in (Keys.Escape, Keys.ControlC):
                self._typed_ahead.clear()
                self._on_interrupt()
            else:
                self._typed_ahead.append(key)

    def _interrupt_from_thread(self) -> None:
        self._token.run_sync_soon(self._on_interrupt)

    def _message_keys(self) -> KeyBindings:
        keys = KeyBindings()

        @keys.add("enter")
        def submit(event: KeyPressEvent) -> None:
            buffer = event.current_buffer
            before = buffer.document.text_before_cursor
            if buffer.complete_state and buffer.complete_state.current_completion:
                buffer.complete_state = None
            elif (len(before) - len(before.rstrip("\\"))) % 2:
                buffer.delete_before_cursor()
                buffer.newline(copy_margin=False)
            else:
                buffer.validate_and_handle()

        @keys.add("escape", "enter")
        @keys.add("c-j")
        def add_line(event: KeyPressEvent) -> None:
            event.current_buffer.newline(copy_margin=False)

        @keys.add("escape", eager=True, filter=Condition(lambda: self.is_busy))
        @keys.add("c-c")
        def interrupt(event: KeyPressEvent) -> None:
            self._interrupt_from_thread() if self.is_busy else event.current_buffer.reset()

        return keys

    def _question_keys(self) -> KeyBindings:
        keys = KeyBindings()
        for key in ("escape", "c-c"):
            keys.add(key, eager=True)(lambda _: self._interrupt_from_thread())
        return keys


class _Completer(Completer):
    def __init__(self, editor: Editor) -> None:
        self._editor = editor

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        line, word = document.text_before_cursor, document.get_word_before_cursor(WORD=True)
        if word.startswith("@"):
            for found in PathCompleter().get_completions(Document(word[1:]), complete_event):
                yield Completion(found.text + "/" * Path(word[1:] + found.text).is_dir(), display=found.display)
        elif line.startswith("/"):
            yield from (Completion(text, -len(word)) for text in complete_command(line, self._editor.tools))
