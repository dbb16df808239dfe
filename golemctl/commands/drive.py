import os
from typing import Annotated

import typer

from golemctl.arguments import CleanFlag, OnBlockedOption, TimeoutOption, host_of, session_names, strip_host
from golemctl.attach.loop import attach_request
from golemctl.drive.loop import DriveLoop
from golemctl.drive.script import Pacing
from golemctl.output import WRONG_USAGE, CommandError
from golemctl.starting import Program, drive_program
from golemd.client.blocking import connect


def drive(
    context: typer.Context,
    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="[NAME] [-- CMD...]", help="A session, or a program.", autocompletion=session_names),
    ] = None,
    clean: CleanFlag = False,
    timeout: TimeoutOption = None,
    no_wait: Annotated[bool, typer.Option("--no-wait", help="Submit each line as soon as it is read.")] = False,
    on_blocked: OnBlockedOption = "exit",
) -> int:
    r"""Type each line of standard input, and print the program's UI.

    A line that ends in \ goes on in the next. With -- CMD, the session is closed at the end.
    """
    words = words or []
    split = len(words) - (context.meta["after_dashes"] or 0)
    names, command = words[:split], words[split:]
    if len(names) > 1 or not words:
        raise CommandError("name one session, or give a program after --, as in `drive -- python3`", WRONG_USAGE)
    name = strip_host(context, names[0]) if names else None
    if command:
        program = Program([os.fsencode(word) for word in command], None, name, host=host_of(context))
        return drive_program(program, timeout, no_wait=no_wait, on_blocked=on_blocked, clean=clean)
    with connect(host=host_of(context)) as client:
        loop = DriveLoop(client, Pacing(timeout, no_wait, on_blocked == "wait"), clean=clean)
        return loop.drive(lambda viewer: attach_request(name, viewer, history=False), starts_program=False)
