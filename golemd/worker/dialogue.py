"""Getting the model's next turn into a conversation: past an overload or a full context, and counting its tokens."""

import re
import secrets
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

import trio

from golemd.protocol.ui import ChatMessage, Role
from golemd.worker import compaction
from golemd.worker.context import ASSUMED_CONTEXT_TOKENS, BYTES_PER_TOKEN, Setup, estimate_tokens, measure, size_of
from golemd.worker.conversation import Conversation, Entry, ModelTurn, ToolResult, Usage, UserTurn
from golemd.worker.models import ModelSettings
from golemd.worker.models.errors import GO_ON, ContextFullError, ModelError, OverloadedError, RefusedError
from golemd.worker.models.exchange import Exchange
from golemd.worker.models.model import Model
from golemd.worker.ui import UIAdapter

RETRY_SECONDS = (1, 4, 15)
_NEARLY_FULL = 0.8
_SQUEEZES = (0.9, 0.45)  # the share of a request that was too long which is taken to fit, at each try
_MAX_SUMMARY_BYTES = 12_000
_BYTES_PER_WORD = 8
_DISCARDED = "\n\n[This reply broke off, and is not part of the conversation.]"


@dataclass
class Dialogue:
    """One agent's exchanges with one model, for the length of a turn."""

    conversation: Conversation
    model: Model
    settings: ModelSettings
    setup: Setup
    ui: UIAdapter
    speaker: str  # a sub-worker's name; its replies are not shown
    on_change: Callable[[], None]
    on_usage: Callable[[Usage], Awaitable[None]]
    was_truncated: bool = field(default=False, init=False)  # whether the server dropped part of the last request
    has_told_of_truncation: bool = field(default=False, init=False)

    @property
    def context_size(self) -> int:
        known = filter(None, (self.settings.context_tokens, self.model.context_size))
        return min(known, default=ASSUMED_CONTEXT_TOKENS)

    @property
    def tokens(self) -> int:
        return estimate_tokens(self.conversation, self.setup)

    async def say(self, role: Role, text: str) -> None:
        text = f"{self.speaker}: {text}" if self.speaker else text
        await self.ui.display_message(ChatMessage(secrets.token_hex(6), role, text))

    async def next_turn(self) -> Exchange:
        """Ask the model, and add what is fit to keep of its turn to the conversation. Raises ModelError."""
        await self.model.find_context_size()
        if self._is_nearly_full():
            await self.compact()
        squeezes = iter(_SQUEEZES)
        while True:
            try:
                return await self._ask()
            except RefusedError as error:
                raise ModelError(self._take_back(error)) from None
            except ContextFullError as error:
                squeeze = next(squeezes, None)
                if not (squeeze and self._can_fit() and await self.compact(round(self.tokens * squeeze))):
                    raise ModelError(self._explain_overflow(error)) from None

    async def compact(self, limit: int | None = None) -> bool:
        """Sum up the older turns, for a context of at most `limit` tokens. Return whether anything changed.

        Raises ModelError. Then, and if it is cancelled, the conversation is as it was.
        """
        await self.model.find_context_size()
        before, entries = self.tokens, self.conversation.entries
        size = min(self.context_size, limit or self.context_size)
        room = self._room(size)
        if not (plan := compaction.make_plan(entries, room)):
            return False
        summary = ""
        if plan.older:
            await self.say("notice", "Compacting the conversation…")
            summary = await self._sum_up(plan.older, min(room // 6, _MAX_SUMMARY_BYTES))
        self.conversation.rewrite(plan.entries(summary))
        self.on_change()
        done = [f"summed up {_count(len(plan.older) - len(plan.messages), 'older message')}"] * bool(plan.older)
        done += [f"shortened {_count(plan.shortened, 'long message')}"] * bool(plan.shortened)
        sizes = f"from about {before:,} tokens to {self.tokens:,}"
        await self.say("notice", f"Compacted {sizes}: {' and '.join(done)}. The task and the recent turns are kept.")
        return True

    def _room(self, tokens: int) -> int:
        """Return the bytes that a context of `tokens` has for the part of the conversation that can be compacted."""
        entries = self.conversation.entries
        density = min((self.setup.size + size_of(entries)) / max(self.tokens, 1), BYTES_PER_TOKEN)
        return max(round(tokens * density) - self.setup.size - size_of(compaction.latest_message(entries)), 0)

    def _is_nearly_full(self) -> bool:
        size, entries = self.context_size, self.conversation.entries
        limit = max(min(size * _NEARLY_FULL, size - (self.settings.max_output_tokens or 0)), size / 2)
        # If what cannot be compacted fills most of the context, to compact at every step would gain nothing.
        movable = size_of(entries) - size_of(compaction.latest_message(entries))
        return self.tokens > limit and movable > self._room(round(limit)) * _NEARLY_FULL and self._can_fit()

    def _can_fit(self) -> bool:
        """Whether the latest message may fit once all else is compacted. If not, nothing is given up for it."""
        size = self.setup.size + size_of(compaction.latest_message(self.conversation.entries))
        return size / BYTES_PER_TOKEN < self.context_size * 1.25  # the estimate is high for prose

    async def _ask(self) -> Exchange:
        exchange = await self._exchange(self.setup, self.conversation.entries, is_shown=not self.speaker)
        turn, usage = exchange.turn, exchange.usage
        if exchange.stop == "refused":
            raise RefusedError(exchange.stop_detail)
        if exchange.stop == "context_limit":
            raise ContextFullError("it filled up during the reply")
        self.was_truncated = measure(self.conversation, self.setup, usage) and self.model.is_compatible_server
        if exchange.stop != "filtered" and (turn.calls or turn.text.strip() or exchange.stop == "paused"):
            self._keep(turn)
        return exchange

    async def _exchange(self, setup: Setup, entries: list[Entry], *, is_shown: bool = False) -> Exchange:
        """Make a request, and make it again while the server is overloaded. Raises ModelError."""
        delays = iter(RETRY_SECONDS)
        while True:
            exchange = Exchange(setup.system, entries, setup.tools, self.settings)
            try:
                await self._stream(exchange, is_shown=is_shown)
                return exchange
            except OverloadedError as error:
                if (delay := next(delays, None)) is None:
                    raise ModelError(f"{error}, {len(RETRY_SECONDS) + 1} times; wait a moment; {GO_ON}") from None
                await self.say("notice", f"{error}. Starting the reply again in {delay} s.")
                await trio.sleep(delay)

    async def _stream(self, exchange: Exchange, *, is_shown: bool) -> None:
        message_id = secrets.token_hex(6)

        async def show(text: str) -> None:
            await self.ui.display_message(ChatMessage(message_id, "assistant", text, partial=True))

        exchange.on_text, counts = show if is_shown else None, True
        try:
            await self.model.ask(exchange)
            exchange.stop = "context_limit" if self._has_filled_context(exchange) else exchange.stop
            counts = exchange.stop not in ("refused", "filtered", "context_limit")
        except (OverloadedError, ContextFullError, RefusedError):
            counts = False
            raise
        except BaseException:
            if is_shown and exchange.turn.text.strip():  # the user has read it, so the model should know of it
                self._keep(ModelTurn(exchange.turn.text))
            raise
        finally:
            with trio.CancelScope(shield=True):
                if is_shown and exchange.turn.text:
                    await self.ui.display_message(ChatMessage(message_id, "assistant", "" if counts else _DISCARDED))
                await self.on_usage(exchange.usage)

    def _has_filled_context(self, exchange: Exchange) -> bool:
        """Whether a reply that was cut off met the end of a context that was mostly full, not the output limit."""
        usage = exchange.usage
        return (
            exchange.stop == "output_limit" and usage.total >= self.context_size * 0.98 and usage.input > usage.output
        )

    def _keep(self, turn: ModelTurn) -> None:
        used = {entry.call_id for entry in self.conversation.entries if isinstance(entry, ToolResult)}
        for call in turn.calls:
            call.name = re.sub(r"[^A-Za-z0-9_-]", "_", call.name)[:64] or "unnamed"
            call.id = call.id if call.id and call.id not in used else secrets.token_hex(5)[:9]
            used.add(call.id)
        self.conversation.entries.append(turn)
        self.on_change()

    async def _sum_up(self, entries: list[Entry], size: int) -> str:
        """Return a summary of about `size` bytes at most. Raises ModelError."""
        setup, words = Setup(self.model.name, compaction.INSTRUCTIONS, ()), max(size // _BYTES_PER_WORD, 60)
        problem, tokens = "it was empty", min(self.context_size, self.tokens * 2)
        for share in (2, 6):
            record = compaction.transcript(entries, round(tokens * BYTES_PER_TOKEN / share))
            request = f"<record>\n{record}\n</record>\n\nWrite the summary now, in at most {words} words."
            try:
                exchange = await self._exchange(setup, [UserTurn(request)])
            except (ContextFullError, RefusedError) as error:
                problem = str(error)
                continue
            if exchange.stop in ("done", "output_limit", "context_limit") and exchange.turn.text.strip():
                return compaction.clip(exchange.turn.text.strip(), size)
            problem = problem if exchange.stop == "done" else exchange.stop_detail
            break
        await self.say("notice", f"{self.model.name} gave no summary ({problem}), so excerpts stand in for one.")
        return compaction.transcript(entries, size)

    def _take_back(self, error: RefusedError) -> str:
        """Take out what the provider may have refused, or it would refuse each later request. Return the words."""
        messages = self.conversation.withdraw_messages()
        results = self.conversation.withhold_results()
        what = ["the last message"] * bool(messages) + ["the last tool results"] * bool(results)
        taken = f"the conversation goes on without {' and '.join(what) or 'that reply'}"
        return f"{self.model.name} refused to go on ({error}); {taken}; put it another way, or switch /model"

    def _explain_overflow(self, error: ContextFullError) -> str:
        name, fix = self.model.name, "give the model a larger context, or switch /model"
        if self.setup.size / BYTES_PER_TOKEN > self.context_size * _NEARLY_FULL:
            return f"the instructions and the tools alone fill the context of {name} ({error}); {fix}"
        if not self._can_fit() and self.conversation.withdraw_messages():
            return f"that message is too long for the context of {name} ({error}), and was not kept; shorten it, {fix}"
        return f"the conversation is too long for the context of {name}, even compacted ({error}); /clear it, {fix}"


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
