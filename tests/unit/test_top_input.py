"""Only keys act as keys in `top`, however the terminal's bytes are split."""

import pytest

from golemctl.top.terminal_input import InputParser


def parsed(text, size):
    parser = InputParser()
    found = [message for at in range(0, len(text), size) for message in parser.feed(text[at : at + size])]
    found += parser.after_silence(5)
    return [getattr(each, "key", None) or getattr(each, "text", None) or type(each).__name__ for each in found]


@pytest.mark.parametrize("size", [1, 4, 1000])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a\x1b[B\x1bOA\r\x1b", ["a", "down", "up", "enter", "escape"]),
        ("\x1b[200~\x1b[31m1\r2\x1b[0m\x1b[201~j", ["␛[31m1\n2␛[0m", "j"]),
        ("\x1b[?62;1;22c\x1b]11;rgb:1111/2222/3333\x07\x1bP>|kitty 1\x1b\\\x1b[?1uj", ["j"]),
        ("\x1b[M 12\x1b[<0;1;2Mj", ["MouseDown", "j"]),
        ("\x1b[" + "1;" * 40 + "mj\x1b[12", ["j"]),
        ("\x1b[92;5:3u\x1b[99999999999uj\x1b[B", ["j", "down"]),
    ],
)
def test_pastes_replies_and_unknown_sequences_are_no_keys(text, expected, size):
    assert parsed(text, size) == expected
