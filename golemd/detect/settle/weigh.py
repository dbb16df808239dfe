"""Asking every detector, and choosing among their verdicts."""

from collections.abc import Callable
from dataclasses import replace

from golemd.detect.detectors import activity, handover, input_box, kernel, menu, profile, question, report, stall
from golemd.detect.detectors.verdict import Verdict
from golemd.detect.evidence.observation import Observation

Verdicts = dict[str, Verdict | None]

DETECTORS: dict[str, Callable[[Observation], Verdict | None]] = {
    "report": report.judge,
    "kernel": kernel.judge,
    "menu": menu.judge,
    "question": question.judge,
    "activity": activity.judge,
    "input box": input_box.judge,
    "profile": profile.judge,
    "attention": report.judge_attention,
    "handover": handover.judge,
    "stall": stall.judge,
}

SIGNS_OF_WORK = ("activity", "report", "profile")  # the others can only tell that nothing waits for input

# Detector, state (None for any), and whether the verdict has to be firm. The first row that fits decides.
_PRECEDENCE: tuple[tuple[str, str | None, bool], ...] = (
    # Something is asked. The screen goes first because it has the words and the options.
    ("menu", "blocked", False),
    ("kernel", "blocked", True),
    ("question", "blocked", True),
    ("report", "blocked", True),
    ("profile", "blocked", True),
    # The program's own word, while it is fresh, and then the kernel's, where it is exact.
    ("report", "working", True),
    ("profile", "working", True),
    ("activity", "working", True),
    ("report", "idle", True),
    ("kernel", None, True),
    # The screen.
    ("question", "blocked", False),
    ("profile", "blocked", False),
    ("activity", "working", False),
    ("input box", "idle", True),
    ("kernel", None, False),
    # What may be stale or only suggests.
    ("report", "blocked", False),
    ("report", "working", False),
    ("input box", "idle", False),
    ("attention", "blocked", False),
    ("handover", "working", False),
    ("profile", "idle", False),
    ("report", "idle", False),
    ("stall", "blocked", False),
)


def consult(seen: Observation, on_fault: Callable[[str, Exception], None] | None = None) -> Verdicts:
    """With `on_fault`, a detector that raises abstains, and the others decide."""
    verdicts: Verdicts = {}
    for name, judge in DETECTORS.items():
        try:
            verdicts[name] = judge(seen)
        except Exception as error:
            if not on_fault:
                raise
            verdicts[name] = None
            on_fault(f"the {name} detector", error)
    return verdicts


def weigh(verdicts: Verdicts) -> tuple[str, Verdict] | None:
    """The detector that decides and its verdict, or None if all abstain.

    A picture of a prompt counts only if something could be waiting at it, so a firm "working" or "idle" from
    the kernel strikes out what the screen seems to ask. After that, _PRECEDENCE decides.
    """
    by_kernel, by_report = verdicts["kernel"], verdicts["report"]
    if by_kernel and by_kernel.firm and by_kernel.state != "blocked":
        verdicts = verdicts | {"menu": None, "question": None}
        if by_kernel.state == "idle":  # nothing of a shell at its prompt is work
            verdicts |= {"activity": None}
    for name, state, must_be_firm in _PRECEDENCE:
        verdict = verdicts[name]
        if verdict and state in (None, verdict.state) and (verdict.firm or not must_be_firm):
            if verdict.state == "idle" and by_report and by_report.error and by_report.firm:
                verdict = replace(verdict, error=by_report.error)
            return name, verdict
    return None
