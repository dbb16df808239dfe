"""Model providers. Each SDK takes a second or more to import, so that happens only when one is used."""

import os
from typing import Literal

import msgspec

KEY_VARIABLES = {"anthropic": ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"), "openai": ("OPENAI_API_KEY",)}
_DEFAULTS = {"anthropic": "anthropic:claude-sonnet-5-6", "openai": "openai:gpt-5.5"}

Effort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]


class ModelSettings(msgspec.Struct, frozen=True):
    """What the user has set for a model. None leaves it to the provider."""

    max_output_tokens: int | None = None
    reasoning_effort: Effort | None = None
    context_tokens: int | None = None  # the size of its context


def split_model_name(name: str) -> tuple[str, str]:
    """Split PROVIDER:NAME into its parts. Raises ValueError."""
    provider, _, model = name.partition(":")
    if provider not in KEY_VARIABLES or not model.strip():
        raise ValueError(f"{name!r} is not a model; write anthropic:NAME or openai:NAME")
    return provider, model.strip()


def has_key(provider: str) -> bool:
    return any(os.environ.get(variable) for variable in KEY_VARIABLES[provider])


def default_model() -> str:
    """Return the default model of the first provider whose key is set."""
    return _DEFAULTS[next(filter(has_key, _DEFAULTS), "anthropic")]
