"""Bringing up a terminal that shows a session: its panes from the inside out, then its window, then its tab."""

import os
from collections.abc import Iterable

from golemd.alerts.terminal import TerminalError, activation_variables
from golemd.client.caller import this_machine
from golemd.config import AlertSettings
from golemd.focus.route import Route, find_route, run_script
from golemd.protocol.model import Place
from golemd.threads import in_thread
from golemd.timing import TIMING


async def bring_up(places: Iterable[Place], name: str, settings: AlertSettings, token: str = "") -> bool:
    """Bring up the first of `places` that can be, and return whether one could. Raises TerminalError."""
    ours, here = {"GOLEMD_SESSION": name} | activation_variables(token), this_machine()

    def try_each() -> bool:
        routes = (find_route(place.pid) for place in places if place.machine == here)
        return any(_follow(route, settings, ours) for route in routes)

    try:
        return await in_thread(try_each, seconds=6 * TIMING.focus_step)
    except TimeoutError:
        raise TerminalError(f"the terminal that shows {name} does not answer; `golemctl doctor` checks it") from None


def _follow(route: Route, settings: AlertSettings, ours: dict[str, str]) -> bool:
    """Take each step. Where the window cannot be raised, its pane or tab still counts: a second terminal is no help."""
    panes = [run_script(step.way.show, step.env | ours) is not None for step in route.panes]
    if not route.is_shown:
        return False
    owners = [route.env | ours | {"GOLEMD_WINDOW_PID": str(pid)} for pid in route.window_owners]
    if own := settings.focus_command:
        command = own if isinstance(own, str) else [os.path.expanduser(own[0]), *own[1:]]  # noqa: PTH111
        window = any(run_script(command, env) is not None for env in owners[:1])
    else:
        window = any(run_script(step.way.show, env) is not None for env in owners for step in route.windows)
    tab = any(run_script(step.way.show, step.env | ours) is not None for step in route.tabs)
    return any(panes) or window or tab
