"""Real agents, recorded against a scripted model. The spans come from the script; see docs/detection.md."""

import json
import lzma
import re
from pathlib import Path

import pytest

from golemd.config import DetectionSettings
from golemd.detect.profiles.loading import load_profiles
from golemd.detect.replay import Replay

RECORDINGS = sorted((Path(__file__).parents[1] / "recordings").glob("*.cast.xz"))
GRACE, EDGE = 2.0, 0.5


def test_there_are_recordings():
    assert RECORDINGS


@pytest.mark.parametrize("with_profiles", [True, False])
@pytest.mark.parametrize("path", RECORDINGS, ids=lambda path: path.name.partition(".")[0])
def test_every_span_has_its_state_and_its_options(path, with_profiles, tmp_path):
    player = Replay(DetectionSettings(), load_profiles(tmp_path) if with_profiles else [])
    with lzma.open(path) as lines:
        changes = list(player.transitions(lines))

    def during(start, end):
        return [change for change in changes if change.t <= start][-1:] + [c for c in changes if start < c.t < end]

    spans = list(map(json.loads, Path(str(path).replace("cast.xz", "spans.jsonl")).read_text().splitlines()))
    assert spans
    for span in spans:
        settled = during(span["start"] + GRACE, span["end"] - EDGE)
        assert [change.state for change in settled] == [span["state"]], span
        if span["state"] != "blocked":
            assert not any(change.prompt for change in during(span["start"] + EDGE, span["end"] - EDGE)), span
        elif "options" in span:
            assert span["question"] in settled[0].prompt.question
            assert settled[0].prompt.options == [
                re.sub(r" \((esc|shift\+tab|\w)\)$", "", label) for label in span["options"]
            ]
        else:
            assert settled[0].prompt.question, span
