"""A user of `top`, with a keyboard and a mouse."""

import re

from tests.support.golem import GOLEMCTL

DOWN, PAGE_UP = b"\x1b[B", b"\x1b[5~"


async def start_top(golem, *variables, unread_seconds=None, **options):
    """With `unread_seconds`, a prompt is too new to be answered for that long."""
    patched = f"import golemd.approval as a; a.UNREAD_SECONDS = {unread_seconds}; import golemctl.main as m; m.main()"
    program = [GOLEMCTL] if unread_seconds is None else ["python", "-c", patched]
    return await golem.terminal("env", *variables, *program, "top", **options)


async def choose(top, digit):
    """A digit that comes too soon after its question is turned down, so wait for the hint as a reader would."""
    await top.shows("A digit answers")
    top.type(digit)


def selected(top):
    return (found := re.search(r"^> (\S+) +(?:blocked|working|idle|exited)", top.text, re.MULTILINE)) and found[1]


def find(top, text):
    """Return the column and the row, from 0, of the last place that shows `text`."""
    return [(line.index(text), row) for row, line in enumerate(top.text.split("\n")) if text in line][-1]


def mouse(button, column, row, end="M"):
    return f"\x1b[<{button};{column + 1};{row + 1}{end}".encode()


def click(top, column, row, then=b""):
    top.type(mouse(0, column, row) + mouse(0, column, row, "m") + then)


def wheel(top, column, row, steps):
    top.type(mouse(64 + (steps > 0), column, row) * abs(steps))


def paste(text):
    return b"\x1b[200~" + text.encode() + b"\x1b[201~"
