"""What the program says of itself: OSC 7501, `golemctl report`, progress, notifications and the bell."""

import math

from golemd.detect.detectors.lines import shows_notice_over_bar
from golemd.detect.detectors.verdict import Question, Verdict
from golemd.detect.evidence.observation import Observation
from golemd.detect.evidence.signals import StatusReport
from golemd.timing import TIMING

UNNAMED_ERROR = "It reported an error"
_KINDS = {"permission": "Permission needed", "question": "It has a question", "auth": "Sign-in needed"}


def judge(seen: Observation) -> Verdict | None:
    """Return the reported state. The verdict is weak if the session has moved on since, so the screen may win."""
    signals = seen.signals
    record = signals.foremost
    if record and record.state == "blocked":
        answered = (
            seen.keyboard.last_key > record.at
            and seen.motion.last_change > seen.keyboard.last_key - TIMING.report_drawn
        )
        moved_on = seen.motion.last_new_text > record.at + 2 * TIMING.report_drawn
        return Verdict("blocked", f"{record.source} says blocked", _question(seen, record), not (answered or moved_on))
    if record and record.state == "working":
        return _working(seen, f"{record.source} says working", record.at, record.at)
    if signals.progress_at > -math.inf and not (record and record.at >= signals.progress_renewed_at):
        return _working(seen, "OSC 9;4 shows progress", signals.progress_at, signals.progress_renewed_at)
    if record:
        error = (record.message or record.title or UNNAMED_ERROR) if record.state == "error" else None
        return Verdict(
            "idle", f"{record.source} says {record.state}", None, seen.keyboard.last_submit <= record.at, error
        )
    return None


def judge_attention(seen: Observation) -> Verdict | None:
    """Take a bell or notification that silence follows as a prompt, unless it came in reply to a key."""
    signals, kernel = seen.signals, seen.kernel
    unprompted = signals.attention_at > seen.keyboard.last_key + TIMING.report_drawn
    still = seen.motion.last_new_text < signals.attention_at + TIMING.report_drawn < seen.now
    if not (unprompted and still) or (kernel and kernel.canonical):
        return None
    if not signals.attention_text and shows_notice_over_bar(seen.scene):
        return None  # such a program beeps at each notice, and changes its bar when it asks
    question = Question(signals.attention_text or seen.scene.last_line or "It rang the bell", partial=True)
    return Verdict("blocked", "it called for attention and then fell silent", question, firm=False)


def _working(seen: Observation, evidence: str, since: float, renewed: float) -> Verdict:
    return Verdict("working", evidence, firm=not _has_gone_still(seen, renewed), lapses_at=seen.lapse_of(since))


def _has_gone_still(seen: Observation, reported_at: float) -> bool:
    """Whether the screen changed after the report, and then all output stopped."""
    drew_later = seen.motion.last_change > reported_at + TIMING.report_leads or seen.keyboard.last_stop > reported_at
    return drew_later and seen.now - seen.motion.last_change > TIMING.report_stale


def _question(seen: Observation, record: StatusReport) -> Question:
    text, _, context = record.message.partition("\n")
    fallback = record.title or _KINDS.get(record.kind) or (not seen.scene.field and seen.scene.last_line)
    return Question(
        text or fallback or "It needs you",
        context,
        record.options,
        record.secret,
        partial=not text or record.message.endswith("…"),
    )
