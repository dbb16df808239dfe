import contextlib
from functools import partial
from typing import Annotated

import typer

from golemctl.arguments import OptionalSessionName, host_of, takes_prefix
from golemctl.attach.loop import AttachLoop, attach_request
from golemd.client.blocking import connect


@takes_prefix
def attach(
    context: typer.Context,
    name: OptionalSessionName = None,
    read_only: Annotated[bool, typer.Option("--read-only", "-r", help="Watch, without typing or resizing.")] = False,
    hold: Annotated[bool, typer.Option("--hold", help="Wait for Enter once the program has exited.")] = False,
) -> int:
    r"""Attach this terminal to a session.

    By default, it is the one that needs you most.
    Press Ctrl-\ and then d or Ctrl-D to detach, n for the next that needs you, or ? for help.
    """
    with connect(host=host_of(context)) as client:
        loop = AttachLoop(client, read_only=read_only)
        status = loop.run(partial(attach_request, name), starts_program=False)
    if hold and loop.has_exited:
        with contextlib.suppress(EOFError):
            input(f"\n[exited with status {status}; Enter closes this]")
    return status
