import dataclasses
import re

import pytest
from msgspec.structs import asdict

from golemd.config import ConfigError
from golemd.detect.parse.scene import Scene
from golemd.detect.profiles.loading import load_profiles
from golemd.protocol.model import Size
from golemd.terminal.screen import Screen
from golemd.vocabulary import DEFAULT, Additions, extended, pattern
from tests.support.stage import BOX, Stage

MENU = "Which one?\n@ Apple\n  Pear"


def profiles_with(folder, table):
    (folder / "mine.toml").write_text(f"[vocabulary]\n{table}")
    return load_profiles(folder)


@pytest.mark.parametrize(
    ("table", "screen", "state"),
    [
        ("pointers = '@'", MENU, "blocked"),
        ("linking_words = ['zum']\ninterrupt_words = ['unterbrechen']", f"{BOX}\nEsc zum Unterbrechen", "working"),
        ("press_words = ['drücke']\npressed_keys = ['Taste']", "Drücke eine Taste", "blocked"),
        ("yes_words = ['j']", "Weiter j/n ", "blocked"),
        ("strokes = '~'", f"{'~' * 60}\n❯ \n{'~' * 60}\nesc to interrupt", "working"),
    ],
)
def test_a_profile_adds_for_its_own_program_only(tmp_path, table, screen, state):
    profiles = profiles_with(tmp_path, table)
    mine, other = (Stage(command=name, profiles=profiles) for name in ("mine", "other"))
    assert mine.draw(BOX).state == other.draw(BOX).state == "idle"
    assert mine.draw(screen).state == state
    assert other.draw(screen).state != state


def test_the_built_in_entries_stay(tmp_path):
    stage = Stage(command="mine", profiles=profiles_with(tmp_path, "pointers = '@'"))
    assert stage.draw(MENU.replace("@", "❯")).prompt.options == ["Apple", "Pear"]


def test_entries_are_literal_text():
    vocabulary = extended(Additions(press_words=("(a+)+", "{colons}"), pointers="^a-z]\\"))
    assert pattern("{press_words}")(vocabulary).findall("aaa (a+)+ : {colons}") == ["(a+)+", "{colons}"]
    assert pattern("[{pointers}]")(vocabulary).findall("^abz-]\\") == list("^az-]\\")


@pytest.mark.filterwarnings("error")
def test_the_syntax_of_patterns_in_every_key_breaks_no_detector(tmp_path):
    glyphs, words = r"'^]-[\&&||~~(.*'", r"['(', '[a', '\', '*', '(?P<label>']"
    table = "\n".join(f"{key} = {glyphs if empty == '' else words}" for key, empty in asdict(Additions()).items())
    stage = Stage(command="mine", profiles=profiles_with(tmp_path, table))
    for screen in (BOX, MENU, "Go on? [y/N] ", "( ) a  (*) b", "| (((( |\n" * 5, "\x1b[?1049h" + "^" * 59 + "x"):
        stage.draw(screen).press("\r")
    assert stage.draw("Which one?\n❯ 1. Apple\n  2. Pear").state == "blocked"


@pytest.mark.parametrize(
    ("table", "complaint"),
    [
        ("pointer = '⇒'", "did you mean 'vocabulary.pointers'"),
        ("shells = ['oil']", "unknown key 'vocabulary.shells'"),
        ("pointers = ['⇒']", "vocabulary.pointers cannot be ['⇒']: expected a quoted string"),
        ("yes_words = 'ja'", "vocabulary.yes_words cannot be 'ja': expected an array"),
        ("yes_words = [1]", "vocabulary.yes_words cannot be [1]: expected a quoted string"),
        ("yes_words = ['']", "vocabulary.yes_words cannot hold ''"),
        ("bars = '! '", "vocabulary.bars cannot hold ' '"),
        ('yes_words = ["a\\nb"]', "vocabulary.yes_words cannot hold 'a\\nb'"),
        (f"bars = '{'!' * 2001}'", "vocabulary.bars is too long"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_is_named(tmp_path, table, complaint):
    with pytest.raises(ConfigError, match=rf"mine\.toml.*{re.escape(complaint)}"):
        profiles_with(tmp_path, table)


def test_equal_additions_share_one_vocabulary_and_its_patterns():
    first, second = (extended(Additions(pointers="⇒")) for _ in range(2))
    assert first is second and extended(Additions()) is DEFAULT


def test_a_scene_cannot_be_changed():
    screen = Screen(Size(40, 5), 10)
    screen.feed("Which one?\r\n❯ Apple\r\n  Pear".encode())
    scene = Scene(screen.frame())
    for owner, name in ((scene, "frame"), (scene, "choices"), (scene.layout, "rows"), (scene.vocabulary, "_entries")):
        with pytest.raises(dataclasses.FrozenInstanceError):
            setattr(owner, name, None)
    assert {type(part) for part in (scene.choices, scene.layout.rows, scene.layout.filled_rows)} == {tuple}
