"""The long ordeals, with figures: `python -m tests.soak [crashes] [cycles] [hostile] [approvals] [gap]`.

`--kills N` and `--seed N` are for `crashes`.
"""

import argparse
import contextlib
import os
import shutil
import statistics
import tempfile
import time
from functools import partial
from pathlib import Path

import trio

from golemd.protocol import messages
from tests.support import ordeals
from tests.support.approvals import approve_look_alikes
from tests.support.golem import Golem
from tests.support.kills.ordeal import Kills
from tests.support.programs.hostile import KINDS
from tests.support.system import memory_kb

ALWAYS_SHOWN = ("wrong", "in gap", "confirmed but not taken")
# Megabytes, and the seconds after which it is stopped if it has not finished.
HOSTILE = dict.fromkeys(KINDS, (1000, 3)) | {"yes": (10**6, 60), "one line": (100, 60), "links": (2.5, 60)}


@contextlib.asynccontextmanager
async def world():
    home = Path(tempfile.mkdtemp(prefix="golem-", dir="/dev/shm"))
    async with trio.open_nursery() as nursery:
        golem = Golem(home, nursery)
        try:
            yield golem
        except Exception as error:
            error.add_note(f"the logs are in {home}")
            raise
        finally:
            await golem.clean_up()
    shutil.rmtree(home)


async def crashes(golem, kills, seed):
    ordeal, started, next_report = Kills(golem, seed), time.monotonic(), 50

    def report_progress(counts):
        nonlocal next_report
        if counts["kills"].total() >= next_report:
            next_report += 50
            print(f"{counts['kills'].total()} kills in {time.monotonic() - started:.0f} s", flush=True)

    await ordeal.run(kills, report_progress)
    print(f"seed {seed}, {time.monotonic() - started:.0f} s: nothing lost, doubled or leaked")
    for what, counts in ordeal.counts.items():
        print(f"{what}: {counts.total():,} ({', '.join(f'{kind}: {count:,}' for kind, count in counts.items())})")


async def cycles(golem):
    print(f"1,000 cycles: no descriptor or zombie left, {await ordeals.start_and_exit(golem, 1000)} kB of growth")


async def approvals(golem):
    os.environ.clear()
    os.environ.update(golem.env)  # a client that finds the daemon dead starts the next
    kinds = [("stays",), ("stays", "digits"), *[(), ("digits",)] * 10]
    counts, ages = await approve_look_alikes(
        golem, kinds, lambda counts: counts["replaced: taken"] >= 2000, hesitation=0.5, seconds_between_kills=20
    )
    report_approvals(counts, ages)


async def gap(golem):
    counts, ages = await approve_look_alikes(golem, [("races",)] * 8, lambda counts: counts["replaced: taken"] >= 500)
    report_approvals(counts, ages)


def report_approvals(counts, ages):
    print(*(f"{what}: {counts[what]}" for what in sorted({*counts, *ALWAYS_SHOWN})), sep="\n")
    if ages:
        median, most = 1000 * statistics.median(ages), 1000 * max(ages)
        print(f"a dialog that took another's key had been up for {median:.2f} ms (median), at most {most:.2f} ms")
    assert not counts["wrong"]


async def hostile(golem):
    await golem.start("calm", "stty raw -echo; echo ready; cat")
    await golem.shows("calm", "ready")
    pid = (await golem.status()).pid
    print("| Another session | Echo, median | p99 | Slowest | Daemon's memory, at most |")
    async with golem.client() as calm:
        await calm.request(messages.Attach("calm", messages.Viewer()), messages.Attached)
        await calm.receive()

        async def measure(label, is_over):
            delays, peak = [], 0
            while not (delays and is_over()):
                started = time.perf_counter()
                await calm.send(messages.Input(b"\r"))
                while not isinstance(await calm.receive(), messages.Output):
                    pass
                delays.append(1000 * (time.perf_counter() - started))
                peak = max(peak, memory_kb(pid))
                await trio.sleep(0.01)
            median, p99 = statistics.median(delays), sorted(delays)[len(delays) * 99 // 100]
            print(f"| {label} | {median:.1f} ms | {p99:.0f} ms | {max(delays):.0f} ms | {peak // 1024} MB |")
            await golem.request(messages.Kill("other"))
            await golem.request(messages.Remove("other"))

        for kind, (megabytes, seconds) in HOSTILE.items():
            finished, end = golem.home / "finished", time.monotonic() + seconds
            finished.unlink(missing_ok=True)
            await golem.start_program("other", "hostile", kind, str(megabytes))
            await measure(kind, lambda finished=finished, end=end: finished.exists() or time.monotonic() > end)
        await golem.start("other", "seq -f '%0100g' 10000; sleep 600")
        await golem.shows("other", "10000")
        async with trio.open_nursery() as storm:
            storm.start_soon(ordeals.resize_storm, golem, "other", 20_000)
            await measure("resize storm", lambda: not storm.child_tasks)


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ordeals", nargs="*")
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    known = {"crashes": partial(crashes, kills=given.kills, seed=given.seed)}
    known |= {ordeal.__name__: ordeal for ordeal in (cycles, hostile, approvals, gap)}
    for ordeal in [known.get(name) or parser.error(f"there is no ordeal {name}") for name in given.ordeals or known]:
        async with world() as golem:
            await ordeal(golem)


if __name__ == "__main__":
    trio.run(main)
