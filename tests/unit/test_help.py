import os
import re
import subprocess

from golemctl.app import COMMANDS
from tests.support.golem import GOLEMCTL


def golemctl(*words, **env):
    return subprocess.run([GOLEMCTL, *words], env=os.environ | env, capture_output=True, text=True, check=False).stdout


def test_help_lists_each_command_once_in_small_groups_with_the_daily_ones_first():
    text = golemctl("--help", COLUMNS="80")
    blocks = text.partition("Options:")[2].split("\n\n")[1:]
    groups = {block.partition(":")[0]: re.findall(r"^  ([\w-]+)", block, re.MULTILINE) for block in blocks}
    assert next(iter(groups.items())) == ("Every day", ["run", "ls", "top", "attach", "web"])
    assert sorted(name for names in groups.values() for name in names) == sorted(COMMANDS)
    assert max(map(len, groups.values())) <= 8
    assert max(map(len, text.splitlines())) <= 80
    assert not any("..." in block for block in blocks)


def test_commands_of_every_group_are_completed():
    found = golemctl(_GOLEMCTL_COMPLETE="complete_bash", COMP_WORDS="golemctl r", COMP_CWORD="1")
    assert sorted(found.split()) == sorted(name for name in COMMANDS if name.startswith("r"))
