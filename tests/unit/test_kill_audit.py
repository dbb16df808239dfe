"""The soak's checks fail for each kind of loss."""

import pytest

from tests.support.kills.audit import DONE, REFUSED, UNCONFIRMED, check_answers, check_history, check_messages

SENT = {"a": DONE, "b": REFUSED, "c": UNCONFIRMED, "d": DONE}
TRIED = [("1", "Yes", UNCONFIRMED), ("1", "Yes", DONE), ("1", "Yes", REFUSED), ("2", "No", REFUSED)]


def test_what_is_allowed_passes():
    assert check_history("3\n4\n5\n6", 2, 3, may_outrun=False) == [3, 4, 5]
    assert check_history("7\n8\n9\n1", 2, 3, may_outrun=True) == [7, 8, 9]
    check_messages(SENT, ["a", "d"])
    check_messages(SENT, ["a", "c", "d"])
    check_answers(TRIED, [("1", "Yes")])
    check_answers([*TRIED, ("1", "Yes", UNCONFIRMED)], [("1", "Yes")])


@pytest.mark.parametrize("lines", ["1 2 4 5", "1 2 2 3", "1 3 2 4", "1 2 3x", "1 2  3", "2 3", "1", "4 5 6"])
def test_a_history_with_a_line_lost_doubled_or_damaged_fails(lines):
    with pytest.raises(AssertionError):
        check_history(lines.replace(" ", "\n") + "\n", 2, 3, may_outrun=False)


@pytest.mark.parametrize("received", ["a", "a a d", "a b d", "a c c d", "d a", "a cd d"])
def test_a_message_that_is_lost_doubled_refused_late_or_garbled_fails(received):
    with pytest.raises(AssertionError):
        check_messages(SENT, received.split())


@pytest.mark.parametrize(
    ("more_tries", "received"),
    [
        ([("1", "Yes", UNCONFIRMED)], [("1", "Yes"), ("2", "Yes")]),
        ([], []),
        ([], [("1", "No")]),
        ([], [("1", "Yes"), ("2", "No")]),
        ([], [("1", "Yes"), ("3", "Yes")]),
        ([("1", "Yes", DONE)], [("1", "Yes")]),
    ],
)
def test_an_answer_that_is_lost_or_goes_to_another_prompt_fails(more_tries, received):
    with pytest.raises(AssertionError):
        check_answers(TRIED + more_tries, received)
