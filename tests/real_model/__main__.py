"""A worker against real servers: `python -m tests.real_model FOLDER [chat] [responses] [messages] [ollama]`.

The model is poor. It has a few tries to reply and to make a call; beyond that, the worker must cope with whatever it
says. This needs micromamba, and fetches the servers and the model into FOLDER the first time.
"""

import json
import sys
import time
from pathlib import Path

import trio

from golemd.protocol import messages, ui
from tests.real_model import servers
from tests.soak import world
from tests.support.golem import GOLEMCTL

TARGETS = {
    "chat": (servers.llama, "openai:smol"),
    "responses": (servers.llama, "openai-responses:smol"),
    "messages": (servers.llama, "anthropic:smol"),
    "ollama": (servers.ollama, "openai:smol"),
}
WORKER_FILE = "---\ntools: [shell]\nmax_output_tokens: 150\n---\nYou are a helpful assistant."
TURN_SECONDS = 600
TRIES = 5


class Session:
    def __init__(self, golem):
        self.golem = golem

    @property
    def conversation(self):
        return json.loads(next((self.golem.base / ".local/state").rglob("conversations/*.json")).read_bytes())

    async def settles(self):
        waiting = await self.golem.spawn(GOLEMCTL, "wait", "w", "--timeout", str(TURN_SECONDS))
        assert await waiting.wait() == 0, await self.golem.screen("w")
        return (await self.golem.sessions())["w"]

    async def turn(self, message, answer="no"):
        """Send a message, answer each approval, and return the session once it is idle."""
        await self.golem.ctl("send", "w", message)
        while (session := await self.settles()).state == "blocked":
            await self.golem.ctl("answer", "w", answer)
        assert session.state == "idle", await self.golem.screen("w")
        return session

    async def start_streaming(self, template, at_least):
        """Send a message until the reply to one has that many pieces. A reply may be empty, or only a call."""
        for number in range(5, 5 + TRIES):
            with trio.fail_after(TURN_SECONDS):
                if await self._streams(template.format(number), at_least):
                    return
        raise AssertionError("the model never gave a reply in pieces")

    async def _streams(self, message, at_least):
        """Send a message, and return True once that many pieces of text have come, or False if the turn ends first."""
        async with self.golem.client() as client:
            await client.send(messages.WatchWorker("w"))
            count, has_begun, was_asked = 0, False, False
            await self.golem.ctl("send", "w", message)
            while count < at_least:
                match (await client.receive()).event:
                    case ui.ChatMessage(role="user", text=text):
                        count, has_begun = 0, text == message
                    case ui.ChatMessage(partial=True) if has_begun:
                        count += 1
                    case ui.ApprovalRequest() if has_begun:
                        await self.golem.ctl("answer", "w", "no")
                    case ui.WorkerStatus(busy=True) if has_begun:
                        was_asked = True
                    case ui.InputRequest(question="") if was_asked:
                        return False
        return True


async def streamed_reply(session):
    await session.start_streaming("What is the capital of France, in {} words?", at_least=2)
    await session.settles()
    assert session.conversation["usage"]["output"] > 0
    return (await session.golem.ctl("last", "w"))[:60].strip()


async def approved_call(session):
    for tries in range(1, TRIES + 1):
        made = session.golem.home / f"made{tries}"
        await session.turn("/clear")  # the model would repeat its earlier mistakes
        await session.golem.ctl("send", "w", f'Call the shell tool with the command "touch made{tries}".')
        while (now := await session.settles()).state == "blocked":
            is_right = now.prompt.context == f"$ touch made{tries}" and not made.exists()
            await session.golem.ctl("answer", "w", "yes" if is_right else "no")
        if made.exists():
            assert "Yes" in [entry["answer"] for entry in await session.golem.ctl_json("history")]
            return f"at try {tries}"
    raise AssertionError("the model never made the call")


async def interruption(session):
    await session.start_streaming("Tell me a long story about {} dragons.", at_least=3)
    started = time.monotonic()
    await session.golem.ctl("interrupt", "w")
    await session.settles()
    assert "[Interrupted]" in await session.golem.screen("w")
    return f"idle after {time.monotonic() - started:.1f} s"


async def restart(session):
    before = session.conversation["entries"]
    await session.golem.ctl("kill", "w")
    await session.golem.ctl("restart", "w")
    await session.turn("And the capital of Italy?")
    after = session.conversation["entries"]
    assert after[: len(before)] == before and any(entry["type"] == "model" for entry in after[len(before) :])
    return f"{len(before)} messages kept"


async def full_context(session):
    notes, task = [], session.conversation["entries"][0]["text"]
    for day in range(1, 20):
        log = " ".join(f"On day {day}, ship {ship} brought {day * ship} sacks of grain." for ship in range(1, 21))
        error = (await session.turn(f"{log} Which day was that?")).error or ""
        if "OLLAMA_CONTEXT_LENGTH" in error:
            notes.append(f"the dropped start noticed at message {day}")
            await session.turn(f"/set context_tokens {servers.CONTEXT_TOKENS}")
        else:
            assert not error or "output limit" in error or "empty reply" in error, error
        if any(entry.get("kind") == "summary" for entry in session.conversation["entries"]):
            break
    else:
        raise AssertionError("it was never compacted")
    await session.turn("Say hello.")
    entries = session.conversation["entries"]
    assert (entries[0]["text"], entries[-1]["type"]) == (task, "model")
    assert "Compacted from about" in await session.golem.screen("w", history=True)
    return ", ".join([*notes, f"compacted at message {day}"])


async def try_target(name, url, model):
    async with world() as golem:
        golem.env |= {"OPENAI_BASE_URL": f"{url}/v1", "ANTHROPIC_BASE_URL": url}
        golem.env |= {"OPENAI_API_KEY": "dummy", "ANTHROPIC_API_KEY": "dummy"}
        (golem.home / "small.worker").write_text(WORKER_FILE)
        await golem.ctl("worker", "small.worker", "--model", model, "--max-steps", "4", "-n", "w", "-d")
        for step in (streamed_reply, approved_call, interruption, restart, full_context):
            try:
                print(f"{name:10}{step.__name__:16}ok: {await step(Session(golem))}", flush=True)
            except Exception:
                print(await golem.screen("w", history=True))
                raise


def main():
    if len(sys.argv) < 2 or set(sys.argv[2:]) - set(TARGETS):
        sys.exit(__doc__)
    folder = Path(sys.argv[1]).absolute()
    folder.mkdir(parents=True, exist_ok=True)
    for name in sys.argv[2:] or TARGETS:
        serve, model = TARGETS[name]
        with serve(folder) as url:
            trio.run(try_target, name, url, model)


if __name__ == "__main__":
    main()
