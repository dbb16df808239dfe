"""Telling the daemon what state a session is in, from a script or a hook."""

import os
from collections.abc import Sequence
from typing import get_args

from golemd.client.blocking import Client
from golemd.client.errors import ClientError, RequestError
from golemd.paths import Locations
from golemd.protocol.plain import ReportedState
from golemd.protocol.text import readable

STATES = get_args(ReportedState)
_REPLY_SECONDS = 3  # a busy daemon must not lose the report, and a hung one must not hang a hook


def send_report(
    state: str, message: str, session: str | None = None, options: Sequence[str] = (), secret: bool = False
) -> None:
    """Report on `session`, or else on our own. Raises RequestError, but only if a session was named."""
    if not (target := session or readable(os.environb.get(b"GOLEMD_SESSION_ID", b""))):
        return
    report = {"type": "report", "session": target, "state": state, "message": message}
    try:
        with Client(Locations(), _REPLY_SECONDS) as client:
            client.request_plain(report | {"options": options, "secret": secret}, "done")
    except ClientError as error:
        if session and isinstance(error, RequestError):
            raise
