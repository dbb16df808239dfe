"""Judging what an input shows of the text that was typed into it. There is no I/O here."""

import re
import unicodedata
from collections.abc import Iterable
from enum import Enum, auto
from itertools import accumulate, takewhile

from golemd.detect.snapshot import InputRows, Snapshot
from golemd.protocol.text import squeeze
from golemd.vocabulary import pattern

# Borders, and what programs draw in ways of their own: tabs, accents, joiners and emoji.
_GAP = re.compile(r"(?:[\s|\u2409\u2500-\u259f]|\^I)+")
_UNCOMPARED = re.compile(r"[\u0300-\u036f\u200b-\u200f\u2060\ufe00-\ufe0f\ufeff\U0001f000-\U0001faff]|<(?:20|fe)\w\w>")
_CONTINUATION = re.compile(r"\W*|\d+\W?|\w+>")  # before the second and later rows of an input
_BRACKETED = re.compile(r"\[[^\[\]\w]*+\w[^\[\]]*+\]")
_PASTE_WORD = pattern("{paste_words}", re.IGNORECASE)
_MASKS = pattern(r"([{mask_marks}])\1*.?")  # the last character may show for a moment
_REPEATS = re.compile(r"(\D)\1+.?")  # digits are rather a number at its limit
_REST_OF_VALUE = re.compile(r"\w| ?[.,] ?\d")  # behind the caret: more of a word, or a number's decimals
_COMPARED_CHARACTERS = 100_000  # more than a screen holds
_TELLING_CHARACTERS = 16
_MIN_SCROLLED_ROWS, _MIN_SCROLLED_CHARACTERS = 2, 8


class Shown(Enum):
    NOTHING = auto()
    TEXT = auto()  # all of it, or its end in an input that scrolls
    PLACEHOLDER = auto()  # such as "[Pasted text]"
    MASKS = auto()  # one for each character, or a fixed row of them
    OTHER = auto()  # the input has changed, and does not hold the text
    ELSEWHERE = auto()  # the cursor has left the input


ARRIVED = (Shown.TEXT, Shown.PLACEHOLDER, Shown.MASKS)


class Echo:
    def __init__(self, before: Snapshot, text: str, first_masks: str = "", *, had_placeholder: bool = False) -> None:
        """`before` is the look at the empty input. `first_masks` is what the input showed for a single key.

        `had_placeholder` says that this key replaced some words before the caret, which the whole text may equal.
        """
        self._may_look_the_same = had_placeholder and before.composer.line.endswith(" " + text)
        self._fixed_masks = first_masks if len(first_masks) > 1 else None
        self._before, self._composer, self._input = before, before.composer, InputRows.of(before.scene)
        self._text, self._lines = text, text[-_COMPARED_CHARACTERS:].split("\n")
        self._whole, self._prompt = _compact(text[-_COMPARED_CHARACTERS:]), _compact(self._input.rows[-1])
        size = before.scene.frame.size  # line editors garble the picture of what is taller than the screen
        self._is_tall = sum(1 + len(line) // size.cols for line in self._lines) >= size.rows

    def judge(self, seen: Snapshot) -> Shown:
        before, here, now = self._composer, seen.composer, InputRows.of(seen.scene)
        changed = (here.content, here.row) != (before.content, before.row)
        if not self._whole:
            is_there = here.boxed == before.boxed and (changed or not squeeze(self._text))
            return Shown.TEXT if is_there else Shown.NOTHING
        is_as_it_was = _compact(now.rows[-1]) == self._prompt  # although the cursor may have moved on over blanks
        if not changed and is_as_it_was and (now.has_caret or now.rows[:-1] == self._input.rows[:-1]):
            return Shown.TEXT if self._may_look_the_same else Shown.NOTHING
        if self._is_before_caret(seen, now) or self._has_replaced_wrapped_default(seen):
            return Shown.OTHER if self._has_more_behind(now) else Shown.TEXT
        # In vi's command mode the caret is on the last character. Programs also misjudge the width of emoji.
        if now.text_behind and not self._input.text_behind and self._fills_rows(now.with_caret_at_end()):
            return Shown.TEXT
        if not changed:
            return Shown.NOTHING
        kept = here.content[: _shared_length(before.content, here.content)]
        is_reframed = here.boxed != before.boxed  # an empty field that is filled with underscores reads as a rule
        added = (
            _compact(now.rows[-1]).removeprefix(self._prompt) if is_reframed else _compact(here.content[len(kept) :])
        )
        if not self._is_same_input(seen, now, kept):
            return Shown.ELSEWHERE
        if self._is_masked(seen, added):
            is_whole = len(added) >= len(self._text) or added == self._fixed_masks or self._overflows(now, added)
            return Shown.MASKS if is_whole else Shown.OTHER
        if self._spells_out_key(seen, added):
            return Shown.TEXT
        if self._is_placeholder(seen, added):
            return Shown.PLACEHOLDER
        is_secret = self._before.question and self._before.question.secret
        return Shown.ELSEWHERE if is_secret and added[:1] != self._whole[0] else Shown.OTHER

    def _has_more_behind(self, now: InputRows) -> bool:
        """Whether Enter would submit something that stands behind the caret: a draft, or what the editor added."""
        before, earlier = self._before, self._input
        is_page = before.scene.frame.alternate_screen and not (before.question or self._composer.boxed)
        if now.following == earlier.following and not before.question:
            # A draft is pushed along by the caret. A right prompt stays where it is, and a placeholder goes.
            is_pushed = now.text_behind or len(now.rows[-1]) != len(earlier.rows[-1])
            return bool(_compact(now.following) and is_pushed) and not (now.is_dim or is_page)
        if now.text_behind == earlier.text_behind and _REST_OF_VALUE.match(now.text_behind):
            return True
        was_there = self._is_tall or (is_page and now.behind == earlier.behind)
        return bool(_compact(now.behind)) and not now.is_hint and not was_there

    def _is_masked(self, seen: Snapshot, added: str) -> bool:
        """Whether `added` is one character over and over, and not what a field has let through of the text."""
        if _MASKS(seen.scene.vocabulary).fullmatch(added):
            return True
        typed = iter(self._whole.casefold())
        return bool(_REPEATS.fullmatch(added)) and not all(character in typed for character in added.casefold())

    def _spells_out_key(self, seen: Snapshot, added: str) -> bool:
        """Whether a line editor shows the word that an option's key stands for, such as "Yes" for y."""
        question = self._before.question
        is_key = question is not None and len(self._text) == 1 and bool(question.options)
        return is_key and seen.accepts_paste and added.isalpha() and added[0].casefold() == self._text.casefold()

    def _is_same_input(self, seen: Snapshot, now: InputRows, kept: str) -> bool:
        """Whether the caret is still in the input. `kept` is what is left of its prompt."""
        before, here = self._composer, seen.composer
        if before.boxed or here.boxed:
            return before.boxed == here.boxed or (here.boxed and len(now.rows) == len(self._input.rows))
        if here.row == before.row:
            return bool(kept) or not before.content
        is_later_line = len(self._lines) > 1 and before.has_prompt and here.row > before.row and seen.accepts_paste
        return is_later_line or (bool(kept) and kept == before.content)

    def _is_before_caret(self, seen: Snapshot, now: InputRows) -> bool:
        here, before = seen.composer, self._composer
        if len(self._lines) == 1 and not here.boxed:
            if self._before.question and not here.content.startswith(
                before.content.removesuffix(squeeze(self._input.rows[-1]))
            ):
                return False  # the earlier rows of a long question have changed
            # A shell may redraw its prompt. Some REPLs take a first character for a change of mode and of prompt.
            is_new_mode = not (self._whole[0].isalnum() or here.content.startswith(before.content))
            whole = (self._whole, self._whole[is_new_mode:])
            if here.has_prompt and not self._before.question and _compact(here.typed) in whole:
                return _keeps_gaps(here.typed, self._text) or len(here.line) >= now.room
        has_beeped = seen.last_bell > self._before.now  # a full field does, and its end may look like the text's
        if self._fills_rows(now) or (self._has_scrolled_sideways(now) and not has_beeped):
            return True
        return not now.has_caret and len(self._lines) == 1 and self._has_appeared(seen)

    def _has_replaced_wrapped_default(self, seen: Snapshot) -> bool:
        """Whether the text stands behind its question, in place of a default that had wrapped."""
        here = seen.composer
        lead = here.line.removesuffix(self._text)
        is_behind = not here.boxed and here.line.endswith(" " + self._text) and bool(squeeze(lead))
        return is_behind and self.has_lost_default(seen, lead)

    def has_lost_default(self, seen: Snapshot, lead: str) -> bool:
        """Whether `lead` is the same question, on a row above the one that its default had run on to."""
        question, is_higher = self._before.question, seen.composer.row < self._composer.row
        return bool(question and is_higher and squeeze(lead) == squeeze(question.line))

    def _has_appeared(self, seen: Snapshot) -> bool:
        """Whether an input with no caret shows the text. A short one may as well be part of whatever was printed."""
        new, old = ([*map(_compact, look.scene.frame.rows)] for look in (seen, self._before))
        if "".join(new).count(self._whole) <= "".join(old).count(self._whole):
            return False
        if len(self._whole) >= _TELLING_CHARACTERS:
            return True
        pairs = ((row.rpartition(self._whole), was) for row, was in zip(new, old, strict=False) if row != was)
        is_inserted = any(found and was.startswith(lead) for (lead, found, _), was in pairs)
        return is_inserted and seen.composer.row == self._composer.row

    def _fills_rows(self, now: InputRows) -> bool:
        """Whether the rows hold the text, read back from the caret. Each of its lines must start a row."""
        lines = [line for line in self._lines[-2 * len(now.rows) :] if _compact(line)] or [self._whole]
        has_more = len(self._lines) > 2 * len(now.rows)
        rest, matched = _compact(lines[-1]), 0
        for y in reversed(range(len(now.rows))):
            drawn = now.rows[y]
            if y < len(now.rows) - 1 and not _compact(drawn).endswith(rest):
                drawn = drawn.removesuffix(" " + self._input.beside)
            row = _compact(drawn)
            shared = _shared_length(reversed(row), reversed(rest))
            lead, is_first = row[: len(row) - shared], len(lines) == 1 and not has_more
            if shared == len(rest) and is_first:
                is_one_row = rest == _compact(lines[0])
                return self._is_prompt(lead, now, y) and (not is_one_row or _keeps_gaps(drawn, lines[0]))
            if lead != self._prompt and not _CONTINUATION.fullmatch(lead):
                is_cut = y < now.top or (y == now.top and (not is_first or len(rest) > now.room))
                return (is_cut or self._is_tall) and self._has_scrolled_up(now, matched, rest, lines[-1])
            matched += bool(shared)
            if not (rest := rest[: len(rest) - shared]):
                lines.pop()
                if not lines:
                    return True
                rest = _compact(lines[-1])
        return self._has_scrolled_up(now, matched, rest, lines[-1])

    def _has_scrolled_up(self, now: InputRows, matched: int, rest: str, line: str) -> bool:
        """Whether what is missing above `matched` rows may be out of sight. It ends in `rest`, the start of `line`."""
        if self._is_tall:
            return matched > 0
        ends_a_row = rest == _compact(line) or len(rest) > now.room // 4
        may_scroll = self._composer.boxed or self._before.scene.frame.alternate_screen
        return may_scroll and ends_a_row and matched >= _MIN_SCROLLED_ROWS

    def _is_prompt(self, lead: str, now: InputRows, y: int) -> bool:
        """Whether `lead` is the prompt that the text was typed at. Typing may remove a hint from its end."""
        if self._composer.boxed and len(lead) <= 1 and not lead.isalnum():
            return True
        if lead:
            return self._prompt.startswith(lead)
        return not self._prompt or (y > 0 and _compact(now.rows[y - 1]) == self._prompt)

    def _has_scrolled_sideways(self, now: InputRows) -> bool:
        end = _compact(now.rows[-1]).removeprefix(self._prompt).lstrip("<…$")
        return len(self._lines) == 1 and self._whole.endswith(end) and self._overflows(now, end)

    def _overflows(self, now: InputRows, shown: str) -> bool:
        """Whether the text is too long for one row, of which `shown` is a fair part."""
        columns = sum(1 + (unicodedata.east_asian_width(character) == "W") for character in self._text[: now.room])
        margin = _MIN_SCROLLED_CHARACTERS
        return len(shown) >= margin and columns + len(self._prompt) + margin > now.room

    def _is_placeholder(self, seen: Snapshot, added: str) -> bool:
        """Whether `added` is a note that stands for the text, or for its middle."""
        if notes := [note for note in _BRACKETED.finditer(added) if note[0] not in self._whole]:
            head, tail = added[: notes[0].start()], added[notes[-1].end() :]
            return head in _compact(self._text[: 4 * len(head)]) and self._whole.endswith(tail)
        word = _PASTE_WORD(seen.scene.vocabulary)
        return bool(word.search(added)) and not word.search(self._whole[: len(added)] + self._whole[-len(added) :])


def _shared_length(first: Iterable[str], second: Iterable[str]) -> int:
    return sum(takewhile(bool, map(str.__eq__, first, second)))


def _words(text: str) -> list[str]:
    return [word for word in _GAP.split(_UNCOMPARED.sub("", unicodedata.normalize("NFD", text))) if word]


def _compact(text: str) -> str:
    return "".join(_words(text))


def _keeps_gaps(row: str, line: str) -> bool:
    """Whether `row`, which ends in the characters of `line`, has a blank wherever `line` has one."""
    in_row, in_line = (list(accumulate(map(len, reversed(_words(text))))) for text in (row, line))
    return set(in_line[:-1]) <= set(in_row)
