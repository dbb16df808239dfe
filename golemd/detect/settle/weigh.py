"""Asking every detector, and choosing among their verdicts."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace

from golemd.detect.detectors import activity, handover, input_box, kernel, menu, profile, question, report, stall
from golemd.detect.detectors.verdict import Verdict
from golemd.detect.evidence.observation import Observation
from golemd.detect.settle.memo import Memo
from golemd.detect.status import Decider

Verdicts = dict[Decider, Verdict | None]
Guard = Callable[[str], AbstractContextManager[None]]  # given a stage's name; it may swallow what that stage raises

DETECTORS: dict[Decider, Callable[[Observation], Verdict | None]] = {
    Decider.REPORT: report.judge,
    Decider.KERNEL: kernel.judge,
    Decider.MENU: menu.judge,
    Decider.QUESTION: question.judge,
    Decider.ACTIVITY: activity.judge,
    Decider.INPUT_BOX: input_box.judge,
    Decider.PROFILE: profile.judge,
    Decider.ATTENTION: report.judge_attention,
    Decider.HANDOVER: handover.judge,
    Decider.STALL: stall.judge,
}
_STAGES = {name: f"the {name} detector" for name in DETECTORS}

# Detector, state (None for any), and whether the verdict has to be firm. The first row that fits decides.
_PRECEDENCE: tuple[tuple[Decider, str | None, bool], ...] = (
    # Something is asked. The screen goes first because it has the words and the options.
    (Decider.MENU, "blocked", False),
    (Decider.KERNEL, "blocked", True),
    (Decider.QUESTION, "blocked", True),
    (Decider.REPORT, "blocked", True),
    (Decider.PROFILE, "blocked", True),
    # The program's own word, while it is fresh, and then the kernel's, where it is exact.
    (Decider.REPORT, "working", True),
    (Decider.PROFILE, "working", True),
    (Decider.ACTIVITY, "working", True),
    (Decider.REPORT, "idle", True),
    (Decider.KERNEL, None, True),
    # The screen.
    (Decider.QUESTION, "blocked", False),
    (Decider.PROFILE, "blocked", False),
    (Decider.ACTIVITY, "working", False),
    (Decider.INPUT_BOX, "idle", True),
    (Decider.KERNEL, None, False),
    # What may be stale or only suggests.
    (Decider.REPORT, "blocked", False),
    (Decider.REPORT, "working", False),
    (Decider.INPUT_BOX, "idle", False),
    (Decider.ATTENTION, "blocked", False),
    (Decider.HANDOVER, "working", False),
    (Decider.PROFILE, "idle", False),
    (Decider.REPORT, "idle", False),
    (Decider.STALL, "blocked", False),
)


def consult(seen: Observation, guard: Guard, memo: Memo) -> Verdicts:
    """Ask every detector. One abstains if the profile overrules it, or if `guard` swallows its exception."""
    verdicts: Verdicts = dict.fromkeys(DETECTORS)
    overruled: set[str] = set()
    with guard(_STAGES[Decider.PROFILE]):
        overruled = profile.overruled(seen)
    for name, judge in DETECTORS.items():
        with guard(_STAGES[name]):
            verdict = None if name in overruled else memo.ask(name, judge, seen)
            verdicts[name] = None if verdict and profile.rests_on_nothing(seen, verdict) else verdict
    return verdicts


def weigh(verdicts: Verdicts, now: float) -> tuple[Decider, Verdict] | None:
    """Return the detector that decides and its verdict, or None if all abstain.

    A picture of a prompt counts only if something could be waiting at it, so a firm "working" or "idle" from
    the kernel strikes out what the screen seems to ask. Any "idle" strikes out a signal that has lapsed.
    After that, _PRECEDENCE decides.
    """
    if any(verdict and verdict.state == "idle" for verdict in verdicts.values()):
        verdicts = {name: each if each and now < each.lapses_at else None for name, each in verdicts.items()}
    by_kernel, by_report = verdicts[Decider.KERNEL], verdicts[Decider.REPORT]
    if by_kernel and by_kernel.firm and by_kernel.state != "blocked":
        verdicts = verdicts | {Decider.MENU: None, Decider.QUESTION: None}
        if by_kernel.state == "idle":  # nothing of a shell at its prompt is work
            verdicts |= {Decider.ACTIVITY: None}
    for name, state, must_be_firm in _PRECEDENCE:
        verdict = verdicts[name]
        if verdict and state in (None, verdict.state) and (verdict.firm or not must_be_firm):
            if verdict.state == "idle" and by_report and by_report.error and by_report.firm:
                verdict = replace(verdict, error=by_report.error)
            return name, verdict
    return None
