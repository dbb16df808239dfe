"""Commands that take several sessions. Each name may have its own host."""

import queue
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, TypeVar

import typer

from golemctl.arguments import host_of, split_host
from golemctl.output import CommandError, exit_status_of, warn
from golemd.client import ClientError

if TYPE_CHECKING:
    from golemd.client.remote import Host

Result = TypeVar("Result")
Failure = ClientError | CommandError


def targets(context: typer.Context, names: Sequence[str]) -> list[tuple["Host | None", str]]:
    """Return the machine and the bare name of each [HOST:]NAME, without repeats."""
    return list(dict.fromkeys((host_of(context, host), name) for host, name in map(split_host, names)))


def for_each(context: typer.Context, names: Sequence[str], act: Callable[["Host | None", str], object]) -> int:
    """Act on each session in turn, also after a failure. Return the exit status of the first that failed."""
    status = 0
    for host, name in targets(context, names):
        try:
            act(host, name)
        except (ClientError, CommandError) as error:
            status = report(error, status)
    return status


def side_by_side(
    chosen: Sequence[tuple["Host | None", str]], act: Callable[["Host | None", str], Result]
) -> Iterator[Result | Failure]:
    """Act on all the sessions at once, and yield each result or failure as it comes. The rest end with the process."""
    results: queue.SimpleQueue[Result | Exception] = queue.SimpleQueue()

    def run(host: "Host | None", name: str) -> None:
        try:
            results.put(act(host, name))
        except Exception as error:  # noqa: BLE001 (it is raised again below)
            results.put(error)

    for target in chosen:
        threading.Thread(target=run, args=target, daemon=True).start()
    for _ in chosen:
        if isinstance(result := results.get(), Exception) and not isinstance(result, Failure):
            raise result
        yield result


def report(error: Failure, status: int) -> int:
    """Print a failure, and return the exit status so far."""
    warn(str(error))
    return status or exit_status_of(error)
