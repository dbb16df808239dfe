"""What the user and the model are told when a reply does not end well. No call of such a reply is run."""

from golemd.worker.models.errors import GO_ON
from golemd.worker.models.exchange import Exchange

CUT_OFF = (
    "Not run: your reply was cut off at the output limit, so its calls are incomplete. Do not send the same again. "
    "Work in smaller steps, such as a short file first and then edits that add to it."
)
NOT_RUN = "Not run: the reply that held this call did not end well, and the user has been told why."


def complaint(exchange: Exchange, model: str) -> str | None:
    """Return why the turn cannot go on after this reply, or None if it can."""
    turn, detail = exchange.turn, exchange.stop_detail
    limit = f"the output limit of {model}" + f" ({exchange.usage.output:,} tokens)" * bool(exchange.usage.output)
    raise_it = "raise it with /set max_output_tokens N"
    match exchange.stop:
        case "output_limit" if turn.calls:
            return f"a second tool call was cut off at {limit}, and was not run; {raise_it}, or ask for smaller steps"
        case "output_limit" if turn.text.strip():
            return f"the reply was cut off at {limit}; send a message to go on, or {raise_it}"
        case "output_limit":
            return f"{limit} was used up before any reply, as by reasoning; {raise_it}, or lower /set reasoning_effort"
        case "declined":
            return f"{model} refused the request; put it another way, or switch /model"
        case "filtered":
            return f"the content filter of {model} stopped the reply; put it another way"
        case "other":
            return f"{model} ended its reply for the reason {detail!r}, so no call in it was run; {GO_ON}"
        case _:
            return None


def truncation(exchange: Exchange, model: str) -> str:
    return (
        f"the server of {model} read only {exchange.usage.input:,} tokens of a longer conversation, and silently "
        "dropped the rest; for Ollama, restart it with OLLAMA_CONTEXT_LENGTH=32768 or more, or set num_ctx in the "
        "Modelfile; to have the worker compact in time instead, give the context's size with /set context_tokens N"
    )
