"""A session's settled state, and what can decide it."""

from enum import StrEnum
from typing import Literal, NamedTuple

from msgspec import Struct

from golemd.detect.detectors.verdict import Drawing, Question
from golemd.protocol.model import Prompt


class Decider(StrEnum):
    """What decided a look. `explain` and `replay` print the values."""

    REPORT = "report"
    KERNEL = "kernel"
    MENU = "menu"
    QUESTION = "question"
    ACTIVITY = "activity"
    INPUT_BOX = "input box"
    PROFILE = "profile"
    ATTENTION = "attention"
    HANDOVER = "handover"
    STALL = "stall"
    WORKER = "worker"
    NOBODY = "nobody"
    NOT_YET = "nobody yet"
    REPAINTING = "the last verdict, until the program has repainted"
    RESTORED = "the last verdict, until a spinner could have shown"
    ANSWERING = "the last verdict, while the answer is typed"
    RESIZED = "the last verdict, since only the window has changed"
    UNSUBMITTED = "the last verdict, since nothing was submitted"


# The other detectors can only tell that nothing waits for input.
SIGNS_OF_WORK = (Decider.ACTIVITY, Decider.REPORT, Decider.PROFILE)


class Status(Struct, frozen=True):
    """The state that users see. It is stored, so a field may be added but not changed. Times are the monitor's."""

    state: Literal["working", "blocked", "idle"]
    since: float
    prompt: Prompt | None = None
    has_rested: bool = False  # it has been idle, so whatever it does now was asked for
    worked: float = 0  # seconds of work in this turn before `since`
    error: str | None = None
    drawing: Drawing | None = None  # of the prompt
    is_own_menu: bool = False  # the user has opened the prompt, which therefore does not call for them


class Change(Struct, frozen=True):
    status: Status
    turn_work: float | None = None  # set when a turn ended by itself: the seconds of work in it
    is_redrawn: bool = False  # the prompt has a new id or new ticks, but is no new call for the user


class Declaration(NamedTuple):
    """A worker's own state. It is exact, so no detector is asked and no second look is needed."""

    state: Literal["working", "blocked", "idle"]
    question: Question | None = None
    prompt_id: str = ""
    error: str | None = None
    interrupted: bool = False
    person_only: bool = False  # an agent may not answer it


def new_prompt(question: Question, prompt_id: str) -> Prompt:
    form, ticked = question.form, question.choices.ticked if question.choices else ()
    context = f"{question.context}\n{question.drawing.notes}".strip("\n")
    keys = list(question.keys[: len(question.labels)])
    counts_otherwise = any(map(str.isdigit, keys)) and keys != [str(place + 1) for place in range(len(keys))]
    return Prompt(
        *(prompt_id, question.text, context, list(question.labels), question.secret),
        partial=question.partial and not question.secret,  # a secret approves nothing
        multiple=form.multiple,
        selected=[question.options[index] for index in ticked if form.multiple],
        form=form.multiple or form.scrolls or form.has_tabs,
        numbers=keys if counts_otherwise and keys != list(question.labels) else [],
    )


def as_question(prompt: Prompt, drawing: Drawing | None = None) -> Question:
    drawing = drawing or Drawing()
    context = prompt.context.removesuffix(str(drawing.notes)).rstrip("\n")
    words = (prompt.question, context, tuple(prompt.options), prompt.secret)
    return Question(*words, partial=prompt.partial, drawing=drawing)
