"""Pressing raw keys, and the ones that interrupt a turn."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import trio

from golemd.detect.evidence.observation import Observation
from golemd.errors import SessionError
from golemd.protocol.keys import Key, parse_key
from golemd.sessions.input.origin import Origin
from golemd.sessions.input.typist import Announce, Typist, take_over
from golemd.sessions.input.worker import deliver_interrupt
from golemd.timing import TIMING

if TYPE_CHECKING:
    from golemd.sessions.session import Session

_CTRL_C = Key("c", ctrl=True)


async def press_keys(session: "Session", origin: Origin, keys: Sequence[Key], announce: Announce) -> None:
    """Returns once the program has read them all. Raises SessionError."""
    async with take_over(session, origin, announce) as typist:
        for index, key in enumerate(keys):
            if index:
                await _pause_after(keys[index - 1])
            await _look_and_press(typist, key)
            if not await typist.until_read(TIMING.key_read):
                raise typist.failure(f"the program has not read key {index + 1} yet, and will when it next reads")


async def interrupt(session: "Session", origin: Origin, announce: Announce) -> bool:
    """Returns whether there was anything to stop. Raises SessionError."""
    gate, memory = session.input, session.tracker.memory
    origin.check_may_type(session)
    if gate.typist and not gate.typist.is_interrupting:
        gate.typist.abort()
    async with take_over(session, origin, announce) as typist:
        typist.is_interrupting = True
        await typist.look()
        keys = [parse_key(name) for name in memory.profile.interrupt] if memory.profile else []
        if memory.profile and _CTRL_C in (keys := keys or [_CTRL_C]):
            await trio.sleep_until(gate.last_interrupt + TIMING.double_ctrl_c)
        # A turn that was only just sent, or is only just over, does not show in the state yet.
        await typist.until(lambda _: _is_busy(session) or _is_idle(session), TIMING.turn_start)
        if not _is_busy(session):
            return False
        prompt, gate.last_interrupt = session.prompt, trio.current_time()
        try:
            await _press_to_stop(typist, keys or [_CTRL_C])

            def has_stopped(_: Observation) -> bool:
                return gate.stance == "ready" or (gate.stance == "asking" and session.prompt != prompt)

            if not await typist.until(has_stopped, TIMING.confirm):
                raise typist.failure(f"it is still {session.state}")
        except SessionError:
            if not (session.has_exited and typist.has_typed):
                raise
        if gate.turn:
            gate.turn.end()
        return True


async def _press_to_stop(typist: Typist, keys: list[Key]) -> None:
    session = typist.session
    if session.worker:
        if session.prompt:
            typist.origin.check_may_answer(session)
        await deliver_interrupt(typist, session.worker)
        return
    for index, key in enumerate(keys):
        if index:
            await _pause_after(keys[index - 1])
            await typist.look()
            if session.tracker.verdict.state == "idle":
                return
        await _look_and_press(typist, key)


def _is_busy(session: "Session") -> bool:
    return session.state != "idle" and session.tracker.verdict.state != "idle"


def _is_idle(session: "Session") -> bool:
    return session.state == session.tracker.verdict.state == "idle" and not session.input.is_in_turn


async def _look_and_press(typist: Typist, key: Key) -> None:
    session = typist.session
    await typist.look()
    if session.input.question and not typist.origin.may_answer(session):
        if typist.has_typed:
            raise typist.failure("a prompt opened that is the user's to answer, so the other keys were not pressed")
        typist.origin.check_may_answer(session)
    typist.press(key)


async def _pause_after(key: Key) -> None:
    await trio.sleep(TIMING.after_esc if key.name == "esc" else TIMING.between_keys)
