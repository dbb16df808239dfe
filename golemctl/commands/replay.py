import sys
from pathlib import Path
from typing import Annotated

import typer

from golemctl.arguments import JsonFlag
from golemctl.output import CommandError, print_json
from golemd.protocol.text import one_line


def replay(
    file: Annotated[Path, typer.Argument(metavar="FILE.cast", help="A recording or a saved case; - reads stdin.")],
    json: JsonFlag = False,
    no_profiles: Annotated[bool, typer.Option("--no-profiles", help="Judge as if the program were unknown.")] = False,
) -> None:
    """Run the detectors over a recording, and print each change of state."""
    from golemd.config import ConfigError, load_config
    from golemd.detect.profiles.loading import load_profiles
    from golemd.detect.replay import RecordingError, Replay

    try:
        player = Replay(load_config().detection, [] if no_profiles else load_profiles())
        lines = sys.stdin.buffer if str(file) == "-" else file.open("rb")
    except ConfigError as error:
        raise CommandError(str(error)) from None
    except OSError as error:
        raise CommandError(
            f"cannot read {file}: {error.strerror}; give a file made with `golemctl run --record`"
        ) from None
    try:
        with lines:
            for change in player.transitions(lines):
                if json:
                    print_json(change)
                    continue
                asked = change.prompt and " ".join((change.prompt.question, *(f"[{o}]" for o in change.prompt.options)))
                print(
                    one_line(
                        f"{change.t:9.2f}  {change.state:8} {change.detector:10} {asked or change.error or ''}"
                    ).rstrip()
                )
    except RecordingError as error:
        raise CommandError(f"{file}: {error}") from None
