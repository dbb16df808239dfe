"""Working a drawn menu by its highlight. Before each key, the menu must still have the words that were answered."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Literal, NamedTuple

from golemd.approval import refuses
from golemd.detect.snapshot import Decider, Question, Snapshot, normalized
from golemd.drive.scrolling import follows, with_last_completed
from golemd.drive.typist import Typist
from golemd.errors import SessionError
from golemd.protocol.keys import ENTER, Key
from golemd.timing import TIMING

LEFT, RIGHT, _TAB = Key("left"), Key("right"), Key("tab")
Effect = Literal["closed", "moved", "redrawn", "none"]
MAX_TABS = 6
_PLACE = re.compile(r"\d{1,4}+/(?=\d)")  # of the highlight, as in "(2/5)"
_MAX_STEPS, _MAX_DISABLED = 1000, 20


class Option(NamedTuple):
    """An option, known by what stays the same as its list scrolls."""

    label: str
    key: str
    twin: int  # how many before it have the same label and key


def options_of(question: Question) -> list[Option]:
    pairs = [(label, "".join(question.keys[n : n + 1])) for n, label in enumerate(question.options)]
    return [Option(*pair, pairs[:n].count(pair)) for n, pair in enumerate(pairs)]


class Menu:
    """Its methods raise SessionError."""

    def __init__(self, typist: Typist, asked: Snapshot, question: Question) -> None:
        self.question = question  # as it was last seen
        self.known = options_of(question)  # every option that has been in view, in order
        self.ticked: set[Option] = set()
        self._typist, self._asked, self._seen_at = typist, asked, asked.now
        self._lit: object = None  # how the highlighted one of two buttons has been found to look
        self._accept(question, asked)

    @property
    def highlighted(self) -> Option:
        return options_of(self.question)[self.question.highlighted or 0]

    async def settle(self) -> None:
        """Wait until the dialog is old enough to take keys."""
        opened = self._asked.status.since
        await self._typist.until(lambda seen: seen.now - opened >= TIMING.young_dialog, TIMING.young_dialog)

    async def find_highlight(self) -> bool:
        """Try which of two filled buttons is highlighted, and return whether that is now known.

        A key that points from the supposed highlight to the other button comes first, since one at the edge may leave
        the dialog. If that moves the colours, their reading stands. Otherwise the highlight is on the first button
        where Left stops. One ignored key does not show that, since a program may drop it.
        """
        await self.settle()
        supposed, other = self.question.highlighted, _looks(self.question)
        first, second = (RIGHT, LEFT) if supposed == 0 else (LEFT, RIGHT)
        mover = first if await self.adjust(first) else second if await self.adjust(second) else None
        if not mover:
            return await self.adjust(_TAB) and self.question.highlighted is not None
        if supposed is None or mover != first:
            other = _looks(self.question) if mover == RIGHT else other
            has_gone_left = mover == LEFT or await self.adjust(LEFT)
            has_stopped = has_gone_left and not (await self.adjust(LEFT) or await self.adjust(LEFT))
            if has_stopped and other and _looks(self.question) == other[::-1]:
                self._lit = other[1]
                self.question = replace(self.question, highlighted=0)
        return self.question.highlighted is not None

    async def reach_buttons(self) -> bool:
        """Press Tab until a button has the focus, and return whether one has."""
        for _ in range(MAX_TABS):
            if self.question.highlighted is None:
                await self.settle()
                await self.adjust(_TAB)
        return self.question.highlighted is not None

    async def explore(self, is_enough: Callable[[], bool]) -> None:
        """Scroll through the list until `is_enough`, or until all of it has been in view."""
        visited: set[object] = set()
        for forward in (True, False):
            while not is_enough() and len(visited) < _MAX_STEPS:
                visited.add((forward, self.question.options, self.question.highlighted))
                if not await self._step(forward, TIMING.arrow_ignored):
                    break
                if (forward, self.question.options, self.question.highlighted) in visited:
                    return  # it has come round

    async def move_to(self, option: Option, patience: float = TIMING.key_ignored) -> bool:
        """Highlight `option`, or return False if the first arrow key does nothing."""
        if self.question.highlighted is None and not await self._step(True, patience):
            return False
        for step in range(2 * len(self.known)):
            if self.question.layout == "buttons" and self.question.highlighted is None:
                break
            if self.highlighted == option:
                return True
            order = options_of(self.question) if option in options_of(self.question) else self.known
            if not {option, self.highlighted} <= {*order}:
                break  # its label has turned out to go on
            if not await self._step(order.index(self.highlighted) < order.index(option), patience):
                if not step:
                    return False
                break
        raise self.stuck()

    def stuck(self) -> SessionError:
        return self._typist.failure(
            "the arrow keys did not bring the highlight to that option, so nothing was confirmed"
        )

    async def adjust(self, key: Key, patience: float = TIMING.key_ignored, *, scrolls: bool = False) -> bool:
        """Press a key that should leave the menu open, and return whether its highlight, ticks or buttons changed."""
        before = await self.press(key)

        def has_changed(seen: Snapshot) -> bool:
            if not (question := self._recognise(seen, scrolls=scrolls)):
                return bool(seen.question and seen.is_steady)
            return _marks(question) != _marks(self.question) and (seen.is_listening or not before.is_listening)

        if await self._typist.until(has_changed, patience):
            await self._typist.until(lambda seen: seen.now - seen.last_output >= TIMING.after_arrow, TIMING.after_arrow)
        if scrolls and key.name in ("up", "down"):
            await self._pass_disabled(key)
        # A program that leaves raw mode after each key seems to ask nothing meanwhile, and another may be half drawn.
        seen = await self._typist.until(lambda seen: self._recognise(seen, scrolls=scrolls), TIMING.between_reads)
        if not seen or not (question := self._recognise(seen, scrolls=scrolls)):
            raise self._changed()
        changed = _marks(question) != _marks(self.question)
        self._accept(question, seen, forward=key.name != "up")
        return changed

    async def _pass_disabled(self, key: Key) -> None:
        """Press the arrow again while it rests on a blank row or a disabled option, where a list may add a warning."""
        typist = self._typist

        def is_on_disabled(seen: Snapshot) -> bool:
            question = seen.question if seen.decided_by is Decider.MENU else None
            is_dim = question and question.form.is_on_disabled and question.text == self.question.text
            is_on_blank = self.question.form.buttons and seen.scene.frame.rows == self._asked.scene.frame.rows
            return bool(is_dim or is_on_blank) and not self._recognise(seen, scrolls=True)

        def check(seen: Snapshot) -> None:
            if not is_on_disabled(seen):
                raise self._changed()

        for _ in range(_MAX_DISABLED):
            if not is_on_disabled(seen := await typist.look()):
                return
            before = await typist.write(key, seen, check)
            if not await typist.until(partial(_is_redrawn, before), TIMING.key_ignored):
                return

    async def decide(self, key: Key) -> Effect:
        """Press a key that may answer the menu, and return what it did."""
        typist, before = self._typist, await self.press(key)
        effect: Effect = "none"

        def has_settled(seen: Snapshot) -> bool:
            nonlocal effect
            question, waited = self._recognise(seen), seen.now - before.now
            if seen.may_have_strayed:
                raise typist.failure("another dialog was drawn as the key arrived, and may have taken it")
            if _is_rejected(before, seen):
                effect = "redrawn"
                return waited > TIMING.key_ignored
            if not question and seen.scene.frame == before.scene.frame and seen.is_listening and not seen.is_canonical:
                effect = "none"  # however it reads now, nothing has happened to it
                return waited > TIMING.key_ignored
            if not question or (_marks(question) == _marks(self.question) and _words(seen) != _words(before)):
                effect = "closed"  # and perhaps another like it has opened
                is_gone = _words(seen) != _words(before) or waited > TIMING.between_reads
                return is_gone and waited > (TIMING.menu_linger if question else TIMING.stray_watch)
            if _marks(question) != _marks(self.question):
                # After Enter, that is the next of its kind. Another key may highlight its option before it closes.
                effect = "closed" if key == ENTER and question.choices and not question.choices.marks else "moved"
                return waited > (TIMING.stray_watch if effect == "closed" else TIMING.menu_linger)
            effect = "redrawn" if seen.last_output > before.now else "none"
            return (seen.is_listening or not before.is_listening) and waited > TIMING.key_ignored

        if not await typist.until_done(has_settled, TIMING.confirm):
            raise typist.failure("the program took a key and has not come back from it")
        if typist.target.exit_error:
            return "closed"
        if question := self._recognise(seen := typist.target.snapshot):
            self._accept(question, seen)
        return effect

    def adopt(self, seen: Snapshot) -> bool:
        """Take on the labels of `seen`, after text was typed into one. Return False if it is not this menu."""
        if not (seen.question and self.has_heading(seen)):
            return False
        self.known, self.ticked = options_of(seen.question), set()
        self._accept(seen.question, seen)
        return True

    def has_heading(self, seen: Snapshot) -> bool:
        question = seen.question if seen.decided_by is Decider.MENU else None
        return question is not None and question.has_heading_of(self.question, seen.now - self._seen_at)

    async def _step(self, forward: bool, patience: float) -> bool:
        names = ("left", "right") if self.question.layout == "buttons" else ("up", "down")
        if await self.adjust(Key(names[forward]), patience, scrolls=True):
            return True
        if self.question.layout != "buttons":
            return False
        has_moved = await self.adjust(Key("tab", shift=not forward), patience)
        return has_moved or (not forward and await self.adjust(_TAB, patience))  # which goes round

    async def press(self, key: Key) -> Snapshot:
        """Press a key if the menu is as it was last seen, and return the look that showed so."""
        typist = self._typist

        def check(seen: Snapshot) -> None:
            question = self._recognise(seen)
            is_other_prompt = not typist.has_typed and seen.prompt_id != self._asked.prompt_id
            if is_other_prompt or not question or _marks(question) != _marks(self.question):
                raise self._changed()

        before = await typist.write(key, await typist.look(), check)
        if typist.target.unread_bytes:  # a key that still waits when the menu changes would go to the next

            def still_waits(seen: Snapshot) -> bool:
                is_between_reads = _words(seen) == _words(before) and seen.now - before.now < TIMING.between_reads
                return bool(typist.target.unread_bytes and (self._recognise(seen) or is_between_reads))

            await typist.until_done(lambda seen: not still_waits(seen), TIMING.confirm)
            if typist.target.unread_bytes:
                raise typist.withdraw()
        return before

    def _changed(self) -> SessionError:
        return self._typist.failure(f"the prompt of {self._typist.name} changed before it was answered; look again")

    def _recognise(self, seen: Snapshot, *, scrolls: bool = False) -> Question | None:
        """Return the question if it is still this menu. With `scrolls`, the key may have moved its window."""
        question, known = seen.question, self.question
        if not question or not self.has_heading(seen):
            return question if question and scrolls and self._has_only_followed_arrow(seen, question) else None
        if self._lit:
            looks = _looks(question)
            question = replace(question, highlighted=looks.index(self._lit) if self._lit in looks else None)
        if question.has_words_of(known, seen.now - self._seen_at):
            return question
        old, new = known.options, question.options
        if known.may_scroll:
            old, new = with_last_completed(old, new), with_last_completed(new, old)
        # From its first or last row, a list may turn a page or go round.
        may_jump = known.may_scroll and known.highlighted in (0, len(old) - 1)
        is_shifted = (known.may_scroll or len(old) > 2) and old != new and (follows(old, new) or follows(new, old))
        return question if scrolls and (is_shifted or (may_jump and old != new)) else None

    def _has_only_followed_arrow(self, seen: Snapshot, question: Question) -> bool:
        """Whether the highlight has moved, and one row above the list with it, such as its description or a count.

        That row may also be what is decided on. So this is never assumed of an agent, or of a list that can refuse.
        """
        known = self.question
        if seen.decided_by is not Decider.MENU or seen.profile or seen.has_had_box or any(map(refuses, known.options)):
            return False
        is_in_place = (question.options, question.position) == (known.options, known.position)
        texts = {_PLACE.sub("", each.text) for each in (question, known)}
        old, new = known.context.splitlines(), question.context.splitlines()
        is_one_row = len(old) == len(new) and sum(map(str.__ne__, old, new)) <= 1
        return is_in_place and question.highlighted != known.highlighted and len(texts) == 1 and is_one_row

    def _accept(self, question: Question, seen: Snapshot, *, forward: bool = True) -> None:
        was = options_of(self.question)
        completed = dict(zip(was, _completed(was, question.options), strict=True))
        self.known = [completed.get(option, option) for option in self.known]
        self.ticked = {completed.get(option, option) for option in self.ticked}
        self.question, self._seen_at = question, seen.now
        shown = _completed(options_of(question), tuple(option.label for option in self.known))
        new = [option for option in shown if option not in self.known]
        self.known = self.known + new if forward else new + self.known
        self.ticked = self.ticked - set(shown) | {
            shown[n] for n in (question.choices.ticked if question.choices else ())
        }


def _completed(window: list[Option], labels: tuple[str, ...]) -> list[Option]:
    whole = with_last_completed(tuple(option.label for option in window), labels)
    return [option._replace(label=label) for option, label in zip(window, whole, strict=True)]


def _marks(question: Question) -> object:
    """Return all that keys can change in a menu that stays open."""
    buttons = question.form.buttons
    window = tuple(map(normalized, question.options))
    ticked = question.choices and question.choices.ticked
    return question.highlighted, _looks(question), window, ticked, buttons and buttons.highlighted


def _is_redrawn(before: Snapshot, seen: Snapshot) -> bool:
    return seen.scene.frame.styled_rows != before.scene.frame.styled_rows and seen.is_steady


def _looks(question: Question) -> tuple[object, ...]:
    return question.choices.looks if question.choices else ()


def _is_rejected(before: Snapshot, seen: Snapshot) -> bool:
    """Whether a multi-select stands as it did and still takes keys, with a complaint such as "Choose at least one"."""
    asked, old, new = before.question, before.scene.frame, seen.scene.frame
    if not (asked and asked.choices and asked.form.multiple) or _words(seen) == _words(before) or seen.shows_work:
        return False
    asks_more = seen.question and seen.question.text != asked.text
    if asks_more or seen.is_canonical or new.cursor_visible != old.cursor_visible:
        return False
    shift, start, stop = new.scrolled - old.scrolled, asked.choices.first_row, asked.choices.last_row + 1
    return start >= shift and old.rows[start:stop] == new.rows[start - shift : stop - shift]


def _words(seen: Snapshot) -> str:
    """Return the screen's letters, which a blinking mark or a timer does not change."""
    return "".join(filter(str.isalpha, "".join(seen.scene.frame.rows)))
