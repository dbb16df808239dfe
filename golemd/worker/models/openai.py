"""What OpenAI's two APIs share: the client, and the list of models."""

from typing import Any

import openai

_SIZE_FIELDS = ("max_model_len", "context_length", "context_window", "n_ctx")  # vLLM, OpenRouter, Groq, llama.cpp


def make_client() -> openai.AsyncOpenAI:
    client = openai.AsyncOpenAI()
    _ = client.models  # imported on first use
    return client


def choose_api(client: openai.AsyncOpenAI, prefix: str) -> str:
    """Return the name of the module that streams a model with that prefix."""
    is_openai_itself = f".{client.base_url.host}".endswith(".api.openai.com")  # a region's address too
    if prefix == "openai-responses" or (prefix == "openai" and is_openai_itself):
        _ = client.responses  # imported on first use
        return "responses"
    _ = client.chat.completions
    return "chat_completions"


async def context_size(client: Any, model: str) -> object:
    listed = [each.to_dict(warnings=False) for each in (await client.models.list()).data]
    # A server with one model answers to any name.
    found: dict[str, Any] = next((each for each in listed if each.get("id") == model or len(listed) == 1), {})
    facts = found | (found.get("meta") or {})
    return next((facts[name] for name in _SIZE_FIELDS if facts.get(name)), None)
