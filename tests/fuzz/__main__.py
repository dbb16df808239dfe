"""Coverage-guided fuzzing of one target: `pip install atheris; python -m tests.fuzz TARGET FOLDER [--seconds 600]`.

The run goes on after a finding, and keeps the shortest input of each kind in FOLDER/findings. All times are CPU time,
so a busy machine neither shortens the run nor makes an input seem to hang. `--repeat FILE` runs one input again.
"""

import argparse
import os
import random
import re
import resource
import shutil
import signal
import sys
import tempfile
import time
import traceback
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["golemd", "golemctl"]):
    from tests.fuzz.mutation import mutate
    from tests.fuzz.targets import TARGETS

_SECONDS_FOR_AN_INPUT = 5


class TooSlow(BaseException):
    """No parser's `except` catches this."""


class Run:
    def __init__(self, name, folder, scratch, seconds):
        self._name, self._folder, self._scratch, self._seconds = name, folder, scratch, seconds
        self._target, self._started = TARGETS[name], time.process_time()
        self._inputs, self._shortest = 0, {}

    def start(self):
        """Fuzz until the time is used up, and then end the process."""
        for part in ("corpus", "findings"):
            (self._folder / part).mkdir(parents=True, exist_ok=True)
        for number, seed in enumerate(self._target.inputs(self._scratch)):
            (self._folder / "corpus" / f"seed-{number}").write_bytes(seed)
        signal.signal(signal.SIGPROF, _give_up)
        limit = int(time.process_time() + self._seconds) + 60  # for a hang in compiled code, which sees no signal
        resource.setrlimit(resource.RLIMIT_CPU, (limit, limit))
        options = [f"-max_len={self._target.max_bytes}", f"-artifact_prefix={self._folder}/findings/"]
        options += ["-timeout=1000000", "-report_slow_units=1000000", "-verbosity=0"]  # its own limits are in wall time
        options += ["-entropic_scale_per_exec_time=1"]  # or a few long inputs would take all the time
        atheris.Setup(["fuzz", str(self._folder / "corpus"), *options], self._try, custom_mutator=self._mutate)
        atheris.Fuzz()

    def _mutate(self, data, max_bytes, seed):
        chance = random.Random(seed)
        if chance.random() < 0.4:
            return atheris.Mutate(data, max_bytes)
        return mutate(data, self._target.tokens, chance)[:max_bytes]

    def _try(self, data):
        self._inputs += 1
        try:
            signal.setitimer(signal.ITIMER_PROF, _SECONDS_FOR_AN_INPUT)
            self._target.check(data, self._scratch)
        except (Exception, TooSlow) as error:  # noqa: BLE001 (whatever escapes is the finding)
            signal.setitimer(signal.ITIMER_PROF, 0)
            self._keep(data, error)
        signal.setitimer(signal.ITIMER_PROF, 0)
        if (used := time.process_time() - self._started) >= self._seconds:
            counts = f"{used:.0f} s of CPU, {self._inputs} inputs, {len(self._shortest)} findings"
            print(f"{self._name}: {counts}", *self._shortest, flush=True)
            shutil.rmtree(self._scratch)
            os._exit(bool(self._shortest))  # libFuzzer has no way to be asked to stop

    def _keep(self, data, error):
        frames = traceback.extract_tb(error.__traceback__)
        ours = [frame for frame in frames if re.search(r"/(golemd|golemctl|tests)/", frame.filename)]
        last = [frame for frame in ours if frame.name not in ("_give_up", "assert_plain")][-1]
        kind = f"{type(error).__name__}-{Path(last.filename).stem}-{last.lineno}"
        if len(data) < self._shortest.get(kind, sys.maxsize):
            self._shortest[kind] = len(data)
            (self._folder / "findings" / kind).write_bytes(data)
            report = "".join(traceback.format_exception(error, limit=-8))
            (self._folder / "findings" / f"{kind}.txt").write_text(report, errors="backslashreplace")


def _give_up(*_):
    raise TooSlow


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("folder", type=Path, nargs="?", help="for the corpus and the findings")
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--repeat", type=Path, metavar="FILE")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="golem-fuzz-", dir="/dev/shm") as scratch:
        if given.repeat:
            TARGETS[given.target].check(given.repeat.read_bytes(), Path(scratch))
        else:
            folder = given.folder or parser.error("give a folder")
            Run(given.target, folder, Path(scratch), given.seconds).start()


main()
