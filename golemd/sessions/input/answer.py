"""Answering the open prompt, the way that prompt is worked."""

from typing import TYPE_CHECKING

from golemd.detect.detectors.verdict import Question
from golemd.detect.evidence.observation import Observation
from golemd.errors import SessionError
from golemd.protocol.model import Prompt
from golemd.protocol.text import one_line
from golemd.sessions.input.choice import matching_options
from golemd.sessions.input.composer import draft_in
from golemd.sessions.input.line import Line, accepts_paste
from golemd.sessions.input.menu import Menu
from golemd.sessions.input.origin import Origin
from golemd.sessions.input.typist import Announce, Typist, take_over
from golemd.sessions.input.worker import deliver_answer
from golemd.terminal.keyboard import inert
from golemd.timing import TIMING

if TYPE_CHECKING:
    from golemd.sessions.session import Session


async def answer(
    session: "Session",
    origin: Origin,
    choice: str | int,
    announce: Announce,
    *,
    prompt_id: str | None = None,
    is_private: bool = False,
) -> None:
    """`choice` is words, or an option's index. `is_private` says that nobody else could see it. Raises SessionError."""
    origin.check_may_type(session)
    origin.check_may_answer(session)
    # Whoever has to queue for the lock meant the prompt that is open or being answered, and not the one after it.
    meant = session.prompt or (session.input.typist.prompt if session.input.typist else None)
    prompt_id = prompt_id or (meant.id if meant else None)
    async with take_over(session, origin, announce) as typist:
        gate = session.input
        origin.check_may_answer(session)
        await typist.until(
            lambda _: gate.stance == "asking" or not (gate.question or session.prompt), TIMING.prompt_settled
        )
        seen, prompt, question = await typist.look(), session.prompt, session.tracker.verdict.question
        if prompt_id and (not prompt or prompt.id != prompt_id):
            now = f"it now asks {one_line(prompt.question, 80)!r}" if prompt else f"it is {session.state}"
            raise typist.failure(f"that prompt of {session.name} is no longer open, so nothing was typed; {now}")
        if not prompt or not question:
            raise typist.failure(f"{session.name} is {session.state} and asks nothing; `golemctl send` types a message")
        if gate.stance == "busy":
            raise typist.failure(f"the prompt of {session.name} is changing or has just been answered; look again")
        if prompt.options:
            await choose(typist, seen, choice if isinstance(choice, int) else _find_option(typist, question, choice))
        else:
            await _fill_in(typist, seen, question, inert(str(choice)), is_private)


async def choose(typist: Typist, seen: Observation, index: int) -> None:
    """Straight after a look that found the prompt open."""
    session = typist.session
    prompt, question = session.prompt, session.tracker.verdict.question
    typist.origin.check_may_answer(session)
    if not prompt or not question or not 0 <= index < len(question.options):
        raise typist.failure(f"the options of {session.name} have changed; look again")
    if session.worker:
        await deliver_answer(typist, session.worker, index)
        return
    session.answer_note.state(typist.origin, question.options[index])
    if question.layout in ("list", "buttons") and not (seen.kernel and seen.kernel.canonical):
        await Menu(typist, question, index).work()
    else:
        await _submit(typist, seen, _key_of(question, index))
    await _see_it_close(typist, prompt)


def check_takes_text(typist: Typist, seen: Observation, question: Question, text: str, *, by_line: bool) -> None:
    """`by_line` says that the caller looks again before each line."""
    kernel, name, activity = seen.kernel, typist.session.name, typist.session.tracker.verdicts["activity"]
    report = seen.signals.foremost
    awaits_dialog = (activity and activity.firm) or (report and report.kind == "permission")
    if question.layout == "unknown" and seen.scene.has_input_box and awaits_dialog:
        raise typist.failure(f"{name} says that it needs you, but shows no dialog yet; attach to see why")
    takes_lines = question.layout == "field" or (accepts_paste(seen) and not question.secret)
    if "\n" in text and not takes_lines and (question.line.strip() or not by_line):
        raise typist.failure(f"{name} asks for one line, and the next would go to whatever follows; give one")
    reads_keys = kernel and kernel.reading and not kernel.canonical and not seen.scene.frame.bracketed_paste
    if reads_keys and len(text) > 1 and not question.secret and question.layout != "field" and kernel and kernel.echo:
        raise typist.failure(f"{name} reads a single key; give one character, or use `golemctl keys`")


async def _fill_in(typist: Typist, seen: Observation, question: Question, text: str, is_private: bool) -> None:
    session, prompt = typist.session, typist.session.prompt
    if question.secret and not is_private:
        raise typist.failure(
            f"{session.name} asks for a secret, which other users can read in a command line; "
            f"run `golemctl answer {session.name}` and type it, or pipe it to `golemctl answer {session.name} -`"
        )
    if session.worker:
        await deliver_answer(typist, session.worker, text)
        return
    check_takes_text(typist, seen, question, text, by_line=False)
    session.answer_note.state(typist.origin, text)
    await _submit(typist, seen, text)
    if prompt:
        await _see_it_close(typist, prompt)


async def _submit(typist: Typist, seen: Observation, text: str) -> None:
    session = typist.session
    unseen_draft = session.prompt and session.prompt.secret and session.answer_note.is_half_typed
    if unseen_draft or (session.answer_note.is_half_typed and draft_in(seen)):
        raise typist.failure(f"someone has half typed an answer in {session.name}; attach to finish it")
    await Line(typist, seen, text).submit(lambda _: None)


async def _see_it_close(typist: Typist, prompt: Prompt) -> None:
    session, started = typist.session, typist.session.tracker.memory.keyboard.last_key

    def is_closed(seen: Observation) -> bool:
        # The kernel has seen the line read, and a program that prints nothing may ask for the next in the same way.
        read_by_line = bool(seen.kernel and seen.kernel.canonical) and seen.now - started > TIMING.silent_reader
        return session.prompt != prompt or read_by_line

    try:
        if await typist.until(is_closed, TIMING.confirm):
            return
    except SessionError:
        if session.has_exited:
            return
        raise
    raise typist.failure("the prompt is still open")


def _find_option(typist: Typist, question: Question, choice: str) -> int:
    found = matching_options(choice, question.options, question.keys)
    if len(found) == 1:
        return found[0]
    numbers = question.keys if question.keys and all(map(str.isdigit, question.keys)) else ()
    listed = ", ".join(
        f"{numbers[index] if numbers else index + 1} {one_line(question.options[index], 60)!r}"
        for index in found or range(len(question.options))
    )
    verdict = "fits several options" if found else "is no option"
    raise typist.failure(f"{one_line(choice, 40)!r} {verdict} of {typist.session.name}; choose from {listed}")


def _key_of(question: Question, index: int) -> str:
    """What to type for an option at a line prompt. A capital there only marks the default."""
    keys = question.keys or question.options
    key = keys[index]
    return key.lower() if len(key) == 1 and [other.lower() for other in keys].count(key.lower()) == 1 else key
