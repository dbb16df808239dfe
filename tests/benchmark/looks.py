"""What one look costs, on screens that are made to be slow. Every row is new at each look, so no cache helps."""

import gc
import itertools
import time

from golemd.config import DetectionSettings
from golemd.detect.monitor import Monitor
from golemd.detect.process import KernelView, Process
from golemd.protocol.model import Size
from golemd.terminal.screen import Screen

COLUMNS = 250
SALTS = ("".join(letters) for letters in itertools.cycle(itertools.product("abcdefghijklmnopqrstuvwxyz", repeat=4)))
RAW = KernelView(canonical=False, echo=False, reading=False, selecting=True)
LINE = KernelView(canonical=True, echo=True, reading=True)


def repeated(unit, start="", end=""):
    return lambda n, salt: start + (salt + unit * COLUMNS)[: COLUMNS - 1 - len(start + end)] + end


def in_colours(text, code=38):
    return lambda n, salt: "".join(
        f"\x1b[{code};2;{x};{n % 256};{ord(salt[x % 4])}m{character}" for x, character in enumerate(text(n, salt))
    )


def disabled_options(n, salt):
    question = {70: "\x1b[36m?\x1b[0m Which?", 71: "❯ a"}.get(n)
    return question or (repeated(" a", "  - ", ")") if n % 2 else repeated(" a", "  "))(n, salt)


ROWS = {
    "check boxes": repeated(" task", "[ ] "),
    "radio buttons": repeated(" ○ a", "○ "),
    "pointers": repeated(" a", "> "),
    "some wrapped options": lambda n, salt: repeated(" a", "" if n % 7 == 1 else "○ ")(n, salt),
    "starred labels": lambda n, salt: repeated(" a", "  * " if n % 2 else "  ")(n, salt),
    "disabled options": disabled_options,
    "numbers": lambda n, salt: repeated(" a", f"{n % 99 + 1}. ")(n, salt),
    "numbered columns": repeated("  1) a", "1) "),
    "buttons": repeated("> < ok ", "< "),
    "stripes": lambda n, salt: f"\x1b[4{n % 2}m" + repeated("  a")(n, salt),
    "stairs": lambda n, salt: " " * (n % 200) + f"○ {salt}",
    "boxes": repeated("─", " " * 8 + "╭", "╮" + " " * 8),
    "borders": repeated("│ ▒", "│ ", "x"),
    "arrows": repeated("↑"),
    "hints": repeated(" ctrl+(esc) "),
    "dots": repeated("."),
    "questions": repeated("? (a)b/[y/"),
    "wide characters": lambda n, salt: f"○ {salt}" + "漢" * 120,
    "a colour for each cell": in_colours(repeated(" a", "○ ")),
    "a fill for each cell": in_colours(repeated("  a", "[ ] "), 48),
}
UNBROKEN = {"addresses": "user1@example.org,", "blanks": "a" + " " * 300, "brackets": "[a/(b) ", "words": "word "}
ENDINGS = ("", "Go on? [y/N] ", "\x1b[?25lGo on?\r\n\x1b[36m❯ 1. Yes\x1b[0m\r\n  2. No\r\n")


def drawings(rows):
    """Yield each screen's name, and a function that draws it anew."""
    for name, row in ROWS.items():
        yield name, lambda row=row: "\x1b[0m\r\n".join(row(n, next(SALTS)) for n in range(rows - 1)) + "\x1b[0m\r\n"
    for name, unit in UNBROKEN.items():
        yield f"one line of {name}", lambda unit=unit: next(SALTS) + (unit * COLUMNS * rows)[: COLUMNS * (rows - 1)]


def seconds_for_a_look(draw, rows, mode, ending, kernel, rounds):
    screen = Screen(Size(COLUMNS, rows), 10_000)
    monitor = Monitor(screen, Process(("unknown",)), str, 0)
    monitor.configure(DetectionSettings(), ())
    monitor.output((mode + draw() * 4).encode(), 0)  # history, which a question's context reaches into
    times = []
    for now in range(1, rounds + 1):
        monitor.output(("\r\n" + draw() + ending).encode(), now * 20)
        while screen.is_behind:  # the reader does this, in pieces, before a look
            screen.catch_up()
        gc.collect(0)
        started = time.process_time()
        monitor.look(now * 20 + 10, lambda: kernel)
        times.append(time.process_time() - started)
    return sorted(times)[rounds // 2]


def slowest_looks(rows, rounds=3):
    """Return for each screen the seconds of its slowest variant."""
    variants = list(itertools.product(("", "\x1b[?1049h"), ENDINGS, (RAW, LINE)))
    return {
        name: max(seconds_for_a_look(draw, rows, *variant, rounds) for variant in variants)
        for name, draw in drawings(rows)
    }
