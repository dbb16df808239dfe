import os
import sys
import time
from typing import Annotated

import typer

from golemctl.arguments import JsonFlag, OptionalSessionName, host_of, takes_prefix
from golemctl.output import print_json, table
from golemd.client import Golem
from golemd.protocol.model import Actor, HistoryEntry
from golemd.protocol.text import one_line


@takes_prefix
def history(
    context: typer.Context,
    name: OptionalSessionName = None,
    last: Annotated[int | None, typer.Option("-n", "--last", metavar="N", min=1, help="Only the newest N.")] = None,
    json: JsonFlag = False,
) -> None:
    """List past prompts, their answers and who gave them."""
    entries = Golem(host=host_of(context)).history(name, limit=last)
    if json:
        print_json(entries)
    elif not entries:
        print("No prompt has closed yet.", file=sys.stderr)
    else:
        rows = [("TIME", "SESSION", "ANSWER", "BY", "PROMPT"), *map(_row, entries)]
        print(*table(rows, os.get_terminal_size().columns if sys.stdout.isatty() else None), sep="\n")


def _row(entry: HistoryEntry) -> tuple[str, ...]:
    answer = "-" if not entry.by else "(hidden)" if entry.answer is None else one_line(entry.answer or "(Enter)", 30)
    asked = " ".join(f"{entry.prompt.question} {entry.prompt.context}".split())
    return time.strftime("%F %T", time.localtime(entry.time)), entry.session, answer, _who(entry.by), asked


def _who(actor: Actor | None) -> str:
    if not actor or not actor.pid:
        return actor.via if actor else "nobody"
    agent = f"agent {actor.session or ''}".strip() + ", " if actor.origin == "agent" else ""
    process = actor.parent if actor.process == "golemctl" and actor.parent else actor.process
    return f"{actor.via} ({agent}{process}, pid {actor.pid})"
