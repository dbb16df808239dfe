"""What a provider's error means, and the words that name its cause and its fix."""

import re
from typing import NamedTuple

from golemd.protocol.text import one_line
from golemd.worker.models.exchange import Demand

GO_ON = "the conversation is kept, so send a message to go on"


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


_TOO_LONG = _pattern(
    r"(?:prompt|input) (?:is )?too long|context[ _](?:length|window|size|limit)|maximum context|too many tokens"
    r"|input token count"
)
_CONTEXT_SIZE = _pattern(r"(?:tokens > |context (?:size|length)(?: is| of)?(?: only)? \(?|n_ctx: |allowed \()(\d{4,9})")
_OVERLOADED = _pattern(r"overloaded|server_error|api_error|rate_limit|unavailable|^(?:429|5\d\d)\b")
_NO_CREDIT = _pattern(r"insufficient_quota|credit[ _]balance|(?:spend|usage)_limit")
_POLICY = _pattern(
    r"content[ _](?:filter|policy|exists risk)|invalid_prompt|bio_policy|policy_violation|(?:input|prompt) was flagged"
)
_OUTPUT_ASKED = _pattern(r"(?<=too large: )\d+|\d+(?= output tokens| in the (?:completion|output))")
_STALE_REASONING = _pattern(r"signature|encrypted[ _]content|thinking. block|\breasoning(?:_content|_details)?['\"]")
_DEMANDS: dict[Demand, re.Pattern[str]] = {
    "reasoning_content": _pattern(r"reasoning_content.{0,40}(?:passed back|is missing)|missing .?reasoning_content"),
    "thought_signature": _pattern(r"missing a .?thought_signature"),
    "max_completion_tokens": _pattern(r"use .?max_completion_tokens"),
    "alternating_roles": _pattern(r"must alternate|role .user. after role .tool"),
    "no_include": _pattern(r"encrypted content is not supported"),
}
_SETTINGS = {
    "reasoning_effort": _pattern(r"effort|thinking\.type|does not support thinking"),
    "max_output_tokens": _pattern(r"max_(?:output_|completion_)?tokens"),
}


class ModelError(Exception):
    """The message names the cause and the fix."""


class OverloadedError(ModelError):
    """The server gave up in the middle of a reply, which the SDKs do not try again."""


class ContextFullError(ModelError):
    """The message is only the provider's own words, since the fix depends on what compaction can do."""


class RefusedError(ModelError):
    """The message is only the provider's own words, since the fix depends on what is taken back."""


class Failure(NamedTuple):
    """An SDK's error, or a StreamError, in one form."""

    status: int | None  # None within a stream, and if there was no connection
    code: str  # the provider's codes and types, joined
    message: str
    is_connection: bool

    @classmethod
    def of(cls, error: Exception) -> "Failure":
        if type(error).__name__ in ("APIConnectionError", "APITimeoutError"):
            return cls(None, "", one_line(str(error.__cause__ or error), 100), True)
        status, body = getattr(error, "status_code", None), getattr(error, "body", None)
        body = body[0] if isinstance(body, list) and body else body  # Gemini's
        body = body.get("error", body) if isinstance(body, dict) else body
        fields = body if isinstance(body, dict) else {"message": body or str(error) or type(error).__name__}
        code = " ".join(str(fields[name]) for name in ("code", "type", "status") if fields.get(name))
        message = one_line(str(fields.get("message") or fields), 400)
        return cls(None if status == 200 else status, code, message, False)

    @property
    def demand(self) -> Demand | None:
        return next((demand for demand, words in _DEMANDS.items() if words.search(self.message)), None)

    @property
    def is_about_reasoning(self) -> bool:
        """Whether the server refuses reasoning that it was sent back, as it does under another account's key."""
        return self.status in (None, 400, 404, 422) and bool(_STALE_REASONING.search(f"{self.message} {self.code}"))

    @property
    def is_too_long(self) -> bool:
        return self.status == 413 or (self.status != 429 and bool(_TOO_LONG.search(f"{self.message} {self.code}")))

    @property
    def is_filtered_output(self) -> bool:
        return "output blocked by content filter" in self.message.lower()

    @property
    def context_size(self) -> int | None:
        found = _CONTEXT_SIZE.search(self.message) if self.is_too_long else None
        return int(found[1]) if found else None

    def explain(self, provider: str, model: str) -> ModelError:
        """`model` is PROVIDER:NAME."""
        said = f"{self.status}: {self.message}" if self.status else self.message
        # Some servers set the output limit aside in the context, and then no conversation may be short enough.
        if (
            (asked := _OUTPUT_ASKED.search(self.message))
            and self.context_size
            and int(asked[0]) > self.context_size / 2
        ):
            return ModelError(
                f"the output limit is too high for {model} ({said}); lower it with /set max_output_tokens N"
            )
        if self.is_too_long:
            return ContextFullError(self.message)
        if _POLICY.search(f"{self.code} {self.message}"):
            return RefusedError(self.message)
        if advice := self._advice(provider, model, said):
            return ModelError(advice)
        if self.status in (503, 529):
            return ModelError(f"{model} is overloaded ({said}); wait a moment; {GO_ON}")
        if self.status:
            return ModelError(f"{model} failed ({said}); {GO_ON}")
        if _OVERLOADED.search(self.code):
            return OverloadedError(f"{model} was overloaded or failed in the middle of its reply ({said})")
        return ModelError(f"the stream from {model} was dropped ({said}); {GO_ON}")

    def _advice(self, provider: str, model: str, said: str) -> str | None:
        prefix, name = provider.upper(), model.partition(":")[2]
        if self.is_connection:
            return f"the connection to {provider} failed or was dropped ({said}); check {prefix}_BASE_URL; {GO_ON}"
        if self.status in (401, 403):
            return f"{provider} refused the key ({said}); check {prefix}_API_KEY"
        if self.status == 402 or _NO_CREDIT.search(f"{self.code} {self.message}"):
            return f"this key has no credit left at {provider} ({said}); see to its billing; {GO_ON}"
        if self.status == 429:
            return f"{provider} is rate limiting this key ({said}); wait a moment; {GO_ON}"
        if "/v1/responses" in self.message and not model.startswith("openai-responses:"):
            return f"{model} needs the Responses API ({said}); switch with /model openai-responses:{name}"
        if self.status == 404:
            return f"{model} was not found ({said}); check the name with /model, and {prefix}_BASE_URL"
        for setting, words in _SETTINGS.items() if self.status in (400, 422) else ():
            if words.search(self.message):
                return f"{model} refused a setting ({said}); give /set {setting} another value, or `default`; {GO_ON}"
        return None
