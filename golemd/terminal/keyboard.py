"""Keys and pastes, encoded as the program has asked its terminal to."""

import re

from pyghostty import ffi, lib
from pyghostty._ffi import check

from golemd.protocol.keys import Key
from golemd.terminal.c_values import new
from golemd.terminal.emulator import Emulator

PASTE_START, PASTE_END = b"\x1b[200~", b"\x1b[201~"
_SHIFT, _CTRL, _ALT = 1, 2, 4
_GHOSTTY_NAMES = {
    "esc": "ESCAPE",
    "pageup": "PAGE_UP",
    "pagedown": "PAGE_DOWN",
    **{direction: f"ARROW_{direction.upper()}" for direction in ("up", "down", "left", "right")},
    **{digit: f"DIGIT_{digit}" for digit in "0123456789"},
}
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def inert(text: str) -> str:
    """Replace control characters with their pictures, so that nothing in `text` acts as a key or ends a paste."""

    def picture(control: re.Match[str]) -> str:
        code = ord(control[0])
        return chr(0x2400 + code) if code < 0x20 else "\u2421" if code == 0x7F else "\ufffd"

    return _CONTROL.sub(picture, re.sub(r"\r\n?", "\n", text))


def encode_key(emulator: Emulator, key: Key) -> bytes:
    character = " " if key.name == "space" else key.name if len(key.name) == 1 else ""
    name = _GHOSTTY_NAMES.get(key.name, key.name.upper() if key.name.isascii() else "")
    shifted = character != character.lower()
    text = character.encode()  # the event only borrows it
    encoder, event = new("GhosttyKeyEncoder"), new("GhosttyKeyEvent")
    encoded, size = new("char[128]"), new("size_t")
    check(lib.ghostty_key_encoder_new(ffi.NULL, encoder), "key_encoder_new")
    try:
        check(lib.ghostty_key_event_new(ffi.NULL, event), "key_event_new")
        lib.ghostty_key_encoder_setopt_from_terminal(encoder[0], emulator.handle)
        lib.ghostty_key_event_set_action(event[0], lib.GHOSTTY_KEY_ACTION_PRESS)
        lib.ghostty_key_event_set_key(event[0], getattr(lib, f"GHOSTTY_KEY_{name}", lib.GHOSTTY_KEY_UNIDENTIFIED))
        lib.ghostty_key_event_set_mods(event[0], _SHIFT * (key.shift or shifted) | _CTRL * key.ctrl | _ALT * key.alt)
        lib.ghostty_key_event_set_consumed_mods(event[0], _SHIFT * shifted)
        lib.ghostty_key_event_set_utf8(event[0], text, len(text))
        lib.ghostty_key_event_set_unshifted_codepoint(event[0], ord(character.lower()[0]) if character else 0)
        check(lib.ghostty_key_encoder_encode(encoder[0], event[0], encoded, len(encoded), size), "key_encode")
        return bytes(ffi.buffer(encoded, size[0]))
    finally:
        lib.ghostty_key_event_free(event[0])
        lib.ghostty_key_encoder_free(encoder[0])
