"""Prompt libraries repeat the answer behind its question. That is the program's own word on what it took."""

import re
from collections.abc import Sequence

from golemd.detect.snapshot import Snapshot
from golemd.drive.typist import Typist
from golemd.protocol.text import one_line

_ANSWER = re.compile(r"(?: ++[^\w\s]{1,3}+(?= ))? ++(.+)")  # behind any mark, such as a dot or an arrow


def check_summary(typist: Typist, chosen: str, labels: Sequence[str], asked: Snapshot) -> None:
    """Raise SessionError if the menu has closed with other options than `chosen` behind its question."""
    target, question = typist.target, asked.question
    is_asked_again = question and target.snapshot.question and target.snapshot.question.text == question.text
    if not question or (is_asked_again and not target.exit_error):
        return
    new_rows = (row for row in target.scene().frame.rows if row not in asked.scene.frame.rows)
    answers = (_ANSWER.fullmatch(row.partition(question.text)[2]) for row in new_rows)
    known = {*map(str.casefold, labels)}
    for answer in (found[1] for found in answers if found):
        is_short_form = chosen.casefold().startswith(answer.casefold())
        if not is_short_form and {*answer.casefold().split(", ")} <= known:
            raise typist.failure(
                f"Enter was pressed on {one_line(chosen, 60)!r}, but the program says it took {one_line(answer, 60)!r}"
            )
