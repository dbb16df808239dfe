import contextlib
import os
from typing import Annotated, Literal

import typer

from golemctl.arguments import TimeoutOption, as_text, session_names
from golemctl.drive.loop import DriveLoop
from golemctl.drive.script import Pacing
from golemctl.output import WRONG_USAGE, CommandError
from golemd.client import ClientError, Golem
from golemd.client.blocking import connect
from golemd.client.caller import describe_caller, working_folder
from golemd.protocol import messages


def drive(
    context: typer.Context,
    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="[NAME] [-- CMD...]", help="A session, or a program.", autocompletion=session_names),
    ] = None,
    clean: Annotated[bool, typer.Option("--clean", help="Print plain text, each finished line once.")] = False,
    timeout: TimeoutOption = None,
    no_wait: Annotated[bool, typer.Option("--no-wait", help="Submit each line as soon as it is read.")] = False,
    on_blocked: Annotated[
        Literal["exit", "wait"], typer.Option("--on-blocked", help="At a prompt that the input does not answer.")
    ] = "exit",
) -> int:
    r"""Submit each line of standard input as if typed, and print the program's UI.

    A line that ends in \ goes on in the next. With -- CMD, the session is closed at the end.
    """
    words = words or []
    split = len(words) - (context.meta["after_dashes"] or 0)
    names, command = words[:split], words[split:]
    if len(names) > 1 or not words:
        raise CommandError("name one session, or give a program after --, as in `drive -- python3`", WRONG_USAGE)
    name = as_text(names[0]) if names else None
    pacing = Pacing(timeout, no_wait, on_blocked == "wait")
    if not command:
        with connect() as client:
            loop = DriveLoop(client, pacing, clean=clean)
            return loop.drive(lambda viewer: messages.Attach(name, viewer, history=False), starts_program=False)
    return drive_program(command, name, pacing, clean=clean)


def drive_program(command: list[str], name: str | None, pacing: Pacing, *, clean: bool) -> int:
    """In a session that lasts as long as this does."""
    folder = working_folder(None)

    def request(viewer: messages.Viewer) -> messages.Run:
        argv = [os.fsencode(word) for word in command]
        return messages.Run(argv, folder, describe_caller(None), name, viewer.size, viewer=viewer)

    with connect() as client:
        loop = DriveLoop(client, pacing, clean=clean)
        try:
            return loop.drive(request, starts_program=True)
        finally:
            if loop.session:
                with contextlib.suppress(ClientError), Golem() as golem:
                    golem.kill(loop.session.id)
                    golem.rm(loop.session.id)
