import sys
from typing import Annotated

import typer

from golemctl.arguments import OptionalSessionName, SessionName, as_text, host_of
from golemctl.attach.console import probe_terminal
from golemctl.output import WRONG_USAGE, CommandError
from golemd.client import Golem
from golemd.client.blocking import connect
from golemd.client.caller import describe_caller
from golemd.protocol import messages


def kill(context: typer.Context, name: SessionName) -> None:
    """Hang up on a session's program, and kill it if it stays."""
    Golem(host=host_of(context)).kill(name)


def rm(context: typer.Context, name: SessionName) -> None:
    """Forget a session that has exited."""
    golem = Golem(host=host_of(context))
    if not (worktree := next((s.worktree for s in golem.ls() if name in (s.name, s.id)), None)):
        golem.rm(name)
        return
    from golemctl import hosts, worktrees

    if host := host_of(context):
        hosts.run_on_host(host, ["rm", name])
    golem.rm(name)
    worktrees.tidy_up(worktree)


def rename(
    context: typer.Context,
    name: SessionName,
    new: Annotated[str, typer.Argument(metavar="NEW", help="Its new name.", callback=as_text)],
) -> None:
    """Give a session another name."""
    with connect(host=host_of(context)) as client:
        client.request(messages.Rename(name, new), messages.Done)


def restart(
    context: typer.Context,
    name: OptionalSessionName = None,
    everything: Annotated[bool, typer.Option("--all", help="Every agent and worker that a reboot ended.")] = False,
) -> None:
    """Run an exited session's command again, in your environment."""
    if (name is None) != everything:
        raise CommandError("name one session, or give --all", WRONG_USAGE)
    with connect(host=host_of(context)) as client:
        caller = describe_caller(probe_terminal(), client.login)
        request = messages.RestartAll(caller) if name is None else messages.Restart(name, caller)
        restarted = client.request(request, messages.Sessions, extra_seconds=60)
    for session in restarted.sessions:
        print(session.name)
    if restarted.warning:
        raise CommandError(restarted.warning)
    if not restarted.sessions:
        print("No agent or worker was ended by a reboot or a logout.", file=sys.stderr)
