"""Getting the model's next turn into a conversation: past an overload or a full context, and counting its tokens."""

import re
import secrets
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

import trio

from golemd.protocol.ui import ChatMessage, Role
from golemd.worker import compaction
from golemd.worker.context import (
    ASSUMED_CONTEXT_TOKENS,
    BYTES_PER_TOKEN,
    Gauge,
    Setup,
    latest_message,
    measure,
    size_of,
)
from golemd.worker.conversation import Conversation, Entry, ModelTurn, ToolResult, Usage, UserTurn
from golemd.worker.models import ModelSettings
from golemd.worker.models.errors import GO_ON, ContextFullError, ModelError, OverloadedError, RefusedError
from golemd.worker.models.exchange import Exchange
from golemd.worker.models.model import Model
from golemd.worker.ui import UIAdapter

RETRY_SECONDS = (1, 4, 15)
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
    def gauge(self) -> Gauge:
        known = filter(None, (self.settings.context_tokens, self.model.context_size))
        return Gauge(self.conversation, self.setup, min(known, default=ASSUMED_CONTEXT_TOKENS))

    async def say(self, role: Role, text: str) -> None:
        text = f"{self.speaker}: {text}" if self.speaker else text
        await self.ui.display_message(ChatMessage(secrets.token_hex(6), role, text))

    async def next_turn(self) -> Exchange:
        """Ask the model, and add what is fit to keep of its turn to the conversation. Raises ModelError."""
        await self.model.find_context_size()
        uncompacted, squeezes = self.conversation.entries, iter(_SQUEEZES)
        if self.gauge.is_nearly_full(self.settings.max_output_tokens or 0):
            await self.compact(only_if_worthwhile=True)
        while True:
            try:
                return await self._ask()
            except RefusedError as error:
                raise ModelError(self._take_back(error)) from None
            except ContextFullError as error:
                squeeze, gauge = next(squeezes, None), self.gauge
                if not (squeeze and gauge.can_fit and await self.compact(round(gauge.tokens * squeeze))):
                    raise ModelError(await self._give_up(error, uncompacted)) from None

    async def compact(self, limit: int | None = None, *, only_if_worthwhile: bool = False) -> bool:
        """Sum up the older turns, for a context of at most `limit` tokens. Return whether anything changed.

        Raises ModelError. Then, and if it is cancelled, the conversation is as it was.
        """
        await self.model.find_context_size()
        gauge, entries = self.gauge, self.conversation.entries
        before, room = gauge.tokens, gauge.room(min(gauge.size, limit or gauge.size))
        if not (plan := compaction.make_plan(entries, room)):
            return False
        # Where what must stay nearly fills the context, each step would otherwise compact again.
        if only_if_worthwhile and _size_without_summary(plan.entries("")) > _size_without_summary(entries) * 0.9:
            return False
        summary = ""
        if plan.older:
            await self.say("notice", "Compacting the conversation…")
            summary = await self._sum_up(plan.older, min(room // 6, _MAX_SUMMARY_BYTES))
        density = gauge.all_bytes / before  # the measurement goes with the entries, and the two figures should compare
        self.conversation.rewrite(plan.entries(summary))
        self.on_change()
        after = round(gauge.all_bytes / max(density, 1))
        await self.say("notice", f"Compacted from about {before:,} tokens to {after:,}: {plan.describe()}")
        return True

    async def _ask(self) -> Exchange:
        exchange = await self._exchange(self.setup, self.conversation.entries, is_shown=not self.speaker)
        turn = exchange.turn
        if exchange.stop == "refused":
            raise RefusedError(exchange.stop_detail)
        if exchange.stop == "context_limit":
            raise ContextFullError("it filled up during the reply")
        self.was_truncated = measure(self.conversation, self.setup, exchange.usage) and self.model.may_truncate
        if self.was_truncated and not self.gauge.can_fit:
            raise ContextFullError(
                f"the server read only {exchange.usage.input:,} tokens, so that reply does not count"
            )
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

        exchange.on_text, is_kept = show if is_shown else None, True
        try:
            await self.model.ask(exchange)
            exchange.stop = "context_limit" if self._has_filled_context(exchange) else exchange.stop
            is_kept = exchange.stop not in ("refused", "filtered", "context_limit")
        except (OverloadedError, ContextFullError, RefusedError):
            is_kept = False
            raise
        except BaseException:
            if is_shown and exchange.turn.text.strip():  # the user has read it, so the model should know of it
                self._keep(ModelTurn(exchange.turn.text))
            raise
        finally:
            with trio.CancelScope(shield=True):
                if is_shown and exchange.turn.text:
                    await self.ui.display_message(ChatMessage(message_id, "assistant", "" if is_kept else _DISCARDED))
                await self.on_usage(exchange.usage)

    def _has_filled_context(self, exchange: Exchange) -> bool:
        """Whether a reply that was cut off met the end of a context that was mostly full, not the output limit."""
        usage = exchange.usage
        return exchange.stop == "output_limit" and usage.total >= self.gauge.size * 0.98 and usage.input > usage.output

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
        problem, tokens = "it was empty", min(self.gauge.size, self.gauge.tokens * 2)
        for _ in range(3):
            record = compaction.transcript(entries, round(tokens * BYTES_PER_TOKEN / 2))
            request: list[Entry] = [UserTurn(f"<record>\n{record}\n</record>\n\nSum it up in at most {words} words.")]
            try:
                exchange = await self._exchange(setup, request)
            except (ContextFullError, RefusedError) as error:
                problem, tokens = str(error), tokens // 3
                continue
            if measure(Conversation(entries=request), setup, exchange.usage) and self.model.may_truncate:
                problem, tokens = "the server dropped a part of the request", exchange.usage.input
            elif (summary := exchange.turn.text.strip()) and exchange.stop == "done":
                return compaction.clip(summary, size)
            elif summary and exchange.stop in ("output_limit", "context_limit"):
                await self.say("notice", "The summary was cut off at the output limit, so excerpts follow it.")
                summary = f"{compaction.clip(summary, size // 2)}\n[The summary was cut off here. Excerpts follow.]"
                return f"{summary}\n{compaction.transcript(entries, size // 2)}"
            else:
                problem = problem if exchange.stop == "done" else exchange.stop_detail
                break
        await self.say("notice", f"{self.model.name} gave no summary ({problem}), so excerpts stand in for one.")
        return compaction.transcript(entries, size)

    def _take_back(self, error: RefusedError) -> str:
        """Take out what the provider may have refused, or it would refuse each later request. Return the words."""
        counts = {"message": self.conversation.withdraw_messages(), "tool result": self.conversation.withhold_results()}
        taken = " and ".join(noun if n == 1 else f"{n} {noun}s" for noun, n in counts.items() if n)
        return (
            f"{self.model.name} refused to go on ({error}); the conversation goes on without "
            f"{f'the last {taken}' if taken else 'that reply'}; put it another way, or switch /model; "
            "if every message is refused, the cause lies further back, so /clear it"
        )

    async def _give_up(self, error: ContextFullError, uncompacted: list[Entry]) -> str:
        """Undo the compactions that did not help, and return what the user is told."""
        name, fix, entries = self.model.name, "give the model a larger context, or switch /model", uncompacted
        is_setup_too_long = self.setup.size / BYTES_PER_TOKEN > self.gauge.size
        was_compacted = self.conversation.entries is not uncompacted
        is_message_too_long = latest_message(entries) == entries[-1:] and size_of(entries[-1:]) > self.setup.size
        self.conversation.rewrite(entries[:-1] if is_message_too_long and not is_setup_too_long else entries)
        self.model.forget_context_size()  # the user may enlarge it now
        if was_compacted:
            await self.say("notice", "Compacting did not help, so it is undone.")
        if is_setup_too_long:
            return f"the instructions and the tools alone fill the context of {name} ({error}); {fix}"
        if is_message_too_long:
            return f"that message is too long for the context of {name} ({error}), and was not kept; shorten it, {fix}"
        return f"the conversation is too long for the context of {name}, even compacted ({error}); /clear it, {fix}"


def _size_without_summary(entries: list[Entry]) -> int:
    return size_of(entry for entry in entries if not (isinstance(entry, UserTurn) and entry.kind == "summary"))
