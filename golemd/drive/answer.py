"""Answering the open prompt, the way that prompt is worked."""

from collections.abc import Sequence

from golemd.approval import refuses
from golemd.detect.snapshot import Decider, Question, Readiness, Snapshot
from golemd.drive.choice import matching_options
from golemd.drive.driver import Announce, Driver
from golemd.drive.form import Form, no_such_option, unknown_highlight
from golemd.drive.line import Line
from golemd.drive.line_choice import is_own_text, may_mean_something_else
from golemd.drive.no_text import is_at_unread_list, names_unread_row, wants_arrows, would_go_on
from golemd.drive.one_key import may_be_key, named_key, press_one_key
from golemd.drive.origin import Origin
from golemd.drive.target import Answer
from golemd.drive.typist import Typist
from golemd.protocol.keys import ENTER, Key
from golemd.protocol.text import inert, one_line
from golemd.timing import TIMING


async def answer(
    driver: Driver,
    origin: Origin,
    choices: Sequence[str | int],
    announce: Announce,
    *,
    text: str | None = None,
    prompt_id: str | None = None,
    is_private: bool = False,
) -> str | None:
    """Answer with words or options' indexes. `is_private` says that nobody else saw them. Raises SessionError.

    Return `text` if it is still to be sent, as the message that follows a refusal.
    """
    target, name = driver.target, driver.target.access.name
    origin.check_may_type(target.access)
    origin.check_may_answer(target.access)
    # Whoever has to queue for the lock meant the prompt that is open or being answered, and not the one after it.
    began = target.look(even_if_printing=True) or target.snapshot
    meant = began.prompt or (driver.typist.prompt if driver.typist else None)
    prompt_id = prompt_id or (meant.id if meant else None)
    async with driver.take_over(origin, announce) as typist:
        seen = await typist.until(is_settled, TIMING.prompt_settled) or await typist.look()
        origin.check_may_answer(target.access)
        prompt, question = seen.prompt, seen.verdict.question
        if prompt_id and (not prompt or prompt.id != prompt_id):
            now = f"it now asks {one_line(prompt.question, 80)!r}" if prompt else f"it is {seen.state}"
            raise typist.failure(f"that prompt of {name} is no longer open, so nothing was typed; {now}")
        if not prompt or not question:
            raise typist.failure(f"{name} is {seen.state} and asks nothing; `golemctl send` types a message")
        if not prompt_id and not (began.question and question.has_words_of(began.question, seen.now - began.now)):
            raise typist.failure(f"{name} asked nothing when this answer began, and now asks something; look again")
        if seen.readiness is Readiness.BUSY:
            raise typist.failure(f"the prompt of {name} is changing or has just been answered; look again")
        if prompt.options and not is_own_text(question, choices, seen.scene.vocabulary):
            return await choose(typist, seen, choices, text and inert(text), is_private=is_private)
        if len(choices) != 1 or text is not None:
            raise typist.failure(f"{name} has no options to choose from; give the text alone, as one argument")
        await _fill_in(typist, seen, question, inert(str(choices[0])), is_private)
        return None


async def choose(
    typist: Typist,
    seen: Snapshot,
    choices: Sequence[str | int],
    text: str | None,
    *,
    is_private: bool = False,
    whole_labels: bool = False,
) -> str | None:
    """Choose among the options of the prompt that is open in `seen`. Return `text` if no field took it."""
    question = seen.verdict.question
    typist.origin.check_may_answer(typist.target.access)
    if not seen.prompt or not question:
        raise typist.failure(f"the options of {typist.name} have changed; look again")
    is_drawn = question.choices and (question.choices.looks or question.choices in seen.scene.bracketed_buttons)
    can_be_tried = is_drawn and not seen.is_canonical
    if question.layout == "buttons" and question.highlighted is None and not can_be_tried:
        raise typist.failure(unknown_highlight(typist.name))
    if question.choices and not seen.is_canonical:
        form = Form(typist, seen, question, is_private=is_private, whole_labels=whole_labels)
        text, is_refusal = await form.answer(choices, text), form.is_refusal
        await _see_it_close(typist, seen)
    else:
        index = _find_option(typist, seen, question, choices, is_private)
        is_refusal = refuses(question.options[index])
        if text is not None and not is_refusal:
            raise typist.failure(f"{question.options[index]!r} of {typist.name} takes no text; only a refusal does")
        if not await typist.deliver(Answer(index), seen):
            await _give_option(typist, seen, question, index)
    return await _offer_to_next_field(typist, text, is_refusal, is_private) if text else None


async def _give_option(typist: Typist, seen: Snapshot, question: Question, index: int) -> None:
    """Press or type the option's key. The letters of a name such as "Esc" could each be another answer."""
    text = _key_of(question, index)
    key = named_key(text, question)
    is_doubtful = (key != ENTER and seen.is_canonical) if key else may_be_key(text, question)
    if is_doubtful and not question.takes_one_key:
        raise typist.failure(f"{text!r} may be a key or a word to {typist.name}; use `golemctl keys`")
    typist.note.state(typist.origin, question.options[index])
    if question.takes_one_key or (key and key != ENTER):
        await press_one_key(typist, seen, key or Key(text))
    else:
        await _submit(typist, seen, "" if key else text)
    await _see_it_close(typist, seen)


async def _offer_to_next_field(typist: Typist, text: str, is_refusal: bool, is_private: bool) -> str | None:
    """Type `text` if the option has opened a question for it, and otherwise return it as the next message."""
    seen = await typist.until(lambda now: now.readiness is not Readiness.BUSY, TIMING.key_ignored)
    if (
        seen
        and seen.readiness is Readiness.ASKING
        and seen.question
        and not (seen.question.options or seen.question.secret)
    ):
        await _fill_in(typist, seen, seen.question, text, is_private)
        return None
    if not is_refusal:
        raise typist.failure("the option was chosen, but it opened no field, so the text was not typed")
    return text


def check_takes_text(typist: Typist, seen: Snapshot, question: Question, text: str, *, by_line: bool) -> None:
    """Refuse text that the question would not take whole. `by_line` says that the caller looks before each line."""
    activity = dict(seen.verdicts).get(Decider.ACTIVITY)
    awaits_dialog = (activity and activity.firm) or (seen.report and seen.report.kind == "permission")
    if question.layout == "unknown" and seen.scene.has_input_box and awaits_dialog:
        raise typist.failure(f"{typist.name} says that it needs you, but shows no dialog yet; attach to see why")
    if _may_mean_listed_row(seen, question, text.strip()) and not question.secret:
        raise typist.failure(
            f"{one_line(text, 40)!r} is in the list above the question of {typist.name}, which may want its key; "
            "give that key, or type the text with `golemctl keys`"
        )
    if not (question.options or question.secret) and would_go_on(question, text.strip(), seen.scene.vocabulary):
        raise typist.failure(
            f"{typist.name} may go on at any text, even {one_line(text, 40)!r}; to stop it, use `golemctl keys` "
            "with the key that it names, such as ctrl+c"
        )
    if (text and wants_arrows(question, seen.scene.vocabulary)) or (
        len(text) > 1 and is_at_unread_list(seen, question)
    ):
        raise typist.failure(f"{typist.name} is worked with the arrow keys, and takes no text; use `golemctl keys`")
    if names_unread_row(seen, question, text.strip()):
        raise typist.failure(
            f"{one_line(text, 40)!r} may be an option of {typist.name}, whose prompt was not read; use `golemctl keys`"
        )
    if _may_mean_button(seen, question, text.strip()):
        raise typist.failure(
            f"{one_line(text, 40)!r} is a button of {typist.name}, but would go into its text field; "
            "press the button, or type the text, with `golemctl keys`"
        )
    is_field = question.layout == "field"
    is_typed = not (seen.accepts_paste and not question.secret) and not (is_field and seen.decided_by is Decider.WORKER)
    if "\t" in text and is_typed and not seen.is_canonical and seen.decided_by is not Decider.WORKER:
        raise typist.failure(f"{typist.name} would take a tab for a key, such as completion; give text without one")
    if "\n" in text and is_typed and (question.line.strip() or is_field or not by_line):
        raise typist.failure(f"{typist.name} asks for one line, and the next would go to whatever follows; give one")
    reads_keys = seen.is_blocked_in_read and not seen.is_canonical and not seen.scene.frame.bracketed_paste
    echoes = seen.kernel and seen.kernel.echo
    if reads_keys and echoes and len(text) > 1 and not question.secret and question.layout != "field":
        raise typist.failure(f"{typist.name} reads a single key; give one character, or use `golemctl keys`")


def _may_mean_listed_row(seen: Snapshot, question: Question, text: str) -> bool:
    """Whether `text` is a row of the list above the question. Under "Which port?", the start of one counts too."""
    labels, vocabulary = question.doubtful_labels, seen.scene.vocabulary
    if text.casefold() in map(str.casefold, labels):
        return True
    asks_which = any(word in vocabulary["open_question_words"] for word in question.text.casefold().split())
    is_like_key = text.isdigit() or len(text) == 1
    return asks_which and not is_like_key and bool(matching_options(text, labels, (), vocabulary))


def _may_mean_button(seen: Snapshot, question: Question, text: str) -> bool:
    """Whether `text` is the label of a button in the dialog. One character is rather a tick or a key."""
    is_label = len(text) > 1 and text.casefold() in map(str.casefold, seen.scene.button_labels)
    return is_label and not (question.secret or question.options or seen.is_canonical)


def is_settled(seen: Snapshot) -> bool:
    """Whether the program asks nothing, or asks something that has stopped changing and has had no answer."""
    return seen.readiness is Readiness.ASKING or not (seen.question or seen.prompt)


async def _fill_in(typist: Typist, seen: Snapshot, question: Question, text: str, is_private: bool) -> None:
    if question.secret and not is_private:
        raise typist.failure(
            f"{typist.name} asks for a secret, which other users can read in a command line; "
            f"run `golemctl answer {typist.name}` and type it, or pipe it to `golemctl answer {typist.name} -`"
        )
    if text and seen.is_input_covered:
        raise typist.failure(
            f"{typist.name} shows no place to type, and no options that golemd can read; attach, or use `golemctl keys`"
        )
    check_takes_text(typist, seen, question, text, by_line=False)
    if not await typist.deliver(Answer(text), seen):
        typist.note.state(typist.origin, text)
        await _submit(typist, seen, text, is_private=is_private)
        await _see_it_close(typist, seen)
        if question.layout == "field" and seen.scene.bracketed_buttons:
            await _press_focused_button(typist, seen, question)


async def _press_focused_button(typist: Typist, asked: Snapshot, question: Question) -> None:
    """In some dialogs Enter only moves on from the field to the first button. Press that, if it is the same dialog."""
    if typist.target.exit_error or not (seen := typist.target.snapshot).question:
        return
    now, buttons = seen.question, asked.scene.bracketed_buttons[0]
    is_in_place = now.choices and now.choices.first_row == buttons.first_row and now.options == buttons.labels
    has_kept_field = buttons.highlighted is None and question.text in "".join(seen.scene.frame.rows)
    if is_in_place and has_kept_field and now.highlighted == 0 and now.text == question.text:
        await Form(typist, seen, now, is_private=True, whole_labels=True).answer([0], None)


async def _submit(typist: Typist, seen: Snapshot, text: str, *, is_private: bool = False) -> None:
    if typist.note.is_half_typed(seen.keyboard) and ((seen.prompt and not seen.prompt.options) or seen.draft):
        raise typist.failure(f"someone has half typed an answer in {typist.name}; attach to finish it")
    left = typist.left_behind
    if left and left.composer == seen.composer and not (left.can_be_told or seen.keyboard.is_composing):
        raise typist.failure(f"{typist.name} may still hold the last answer, unseen; attach to erase it")
    line = Line(typist, seen, text)
    line.is_private = is_private
    await line.submit(lambda _: None)


async def _see_it_close(typist: Typist, asked: Snapshot) -> None:
    def is_closed(seen: Snapshot) -> bool:
        # The kernel has seen the line read, and a program that prints nothing may ask for the next in the same way.
        read_by_line = seen.is_canonical and seen.now - seen.keyboard.last_key > TIMING.silent_reader
        return seen.prompt_id != asked.prompt_id or read_by_line

    if not await typist.until_done(is_closed, TIMING.confirm):
        raise typist.failure("the prompt is still open")
    if not typist.target.exit_error and _has_only_new_line(typist.target.snapshot, asked):
        raise typist.failure(f"Enter only added a line; `golemctl keys {typist.name} alt+enter` may submit the answer")


def _has_only_new_line(seen: Snapshot, asked: Snapshot) -> bool:
    """Whether the line editor goes on, on an empty row that is set in under the answer."""
    frame, y = seen.scene.frame, seen.scene.frame.cursor_row
    if asked.question and asked.question.choices:
        return False  # a menu has made way for an input
    is_editing = asked.accepts_paste and seen.accepts_paste and frame.cursor_visible and not frame.alternate_screen
    is_set_in = frame.before_cursor.isspace() and not frame.rows[y] and bool(y and frame.rows[y - 1])
    return is_editing and is_set_in and not seen.question


def _find_option(
    typist: Typist, seen: Snapshot, question: Question, choices: Sequence[str | int], is_private: bool
) -> int:
    if len(choices) != 1:
        raise typist.failure(f"{typist.name} takes one choice here, and {len(choices)} were given")
    choice, labels = choices[0], question.options
    if isinstance(choice, int):
        found = list(range(len(labels))[choice : choice + 1])
    else:
        found = matching_options(choice, labels, question.keys, seen.scene.vocabulary)
    if len(found) != 1:
        shown, keys = None if is_private else str(choice), question.keys
        raise typist.failure(no_such_option(typist.name, shown, labels, keys, found, by_key=question.takes_numbers))
    if isinstance(choice, str) and may_mean_something_else(question, choice.strip(), labels[found[0]], seen.scene):
        raise typist.failure(
            f"that answer could mean the option {one_line(labels[found[0]], 60)!r} of {typist.name}, or something else "
            f"there; give {_key_of(question, found[0])!r} for the option, or type the answer with `golemctl keys`"
        )
    return found[0]


def _key_of(question: Question, index: int) -> str:
    """Return what to type for an option at a line prompt. The one capital of [y/N] only marks the default."""
    keys = question.keys or question.options
    key, is_bare = keys[index], keys[index] == question.options[index]
    is_default = is_bare and "," not in question.line.rpartition("[")[2]
    return key.lower() if is_default and len(key) == 1 and key.lower() not in keys else key
