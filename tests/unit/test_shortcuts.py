import shlex
import sys

import pytest

from golemctl import reporting, starting
from golemctl.app import run_command
from golemctl.commands import report, run
from golemctl.shortcuts import find_shortcut


@pytest.fixture
def calls(monkeypatch):
    """What `run` and `report` were asked to do, by either way of reading the command line."""
    made = []

    def start_program(program, *, detach):
        made.append((program._replace(extra_env=program.extra_env or {}), detach))

    def send_report(state, message, session=None, options=(), secret=False):
        made.append((state, message, session, list(options), secret))

    for module in (starting, run):
        monkeypatch.setattr(module, "start_program", start_program)
    for module in (reporting, report):
        monkeypatch.setattr(module, "send_report", send_report)
    return made


@pytest.mark.parametrize(
    "line",
    [
        "run claude",
        "run claude -d -n x --help -- y",
        "run -- -d",
        "run -- -- x",
        "run -d -d --detach -- sh -c 'a b' ''",
        "run -n a --name b -d git log",
        "run -n caf\udce9 caf\udce9",
        pytest.param(f"run {'-d ' * 1500} x", id="many flags"),
        "report idle",
        "report blocked 'Go on? caf\udce9'",
    ],
)
def test_a_shortcut_means_what_typer_takes_it_to_mean(calls, monkeypatch, line):
    find_shortcut(words := shlex.split(line))()
    monkeypatch.setattr(sys, "argv", ["golemctl", *words])
    run_command()
    by_shortcut, by_typer = calls
    assert by_shortcut == by_typer


@pytest.mark.parametrize(
    "line",
    [
        *("", "run", "run --", "run -d", "run -n", "run -n a", "run -n -d x", "run -dn a x", "run --help", "run ''"),
        *("run -d --cwd / x", "--host h run x", "attach h:a", "attach -r", "attach a b", "attach a --help"),
        *("report", "report busy", "report idle -h", "report idle a b", "report idle --secret"),
    ],
)
def test_other_forms_and_all_mistakes_are_left_to_typer(line):
    assert find_shortcut(shlex.split(line)) is None
