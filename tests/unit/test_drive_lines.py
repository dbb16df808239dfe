import pytest
from hypothesis import given
from hypothesis import strategies as st

from golemctl.drive.lines import LineRules
from golemctl.standard_input import Decoder

messages = st.lists(st.text(alphabet="ab\\ \né", max_size=12), max_size=5)


def submissions(*pieces):
    decoder, rules = Decoder(), LineRules()
    found = [each for piece in [*filter(None, pieces), b""] for each in rules.feed(decoder.decode(piece))]
    return [each.text for each in found + rules.end()]


def written(message):
    """As the manual says to write it."""
    lines = [line.replace("\\", "\\\\") if line.endswith("\\") else line for line in message.split("\n")]
    return "\\\n".join(lines) + "\n"


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("a\n\nb", ["a", "", "b"]),
        ("a\\\n  b\n", ["a\n  b"]),
        ("C:\\\\Users\\\\Name\\\\\n", ["C:\\Users\\Name\\"]),
        ("a\\\\b\\n\n", ["a\\\\b\\n"]),
        ("a\\\\b\\\nc\n", ["a\\\\b\nc"]),
        ("a\\\\b\\\\\\\nc\n", ["a\\b\\\nc"]),
        ("a\\ \nb\n", ["a\\ ", "b"]),
        ("a\\\n", ["a"]),
        ("a\\\n\n", ["a\n"]),
        ("", []),
    ],
)
def test_the_rules(script, expected):
    assert submissions(script.encode()) == expected


@given(messages, st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]), st.sampled_from(["\n", "\r\n"]), st.data())
def test_any_messages_can_be_written_and_neither_saving_nor_splitting_changes_them(texts, encoding, newline, data):
    raw = "".join(map(written, texts)).replace("\n", newline).encode(encoding)
    cuts = sorted(data.draw(st.lists(st.integers(0, len(raw)), max_size=6)))
    assert submissions(*(raw[start:stop] for start, stop in zip([0, *cuts], [*cuts, None], strict=True))) == texts
