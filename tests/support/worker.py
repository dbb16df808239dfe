"""A worker in the test's own process."""

import contextlib
from pathlib import Path

import pytest
import trio

from golemd.protocol import ui
from golemd.worker import HeadlessAdapter, WorkerDefinition, WorkerRuntime, load_worker
from tests.support.system import PATIENCE

APIS = ["anthropic:m", "openai:m", "openai-responses:m"]
each_api = pytest.mark.parametrize("name", APIS)


@contextlib.asynccontextmanager
async def running(definition=None, approve=lambda _: "yes", model="openai:m", **options):
    runtime = WorkerRuntime(definition or WorkerDefinition(), HeadlessAdapter(approve=approve), model=model, **options)
    with trio.fail_after(PATIENCE):
        async with runtime.open():
            yield runtime


def shown(runtime, kind):
    return [event for event in runtime.ui.events if isinstance(event, kind)]


def said(runtime, role):
    return "\n".join(message.text for message in shown(runtime, ui.ChatMessage) if message.role == role)


def write_workers(**fronts):
    for name, front in fronts.items():
        Path(f"{name}.worker").write_text(f"---\n{front}\n---\nI am {name}.")
    return load_worker(f"{next(iter(fronts))}.worker")
