"""Reading the words and options of a question that stands on the caret's line, or just above it."""

import re
from dataclasses import replace

from golemd.detect.detectors.chat import is_chat_prompt, offer_above
from golemd.detect.detectors.context import with_output_context
from golemd.detect.detectors.lines import (
    IN_BRACKETS,
    is_secret,
    line_at_cursor,
)
from golemd.detect.detectors.verdict import Question
from golemd.detect.evidence.observation import Observation
from golemd.detect.parse.dialog import ASKING_MARK, ASKING_VERB, read_heading, undecorated
from golemd.detect.parse.extent import printed_lines
from golemd.detect.parse.fields import LINE_PROMPT
from golemd.detect.parse.offers import Offer, are_answers, inline_offer, listed_below, listed_offer
from golemd.detect.parse.scene import Scene
from golemd.vocabulary import Vocabulary, pattern

# A placeholder or a default, which goes when an answer is typed.
_DEFAULT_ANSWER = pattern(r"(?<=\S )(?:\([^()]*+\) ?|\S++(?<![{colons}{question_marks}{hint_marks}>]))$")
_BRACKETS = re.compile(IN_BRACKETS)
_ONLY_DEFAULT = re.compile(IN_BRACKETS + r"\W{1,4}+")
_CONTEXT_ROWS = 12
_MAX_LINE_CHARACTERS = 400


def asking_line(seen: Observation) -> tuple[int, str]:
    """Return the caret's line, or the cursor's whole row where the cursor is hidden or parked at its start."""
    (start, line), layout = line_at_cursor(seen), seen.scene.layout
    frame = layout.frame
    row = layout.rows[frame.cursor_row]
    is_parked = not line and ASKING_MARK(layout.vocabulary).match(row.content)
    if (is_parked or not layout.caret) and not seen.keyboard.line and len(row.raw) > len(frame.before_cursor):
        return start, line + row.raw[len(frame.before_cursor) :]
    return start, line


def read_line(seen: Observation, *, secret: bool = False) -> Question:
    """Read the question at the caret, or just above it where the caret's own line says nothing."""
    layout, vocabulary = seen.scene.layout, seen.scene.vocabulary
    start, line = line_at_cursor(seen)
    line = "" if line == seen.keyboard.line else line
    text, position = (
        undecorated(line and asking_line(seen)[1] if seen.keyboard.line else asking_line(seen)[1]),
        seen.scene.frame.scrolled + start,
    )
    wordless = not any(map(str.isalnum, text)) or bool(is_chat_prompt(seen, line) and offer_above(seen, start))
    if (listed := _listed_above(seen.scene, start)) and not _has_other_answers(text, listed, vocabulary):
        heading = read_heading(layout, listed.first_row, layout.rows[listed.first_row].indent)
        is_command = LINE_PROMPT(vocabulary).match(heading.line)  # the user's own, which printed the list
        is_asked_above = (heading.asks or ASKING_VERB(vocabulary).match(heading.question)) and _is_bare(
            text, vocabulary
        )
        is_named_above = ((wordless or is_asked_above) and not is_command) or ASKING_MARK(vocabulary).match(
            heading.line
        )
        context = heading.context if is_named_above else f"{heading.context}\n{heading.question}"
        text = (heading.question or text) if is_named_above else text
        question = Question(
            text, context.strip(), listed.labels, secret, "line", None, listed.keys, position, line=line
        )
        return with_output_context(seen, replace(question, nearby=question.context), listed.first_row)
    lines = _paragraph_above(seen.scene, start)
    placeholder = layout.rows[start].text[len(line) :].strip() if wordless and not seen.keyboard.line else ""
    if wordless:
        text = undecorated(lines.pop()) if lines else placeholder or text
    labels, keys, *_ = listed_below(layout, start) or inline_offer(text, vocabulary) or Offer((), ())
    if labels and lines and _is_bare(text, vocabulary) and lines[-1].rstrip().endswith(vocabulary["question_marks"]):
        text = undecorated(lines.pop())
    elif lines and _ONLY_DEFAULT.fullmatch(text):
        text = f"{undecorated(lines.pop())} {text}"
    if not labels and not (seen.kernel and seen.kernel.canonical):
        secret = secret or is_secret(text, vocabulary) or is_secret(placeholder, vocabulary)
    if not labels and len(line) < _MAX_LINE_CHARACTERS:
        line = _DEFAULT_ANSWER(vocabulary).sub("", line)
    question = Question(text or "Waiting for input", "", labels, secret, "line", None, keys, position, line=line)
    return with_output_context(seen, replace(question, nearby="\n".join(lines)), start)


def _listed_above(scene: Scene, start: int) -> Offer | None:
    above = [y for y in scene.layout.filled_rows if y < start]
    drawn = next((c for c in scene.choices if c.keys and above and above[-2:][0] <= c.last_row < start), None)
    numbered = listed_offer(scene.layout, start)
    if drawn and not (numbered and len(numbered.labels) > len(drawn.labels)):
        return Offer(drawn.labels, drawn.keys, first_row=drawn.first_row)
    return numbered


def _is_bare(text: str, vocabulary: Vocabulary) -> bool:
    """Whether the text only calls for a choice, as "Your selection?" and "Yes/No?" do, and does not say of what."""
    words = re.findall(r"[^\W\d]{2,}", _BRACKETS.sub("", text).casefold())
    return {*words} <= {*vocabulary["choice_words"], *vocabulary["yes_words"], *vocabulary["no_words"]}


def _has_other_answers(line: str, listed: Offer, vocabulary: Vocabulary) -> bool:
    """Whether the line has answers of its own, so that the list above it is what it asks about, such as a plan."""
    own = inline_offer(line, vocabulary)
    return bool(own and are_answers(own.keys, vocabulary) and not {*map(str.lower, own.keys)} & {*listed.keys})


def _paragraph_above(scene: Scene, start: int) -> list[str]:
    rows = scene.layout.rows
    stop = start
    while stop and not rows[stop - 1].raw and start - stop < 2:
        stop -= 1
    top = stop
    while top and rows[top - 1].content and stop - top < _CONTEXT_ROWS:
        top -= 1
    return printed_lines(scene.layout, top, stop)
