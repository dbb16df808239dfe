"""The rules of the foreground program's profile."""

from golemd.detect.detectors.verdict import Question, Verdict
from golemd.detect.evidence.observation import Observation
from golemd.detect.profiles.profile import Rules, matches


def judge(seen: Observation) -> Verdict | None:
    profile = seen.profile
    if profile is None:
        return None
    if found := _match(seen, profile.blocked):
        place, text = found
        return Verdict(
            "blocked", f"{profile.name}: blocked.{place}", Question(text.strip(), partial=True), place != "title"
        )
    if found := _match(seen, profile.working):
        return Verdict("working", f"{profile.name}: working.{found[0]}")
    if found := _match(seen, profile.idle):
        return Verdict("idle", f"{profile.name}: idle.{found[0]}", firm=False)
    return None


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
            if matches(pattern, text):
                return place, text
    return None
