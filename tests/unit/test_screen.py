import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from golemd.protocol.model import Size, TerminalFacts
from golemd.store.output_store import OutputStore
from golemd.terminal import stream
from golemd.terminal.screen import Screen

SIZE = Size(12, 4)
REAL = TerminalFacts("65;4", "41;390;0", "XTerm(390)", {"11": "rgb:ffff/ffff/ffff"}, {2026: False}, None, 0, (9, 18), 2)


def screen_with(data, facts=REAL):
    screen = Screen(SIZE, 100)
    screen.learn(facts)
    screen.feed(data)
    return screen


@pytest.mark.parametrize(
    ("query", "reply"),
    [
        (b"\x1b[6n", b"\x1b[1;3R"),
        (b"\x1b[?6n", b"\x1b[?1;3;1R"),
        (b"\x1b[5n", b"\x1b[0n"),
        (b"\x1b[0c", b"\x1b[?65;4c"),
        (b"\x1b[>c", b"\x1b[>41;390;0c"),
        (b"\x1b[>q", b"\x1bP>|XTerm(390)\x1b\\"),
        (b"\x1b]11;?\x07", b"\x1b]11;rgb:ffff/ffff/ffff\x07"),
        (b"\x1b]10;?;?\x1b\\", b"\x1b]11;rgb:ffff/ffff/ffff\x1b\\"),
        (b"\x1b[?u", b""),
        (b"\x1b[?4m", b"\x1b[>4;0m"),
        (b"\x1b[?2026$p", b"\x1b[?2026;2$y"),
        (b"\x1b[?2027$p", b"\x1b[?2027;0$y"),
        (b"\x1b[?25$p", b"\x1b[?25;1$y"),
        (b"\x1b[14t", b"\x1b[4;72;108t"),
        (b"\x1b[16t", b"\x1b[6;18;9t"),
        (b"\x1b[18t", b"\x1b[8;4;12t"),
        (b"\x1b[21t", b""),
        (b"\x1b[?996n", b"\x1b[?997;2n"),
        (b"\x1bP+q4d73\x1b\\", b"\x1bP0+r4d73\x1b\\"),
        (b"\x1b_Gi=1,a=q;AAAA\x1b\\", b""),
        (b"\x1b]7501;?\x07", b"\x1b]7501;?\x07"),
        (b"\x1bPtmux;\x1b\x1b]11;?\x07\x1b\\", b"\x1b]11;rgb:ffff/ffff/ffff\x07"),
    ],
)
def test_a_query_is_answered_once_and_removed_wherever_it_is_split(query, reply):
    data = b"ab" + query + b"cd"
    for cut in range(len(data)):
        screen = screen_with(b"")
        first, second = screen.feed(data[:cut]), screen.feed(data[cut:])
        assert (first.shown + second.shown, first.replies + second.replies) == (b"abcd", reply)


def test_a_colour_that_the_program_set_is_the_one_it_hears_of():
    screen = screen_with(b"\x1b]11;#102030\x07")
    assert screen.feed(b"\x1b]11;?\x07").replies == b"\x1b]11;rgb:1010/2020/3030\x07"
    assert screen.feed(b"\x1b]111\x07\x1b]11;?\x07").replies == b"\x1b]11;rgb:ffff/ffff/ffff\x07"


def test_resizes_are_reported_in_band_by_the_daemon():
    screen = screen_with(b"", TerminalFacts(modes={2048: False}, cell_pixels=(10, 20)))
    assert screen.resize(SIZE) == b""
    assert screen.feed(b"\x1b[?2048h").replies == b"\x1b[48;4;12;80;120t"
    assert screen.resize(Size(20, 5)) == b"\x1b[48;5;20;100;200t"


@pytest.mark.parametrize(
    "text", [b"\x1b]2;Ready?\x07", b"\x1b]8;;http://a/?b\x1b\\", b"\x1b]9;Go on?\x07", b"\x1b[22;0t"]
)
def test_what_only_looks_like_a_query_passes(text):
    effects = screen_with(b"").feed(text)
    assert (effects.shown, effects.replies) == (text, b"")


def test_a_string_that_never_ends_is_dropped():
    screen = screen_with(b"\x1b]0;")
    for _ in range(stream.MAX_SEQUENCE_BYTES // 65536 + 5):
        assert not screen.feed(b"x" * 65536).shown
    assert len(b"".join(screen.checkpoint())) < 1000
    assert screen.feed(b"xx\x07after").shown == b"after"


PIECES = st.sampled_from(
    [
        *(text.encode() for text in ("word ", "0123456789", "漢字", "e\u0301", "\r\n", "\n\n", "\r", "\t", "\a")),
        *(
            b"\x1b[" + code
            for code in (b"31m", b"1;4;44m", b"0m", b"38;2;1;2;3m", b"2;3H", b"3C", b"A", b"K", b"6n", b"c")
        ),
        *(
            b"\x1b[" + code
            for code in (b"?1049h", b"?1049l", b"?25l", b"?2004h", b"?1003h", b">3u", b"<u", b"3 q", b">4;1m")
        ),
        b"\x1b]8;;http://a\x1b\\link\x1b]8;;\x1b\\",
        b"\x1b]2;title\x07",
    ]
)
OUTPUT = st.lists(PIECES, max_size=40).map(b"".join)


@given(st.lists(PIECES | st.binary(max_size=2), max_size=30).map(b"".join))
def test_any_split_gives_the_same_screen_output_and_replies(data):
    whole, split = screen_with(b""), screen_with(b"")
    expected = whole.feed(data)
    effects = [split.feed(data[i : i + 1]) for i in range(len(data))]
    assert b"".join(e.shown for e in effects) == expected.shown
    assert b"".join(e.replies for e in effects) == expected.replies
    assert list(split.checkpoint()) == list(whole.checkpoint())


def looks(screen):
    crop = screen.crop(SIZE)
    return crop.modes, crop.cursor, [row.rstrip(b" ") for row in crop.rows], screen.text(history=True).split()


@given(OUTPUT, OUTPUT)
def test_a_redrawn_screen_looks_the_same_and_goes_on_the_same(before, after):
    original, copy = screen_with(before), screen_with(b"")
    effects = copy.feed(b"".join(original.checkpoint()))
    assert not effects.replies and not effects.rang
    assert looks(copy) == looks(original)
    assert copy.feed(after).replies == original.feed(after).replies


def test_a_redraw_keeps_links_blank_history_and_skipped_cells():
    screen = screen_with(b"top" + b"\r\n" * 7 + b"\x1b[41ma\x1b[2Cb\x1b[0m\x1b]8;;http://a\x1b\\L\x1b]8;;\x1b\\")
    assert b"\x1b[41ma\x1b[0m  \x1b[41mb\x1b[0m\x1b]8;;http://a\x1b\\L" in screen.redraw(100)
    assert screen_with(screen.redraw(100)).text(history=True) == "top" + "\n" * 7 + "a  bL"


def test_a_crop_follows_the_cursor_and_never_halves_a_character():
    crop = screen_with("a漢字\r\nb\r\nc\r\nd\x1b[H".encode()).crop(Size(4, 2))
    assert crop.rows == ["a漢".encode(), b"b"]


def test_a_redraw_keeps_the_saved_cursor():
    copy = screen_with(b"".join(screen_with(b"one\r\ntwo \x1b7\x1b[4;1Hstatus").checkpoint()) + b"\x1b8here")
    assert copy.text() == "one\ntwo here\n\nstatus"


def test_a_stray_title_introducer_hides_nothing_for_long():
    assert screen_with(b"a\x1bkb\r\nGo on?").text() == "ab\nGo on?"


def test_a_long_history_is_checkpointed_whole_whatever_falls_on_a_seam():
    original, copy = Screen(Size(20, 5), 3000), Screen(Size(20, 5), 3000)
    original.feed(
        b"".join(b"\x1b[3%dm%d%s\r\n" % (n % 8, n, b" x" * (n % 7 * 6)) + b"\r\n" * (n % 3) for n in range(700))
    )
    copy.feed(b"".join(original.checkpoint()))
    assert copy.text(history=True) == original.text(history=True)


def test_a_narrow_window_keeps_the_history():
    screen = Screen(Size(120, 10), 10_000)
    screen.feed(b"".join(b"%5d%s\r\n" % (number, b"x" * 100) for number in range(9000)))
    before = screen.text(history=True)
    for size in (Size(20, 1), Size(120, 10)):
        screen.resize(size)
    assert screen.text(history=True) == before


def test_a_repeat_is_exact_until_it_is_huge_and_always_passes_through():
    screen = Screen(Size(100, 50), 0)
    screen.feed(b"x\x1b[500b")
    assert screen.text().count("x") == 501
    huge = b"\x1bcx" + b"\x1b[65535b" * 3
    assert (screen.feed(huge).shown, screen.text().count("x")) == (huge, 1 + 4096 + 200)


async def test_a_flood_is_stored_in_bounded_space_and_restored_whole_at_any_point(tmp_path):
    screen = Screen(Size(80, 10), 2000)
    store = OutputStore(tmp_path / "s", screen)
    store.checkpoint()
    source = io.BytesIO(b"".join(b"\x1b[3%dm%d %s\r\n" % (n % 8, n, b"x" * 90) for n in range(200_000)))

    def assert_restored():
        OutputStore(tmp_path / "s", copy := Screen(Size(80, 10), 2000)).restore()
        assert copy.text(history=True) == screen.text(history=True)

    checkpoints = 0
    while data := store.read_through(source.readinto, 4095):
        screen.feed(data)
        if store.wants_checkpoint:
            await store.checkpoint_in_steps()
            assert_restored()
            checkpoints += 1
    assert checkpoints
    assert_restored()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["s", "s.older"]
    await store.compact()
    assert_restored()
    store.close()
    assert sum(path.stat().st_size for path in tmp_path.iterdir()) < 200_000


@pytest.mark.parametrize("before", [b"", b"half a \x1b[4;41mline", b"\x1b[?1049h", b"\x1b[2;4r\x1b[9;1H"])
@pytest.mark.parametrize(
    "line",
    [
        b"\x1b[3%dm%d\x1b[0m \xe6\xbc\xa2\tx\x1b[K\r\n",
        b"\x1b[3%dm%d never reset\r\n",
        b"%d\r%d " + b"long " * 30 + b"\r\n",
    ],
)
def test_a_flood_that_is_partly_skipped_ends_as_one_that_is_emulated_whole(before, line):
    flood = b"".join(line % (n % 8, n) for n in range(700_000 // len(line))) + b"\x1b[1mno end"
    skipping, whole = Screen(Size(60, 10), 300), Screen(Size(60, 10), 300)
    for screen, step in ((skipping, 4095), (whole, 500)):
        screen.feed(before)
        assert b"".join(screen.feed(flood[at : at + step]).shown for at in range(0, len(flood), step)) == flood
    assert (skipping.is_behind, whole.is_behind) == (not before.endswith(b"H"), False)
    assert skipping.text(history=True, ansi=True) == whole.text(history=True, ansi=True)
    assert skipping.crop(Size(60, 10)) == whole.crop(Size(60, 10))
