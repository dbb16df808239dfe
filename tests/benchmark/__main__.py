import argparse
import contextlib
import json
import lzma
import os
import resource
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from tests.benchmark.looks import slowest_looks
from tests.benchmark.subjects import Bare, Dtach, Golemd, Terminal, Tmux, helper
from tests.support.desktop import BUS_CONFIG
from tests.support.golem import GOLEMCTL, PROGRAMS

ROUNDS = 5
QUIET = "printf '$ '; exec cat"
DIALOG = r"\033[?25lDo you want to proceed?\n\033[36m❯ 1. Yes\033[0m\n  2. No\n"


def coloured_lines(count):
    path = FOLDER / f"lines-{count}"
    line = "\x1b[3{0}m{1:8} \x1b[1mcompiling\x1b[0m módulo_{1}.py → 漢字 \x1b[38;5;{2}m{3}\x1b[0m ✓\n"
    path.write_text("".join(line.format(n % 8, n, n % 256, "lorem ipsum " * 5) for n in range(count)))
    return path


def interleaved(subjects, measure, rounds=ROUNDS):
    """Each subject's results."""
    results = {subject.name: [] for subject in subjects}
    for _ in range(rounds):
        for subject in subjects:
            results[subject.name].append(measure(subject))
    return results


def report(label, figures, unit, against="tmux"):
    shown = ", ".join(f"{name} {value:.3g}" for name, value in figures.items())
    ratio = f"; {figures['golemd'] / figures[against]:.2f} times {against}" if against in figures else ""
    print(f"{label}: {shown} {unit}{ratio}", flush=True)


def medians(results):
    return {name: median(values) for name, values in results.items()}


def start():
    def first_output(terminal):
        """Let the shell go on to its command, and time that until the program's first output shows."""
        terminal.settle(0.2)
        started = time.perf_counter()
        terminal.type(b"\r")
        terminal.answer_until(b"STARTED")
        return 1000 * (time.perf_counter() - started)

    def by_command(subject):
        command = shlex.join(subject.command(program))
        with contextlib.closing(Terminal("sh", "-c", f"read x; {command}; read x")) as terminal:
            return first_output(terminal)

    def by_function(_):
        function = f'eval "$({GOLEMCTL} shell-init bash)"; echo DEFINED; read x; claude; read x'
        with contextlib.closing(Terminal("bash", "-c", f"PATH={FOLDER}/bin:$PATH; {function}")) as terminal:
            terminal.read_until(b"DEFINED")
            return first_output(terminal)

    program = "echo STARTED; exec cat"
    (FOLDER / "bin").mkdir()
    (FOLDER / "bin" / "claude").write_text(f"#!/bin/sh\n{program}\n")
    (FOLDER / "bin" / "claude").chmod(0o755)
    with Golemd(FOLDER) as golemd, Tmux(FOLDER) as tmux, Dtach(FOLDER) as dtach:
        figures = medians(interleaved([golemd, tmux, dtach, Bare()], by_command, 4 * ROUNDS))
        report("run to the first output", figures, "ms")
        figures = medians(interleaved([golemd], by_function, 4 * ROUNDS)) | {"tmux": figures["tmux"]}
        report("a shell function to the first output", figures, "ms")


def flood():
    lines = coloured_lines(200_000)
    megabytes = lines.stat().st_size / 1e6
    os.mkfifo(pipe := FOLDER / "pipe")

    def attached(subject):
        with contextlib.closing(subject.attached(f"read x; cat {lines}; echo FINISHED; read x")) as terminal:
            terminal.settle()
            started = time.perf_counter()
            terminal.type(b"\r")
            terminal.read_until(b"FINISHED")
            return megabytes / (time.perf_counter() - started)

    def detached(subject):
        subject.start(f"read x <{pipe}; cat {lines}; echo >{pipe}")
        pipe.write_text("\n")
        started = time.perf_counter()
        pipe.read_text()
        return megabytes / (time.perf_counter() - started)

    with Golemd(FOLDER) as golemd, Tmux(FOLDER) as tmux, Dtach(FOLDER) as dtach:
        report("flood, attached", medians(interleaved([golemd, tmux, dtach, Bare()], attached)), "MB/s")
        report("flood, detached", medians(interleaved([golemd, tmux], detached)), "MB/s")


def recorded_output(at_least):
    """A file with all that the recorded programs printed, repeated until it has that many bytes."""
    output = bytearray()
    for path in sorted(OPTIONS.recordings.glob("*.cast*")):
        lines = (lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()).splitlines()[1:]
        output += "".join(data for _, code, data in map(json.loads, lines) if code == "o").encode()
    (path := FOLDER / "frames").write_bytes(output * -(-at_least // len(output)))
    return path


def frames():
    output = recorded_output(15_000_000)
    # The queries stay in, and their replies are read and not echoed, as by an agent. The reset shows the last word.
    flooding = f"stty raw -echo; cat </dev/tty >/dev/null & cat {output}; printf '\\033cFLOOD-ENDED'; sleep 1; kill $!"

    def attached(subject):
        with contextlib.closing(subject.attached(f"read x; {flooding}")) as terminal:
            terminal.settle()
            started = time.perf_counter()
            terminal.type(b"\r")
            terminal.read_until(b"FLOOD-ENDED")
            return output.stat().st_size / 1e6 / (time.perf_counter() - started)

    with Golemd(FOLDER) as golemd, Tmux(FOLDER) as tmux, Dtach(FOLDER) as dtach:
        results = interleaved([golemd, tmux, dtach, Bare()], attached)
        report("flood of agents' frames, attached", medians(results), "MB/s")


def echo():
    def delays(subject):
        found = []
        with contextlib.closing(subject.attached("stty raw -echo; exec cat")) as terminal:
            terminal.settle()
            for _ in range(200):
                time.sleep(0.01)
                started = time.perf_counter()
                terminal.type(b"z")
                terminal.read_until(b"z")
                found.append(1000 * (time.perf_counter() - started))
        return found

    def beside_a_flood(subject):
        (running := FOLDER / "running").touch()
        subject.start(f"while [ -e {running} ]; do cat {lines}; done")
        found = delays(subject)
        running.unlink()
        time.sleep(0.5)
        return found

    lines = coloured_lines(20_000)
    with Golemd(FOLDER) as golemd, Tmux(FOLDER) as tmux, Dtach(FOLDER) as dtach:
        results = interleaved([golemd, tmux, dtach, Bare()], lambda subject: median(delays(subject)))
        report("key to echo, median", medians(results), "ms")
        results = interleaved([golemd, tmux], beside_a_flood)
        pooled = {name: sorted(delay for found in rounds for delay in found) for name, rounds in results.items()}
        report("key to echo beside a flood, p99", {name: v[len(v) * 99 // 100] for name, v in pooled.items()}, "ms")


def quiet():
    (FOLDER / "bus.conf").write_text(BUS_CONFIG.format(FOLDER / "bus"))
    os.environ["DBUS_SESSION_BUS_ADDRESS"] = f"unix:path={FOLDER}/bus"
    os.mkfifo(gate := FOLDER / "gate")
    with contextlib.ExitStack() as stack:
        piped = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        bus = helper(
            "dbus-daemon",
            f"--config-file={FOLDER}/bus.conf",
            "--nofork",
            "--print-address",
            stderr=subprocess.DEVNULL,
            **piped,
        )
        stack.enter_context(bus).stdout.readline()
        calls = stack.enter_context(helper("python", PROGRAMS / "notification_server.py", **piped)).stdout
        calls.readline()
        golemd, tmux = stack.enter_context(Golemd(FOLDER)), stack.enter_context(Tmux(FOLDER))
        for _ in range(200):
            golemd.start(QUIET), tmux.start(QUIET)
        time.sleep(12)
        report("200 quiet sessions", {s.name: 100 * s.cpu_share(10) for s in (golemd, tmux)}, "% of a core", None)
        report("200 quiet sessions", {s.name: s.megabytes() for s in (golemd, tmux)}, "MB")
        delays = []
        for _ in range(9):
            name = golemd.start(f"stty raw -echo opost; read x <{gate}; printf '{DIALOG}'; head -c1")
            time.sleep(0.5)
            gate.write_text("\n")
            started = time.perf_counter()
            while json.loads(calls.readline()).get("summary") != f"{name} needs you":
                pass
            delays.append(time.perf_counter() - started)
            subprocess.run([GOLEMCTL, "kill", name], check=True)
        report("dialog drawn to Notify, among 200", {"golemd": median(delays)}, "s")


def agents():
    recordings = sorted(OPTIONS.recordings.glob("*.cast*"))

    def measure(make):
        with make(FOLDER) as subject:
            player = f"exec {sys.executable} -S {Path(__file__).with_name('player.py')}"
            names = [subject.start(f"{player} {recordings[n % len(recordings)]} {n * 37 % 140}") for n in range(50)]
            time.sleep(5)
            before, started = (
                subject.cpu_seconds() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]),
                time.monotonic(),
            )
            for second in range(1, 16):
                for name in names if make is Tmux else ():
                    subject.ask("capture-pane", "-p", "-t", name)
                time.sleep(max(started + second - time.monotonic(), 0))
            after = subject.cpu_seconds() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            return 100 * (after - before) / (time.monotonic() - started)

    results = medians(interleaved([Golemd, Tmux], measure, OPTIONS.long_rounds))
    report("50 agents replayed, with capture-pane each second in tmux", results, "% of a core")


def history():
    lines, found = coloured_lines(10_000), {}
    with Golemd(FOLDER) as golemd, Tmux(FOLDER) as tmux:
        before = golemd.megabytes(), tmux.megabytes()
        for _ in range(20):
            golemd.start(f"cat {lines}; {QUIET}"), tmux.start(f"cat {lines}; {QUIET}")
        time.sleep(10)
        found["golemd"] = (golemd.megabytes() + golemd.stored_megabytes() - before[0]) / 20
        found["of which stored"], found["tmux"] = golemd.stored_megabytes() / 20, (tmux.megabytes() - before[1]) / 20
    report("a quiet session with 10,000 lines", found, "MB")


def run_time(*argv):
    started = time.perf_counter()
    subprocess.run(argv, stdout=subprocess.DEVNULL, check=True)
    return 1000 * (time.perf_counter() - started)


def scale():
    with Golemd(FOLDER) as golemd:
        empty, count = golemd.megabytes(), 0
        for target in (10, 100, 1000):
            for _ in range(target - count):
                golemd.start(QUIET)
            count = target
            time.sleep(12 if target > 10 else 5)
            if target > 10:
                cost = {"kB": 1024 * (golemd.megabytes() - empty) / count, "µs/s": 1e6 * golemd.cpu_share(10) / count}
                report(f"each of {count} quiet sessions", cost, "")
            pairs = [
                (run_time(GOLEMCTL, "ls"), run_time(sys.executable, "-c", "import typer, msgspec")) for _ in range(15)
            ]
            times = dict(zip(("golemd", "imports"), map(median, zip(*pairs, strict=True)), strict=True))
            report(f"ls of {count} sessions", times, "ms", "imports")


def looks():
    few, many = slowest_looks(12), slowest_looks(120)
    report("a look at ten times the rows, worst", {"golemd": max(many[name] / few[name] for name in few)}, "times")
    largest = slowest_looks(125)
    name = max(largest, key=largest.get)
    report(f"the slowest look at 250x125 ({name})", {"golemd": 1000 * largest[name]}, "ms")


ROWS = {row.__name__: row for row in (start, flood, frames, echo, quiet, agents, history, scale, looks)}
parser = argparse.ArgumentParser(prog="python -m tests.benchmark")
parser.add_argument("rows", nargs="*", help=f"any of {', '.join(ROWS)}")
parser.add_argument("--recordings", type=Path, default=Path(__file__).parents[1] / "recordings")
parser.add_argument("--long-rounds", type=int, default=3, help="for the agents row")
OPTIONS = parser.parse_args()
OPTIONS.recordings = OPTIONS.recordings.absolute()
with tempfile.TemporaryDirectory(prefix="golem-", dir="/dev/shm") as name:
    FOLDER, path = Path(name), os.environ["PATH"]
    os.environ.clear()
    os.environ.update(PATH=path, HOME=name, XDG_RUNTIME_DIR=name, LANG="C.UTF-8", TERM="xterm-256color")
    for row in OPTIONS.rows or ROWS:
        ROWS[row]()
