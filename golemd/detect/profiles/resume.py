"""The command line that continues an agent's last conversation."""

import os

from golemd.detect.process import Process
from golemd.detect.profiles.profile import Profile
from golemd.protocol.text import readable


def resume_command(argv: list[bytes], profile: Profile) -> list[bytes]:
    """Return `argv` changed to resume. Only the profile's kept options stay: other words may be the first prompt."""
    words = list(map(readable, argv))
    target = Process(tuple(words)).target
    start = words.index(target) + 1 if target in words else 1
    kept, rest = [], argv[start:]
    while rest and rest[0] != b"--":
        word = rest.pop(0)
        option, equals, _ = readable(word).partition("=")
        if option in profile.kept_options or (equals and f"{option}=" in profile.kept_options):
            kept.append(word)
        elif f"{option}=" in profile.kept_options and rest:
            kept += [word, rest.pop(0)]
    return [*argv[:start], *map(os.fsencode, profile.resume), *kept]
