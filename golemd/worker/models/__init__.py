"""Model providers. Each SDK takes a second or more to import, so that happens only when one is used."""

import os
from collections.abc import Mapping
from typing import Annotated, Any, Literal, get_args

import msgspec

from golemd.suggestions import suggest

KEY_VARIABLES = {"anthropic": ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"), "openai": ("OPENAI_API_KEY",)}
_PREFIXES = ("anthropic", "openai", "openai-chat", "openai-responses")
_DEFAULTS = {"anthropic": "anthropic:claude-sonnet-5-6", "openai": "openai:gpt-5.5"}

Effort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]
Tokens = Annotated[int, msgspec.Meta(gt=0)]


class ModelSettings(msgspec.Struct, frozen=True, omit_defaults=True):
    """What the user has set for a model. None leaves it to the provider."""

    max_output_tokens: Tokens | None = None
    reasoning_effort: Effort | None = None
    context_tokens: Tokens | None = None  # the size of its context

    def changed(self, values: Mapping[str, Any]) -> "ModelSettings":
        """Return these settings with `values`, in which a number may be text. Raises ValueError."""
        for key, value in values.items():
            if key not in self.__struct_fields__:
                raise ValueError(f"there is no setting {key!r}; {suggest(key, self.__struct_fields__, quote=repr)}")
            try:
                msgspec.convert({key: value}, ModelSettings, strict=False)
            except msgspec.ValidationError:
                wanted = (
                    "a whole number above 0" if key.endswith("_tokens") else f"one of {', '.join(get_args(Effort))}"
                )
                raise ValueError(f"{key} cannot be {value!r}; give {wanted}") from None
        return msgspec.convert(msgspec.to_builtins(self) | dict(values), ModelSettings, strict=False)

    def over(self, defaults: "ModelSettings") -> "ModelSettings":
        return defaults.changed(msgspec.to_builtins(self))


def split_model_name(name: str) -> tuple[str, str]:
    """Split PROVIDER:NAME into its parts. The provider may end in the API to use. Raises ValueError."""
    prefix, _, model = name.partition(":")
    if prefix not in _PREFIXES or not model.strip():
        raise ValueError(f"{name!r} is not a model; write anthropic:NAME or openai:NAME")
    return prefix, model.strip()


def has_key(provider: str) -> bool:
    return any(os.environ.get(variable) for variable in KEY_VARIABLES[provider])


def default_model() -> str:
    """Return the default model of the first provider whose key is set."""
    return _DEFAULTS[next(filter(has_key, _DEFAULTS), "anthropic")]
