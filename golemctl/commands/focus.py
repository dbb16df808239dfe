import os
from collections.abc import Mapping

import trio
import typer

from golemctl.arguments import OptionalSessionName, host_of, takes_prefix
from golemctl.hosts import qualified
from golemctl.listing import gather_sessions
from golemctl.output import CommandError
from golemd.alerts.terminal import TerminalError, attach_command, open_terminal
from golemd.client.blocking import connect
from golemd.client.caller import this_machine
from golemd.client.remote import Host
from golemd.config import AlertSettings, ConfigError, load_config
from golemd.focus.bring_up import bring_up
from golemd.focus.route import find_route, run_script
from golemd.paths import Locations
from golemd.protocol import messages
from golemd.protocol.model import SessionInfo
from golemd.sessions.lineage import environment

_OPENING_SECONDS = 1  # a terminal that has not failed by then is taken to be open


@takes_prefix
def focus(context: typer.Context, name: OptionalSessionName = None) -> None:
    """Bring up the terminal that shows a session, or open one.

    By default, it is the session that needs you most.
    """
    host = host_of(context)
    if name is None:
        chosen = _most_urgent(host)
        name, host = chosen.id, Host(chosen.host) if chosen.host else host
    try:
        settings = load_config().alerts
    except ConfigError:
        settings = AlertSettings()  # the daemon and `doctor` report it
    token = os.environ.get("XDG_ACTIVATION_TOKEN", "")
    with connect(host=host) as client:
        found = client.request(messages.FindPlaces(name), messages.Places)
        session = qualified(host.name, found.session) if host else found.session
        name = session.name
        try:
            if trio.run(bring_up, found.places, name, settings, token):
                client.request(messages.MarkSeen(found.session.id), messages.Sessions)
            elif not _open_pane(session):
                trio.run(_open_window, session, settings, token)
        except TerminalError as error:
            raise CommandError(f"{error}; `golemctl attach {name}` shows it here") from None


def _most_urgent(host: Host | None) -> SessionInfo:
    """Return the first session that needs the user, muted ones last; or the next, for a key pressed in its pane."""
    waiting = sorted((s for s in gather_sessions(host)[0] if s.needs_you), key=lambda s: s.muted_until is not None)
    if not waiting:
        raise CommandError("no session needs you; name one that `golemctl ls` lists")
    here = (at for at, s in enumerate(waiting) if s.attached and _is_in_this_pane(s, host))
    after = next(here, -1) + 1 if os.environ.get("TMUX_PANE") else 0
    return waiting[after] if after < len(waiting) and not waiting[after].muted_until else waiting[0]


def _is_in_this_pane(session: SessionInfo, host: Host | None) -> bool:
    def pane(env: Mapping[str, str]) -> tuple[str, str | None]:
        return env.get("TMUX", "").partition(",")[0], env.get("TMUX_PANE")

    with connect(host=Host(session.host) if session.host else host) as client:
        places = client.request(messages.FindPlaces(session.id), messages.Places).places
    here = this_machine()
    return any(p.machine == here and pane(environment(p.pid)) == pane(os.environ) for p in places)


def _open_pane(session: SessionInfo) -> bool:
    """Attach in a new pane of the multiplexer that this command runs in, and return whether there is one."""
    env = os.environ | {"GOLEMD_SOCKET": str(Locations().socket)}
    panes = find_route(os.getpid()).panes[:1]
    return any(run_script(step.way.open, env, *attach_command(session)) is not None for step in panes)


async def _open_window(session: SessionInfo, settings: AlertSettings, token: str) -> None:
    with trio.move_on_after(_OPENING_SECONDS):
        await open_terminal(settings, Locations().socket, session, token)
