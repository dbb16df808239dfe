"""Comparing what golemd reported with what the programs printed and received. There is no I/O here."""

from collections import Counter
from itertools import pairwise

DONE, REFUSED, UNCONFIRMED = "done", "refused", "unconfirmed"
_ARRIVALS = {DONE: (1,), REFUSED: (0,), UNCONFIRMED: (0, 1)}


def check_history(text, seen_up_to, kept_rows, *, may_outrun):
    """Check the history of a program that counts from 1, and return its numbers.

    `seen_up_to` is the last number of the check before. Only a flood `may_outrun` the history between two checks.
    """
    numbers = [int(line) if line.isdigit() else line for line in text.split("\n")[:-1]]  # the last may be unfinished
    for before, after in pairwise([*numbers, None]):
        assert isinstance(before, int) and after in (before + 1, None), f"line {after!r} follows {before!r}"
    first, last = (numbers[0], numbers[-1]) if numbers else (1, 0)
    assert first == 1 or len(numbers) >= kept_rows, f"the history starts at {first}, and has {len(numbers)} lines"
    assert last >= seen_up_to, f"the history ends at {last}, and had reached {seen_up_to}"
    assert may_outrun or first <= seen_up_to + 1, f"lines {seen_up_to + 1} to {first - 1} were never seen"
    return numbers


def check_messages(outcomes, received):
    """`outcomes` has each message's outcome, in the order of sending."""
    assert not (strange := [text for text in received if text not in outcomes]), f"nobody sent {strange}"
    counts = Counter(received)
    for text, outcome in outcomes.items():
        assert counts[text] in _ARRIVALS[outcome], f"{text!r} was {outcome}, and arrived {counts[text]} times"
    assert received == [text for text in outcomes if counts[text]], "the messages arrived out of order"


def check_answers(attempts, received):
    """`attempts` has each try as (prompt, choice, outcome), and `received` has each answer as (prompt, choice)."""
    last_tries = {}
    for prompt, choice, outcome in attempts:
        if last_tries.get(prompt, (None, None))[1] == DONE:
            # A daemon may be killed just before it refuses. If it had typed a key, `received` would show that.
            assert outcome != DONE, f"{prompt!r} was answered after it was done"
        elif outcome != REFUSED:
            last_tries[prompt] = (choice, outcome)
    for prompt, choice in received:
        assert last_tries.get(prompt, (None,))[0] == choice, f"{prompt!r} took {choice!r}, which was not meant for it"
    check_messages({prompt: outcome for prompt, (_, outcome) in last_tries.items()}, [each for each, _ in received])
