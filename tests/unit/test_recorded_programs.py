"""Real programs, recorded with the kernel's evidence. tests/recordings/programs/labels.toml says what each asks."""

import lzma
import tomllib
from pathlib import Path

import pytest

from golemd.config import DetectionSettings
from golemd.detect.replay import Replay

FOLDER = Path(__file__).parents[1] / "recordings" / "programs"
LABELS = tomllib.loads((FOLDER / "labels.toml").read_text())


def test_every_recording_has_a_label():
    assert LABELS and {path.name.partition(".")[0] for path in FOLDER.glob("*.cast.xz")} == set(LABELS)


@pytest.mark.parametrize("name", LABELS)
def test_it_ends_in_its_state_with_its_question(name):
    label, player = LABELS[name], Replay(DetectionSettings(), ())
    with lzma.open(FOLDER / f"{name}.cast.xz") as lines:
        changes = list(player.transitions(lines))
    last = changes[-1]
    assert last.state in label["states"] and last.t < player.monitor.last_event + 3
    rings = sum(change.type == "state" and bool(change.prompt) for change in changes)
    assert rings == label.get("rings", rings)
    if last.prompt:
        assert label.get("question", "") in last.prompt.question
        assert last.prompt.options == label.get("options", last.prompt.options)
        assert last.prompt.secret == label.get("secret", False)
    else:
        assert sum(bool(change.prompt) for change in changes) <= label.get("first_asks", 0)
