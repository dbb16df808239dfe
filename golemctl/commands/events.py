import select
import sys
import time
from pathlib import Path
from typing import Annotated

import typer

from golemctl.arguments import JsonFlag, OptionalSessionName, host_of, takes_prefix
from golemctl.output import print_json
from golemd.client import errors
from golemd.client.blocking import Client
from golemd.client.stream import Stream
from golemd.paths import Locations
from golemd.protocol import messages
from golemd.protocol.model import AlertEvent, AnyEvent, RemovedEvent, RenamedEvent, StateEvent
from golemd.protocol.text import one_line


@takes_prefix
def events(
    context: typer.Context,
    name: OptionalSessionName = None,
    json: JsonFlag = False,
    bell: Annotated[bool, typer.Option("--bell", help="Ring the terminal's bell at each alert.")] = False,
    current: Annotated[bool, typer.Option("--current", help="Begin with each session's present state.")] = False,
) -> None:
    """Print what happens, as it happens."""
    known: dict[str, object] = {}  # so that what changed while there was no daemon is printed too

    def print_events(client: Client) -> None:
        nonlocal name, current
        client.request(messages.Subscribe(name, current=True), messages.Done)
        print_current, current = current, True  # always, on later connections
        while True:
            match message := _next_message(client):
                case messages.Happened(event):
                    changed = _note_state(event, known)
                    if not message.current or (changed and print_current):
                        print_json(event) if json else print(_describe(event), flush=True)
                    if name and isinstance(event, RemovedEvent):
                        return
                    name = name and event.session_id  # it may be renamed
                case messages.Bell() if bell:
                    _ring(json)
                case messages.Failure():
                    raise errors.request_error(message)

    Stream(Locations(), host=host_of(context)).run(print_events)


def _note_state(event: AnyEvent, known: dict[str, object]) -> bool:
    before = known.get(event.session_id)
    if isinstance(event, StateEvent):
        known[event.session_id] = (event.state, event.prompt)
    elif isinstance(event, RemovedEvent):
        known.pop(event.session_id, None)
    return known.get(event.session_id) != before


def _next_message(client: Client) -> messages.DaemonMessage:
    """Wait for a message. End the command if the reader of its output goes away, as `head` does."""
    poll = select.poll()
    poll.register(client.socket, select.POLLIN)
    poll.register(sys.stdout, 0)
    while (message := client.buffered()) is None:
        if sys.stdout.fileno() in dict(poll.poll()):
            raise typer.Exit
        client.read_more()
    return message


def _ring(json: bool) -> None:
    """Ring the bell, but never into JSON that a program is reading."""
    if not json or sys.stdout.isatty():
        print("\a", end="", flush=True)
        return
    try:
        with Path("/dev/tty").open("w") as terminal:
            terminal.write("\a")
    except OSError:
        print("\a", end="", file=sys.stderr, flush=True)


def _describe(event: AnyEvent) -> str:
    match event:
        case StateEvent(prompt=prompt) if prompt:
            what = f"{event.state}: {prompt.question}"
        case StateEvent():
            what = event.state if event.exit_code is None else f"{event.state} ({event.exit_code})"
        case AlertEvent(prompt=None):
            what = f"alert: {event.summary}: " + event.body.replace("\n", " | ")
        case AlertEvent():
            what = f"alert: {event.summary}: " + event.body.partition("\n")[0]
        case RenamedEvent():
            what = f"renamed from {event.previous}"
        case RemovedEvent():
            what = "removed"
    return one_line(f"{time.strftime('%T', time.localtime(event.time))}  {event.session}  {what}")
