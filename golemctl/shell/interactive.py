"""Whether a command line opens an agent's own interface, or only prints something, as `claude -p` does."""

import os
import re
from pathlib import Path

from golemd import paths

_NEVER_INTERACTIVE = ("--help", "--version")


def is_interactive(argv: list[str]) -> bool:
    # Loading the profiles takes longer than all the rest of a start, and few command lines need them.
    return not _may_be_listed(argv[1:]) or _is_interactive_by_profile(argv)


def possible_names(words: list[str]) -> set[str]:
    """Return every option and subcommand that `words` could name, whichever of them take values."""
    letters = (f"-{letter}" for word in words if re.match("-[^-]", word) for letter in word[1:])
    return {*words, *(word.partition("=")[0] for word in words), *letters}


def _may_be_listed(words: list[str]) -> bool:
    """Whether any word, however it is read, is in the `not_interactive` of any profile. If in doubt, it is."""
    if not words:
        return False
    import tomllib

    try:
        files = [*paths.BUILT_IN_PROFILES.glob("*.toml"), *paths.profiles_folder().glob("*.toml")]
        lists = [tomllib.loads(file.read_text("utf-8-sig")).get("not_interactive", ()) for file in files]
        return not all(map(possible_names(words).isdisjoint, [_NEVER_INTERACTIVE, *lists]))
    except (OSError, ValueError, TypeError):
        return True


def _is_interactive_by_profile(argv: list[str]) -> bool:
    from golemd.config import ConfigError
    from golemd.detect.process import Process
    from golemd.detect.profiles.loading import load_profiles
    from golemd.detect.profiles.profile import Profile, find_profile
    from golemd.detect.profiles.resume import read_command_line

    try:
        profiles = load_profiles()
    except ConfigError:
        profiles = load_profiles(Path(os.devnull))  # the daemon and `doctor` report it
    profile = find_profile(profiles, [Process(tuple(argv))]) or Profile()
    used = read_command_line([os.fsencode(word) for word in argv], profile).used
    return used.isdisjoint((*_NEVER_INTERACTIVE, *profile.not_interactive))
