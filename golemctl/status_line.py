"""`ls --format`: one line for a status bar."""

import html
import re
from collections.abc import Sequence

import msgspec

from golemctl.output import WRONG_USAGE, CommandError
from golemd.protocol.model import SessionInfo
from golemd.protocol.text import one_line


def status_line(template: str, sessions: Sequence[SessionInfo]) -> str:
    waiting = [session for session in sessions if session.needs_you]
    values = {state: str(sum(s.state == state for s in sessions)) for state in ("blocked", "working", "idle", "exited")}
    values |= {"needs_you": str(len(waiting)), "total": str(len(sessions)), "names": " ".join(s.name for s in waiting)}
    values["muted"] = str(sum(session.muted_until is not None for session in sessions))
    short = " ".join([s.name for s in waiting[:3]] + [f"+{len(waiting) - 3}"] * (len(waiting) > 3))
    at_work = f"{values['working']} working" if values["working"] != "0" else ""
    if template == "tmux":
        muted = f"{values['muted']} muted" if values["muted"] != "0" else ""
        return " ".join(filter(None, (short and f"#[reverse] {short.replace('#', '##')} #[noreverse]", at_work, muted)))
    if template == "waybar":
        lines = (f"{s.name}: {one_line(s.prompt.question, 100) if s.prompt else s.state}" for s in sessions)
        kind = "blocked" if values["blocked"] != "0" else "unseen" if waiting else "working" if at_work else "idle"
        shown = {"text": html.escape(short or at_work), "tooltip": html.escape("\n".join(lines)), "class": kind}
        return msgspec.json.encode(shown).decode()
    wanted = re.findall(r"\{(\w*)\}", template)
    if not wanted or not values.keys() >= set(wanted):
        fields = " ".join(f"{{{name}}}" for name in values)
        raise CommandError(f"--format {template!r} is not tmux, waybar, or text with any of {fields}", WRONG_USAGE)
    return re.sub(r"\{(\w*)\}", lambda field: values[field[1]], template)
