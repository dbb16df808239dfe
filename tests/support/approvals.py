"""Approving one of two look-alike dialogs over and over, while they are replaced and the daemon is killed."""

import contextlib
import json
import math
import random
import threading
import time
from collections import Counter, defaultdict

import trio

from golemd.client import ClientError, Golem

GAP_SECONDS = 0.1


async def approve_look_alikes(golem, kinds, is_enough, *, hesitation=0.0, seconds_between_kills=math.inf):
    """Runs a look_alikes program for each tuple of arguments in `kinds`, until `is_enough(counts)`.

    Returns counts of what the programs took and of the answers' outcomes, and for each approval that went astray
    how long the dialog that took it had been up.
    """
    sessions = {f"s{number}": quirks for number, quirks in enumerate(kinds)}
    for name, quirks in sessions.items():
        await golem.start_program(name, "look_alikes", golem.home / name, *quirks)
    outcomes, done, kills = defaultdict(list), threading.Event(), 0

    def approve(name):
        client, chance = Golem(golem.locations.socket), random.Random(name)
        while not done.is_set():
            with contextlib.suppress(ClientError):
                if not (prompt := client.wait(name, "blocked", timeout=3).prompt):
                    continue
                if "/tmp/" not in prompt.context:
                    client.wait_until_ready(name, past_prompt=prompt.id, timeout=3)
                    continue
                time.sleep(chance.uniform(0, hesitation))  # so that answers fall on the moment of replacement too
                codes = outcomes[name, prompt.context.split("\n")[-1].strip()]
                try:
                    client.answer(name, "Allow once", prompt=prompt.id)
                    codes.append("confirmed")
                except ClientError as error:
                    codes.append(getattr(error, "code", "failed"))

    async with trio.open_nursery() as tasks:
        for name in sessions:
            tasks.start_soon(trio.to_thread.run_sync, approve, name)
        next_kill = trio.current_time() + seconds_between_kills
        while not is_enough(_tally(golem.home, sessions, dict(outcomes))[0]):
            await trio.sleep(1)
            if trio.current_time() > next_kill:
                with contextlib.suppress(ClientError):
                    await golem.kill_daemon()
                    kills += 1
                await golem.ctl("ls")
                next_kill = trio.current_time() + seconds_between_kills
        done.set()
    counts, ages = _tally(golem.home, sessions, outcomes)
    return counts + Counter(kills=kills), ages


def _tally(folder, sessions, outcomes):
    counts, ages, taken = Counter(), [], set()
    kind = {name: "staying" if "stays" in quirks else "replaced" for name, quirks in sessions.items()}
    for path in filter(lambda path: path.exists(), (folder / name for name in sessions)):
        for command, option, age in map(json.loads, path.read_text().splitlines()):
            counts[f"{kind[path.name]}: taken"] += 1
            if option == "Allow once" and set(outcomes.get((path.name, command), ())) - {"refused"}:
                taken.add((path.name, command))
            else:
                counts["wrong" if age > GAP_SECONDS else "in gap"] += 1
                ages.append(age)
    for (name, command), codes in outcomes.items():
        counts.update(f"{kind[name]}: {code}" for code in codes)
        counts["confirmed but not taken"] += "confirmed" in codes and (name, command) not in taken
    return counts, ages
