"""What an earlier daemon leaves for the next. These fixtures are never rewritten: a new format gets new ones."""

from pathlib import Path

from golemd.protocol.model import Prompt, Size
from golemd.store.journal import read_journal
from golemd.store.record import decode_record

FIXTURES = Path(__file__).parents[1] / "fixtures" / "live-v1"


def test_a_journal_of_format_one_opens():
    assert read_journal(FIXTURES / "journal") == [(Size(80, 24), b"first\r\nsecond\r\n"), (Size(40, 10), b"third")]


def test_a_record_of_format_one_opens():
    record = decode_record((FIXTURES / "record").read_bytes())
    assert (record.name, record.argv, record.alert.fired) == ("claude-api", [b"claude"], True)
    assert record.status.prompt == Prompt("0a1b2c3d4e5f", "Proceed?", "mkdir build", ["Yes", "No"])
