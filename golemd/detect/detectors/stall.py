"""The last resort: a program that looked interactive and then fell silent is taken to be waiting."""

from golemd.detect.detectors.question import is_prompt_like
from golemd.detect.detectors.verdict import Question, Verdict
from golemd.detect.evidence.observation import Observation


def judge(seen: Observation) -> Verdict | None:
    settings, last_line = seen.settings, seen.scene.last_line
    if not settings.stall or not last_line or (seen.kernel and seen.kernel.canonical):
        return None
    silent = seen.now - seen.last_output >= settings.stall_seconds
    unattended = seen.now - seen.keyboard.last_key >= settings.stall_typing_seconds
    if silent and unattended and (seen.signals.interactive or is_prompt_like(last_line, seen.scene.vocabulary)):
        question = Question(last_line, partial=True)
        return Verdict(
            "blocked", f"it looked interactive, then was silent for {settings.stall_seconds:g} s", question, False
        )
    return None
