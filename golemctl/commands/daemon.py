import contextlib
import time
from typing import Annotated

import msgspec
import typer

from golemctl.arguments import JsonFlag, host_of
from golemctl.output import print_json, table, warn
from golemd.client.blocking import REPLY_SECONDS, connect
from golemd.client.errors import DisconnectedError, NotRunningError, RequestError
from golemd.client.golem import LONGEST_GRACE_SECONDS
from golemd.paths import Locations
from golemd.protocol import messages
from golemd.protocol.endpoint import find_listener
from golemd.protocol.text import duration


def status(context: typer.Context, json: JsonFlag = False) -> None:
    """Describe the daemon. Fails if none runs, and never starts one."""
    with connect(start=False, host=host_of(context)) as client:
        found = client.request(messages.GetStatus(), messages.Status)
    if json:
        print_json(msgspec.structs.asdict(found))
        return
    how = ", started on demand" if found.auto_started else ""
    rows = [
        ("daemon", f"golemd {found.version}, pid {found.pid}, up {duration(time.time() - found.started)}{how}"),
        ("keeper", f"pid {found.keeper_pid}" if found.keeper_pid else "being replaced"),
        ("socket", found.socket),
        ("sessions", f"{found.sessions}, of which {found.needs_you} need you"),
        ("notifications", found.notifications + ", but all sessions are muted" * bool(found.muted_until)),
        *([("last reload", found.config_error)] if found.config_error else []),
    ]
    print(*table(rows), sep="\n")


def reload(context: typer.Context) -> None:
    """Have the daemon read its configuration and profiles again."""
    with connect(start=False, host=host_of(context)) as client:
        client.request(messages.Reload(), messages.Done)


def shutdown(
    everything: Annotated[bool, typer.Option("--all", help="Also end every session, and the keeper.")] = False,
) -> None:
    """Stop the daemon. Programs live on, unless you give --all."""
    locations = Locations()
    # Only a daemon can end sessions. Starting one also waits for a daemon whose socket has just been deleted.
    is_cut_off = not locations.socket.exists() and find_listener(locations.socket)
    try:
        has_keeper = everything and (locations.keeper_socket.exists() or find_listener(locations.keeper_socket))
        client = connect(locations, start=bool(has_keeper or is_cut_off))
    except NotRunningError:
        return
    except RequestError:  # it is of another version, and still obeys SIGTERM
        if everything:
            raise
        _terminate(locations)
        return
    with client:
        for session in client.request(messages.List(), messages.Sessions).sessions if everything else ():
            for message in session.queued:
                warn(f"this was queued for {session.name} and is dropped: {message.text or '(its text is lost)'}")
        live = client.request(
            messages.Shutdown(everything), messages.Sessions, extra_seconds=LONGEST_GRACE_SECONDS
        ).sessions
        with contextlib.suppress(DisconnectedError):
            client.receive(REPLY_SECONDS)
    if live:
        count = "1 program is" if len(live) == 1 else f"{len(live)} programs are"
        warn(
            f"{count} still running and will pause once the output buffer fills; `golemctl ls` starts the daemon again"
        )


def _terminate(locations: Locations) -> None:
    import select
    import signal
    import socket

    from golemd.pidfd import open_pidfd, signal_pidfd
    from golemd.protocol.peer import peer_of

    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(bytes(locations.socket))
        daemon = open_pidfd(peer_of(connection).pid)
    signal_pidfd(daemon, signal.SIGTERM)
    select.select([daemon], [], [], REPLY_SECONDS)
