"""What a program has set that the emulator does not keep, or does not tell."""

import re
from dataclasses import dataclass, field

from golemd.terminal.emulator import Cursor

# What follows ESC in the sequences that `Settings.note` takes.
SETTING = (
    rb"\[[<>=][\d;]{0,16}u|\[>4(?:;\d?)?m|\[>4n|\[\d? q|\[s|[c7]"
    rb"|\](?:[47]|1[012]|104|11[012])(?:;[^\x07\x18\x1a\x1b]*)?(?:\x07|\x1b\\)"
)
_KITTY_STACK_DEPTH = 8
_MAX_URL_BYTES = 16 * 1024


@dataclass
class Settings:
    # Kitty keyboard flags, for the primary and the alternate screen. The first entry is never popped.
    kitty_stacks: tuple[list[int], list[int]] = field(default_factory=lambda: ([0], [0]))
    modify_other_keys: int | None = None
    cursor_shape: int = 0
    saved_cursors: dict[bool, Cursor] = field(default_factory=dict)  # by whether on the alternate screen
    colours: dict[bytes, bytes] = field(default_factory=dict)  # by OSC selector
    folder: bytes = b""  # the URL of OSC 7

    def note(self, sequence: bytes, on_alternate_screen: bool, cursor: Cursor) -> None:
        if sequence == b"\x1bc":
            vars(self).update(vars(Settings()))
        elif sequence in (b"\x1b7", b"\x1b[s"):
            self.saved_cursors[on_alternate_screen] = cursor
        elif sequence.startswith(b"\x1b]7"):
            url = b";".join(split_osc(sequence)[0][1:])
            self.folder = url if len(url) <= _MAX_URL_BYTES and min(url, default=0) >= 0x20 else b""
        elif sequence.startswith(b"\x1b]"):
            self._note_colours(sequence)
        else:
            numbers = [int(digits or 0) for digits in re.sub(rb"[^\d;]", b"", sequence).split(b";")]
            if sequence.endswith(b"u"):
                _change_kitty_stack(self.kitty_stacks[on_alternate_screen], sequence[2:3], numbers)
            elif sequence.endswith(b"q"):
                self.cursor_shape = numbers[0]
            else:
                self.modify_other_keys = numbers[1] if len(numbers) > 1 else None

    def kitty_sequences(self, on_alternate_screen: bool) -> bytes:
        base, *pushed = self.kitty_stacks[on_alternate_screen]
        return (b"\x1b[=%du" % base if base else b"") + b"".join(b"\x1b[>%du" % flags for flags in pushed)

    def sequences(self) -> bytes:
        """Return the sequences that restore the settings that both screens share."""
        parts = [b"\x1b]%s;%s\x1b\\" % colour for colour in self.colours.items()]
        if self.folder:
            parts.append(b"\x1b]7;%s\x1b\\" % self.folder)
        if self.modify_other_keys is not None:
            parts.append(b"\x1b[>4;%dm" % self.modify_other_keys)
        if self.cursor_shape:
            parts.append(b"\x1b[%d q" % self.cursor_shape)
        return b"".join(parts)

    def _note_colours(self, sequence: bytes) -> None:
        command, *arguments = split_osc(sequence)[0]
        if command == b"104":
            chosen = {b"4;" + index for index in arguments if index}
            for selector in chosen or [selector for selector in self.colours if selector.startswith(b"4;")]:
                self.colours.pop(selector, None)
        elif len(command) == 3:
            self.colours.pop(command[1:], None)
        else:
            self.colours.update(pair for pair in colour_pairs(command, arguments) if 1 < len(pair[1]) < 64)


def split_osc(sequence: bytes) -> tuple[list[bytes], bytes]:
    """Return the fields of an OSC sequence, and its terminator."""
    terminator = b"\x07" if sequence.endswith(b"\x07") else b"\x1b\\"
    return sequence[2 : -len(terminator)].split(b";"), terminator


def colour_pairs(command: bytes, arguments: list[bytes]) -> list[tuple[bytes, bytes]]:
    """Pair each selector that OSC 4, 10, 11 or 12 names with its colour or question mark."""
    if command == b"4":
        pairs = zip(arguments[::2], arguments[1::2], strict=False)
        return [(b"4;" + index, value) for index, value in pairs if index.isdigit() and len(index) <= 3]
    return [(b"%d" % number, value) for number, value in zip(range(int(command), 13), arguments, strict=False)]


def _change_kitty_stack(stack: list[int], operation: bytes, numbers: list[int]) -> None:
    flags = numbers[0] & 31
    if operation == b">":
        stack.append(flags)
        del stack[1:-_KITTY_STACK_DEPTH]
    elif operation == b"<":
        count = numbers[0] or 1
        stack[:] = stack[:-count] or [0]
    else:
        stack[-1] = {2: stack[-1] | flags, 3: stack[-1] & ~flags}.get(numbers[1] if len(numbers) > 1 else 1, flags)
