"""Which ssh agent this terminal has. In tmux that can change, when a new login attaches to it."""

import math
import os
import time

from golemctl.attach.tmux import TmuxWindow

_CHECK_SECONDS = 3


class AgentWatch:
    def __init__(self, window: TmuxWindow) -> None:
        self.check_at = math.inf  # when to call `renewed`
        self._window, self._own = window, os.environb.get(b"SSH_AUTH_SOCK")
        self._told: bytes | None = None

    def find(self) -> bytes | None:
        self._told = self._own if not self._own or _exists(self._own) else self._window.ssh_agent()
        return self._told

    def begin(self) -> None:
        """Check from now on, since a hidden pane hears nothing of a new login."""
        if self._own and self._window.is_known:
            self.check_at = time.monotonic() + _CHECK_SECONDS

    def renewed(self) -> bytes | None:
        """Return the agent that has taken the place of one that is gone."""
        self.begin()
        if (told := self._told) and _exists(told):
            return None
        return agent if (agent := self.find()) != told else None


def _exists(path: bytes) -> bool:
    return os.access(path, os.F_OK)
