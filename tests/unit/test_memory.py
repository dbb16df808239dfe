"""Sizes of memory in words, and which exits count as kills for memory."""

import time

import pytest

from golemd.config import ConfigError, load_config
from golemd.protocol.text import memory_size, parse_memory_limit
from golemd.sessions.cgroup import Cgroup
from golemd.sessions.scope import Scope
from golemd.store.record import ScopeNote
from golemd.timing import TIMING


@pytest.mark.parametrize(
    ("text", "count", "shown"),
    [("16M", 16 << 20, "16M"), (" 1.5 gib", 3 << 29, "1.5G"), ("2048MB", 2 << 30, "2G"), ("None", 0, "0K")],
)
def test_a_limit_is_read_and_shown(text, count, shown):
    assert (parse_memory_limit(text), memory_size(count)) == (count, shown)


@pytest.mark.parametrize("value", ["", "512", "0G", "15M", "-1G", "1e3M", "50%", "999999999999T"])
def test_a_bad_limit_names_its_key_and_the_fix(tmp_path, value):
    (path := tmp_path / "config.toml").write_text(f'[sessions]\nmemory_limit = "{value}"\n')
    with pytest.raises(ConfigError, match=r"sessions\.memory_limit cannot be .* such as 512M or 8G, or none"):
        load_config(path)


def test_usage_leaves_out_the_cache_of_files_that_are_not_in_use(tmp_path):
    assert Cgroup(tmp_path).usage() is None
    (tmp_path / "cpu.stat").write_text("usage_usec 1500000\nuser_usec 7\n")
    (tmp_path / "memory.current").write_text("5000\n")
    (tmp_path / "memory.stat").write_text("anon 1000\nactive_file 1000\ninactive_file 3000\n")
    assert Cgroup(tmp_path).usage() == (2000, 1.5)


def test_only_a_recent_kill_by_the_kernel_explains_an_exit():
    scope, now = Scope(ScopeNote("/gone.scope", 64 << 20)), time.time()
    assert scope.memory_kill(137, now) is None
    scope.kernel_killed_at = now
    assert scope.memory_kill(1, now + 1) == "killed for memory by the kernel, with a limit of 64M"
    assert scope.memory_kill(137, now + TIMING.memory_kill) is None
