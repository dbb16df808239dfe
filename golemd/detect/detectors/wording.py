"""Whether two texts of a prompt are the same words. Only a blinking mark and a timer that keeps time may differ."""

import re
import textwrap

from golemd.vocabulary import DEFAULT, pattern

_MARK = pattern(
    r"(?<!\S)(?:(?:^|(?<=^ )|(?<=^  ))[{blinking_marks}\u2800-\u28ff](?= )|[{blinking_marks}]$)", re.MULTILINE
)
_TIME = r"\d+(?::\d\d| ?{time_units}(?: ?\d+s)?)"
_TIMER = pattern(rf"(?:(?<=[(\[])|(?<=\b{{timer_words}} ))({_TIME})\b|\b({_TIME})(?= {{timer_ends}}\b|[)\]])")
_BLOCK = re.compile(r"\s|[$#] ")  # a line that is set in, or follows a prompt, is part of a command
_SLACK_SECONDS = 1.5


def same_words(before: str, after: str, elapsed: float) -> bool:
    """Compare two texts that were seen `elapsed` seconds apart."""
    if before == after:
        return True
    old, new = (textwrap.dedent(_MARK(DEFAULT).sub(" ", text)).splitlines() for text in (before, after))
    return len(old) == len(new) and all(
        a.rstrip() == b.rstrip() or _is_timer_step(a.rstrip(), b.rstrip(), elapsed)
        for a, b in zip(old, new, strict=True)
    )


def _is_timer_step(before: str, after: str, elapsed: float) -> bool:
    timer = _TIMER(DEFAULT)
    if _BLOCK.match(before) or timer.sub("", before) != timer.sub("", after):
        return False
    old, new = ([found[0] for found in timer.finditer(line)] for line in (before, after))
    steps = [_seconds(a) - _seconds(b) for a, b in zip(old, new, strict=False) if a != b]
    if before.endswith(DEFAULT["question_marks"]) and min(steps, default=0) < 0:
        return False  # a status line may count up, but in a question that is another value
    return len(old) == len(new) and all(0 < abs(step) <= elapsed + _SLACK_SECONDS for step in steps)


def _seconds(time: str) -> int:
    first, *rest = (int(digits[:9]) for digits in re.findall(r"\d+", time))
    return 60 * first + sum(rest) if rest or time.endswith("m") else first
