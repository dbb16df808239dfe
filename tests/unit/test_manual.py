import re
import subprocess
from pathlib import Path

import pytest
import typer

from golemctl.app import COMMANDS, app
from golemd.config import Config, keys_of
from golemd.detect.profiles.profile import Profile
from tests.support import protocol_page
from tests.support.golem import GOLEMD
from tests.support.system import require

MAN = Path(__file__).parents[2] / "man"


def page(name):
    return (MAN / name).read_text().replace("\\-", "-")


def commands():
    root = typer.main.get_command(app)
    for name in COMMANDS:
        command = root.get_command(None, name)
        nested = getattr(command, "commands", None)
        yield from ((f"{name} {inner}", nested[inner]) for inner in nested) if nested else [(name, command)]


def has_word(text, word):
    return re.search(rf"(?<![\w-]){re.escape(word)}(?![\w-])", text)


@pytest.mark.parametrize(
    ("name", "command"), list(commands()), ids=lambda value: value if isinstance(value, str) else ""
)
def test_each_command_has_a_section_with_all_its_options(name, command):
    (section,) = [
        text for text in re.split(r"^\.S[SH] ", page("golemctl.1"), flags=re.MULTILINE) if re.match(rf"{name}\s", text)
    ]
    options = [option for parameter in command.params for option in parameter.opts if option.startswith("-")]
    assert [option for option in options if not has_word(section, option)] == []


def test_each_option_of_the_daemon_is_described():
    options = re.findall(r"--[\w-]+", subprocess.check_output([GOLEMD, "--help"], text=True))
    assert options and [option for option in options if not has_word(page("golemd.1"), option)] == []


@pytest.mark.parametrize("key", keys_of(Config) + keys_of(Profile))
def test_each_key_is_described(key):
    last = key.rpartition(".")[2]
    assert re.search(rf"^\.TP\n\.B {last}\b|^\.SS .*\[{last}\]", page("golemd.toml.5"), re.MULTILINE)


@pytest.mark.parametrize("path", sorted(MAN.iterdir()), ids=lambda path: path.name)
def test_pages_render_without_warnings(path):
    done = subprocess.run(
        [require("groff"), "-man", "-Tutf8", "-ww", "-z", path], capture_output=True, text=True, check=True
    )
    assert done.stderr == ""


def test_the_protocol_page_is_what_the_structs_say():
    assert protocol_page.PAGE.read_text() == protocol_page.render(), "run python -m tests.support.protocol_page"
