"""An input box in which Enter starts a new line, and another key sends the message."""

import re

from golemd.detect.snapshot import Snapshot
from golemd.protocol.keys import Key, parse_key
from golemd.vocabulary import pattern

_OTHER_KEY_SENDS = pattern(
    r"(?<!\w)(f\d{1,2}+|\^\w|{modifiers}[+-]\w{1,8}+)\W{1,3}+(?:{linking_words} )?{sending_words}\b", re.IGNORECASE
)
_NO_OTHER_OBJECT = pattern(r"(?: {message_words})?(?! \w)(?!\w)", re.IGNORECASE)  # as "send file" has
_ENTER_SENDS = pattern(
    r"(?<![\w+^-])enter(?: or \S{1,16}+)?\W{1,3}+(?:{linking_words} )?{sending_words}\b", re.IGNORECASE
)


def other_send_key(empty: Snapshot) -> Key | None:
    """Return the key that the box's lower edge or the page's last row names for sending. A reply is in neither."""
    field, rows, vocabulary = empty.scene.field, empty.scene.frame.rows, empty.scene.vocabulary
    if not (field and field.boxed and _only_other_key_sends(empty)):
        return None
    hints = (*rows[field.last_row + 1 : field.last_row + 2], *[row for row in rows[field.last_row + 1 :] if row][-1:])
    names = {
        found[1].lower().replace("^", "ctrl+")
        for hint in hints
        for found in _OTHER_KEY_SENDS(vocabulary).finditer(hint)
        if _NO_OTHER_OBJECT(vocabulary).match(hint, found.end())
    }
    try:
        return parse_key(names.pop()) if len(names) == 1 else None
    except ValueError:
        return None


def may_hide_its_text(seen: Snapshot, empty: Snapshot) -> bool:
    """Whether Enter may only have scrolled a box: the screen is as it was when `empty`, and only another key sends."""
    return seen.scene.frame.rows == empty.scene.frame.rows and _only_other_key_sends(empty)


def _only_other_key_sends(empty: Snapshot) -> bool:
    rows, vocabulary = empty.scene.frame.rows, empty.scene.vocabulary
    if empty.question or any(map(_ENTER_SENDS(vocabulary).search, rows)):
        return False
    return any(map(_OTHER_KEY_SENDS(vocabulary).search, rows))
