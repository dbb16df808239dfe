"""The variables that bear on a program's rights: those that its profile lists, and all that `run -e` gave it.

Their values hold keys, so only digests outlast a reboot. A credential may be missing afterwards, since a reboot has
always dropped it, but another may not take its place.
"""

import hashlib
import os
import re
from collections.abc import Iterable, Mapping

from golemd.store.record import SessionRecord

BLANK = ""  # in place of the digest of one that was given as empty
_CREDENTIAL = re.compile(r"(?:^|_)(?:KEY|TOKEN|SECRET|PASSWORD)$")
_ROUNDS = 100_000  # so that a password cannot be guessed quickly from its digest


def given_variables(record: SessionRecord) -> dict[bytes, bytes]:
    """Return what is left of `run -e`. After a reboot, that is the variables which it blanked."""
    blanked = (os.fsencode(name) for name, digest in (record.variables or {}).items() if digest == BLANK)
    return dict.fromkeys(blanked, b"") | record.extra_env


def digest_variables(record: SessionRecord, listed: Iterable[str], env: Mapping[bytes, bytes]) -> dict[str, str]:
    """Return the digests for a start in `env`, salted with the session's id. This is slow: run it on a thread."""
    given, digests = given_variables(record), {}
    for name in sorted({*listed, *map(os.fsdecode, given), *(record.variables or ())}):
        key = os.fsencode(name)
        if value := given.get(key, env.get(key)):
            digests[name] = hashlib.pbkdf2_hmac("sha256", value, record.id.encode() + key, _ROUNDS).hex()
        elif key in given:
            digests[name] = BLANK
    return digests


def changed_variables(record: SessionRecord, listed: Iterable[str], env: Mapping[bytes, bytes]) -> list[str]:
    """Return the names of those that a start in `env` would not have as they were. This is slow too."""
    if (before := record.variables) is None:
        return []
    now = digest_variables(record, listed, env)
    needed = {name for name in before if not _CREDENTIAL.search(name)}
    return sorted(name for name in now.keys() | needed if now.get(name) != before.get(name))


def as_assignments(record: SessionRecord) -> list[str]:
    """Return NAME=VALUE for each that the program had, with that word for a value which is not blank."""
    return [f"{name}={'' if digest == BLANK else 'VALUE'}" for name, digest in (record.variables or {}).items()]
