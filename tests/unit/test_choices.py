import pytest

from golemd.drive.choice import matching_options
from golemd.protocol.model import HistoryEntry, Prompt
from golemd.store.answer_log import AnswerLog

AIDER = ["(Y)es", "(N)o", "(D)on't ask again"]
CLAUDE = ["Yes", "Yes, and don't ask again", "Yes, and switch to auto mode", "No"]


@pytest.mark.parametrize(
    ("choice", "labels", "keys", "expected"),
    [
        ("yes", AIDER, "ynd", [0]),
        ("dont", AIDER, "ynd", [2]),
        ("YES", CLAUDE, "1234", [0]),
        ("yes and", CLAUDE, "1234", [1, 2]),
        ("no", ["None of these", "No, exit"], "", [1]),
        ("J", ["j", "J"], "jJ", [1]),
        ("2", ["20", "30"], "", [1]),
        ("2", ["2", "4"], "", [0]),
        ("3", ["30", "40"], "", []),
        ("5", ["e", "f"], "56", [0]),
        ("nothing", ["y", "N"], "yN", []),
        ("staging", ["1 - Dev", "2 - Staging"], "", [1]),
        ("2 - Staging", ["1 - Dev", "2 - Staging"], "", [1]),
        ("no", ["1 - Yes, delete", "2 - No, keep them"], "", [1]),
        ("ja", ["J", "n"], "Jn", [0]),
        ("Nein", ["J", "n"], "Jn", [1]),
        ("oui", ["o", "N"], "oN", [0]),
        ("ja", ["j", "k"], "jk", []),
        ("ok", ["o", "n"], "on", []),
        ("?!", ["Yes", "…"], "", []),
    ],
)
def test_which_options_words_mean(choice, labels, keys, expected):
    assert matching_options(choice, labels, list(keys)) == expected


async def test_the_history_is_bounded_and_outlives_a_line_cut_short(tmp_path):
    history = AnswerLog(tmp_path)
    for number in range(6000):
        history.add(HistoryEntry(number, "a", "s1", 0, Prompt("p1", "x" * 300), "Yes", None))
    await history.writer.flush()
    assert sum(path.stat().st_size for path in tmp_path.iterdir()) < 2.1 * 2**20
    with (tmp_path / "history.v1.jsonl").open("a") as log:
        log.write('{"time": 1')
    history.add(HistoryEntry(6000, "a", "s1", 0, Prompt("p1", "?"), None, None))
    times = [entry.time for entry in await history.entries()]
    assert times == list(range(int(times[0]), 6001)) and 0 < times[0] < 4000
