import pytest

from golemd.store.glimpses import without_glimpses


@pytest.mark.parametrize(
    ("outputs", "kept"),
    [
        (["\rToken: k\rToken: *e\rToken: **y\r\nok"], ["\rToken: *\rToken: **\rToken: ***\r\nok"]),
        (["k\b*e\b*y\b*"], ["*\b**\b**\b*"]),
        (["\rToken:k\rTo", "ken:•\x1b[", "1me\x1b[0m"], ["\rToken:*\rTo", "ken:•\x1b[", "1m*\x1b[0m"]),
        (["[ke__]\r[*ey_]\r[**y1]"], ["[**__]\r[***_]\r[****]"]),
        (["\rToken: key1"], ["\rToken: key1"]),
    ],
)
def test_what_a_masked_field_shows_is_masked_and_its_label_is_not(outputs, kept):
    assert without_glimpses(outputs, "key1", ["Token:", ""]) == kept
