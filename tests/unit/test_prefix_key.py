import pytest
from hypothesis import given
from hypothesis import strategies as st

from golemctl.attach.keys import Command, FocusChange, Keys, KeyScanner, Reply

PREFIXES = [
    b"\x1c",
    b"\x1b[92;5u",
    b"\x1b[92;5:1u",
    b"\x1b[92;69u",  # CapsLock
    b"\x1b[92;133u",  # NumLock
    b"\x1b[92;197u",
    b"\x1b[1098::92;5u",  # another layout
    b"\x1b[27;5;92~",
    b"\x1b[92;5u\x1b[92;5:3u\x1b[57442;5:3u",  # with the key and Ctrl released
]
DETACH_KEYS = [b"d", b"D", b"\x1b[100u", b"\x1b[100;129u", b"\x1b[100;65;68u"]
DETACH_KEYS += [b"\x04", b"\x1b[100;5u", b"\x1b[27;5;100~", b"\x1b[1074::100;5u", b"\x1b[1074;5u"]  # Ctrl-D; Cyrillic


def scan(*reads):
    scanner = KeyScanner()
    return [item for data in reads for item in scanner.feed(data)] + scanner.flush()


def passed_on(items, typed=(True, False)):
    return b"".join(item.data for item in items if isinstance(item, Keys) and item.typed in typed)


def bytewise(data):
    return [data[i : i + 1] for i in range(len(data))]


@pytest.mark.parametrize("prefix", PREFIXES)
@pytest.mark.parametrize("key", DETACH_KEYS)
def test_the_prefix_in_every_form_and_split(prefix, key):
    for reads in ([b"ab" + prefix + key], bytewise(b"ab" + prefix + key)):
        items = scan(*reads)
        assert (passed_on(items, [True]), items[-1]) == (b"ab", Command("d"))


@pytest.mark.parametrize("key", [b"?", b"\x1b[47:63;2u", b"\x1b[57441;2u\x1b[47;2u", b"\x1b[27;2;63~"])
def test_the_help_key(key):
    assert scan(b"\x1c" + key)[-1] == Command("?")


@pytest.mark.parametrize("other", [b"\\", b"\x1b[92u", b"\x1b[92;6u", b"\x1b[92;7u", b"\x1b[27;3;92~", b"\x1b[92;5:3u"])
def test_keys_like_the_prefix_pass(other):
    assert passed_on(scan(other + b"d")) == other + b"d"


def test_the_prefix_twice_sends_it_in_the_programs_encoding():
    assert scan(b"\x1b[92;5u\x1b[92;5u") == [Keys(b"\x1b[92;5u")]


def test_an_unknown_command_is_not_typed():
    assert scan("\x1cé1".encode()) == [Command(""), Keys(b"1")]


@pytest.mark.parametrize(
    "report", [b"\x1b[<35;1;1M", b"\x1b[MC!!", b"\x1b[12;40R", b"\x1b]52;c;aGk=\x07", b"\x1b[97;1:3u"]
)
def test_reports_are_passed_on_but_are_not_typing(report):
    assert scan(*bytewise(report)) == [Keys(report, typed=False)]


@pytest.mark.parametrize("key", [b"\x1b", b"\x1b]", b"\x1b[<0;1;1M", b"\x1b[1;2R", b"\x1b\r"])
def test_keys_that_start_like_reports_are_typing(key):
    assert scan(key) == [Keys(key)]


def test_focus_and_replies_are_kept_from_the_program():
    assert scan(b"\x1c\x1b[I\x1b[?62cd") == [FocusChange(True), Reply(b"\x1b[?62c"), Command("d")]


PIECES = st.sampled_from(
    [*PREFIXES, *DETACH_KEYS, b"\x1b", b"\x1b[A", b"\x1b[I", b"\x1b[20", b"\x1b[200~", b"x", b"\r"]
)


@given(st.lists(PIECES | st.binary(max_size=3)).map(b"".join).filter(lambda text: b"\x1b[201~" not in text))
def test_a_paste_is_passed_on_whole(text):
    paste = b"\x1b[200~" + text + b"\x1b[201~"
    items = scan(*bytewise(paste))
    assert all(isinstance(item, Keys) for item in items)
    assert passed_on(items) == paste and not items[-1].paste_open


@given(st.lists(PIECES | st.just(b"\x1b[201~")).map(b"".join))
def test_splitting_changes_nothing(data):
    whole, split = scan(data), scan(*bytewise(data))
    assert passed_on(whole) == passed_on(split)
    assert [item for item in whole if not isinstance(item, Keys)] == [
        item for item in split if not isinstance(item, Keys)
    ]
