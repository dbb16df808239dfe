import contextlib
import sys
from typing import Annotated

import typer

from golemctl.arguments import OptionalSessionName, SessionName, as_text, host_of
from golemctl.attach.console import probe_terminal
from golemctl.output import WRONG_USAGE, CommandError, warn
from golemd.client import ClientError, Golem
from golemd.client.blocking import connect
from golemd.client.caller import describe_caller
from golemd.protocol import messages
from golemd.protocol.text import counted


def kill(context: typer.Context, name: SessionName) -> None:
    """Hang up on a session's program, and kill it if it stays."""
    golem = Golem(host=host_of(context))
    golem.kill(name)
    with contextlib.suppress(ClientError):  # it may have been removed already
        if left := golem.session(name).queued:
            warn(f"{counted(len(left), 'queued message')} not delivered; see `golemctl queue {name}`")


def rm(context: typer.Context, name: SessionName) -> None:
    """Forget a session that has exited."""
    golem = Golem(host=host_of(context))
    session = next((s for s in golem.ls() if name in (s.name, s.id)), None)
    for message in golem.queue(name) if session and session.queued and session.state == "exited" else ():
        warn(f"this was queued and is not known to have arrived: {message.text or '(its text is lost)'}")
    if not (worktree := session and session.worktree):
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
    resume: Annotated[bool, typer.Option("--resume", help="Continue its conversation, however it ended.")] = False,
) -> None:
    """Run an exited session's command again, in your environment."""
    if (name is None) != everything:
        raise CommandError("name one session, or give --all", WRONG_USAGE)
    with connect(host=host_of(context)) as client:
        caller = describe_caller(probe_terminal(), client.login)
        one = messages.Resume if resume else messages.Restart
        request = messages.RestartAll(caller) if name is None else one(name, caller)
        restarted = client.request(request, messages.Sessions, extra_seconds=60)
    for session in restarted.sessions:
        print(session.name, flush=True)
    failures = restarted.warning.split("\n") if restarted.warning else []
    for line in restarted.notices + failures[:-1]:
        warn(line)
    if failures:
        raise CommandError(failures[-1])
    if not (restarted.sessions or restarted.notices):
        print("No agent or worker was ended by a reboot or a logout.", file=sys.stderr)
