"""Which ssh agent this terminal has. In tmux that can change, when a new login attaches to it."""

import math
import os
import time

from golemctl.attach.tmux import TmuxWindow

_CHECK_SECONDS = 5


class AgentWatch:
    def __init__(self, window: TmuxWindow) -> None:
        self.check_at = math.inf  # when to call `renewed`
        self._window, self._own = window, os.environb.get(b"SSH_AUTH_SOCK")
        self._latest: bytes | None = None  # of tmux's clients, when that was last asked

    def find(self) -> bytes | None:
        self._latest = self._window.ssh_agent() if self._own else None
        return self._own if self._own and os.access(self._own, os.F_OK) else self._latest

    def begin(self) -> None:
        """Check from now on, since a hidden pane hears nothing of a new login."""
        if self._own and self._window.is_known:
            self.check_at = time.monotonic() + _CHECK_SECONDS

    def renewed(self) -> bytes | None:
        """Return the agent of a login that has attached to tmux since the last check."""
        self.begin()
        if (latest := self._window.ssh_agent()) in (None, self._latest):
            return None
        self._own = self._latest = latest
        return latest
