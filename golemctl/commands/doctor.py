import contextlib
import os
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import trio
import typer

from golemctl.commands.service import PHONE_UNIT, is_lingering, run_quietly, unit_path, unit_text
from golemctl.output import FAILED, CommandError, table
from golemd import __version__, paths
from golemd.alerts.desktop import SERVER
from golemd.alerts.terminal import TerminalError, terminal_command
from golemd.client import ClientError, NotRunningError
from golemd.client.blocking import connect
from golemd.config import AlertSettings, ConfigError, load_config
from golemd.dbus.bus import Bus, BusError, CallError
from golemd.focus.route import find_route
from golemd.keeper.messages import KEEPER_PROTOCOL_VERSION
from golemd.phone.errors import PhoneError
from golemd.phone.health import bridge_troubles
from golemd.phone.lock import is_bridge_running
from golemd.phone.pairing import find_pairing
from golemd.protocol import messages
from golemd.protocol.text import counted, memory_size, parse_memory_limit
from golemd.server.daemon import load_settings
from golemd.sessions.probe import lock_probe_works
from golemd.supervisor.scopes import NO_CONTROLLER
from golemd.supervisor.user_manager import ManagerError, manager_cgroup, manager_socket
from golemd.tools.confinement.launch import CONFINEMENT_FIX, why_unconfined

_BUS_SECONDS = 3


class Check(NamedTuple):
    verdict: Literal["ok", "warn", "FAIL"]
    subject: str
    finding: str
    fix: str = ""


def doctor(notify: Annotated[bool, typer.Option("--notify", help="Also send a test alert.")] = False) -> int:
    """Check the installation, and print how to mend what is wrong."""
    checks = [*_daemon(), _configuration(), *_kernel(), *trio.run(_desktop), *_click(), *_service()]
    checks += [*trio.run(_scopes), *_phone()]
    rows = [row for c in checks for row in [c[:3], *([("", "", f"fix: {c.fix}")] if c.fix else [])]]
    print(*table(rows), sep="\n", flush=True)
    if notify:
        with connect() as client:
            channel = client.request(messages.TestAlert(), messages.Status).notifications
        if channel != "ready":
            raise CommandError(f"the test alert rang the bell, but did not reach the desktop: {channel}")
        print("A test alert was sent.")
    return FAILED if any(check.verdict == "FAIL" for check in checks) else 0


def _daemon() -> Iterator[Check]:
    try:
        with connect(start=False, timeout=5) as client:
            status = client.request(messages.GetStatus(), messages.Status)
    except NotRunningError:
        yield Check("warn", "daemon", "not running", "`golemctl ls` starts it")
        waiting = paths.Locations().keeper_socket.exists()
        yield Check("warn" if waiting else "ok", "keeper", "may hold paused sessions" if waiting else "not needed yet")
        yield Check("ok", "versions", f"golemctl {__version__}")
        return
    except ClientError as error:
        cause, _, fix = str(error).rpartition("; ")
        yield Check("FAIL", "daemon", cause or fix, fix)
        return
    sessions = counted(status.sessions, "session")
    yield Check("ok", "daemon", f"pid {status.pid}, {sessions}, desktop alerts: {status.notifications}")
    if status.muted_until:
        yield Check("warn", "alerts", "all sessions are muted", "golemctl unmute")
    if status.keeper_pid:
        yield Check("ok", "keeper", f"pid {status.keeper_pid}, protocol {KEEPER_PROTOCOL_VERSION}")
        if manager_socket() and not status.keeper_allows_scopes:
            fix = f"`kill -9 {status.keeper_pid}` replaces it, and keeps the sessions but not their exit statuses"
            yield Check("warn", "keeper", "it is from an earlier release, so new sessions get no scopes", fix)
    else:
        yield Check("FAIL", "keeper", "none is connected", f"see why in {paths.Locations().log} or the journal")
    same = status.version == __version__
    fix = "" if same else "`golemctl shutdown; golemctl ls` replaces the daemon, and keeps the sessions"
    yield Check("ok" if same else "warn", "versions", f"golemctl {__version__}, golemd {status.version}", fix)


def _configuration() -> Check:
    try:
        load_settings()
    except ConfigError as error:
        return Check("FAIL", "config", str(error), "mend that, then run `golemctl reload`")
    return Check("ok", "config", str(paths.config_file()) if paths.config_file().exists() else "the defaults")


def _kernel() -> Iterator[Check]:
    if lock_probe_works():
        yield Check("ok", "kernel probe", "it shows who reads a terminal")
    else:
        yield Check("warn", "kernel probe", "/proc stands in, and misses sudo's prompts", "use a stock Linux kernel")
    if reason := why_unconfined():
        yield Check("warn", "sandbox", reason, f"for workers' commands, {CONFINEMENT_FIX}")
    else:
        yield Check("ok", "sandbox", "bubblewrap works")


async def _desktop() -> list[Check]:
    no_bus = "run this in a desktop session, or install dbus-user-session; without one, set alerts.command"
    no_server = "start one, such as dunst or mako"
    checks = [
        Check("FAIL", "bus", "no session bus answers", no_bus),
        Check("FAIL", "notification server", "none", no_server),
    ]
    with trio.move_on_after(_BUS_SECONDS):
        try:
            bus = await Bus.connect()
            async with bus.stream, trio.open_nursery() as tasks:
                tasks.start_soon(bus.dispatch, lambda _: None)
                await bus.call_driver("Hello")
                checks[0] = Check("ok", "bus", "the session bus answers")
                with contextlib.suppress(CallError):
                    name = (await bus.call(SERVER, "GetServerInformation")).body[0]
                    checks[1] = Check("ok", "notification server", name)
                tasks.cancel_scope.cancel()
        except* (BusError, CallError):
            pass
    return checks


def _click() -> Iterator[Check]:
    """Say how a click would bring up the terminal that this runs in, and what it opens where there is none."""
    try:
        settings = load_config().alerts
    except ConfigError:
        settings = AlertSettings()
    route, own = find_route(os.getpid()), settings.focus_command
    kinds = [*([step] for step in route.panes), route.tabs, [] if own else route.windows]
    usable = [next((step for step in steps if step.is_installed), None) for steps in kinds]
    ways = [f"the {step.way.kind} by {step.way.name}" for step in usable if step]
    ways += ["the window by alerts.focus_command"] * bool(own)
    lacking = [steps[0].way.program for steps, step in zip(kinds, usable, strict=True) if steps and not step]
    fix = (
        f"install {lacking[0]}" if lacking else "" if own or usable[-1] else "for the window, set alerts.focus_command"
    )
    if "KITTY_WINDOW_ID" in route.env and "KITTY_LISTEN_ON" not in route.env:
        fix = "for kitty's tabs, set listen_on and allow_remote_control in kitty.conf"
    finding = f"brings up {', then '.join(ways)}" if ways else "cannot bring up this terminal, so it opens another"
    yield Check("warn" if fix else "ok", "click", finding, fix)
    if os.environ.get("TMUX") and run_quietly("tmux", "show-options", "-sv", "focus-events") == "off\n":
        yield Check("warn", "tmux", "it does not say which pane you watch", "put `set -g focus-events on` in tmux.conf")
    try:
        yield Check("ok", "new terminal", shlex.join(terminal_command(settings)))
    except TerminalError as error:
        cause, _, fix = str(error).rpartition("; ")
        yield Check("warn", "new terminal", cause, fix)


def _service() -> Iterator[Check]:
    unit = paths.unit_file()
    if run_quietly("systemctl", "--user", "show", "--property=Version") is None:
        yield Check("warn", "unit", "no systemd user manager answers", "none is needed: golemctl starts the daemon")
    elif not unit.exists():
        yield Check("warn", "unit", "not installed", "golemctl service install")
    elif not Path(program := _started_program(unit.read_text())).exists():
        yield Check("FAIL", "unit", f"it starts {program}, which is gone", "golemctl service install")
    elif program != _started_program(unit_text()):
        yield Check("warn", "unit", f"it starts another installation, {program}", "golemctl service install")
    elif run_quietly("systemctl", "--user", "is-failed", unit.name) is not None:
        yield Check("FAIL", "unit", "it has failed", "see `journalctl --user -u golemd`, then restart it")
    else:
        yield Check("ok", "unit", str(unit))
    if is_lingering():
        yield Check("ok", "lingering", "on")
    else:
        yield Check("warn", "lingering", "off, so sessions end at your last logout", "loginctl enable-linger")


async def _scopes() -> list[Check]:
    """Say whether sessions get scopes and memory limits. A limit that is configured in vain is a failure."""
    try:
        limit = parse_memory_limit(load_config().sessions.memory_limit)
    except ConfigError:
        limit = 0
    verdict: Literal["warn", "FAIL"] = "FAIL" if limit else "warn"
    or_unset = ", or take sessions.memory_limit out" * bool(limit)
    try:
        controllers = (await manager_cgroup()).read("cgroup.controllers")
    except ManagerError as error:
        return [
            Check(verdict, "scopes", f"none, because {error}", f"for memory limits, log in under systemd{or_unset}")
        ]
    fix = f"boot with systemd.unified_cgroup_hierarchy=1 and without cgroup_disable=memory{or_unset}"
    if controllers is None:
        return [Check(verdict, "scopes", "none, because cgroup v2 is not mounted", fix)]
    scopes = Check("ok", "scopes", "the user manager can make one for each session")
    if b"memory" not in controllers.split():
        return [scopes, Check(verdict, "memory limits", f"none, because {NO_CONTROLLER}", fix)]
    return [scopes, Check("ok", "memory limits", f"{memory_size(limit)} a session" if limit else "available")]


def _phone() -> Iterator[Check]:
    try:
        if not (pairing := find_pairing()):
            yield Check("ok", "phone", "not set up")
            return
        from golemd.phone.checks import check_round_trip  # the HTTP client is slow to import

        warnings = trio.run(check_round_trip, pairing)
        yield Check("ok", "phone", f"{pairing.server} takes pushes, and a button's request comes back")
        yield from (Check("warn", "phone", *_cause_and_fix(warning)) for warning in warnings)
    except PhoneError as error:
        yield Check("FAIL", "phone", *_cause_and_fix(str(error)))
    if troubles := bridge_troubles():
        yield from (Check("FAIL", "bridge", *_cause_and_fix(trouble)) for trouble in troubles)
    elif is_bridge_running():
        yield Check("ok", "bridge", "running")
    else:
        fix = "`golemctl phone run`, or `golemctl service install` for good"
        if unit_path(PHONE_UNIT).exists():
            fix = "`systemctl --user start golemd-phone`; `journalctl --user -u golemd-phone` says why it ended"
        yield Check("warn", "bridge", "not running, so nothing is pushed", fix)


def _cause_and_fix(message: str) -> tuple[str, str]:
    cause, _, fix = message.rpartition("; ")
    return (cause, fix) if cause else (message, "")


def _started_program(unit: str) -> str:
    line = next((line for line in unit.splitlines() if line.startswith("ExecStart=")), "")
    with contextlib.suppress(ValueError, IndexError):
        return shlex.split(line.removeprefix("ExecStart="))[0].replace("%%", "%")
    return "nothing"
