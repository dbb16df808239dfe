"""Approving one of two look-alike dialogs over and over, while they are replaced and the daemon is killed."""

import contextlib
import json
import threading
from collections import Counter

import trio

from golemd.client import ClientError, Golem

GAP_SECONDS = 0.1


async def approve_look_alikes(golem, count, sessions=16, seconds_between_kills=20):
    """Returns counts: of approvals `taken`, `wrong` and `in gap`, and of the outcomes of answers."""
    kinds = [("digits",) * (n % 2) + ("stays",) * (n < 2) for n in range(sessions)]
    for number, quirks in enumerate(kinds):
        await golem.start_program(f"s{number}", "look_alikes", golem.home / f"s{number}", *quirks)
    outcomes, done, counts = {}, threading.Event(), Counter()

    def approve(name):
        client = Golem(golem.locations.socket)
        while not done.is_set():
            prompt = None
            try:
                prompt = client.wait(name, "blocked", timeout=3).prompt
                if prompt and "/tmp/" in prompt.context:
                    client.answer(name, "Allow once", prompt=prompt.id)
                    outcomes.setdefault((name, prompt.context.split("\n")[-1].strip()), []).append("confirmed")
                elif prompt:
                    client.wait_until_ready(name, past_prompt=prompt.id, timeout=3)
            except ClientError as error:
                if prompt and "/tmp/" in prompt.context:
                    key = (name, prompt.context.split("\n")[-1].strip())
                    outcomes.setdefault(key, []).append(getattr(error, "code", "failed"))

    def taken(names):
        paths = (golem.home / name for name in names)
        return [(p.name, *json.loads(line)) for p in paths if p.exists() for line in p.read_text().splitlines()]

    names = [f"s{number}" for number in range(sessions)]
    async with trio.open_nursery() as tasks:
        for name in names:
            tasks.start_soon(trio.to_thread.run_sync, approve, name)
        next_kill = trio.current_time() + seconds_between_kills
        while len(taken(names[2:])) < count:
            await trio.sleep(0.2)
            if trio.current_time() > next_kill:
                with contextlib.suppress(ClientError):
                    await golem.kill_daemon()
                    counts["kills"] += 1
                await golem.ctl("ls")
                next_kill = trio.current_time() + seconds_between_kills
        done.set()
    return counts + _tally(taken(names[2:]), outcomes, staying=names[:2])


def _tally(taken, outcomes, staying):
    counts = Counter()
    for name, command, option, age in taken:
        counts["taken"] += 1
        if (name, command) not in outcomes or option != "Allow once":
            counts["wrong" if age > GAP_SECONDS else "in gap"] += 1
            meant = command.replace("/ tmp", "/tmp")
            counts["astray but confirmed"] += "confirmed" in outcomes.get((name, meant), ())
    for (name, _), codes in outcomes.items():
        counts.update(f"{'staying' if name in staying else 'replaced'}: {code}" for code in codes)
    return counts
