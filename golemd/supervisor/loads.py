"""The memory and CPU that sessions use, for a dashboard."""

from collections.abc import Iterable

import trio

from golemd.protocol.model import Load
from golemd.sessions.scope import Scope
from golemd.sessions.session import Session

_READINGS_IN_ONE_GO = 50
_SIGNIFICANT_BITS = 7  # of memory, so that a session at rest seldom has a new figure


class LoadMeter:
    def __init__(self) -> None:
        self._last: dict[Scope, tuple[float, float]] = {}  # when it was read, and its CPU seconds then

    async def read(self, sessions: Iterable[Session]) -> dict[str, Load]:
        """Return the loads by session id, with the CPU that was used since the last call."""
        before, self._last, loads = self._last, {}, {}
        for count, (key, scope) in enumerate([(each.id, each.scope) for each in sessions if each.scope], 1):
            if usage := scope.cgroup.usage():
                now, percent = trio.current_time(), None
                if scope in before:
                    then, cpu_seconds = before[scope]
                    percent = round(100 * (usage.cpu_seconds - cpu_seconds) / (now - then))
                self._last[scope] = now, usage.cpu_seconds
                dropped = max(usage.memory.bit_length() - _SIGNIFICANT_BITS, 0)
                loads[key] = Load(usage.memory >> dropped << dropped, percent)
            if count % _READINGS_IN_ONE_GO == 0:
                await trio.lowlevel.checkpoint()
        return loads
