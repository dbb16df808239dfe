import math

import pytest

from golemd.alerts.alert import Alert
from golemd.alerts.policy import AlertPolicy
from golemd.config import AlertSettings
from golemd.protocol.model import DEFAULT_SIZE, Prompt, SessionInfo


def blocked(name):
    return Alert(
        "blocked", SessionInfo(name, "blocked", True, 0, 1, [], "/", None, Prompt("1", "Sure?"), name, DEFAULT_SIZE, 0)
    )


@pytest.fixture
def policy():
    return AlertPolicy(AlertSettings(command_delay_seconds=120, remind_seconds=0))


def test_an_unattended_prompt_fires_once_within_a_second(policy):
    alert = blocked("a")
    policy.raise_alert(alert, 100)
    assert policy.next_due() < 100.5
    assert policy.take_due(100.5) == ([alert], True, [])
    assert policy.take_due(110) == ([], False, [])


@pytest.mark.parametrize(
    ("typed_at", "focused", "fires_at"),
    [(98, False, 103), (102, False, 107), (None, True, 130), (98, True, 130), (102, True, math.inf)],
)
def test_deferral(policy, typed_at, focused, fires_at):
    policy.note_focus("a", focused)
    policy.raise_alert(blocked("a"), 100)
    if typed_at:
        policy.note_typing("a", typed_at)
    assert policy.next_due() == fires_at


def test_typing_elsewhere_defers_nothing(policy):
    policy.note_typing("b", 100)
    policy.note_focus("b", True)
    policy.raise_alert(blocked("a"), 100)
    assert policy.take_due(100.5).fired


def test_a_prompt_answered_while_deferred_never_fires(policy):
    policy.note_typing("a", 100)
    policy.raise_alert(blocked("a"), 100)
    policy.withdraw("a")
    assert policy.next_due() == math.inf


def test_the_command_runs_once_and_only_if_still_unanswered(policy):
    waiting = blocked("a")
    policy.raise_alert(waiting, 0)
    policy.raise_alert(blocked("b"), 0)
    assert policy.take_due(1).for_command == []
    policy.withdraw("b")
    assert policy.next_due() == 120
    assert policy.take_due(120).for_command == [waiting]
    assert policy.next_due() == math.inf


@pytest.mark.parametrize(("gap", "cards", "rings"), [(0.5, 1, 4), (10, 8, 8)])
def test_only_a_burst_folds(policy, gap, cards, rings):
    rang = 0
    for number in range(8):
        policy.raise_alert(blocked(str(number)), number * gap)
        rang += policy.take_due(number * gap + 0.2).ring
    assert (len(policy.cards()), rang) == (cards, rings)


def test_an_open_question_reminds_once_counting_from_the_last_look():
    policy = AlertPolicy(AlertSettings(remind_seconds=60))
    policy.raise_alert(blocked("a"), 0)
    policy.raise_alert(Alert("exited", blocked("b").session), 0)
    policy.take_due(1)
    assert policy.next_due() == 61
    policy.note_look("a", 30)
    assert policy.take_due(61).fired == []
    due = policy.take_due(90)
    assert ([alert.summary for alert in due.fired], due.ring, due.for_command) == (["a still needs you"], True, [])
    assert policy.next_due() == math.inf


def test_reminders_that_come_together_fold():
    policy = AlertPolicy(AlertSettings(remind_seconds=60))
    for number in range(5):
        policy.raise_alert(blocked(str(number)), 0)
    policy.take_due(1)
    assert len(policy.take_due(61).fired) == 5
    assert [card.summary for card in policy.cards().values()] == ["5 sessions need you"]


def test_a_muted_question_waits_for_the_end_of_the_mute(policy):
    policy.note_mute("a", True)
    policy.raise_alert(alert := blocked("a"), 0)
    assert (policy.next_due(), policy.cards()) == (math.inf, {})
    policy.note_mute("a", False)
    assert policy.take_due(5000) == ([alert], True, [alert])
