"""How much of a session's output to take at once, so that no session holds up the others."""

import math

from golemd.timing import TIMING

SMALLEST_BYTES = 128
_USUAL_BYTES = 4096
_FLOOD_BYTES = 64 * 1024


class Portion:
    def __init__(self) -> None:
        self._size = _USUAL_BYTES
        self._slow_at = self._last = -math.inf

    @property
    def costliness(self) -> int:
        """How many times slower than usual this output is to deal with."""
        return _USUAL_BYTES // self._size

    def size(self, is_flood: bool) -> int:
        """A flood's lines are cheap, but what follows them in one portion might not be."""
        return _FLOOD_BYTES if is_flood and self._last - self._slow_at > TIMING.slow_output else self._size

    def note(self, started: float, ended: float) -> None:
        """Output can be slow to deal with, as queries are."""
        self._last = ended
        if ended - started > 20 * TIMING.fair_share:
            self._slow_at = ended
        wanted = self._size // 2 if ended - started > 2 * TIMING.fair_share else self._size * 5 // 4
        self._size = min(max(wanted, SMALLEST_BYTES), _USUAL_BYTES)
