"""Answering a prompt. Every answer, by key or by click, passes `_answer`, and is bound to the prompt's id."""

from collections.abc import Callable
from functools import partial

from golemctl.choices import HOW_TO_TICK, read_choices
from golemctl.top.context import Context
from golemctl.top.dialogs import AskText
from golemctl.top.reading import Reading
from golemctl.top.requests import golem_on
from golemd.protocol.text import one_line

_TOO_SOON = "That question has only just come up; press again to answer it."


def hint(reading: Reading, now: float) -> str:
    """Say how to answer, in Textual's markup. No word of it comes from a program."""
    prompt = reading.prompt
    if reading.is_fresh(now):
        return ""
    if reading.objection:
        return reading.objection
    if not prompt.options:
        return f"{_button('s', 's types the answer')}{', which is not shown' * prompt.secret}."
    text = _button("w", "w drops the text" if reading.wants_text else "w adds text")
    if prompt.multiple:
        return f"A digit or a click ticks, {_button('a', 'a submits')}, {text}, {_button('s', 's types the choices')}."
    return f"A digit answers, and so does a click; {text}, {_button('s', 's types a label')}."


def press_digit(top: Context, reading: Reading, digit: str) -> None:
    if any(number != digit and number.startswith(digit) for number in reading.numbers):
        # The digit may be only the first of two, so it must not answer yet.
        then = partial(_take_number, top, reading, reading.is_fresh(top.pressed_at))
        top.ask(AskText(f"The number of the option, for {reading.session.name}", then, digit))
    else:
        _take_number(top, reading, reading.is_fresh(top.pressed_at), digit)


def choose(top: Context, reading: Reading, option: int) -> None:
    """Tick the option, or answer with it."""
    if reading.is_fresh(top.pressed_at):
        top.status.say(_TOO_SOON)
    elif reading.prompt.multiple:
        reading.tick(option)
        top.status.clear()
    else:
        _answer(top, reading, [reading.choice(option)])


def submit(top: Context, reading: Reading) -> None:
    if not reading.prompt.multiple:
        top.status.say("This question has no ticks to submit.")
    elif reading.is_fresh(top.pressed_at):
        top.status.say(_TOO_SOON)
    else:
        _answer(top, reading, [reading.choice(option) for option in sorted(reading.ticked)])


def toggle_text(top: Context, reading: Reading) -> None:
    if reading.prompt.options:
        reading.wants_text = not reading.wants_text
        step = "Submit with a" if reading.prompt.multiple else "Choose the option"
        top.status.say(f"{step}, and then type the text." * reading.wants_text)


def type_answer(top: Context, reading: Reading) -> None:
    """Ask for the answer. The dialog opens in any case, or the keys that follow would be taken for commands."""
    prompt, draft = reading.prompt, (reading.session.id, "answer")
    was_fresh = reading.is_fresh(top.pressed_at)

    def take(typed: str) -> None:
        top.drafts.pop(draft, None)
        keep = top.keeper(draft, "" if prompt.secret else typed, "s")
        try:
            if was_fresh:
                raise ValueError("that question had only just come up")
            _answer(top, reading, read_choices(prompt, typed), keep=keep)
        except ValueError as error:
            top.status.complain(f"Nothing was done: {error}. {keep()}")

    lines = [f"{reading.session.name} asks: {one_line(prompt.question, 200)}", HOW_TO_TICK * prompt.multiple]
    question = "\n".join(filter(None, [*lines, reading.objection]))
    top.ask(AskText(question, take, top.drafts.get(draft, ""), secret=prompt.secret))


def _take_number(top: Context, reading: Reading, was_fresh: bool, number: str) -> None:
    if was_fresh:
        top.status.say(_TOO_SOON)
    elif number.strip() in reading.numbers:
        choose(top, reading, reading.numbers.index(number.strip()))
    else:
        top.status.say(f"There is no option {number} to choose.")


def _answer(
    top: Context, reading: Reading, choices: list[str], text: str | None = None, keep: Callable[[], str] | None = None
) -> None:
    session, prompt = reading.session, reading.prompt
    if not reading.offer.permits(prompt, choices):
        top.status.say(f"Nothing was done. {reading.objection} {keep() if keep else ''}")
    elif reading.wants_text:
        reading.wants_text = False
        _ask_for_text(top, reading, choices)
    else:
        shows_choices = prompt.options and not prompt.secret
        labels = one_line(", ".join(choices), 60) or "none"
        doing = f"{session.name}: {labels}" if shows_choices else f"Answering {session.name}"
        golem = golem_on(session.host)
        top.requests.act(doing, lambda: golem.answer(session.id, choices, text=text, prompt=prompt.id), keep)


def _ask_for_text(top: Context, reading: Reading, choices: list[str]) -> None:
    draft = (reading.session.id, "message")  # after a refusal, the text is a message

    def take(text: str) -> None:
        top.drafts.pop(draft, None)
        if text:
            _answer(top, reading, choices, text, top.keeper(draft, text, "w with an option, or e,"))
        else:
            top.status.say("Nothing was done, since no text was given.")

    top.status.clear()
    question = f"Text to go with: {one_line(', '.join(choices), 200)} (for {reading.session.name})"
    top.ask(AskText(question, take, top.drafts.get(draft, "")))


def _button(key: str, words: str) -> str:
    return f"[@click=app.simulate_key('{key}')]{words}[/]"
