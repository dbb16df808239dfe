import math
from pathlib import Path

from golemd import storage
from golemd.protocol.model import FOREVER
from golemd.store.mutes import FORMAT_VERSION, MuteTable


def ends(table):
    return [table.until(session) for session in "abc"]


def test_the_longer_of_two_mutes_counts():
    table = MuteTable().muting("a", FOREVER).muting("b", 10).muting(None, 50)
    assert (ends(table), table.next_end) == ([FOREVER, 50, 50], 10)
    later = table.in_force(50, "abc")
    assert (ends(later), later.next_end) == ([FOREVER, None, None], math.inf)


def test_one_session_can_be_let_through_until_all_are_muted_again():
    table = MuteTable().muting(None, 50).unmuting("a")
    assert ends(table) == [None, 50, 50]
    assert ends(table.muting(None, 60)) == [60, 60, 60]
    assert ends(table.muting("a", 5).unmuting(None)) == [None, None, None]


def test_mutes_of_format_one_open():
    table = storage.load(Path(__file__).parents[1] / "fixtures" / "mutes-v1.json", MuteTable, FORMAT_VERSION)
    assert ends(table) == [FOREVER, None, 1800000000]
