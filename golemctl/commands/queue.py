import sys
from typing import Annotated

import typer

from golemctl.arguments import JsonFlag, SessionName, as_text, host_of
from golemctl.output import WRONG_USAGE, CommandError, print_json, table, terminal_columns, warn
from golemctl.prefixes import by_prefix
from golemd.client.blocking import connect
from golemd.protocol import messages


def queue(
    context: typer.Context,
    name: SessionName,
    cancel: Annotated[
        str | None, typer.Option("--cancel", metavar="ID", help="Drop this message.", callback=as_text)
    ] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Drop them all.")] = False,
    json: JsonFlag = False,
) -> None:
    """List or drop the messages that wait for a session."""
    if clear and cancel is not None:
        raise CommandError("--cancel and --clear exclude each other; give one", WRONG_USAGE)
    drops = clear or cancel is not None
    with connect(host=host_of(context)) as client:
        if drops:
            found = client.request(messages.CancelQueued(name, cancel), messages.Queue)
        else:
            found = by_prefix(client.host, name, lambda full: client.request(messages.ReadQueue(full), messages.Queue))
    session = found.session
    if json:
        print_json(found.messages)
    elif found.messages:
        rows = [(each.id, each.text.replace("\n", " ↵ ")) for each in found.messages]
        print(*table(rows, terminal_columns()), sep="\n", flush=True)
    else:
        print(f"Nothing is queued for {session.name}.", file=sys.stderr)
    if clear and session.queued:
        warn(f"{session.queued[0].id} is being typed, so it was not dropped")
    elif held := next((each for each in session.queued if each.problem), None):
        warn(f"{held.id} is held: {held.problem}; `golemctl queue {session.name} --cancel {held.id}` drops it")
    elif session.queued and found.obstacle and not (json or drops):
        print(f"Waiting, because {found.obstacle}.", file=sys.stderr)
