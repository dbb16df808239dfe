"""The rules of the foreground program's profile, and which of the other detectors' verdicts they set aside."""

import math

from golemd.detect.detectors.line_question import read_line
from golemd.detect.detectors.lines import line_at_cursor
from golemd.detect.detectors.verdict import Question, Verdict
from golemd.detect.evidence.observation import Observation
from golemd.detect.profiles.profile import GENERIC_DETECTORS, Rules, matches


def judge(seen: Observation) -> Verdict | None:
    return _judge(seen)[0]


def overruled(seen: Observation) -> set[str]:
    """Return the names of the detectors that must abstain at this look."""
    if not (profile := seen.profile):
        return set()
    tables = (profile.blocked, profile.working, profile.idle)
    has_rules = profile.lines.input or profile.lines.question or any(rules.overrules for rules in tables)
    names = {*profile.disabled, *(_judge(seen)[1] if has_rules else ())}
    return set(GENERIC_DETECTORS) if "all" in names else names


def rests_on_nothing(seen: Observation, verdict: Verdict) -> bool:
    """Whether the line that `verdict` takes for a question or an input is one that the profile calls nothing."""
    if not (seen.profile and seen.profile.lines.nothing) or verdict.state == "working":
        return False
    layout, field = seen.scene.layout, seen.scene.field
    if not (question := verdict.question):
        return not seen.counts(layout.rows[field.first_row].content if field and field.boxed else _prompt_line(seen))
    rows = (layout.rows[y].content for y in layout.filled_rows if question.text in layout.rows[y].content)
    return not all(map(seen.counts, (question.text, *rows, *[_prompt_line(seen)] * (question.layout == "line"))))


def _judge(seen: Observation) -> tuple[Verdict | None, list[str]]:
    """Return the verdict of the first rule that matches, and the detectors that this rule overrules."""
    if not (profile := seen.profile):
        return None, []
    if profile.lines.question and matches(profile.lines.question, _prompt_line(seen)):
        return Verdict("blocked", f"{profile.name}: lines.question", read_line(seen)), ["all"]
    if profile.lines.input and matches(profile.lines.input, _prompt_line(seen)):
        return Verdict("idle", f"{profile.name}: lines.input", input_line=line_at_cursor(seen)[1]), ["all"]
    if found := _match(seen, profile.blocked):
        place, text = found
        question, evidence = Question(text.strip(), partial=True), f"{profile.name}: blocked.{place}"
        verdict = Verdict("blocked", evidence, question, place != "title", lapses_at=_lapse(seen, place))
        return verdict, profile.blocked.overrules * (seen.now < verdict.lapses_at)
    if found := _match(seen, profile.working):
        verdict = Verdict("working", f"{profile.name}: working.{found[0]}", lapses_at=_lapse(seen, found[0]))
        return verdict, profile.working.overrules * (seen.now < verdict.lapses_at)
    if found := _match(seen, profile.idle):
        return Verdict("idle", f"{profile.name}: idle.{found[0]}", firm=False), profile.idle.overrules
    return None, []


def _prompt_line(seen: Observation) -> str:
    """Return the caret's line, or the last line where that is empty and the last is not a line that was entered."""
    line, last_line, habits = line_at_cursor(seen)[1], seen.scene.last_line, seen.habits
    if line.strip() and line != seen.keyboard.line:
        return line
    answered = habits.asked.line if habits.asked and seen.keyboard.last_submit > habits.asked.at else ""
    prompts = tuple(filter(None, map(str.strip, (answered, habits.input_line))))
    return "" if seen.scene.frame.cursor_visible and last_line.startswith(prompts) else last_line


def _lapse(seen: Observation, place: str) -> float:
    return seen.lapse_of(seen.motion.title_since) if place == "title" else math.inf


def _match(seen: Observation, rules: Rules) -> tuple[str, str] | None:
    """Return the name of the first rule that matches, and the text that it matched in."""
    scene = seen.scene
    places = (
        ("cursor_line", rules.cursor_line, [scene.layout.cursor_line()[1]]),
        ("footer", rules.footer, scene.footer),
        ("status", rules.status, scene.status_rows),
        ("screen", rules.screen, scene.frame.rows),
        ("title", rules.title, [scene.frame.title]),
    )
    for place, pattern, texts in places:
        for text in texts if pattern else ():
            if matches(pattern, text) and seen.counts(text):
                return place, text
    return None
