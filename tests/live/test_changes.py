"""`changes` and `diff`."""

import pytest

from golemd.protocol import messages
from golemd.protocol.model import AlertEvent, Changes
from tests.support.golem import GOLEMCTL
from tests.support.repositories import git, make_repository
from tests.support.talkers import say, start_talker

pytestmark = pytest.mark.shared_daemon


async def test_changes_are_counted_when_a_turn_ends_and_diff_shows_them(golem):
    golem.configure("[alerts]\nmin_turn_seconds = 0")
    make_repository(golem.home, ignored="*\n!*.txt\n")
    git(golem.home, "config", "color.diff.new", "blue")
    git(golem.home, "config", "core.pager", "sed s/^/paged:/")
    assert (await start_talker(golem, "a", "claude")).changes in (None, Changes(0, 0, 0))
    async with golem.events("a") as events:
        assert (await say(golem, "a", "write new.txt")).session.changes == Changes(1, 3, 0)
        alert = await events.next(AlertEvent, task="write new.txt")
    assert alert.changes == Changes(1, 3, 0) and "1 file +3 -0" in alert.body
    assert "1 file +3 -0" in await golem.ctl("ls")
    terminal = await golem.terminal(GOLEMCTL, "diff", "a")
    await terminal.shows("paged:+three")
    assert b"\x1b[34m" in terminal.received

    await golem.start("b", ["cat"])
    done = await golem.execute(GOLEMCTL, "diff", "a", "--stat")
    assert "new.txt | 3 +++" in done.stdout and "shares its work tree with b" in done.stderr
    for name in "ab":
        await golem.request(messages.Kill(name))
        await golem.request(messages.Remove(name))
    assert list((golem.base / ".local/state").rglob("baselines/*")) == []


async def test_outside_a_repository_there_are_none(golem):
    await golem.start("a", ["cat"])
    assert (await say(golem, "a", "hello")).session.changes is None
    assert "was not in a git repository" in await golem.error("diff", "a")
