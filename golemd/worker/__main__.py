"""The program that `golemctl worker` runs in a session."""

import argparse
import contextlib
import os
import signal
import sys
import typing

import msgspec
import trio

from golemd.paths import Locations
from golemd.protocol.text import one_line
from golemd.tools.approval import ApprovalMode
from golemd.worker.adapters.relay import RelayAdapter
from golemd.worker.adapters.terminal import TerminalAdapter
from golemd.worker.chat import Chat
from golemd.worker.definition import WorkerDefinition, WorkerFileError, load_worker
from golemd.worker.models import ModelSettings
from golemd.worker.retelling import retell
from golemd.worker.runtime import DEFAULT_MAX_STEPS, WorkerRuntime
from golemd.worker.ui import Panel

_WARM_UP_SECONDS = 0.5  # after the prompt is up


async def _serve(options: argparse.Namespace) -> int:
    session_id, locations = os.environ["GOLEMD_SESSION_ID"], Locations()
    terminal, relay = TerminalAdapter(), RelayAdapter(session_id, locations)
    try:
        runtime = WorkerRuntime(
            load_worker(options.file) if options.file else WorkerDefinition(),
            Panel(terminal, relay),
            model=options.model,
            approval=options.approval,
            max_steps=options.max_steps,
            conversation_file=locations.conversation(session_id),
            settings=msgspec.convert(vars(options), ModelSettings),
        )
    except (WorkerFileError, ValueError) as error:
        print(f"golemctl: {one_line(str(error))}", file=sys.stderr)
        return 1
    relay.recall(retell(runtime.agent.conversation.entries))
    status = 0

    async def obey_signals(scope: trio.CancelScope) -> None:
        nonlocal status
        with trio.open_signal_receiver(signal.SIGHUP, signal.SIGTERM, signal.SIGINT) as signals:
            async for number in signals:
                runtime.interrupt()
                if number != signal.SIGINT:
                    status = 128 + number
                    scope.cancel()

    async def warm_up() -> None:
        await trio.sleep(_WARM_UP_SECONDS)
        with contextlib.suppress(Exception):  # the first turn meets the same error, and reports it
            await runtime.team.model(runtime.agent.model).prepare()

    async with runtime.open(), trio.open_nursery() as tasks:
        tasks.start_soon(obey_signals, tasks.cancel_scope)
        tasks.start_soon(warm_up)
        await Chat(runtime, relay.who_typed).run(options.task, terminal)
        tasks.cancel_scope.cancel()
    return status


def main() -> None:
    parser = argparse.ArgumentParser(prog="golemd.worker", description="Use `golemctl worker` to start this.")
    parser.add_argument("file", nargs="?")
    parser.add_argument("--task", type=lambda text: os.fsencode(text).decode(errors="replace"))
    parser.add_argument("--model")
    parser.add_argument("--approval", choices=typing.get_args(ApprovalMode), default="interactive")
    parser.add_argument("--max-steps", type=int, default=DEFAULT_MAX_STEPS)
    parser.add_argument("--max-output-tokens", type=int)
    parser.add_argument("--reasoning-effort")
    parser.add_argument("--context-tokens", type=int)
    options = parser.parse_args()
    if "GOLEMD_SESSION_ID" not in os.environ:
        parser.error("this runs in a session; use `golemctl worker`")
    status = trio.run(_serve, options)
    sys.stdout.flush()
    os._exit(status)  # an abandoned tool, or an import on a thread, must not hold up the exit


if __name__ == "__main__":
    main()
