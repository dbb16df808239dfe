"""Sessions of the stand-in that keeps an agent's files."""

import sys
from pathlib import Path

import trio

from golemd.protocol import messages
from tests.support.golem import PROGRAMS
from tests.support.system import PATIENCE


def install_talker(golem, agent):
    if not (program := golem.home / agent).exists():
        root, source = Path(__file__).parents[2], (PROGRAMS / "talker.py").read_text()
        program.write_text(f"#!{sys.executable} -S\nimport sys; sys.path.append({str(root)!r})\n{source}")
        program.chmod(0o755)
    return program


async def start_talker(golem, name, agent, *arguments, log=None):
    """Returns once it is idle."""
    program = install_talker(golem, agent)
    await golem.start(name, [program, *arguments], extra_env={b"LOG": log.encode()} if log else {})
    return await golem.reaches(name, "idle")


async def listed(golem, name, condition):
    """Returns the session once `condition` holds for it."""
    async with golem.client() as client:
        await client.send(messages.WatchInbox())
        with trio.move_on_after(PATIENCE):
            while True:
                for session in getattr(await client.receive(), "sessions", ()):
                    if session.name == name and condition(session):
                        return session
    raise AssertionError(f"{(await golem.sessions())[name]}\n{await golem.screen(name)}")


async def say(golem, name, text):
    """Does what `send --wait` does, without the time that golemctl takes to start."""
    async with golem.client() as client:
        await client.send(messages.Send(name, text, wait=True))
        with trio.fail_after(PATIENCE):
            replies = [await client.receive()]
            while not isinstance(replies[-1], messages.Failure) and len(replies) < 3:
                replies.append(await client.receive())
    assert isinstance(replies[-1], messages.Outcome), replies
    return replies[-1]
