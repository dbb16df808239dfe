import gc
import itertools
import os
import shutil
import tempfile
from pathlib import Path

import pytest
import trio
from hypothesis import settings

from tests.support.browser import Chromium
from tests.support.desktop import Desktop
from tests.support.golem import Golem
from tests.support.model import ModelServer
from tests.support.system import require
from tests.support.user_manager import UserManager

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=150, database=None)
settings.load_profile("seeded")


@pytest.fixture
def home():
    """Short, because socket paths are."""
    folder = Path(tempfile.mkdtemp(prefix="golem-"))
    yield folder
    shutil.rmtree(folder)


@pytest.fixture(scope="session")
def shared_folder():
    folder = Path(tempfile.mkdtemp(prefix="golem-"))
    yield folder
    trio.run(Golem(folder, None).shut_down)
    shutil.rmtree(folder)


@pytest.fixture
async def golem(home, nursery, shared_folder, request):
    """A private world with no sessions. No daemon runs in it yet, unless the test is marked `shared_daemon`."""
    marker = request.node.get_closest_marker("shared_daemon")
    shares = marker and marker.args != (False,)
    world = Golem(home, nursery, shared_folder if shares else None)
    try:
        yield world
    finally:
        with trio.CancelScope(shield=True):
            await world.clean_up()


@pytest.fixture
async def desktop(golem):
    """A private session bus with a notification server on it."""
    require("dbus-daemon")
    desktop = Desktop(golem)
    await desktop.start_bus()
    await desktop.start_server()
    return desktop


@pytest.fixture(scope="session")
def shared_manager():
    with UserManager.running() as manager:
        yield manager


@pytest.fixture
def manager(shared_manager, golem):
    """A systemd user manager, which this world's daemon finds as its own."""
    shared_manager.lend_to(golem)
    return shared_manager


@pytest.fixture(scope="session")
def chromium():
    with Chromium() as browser:
        yield browser


@pytest.fixture
def model(monkeypatch, tmp_path):
    """A scripted model on loopback, which both SDKs of this process are pointed at, and an empty configuration."""
    with ModelServer() as server:
        for name in [
            name for name in os.environ if name.upper().endswith("_PROXY") or name.startswith(("ANTHROPIC_", "OPENAI_"))
        ]:
            monkeypatch.delenv(name)
        folders = ("XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME", "XDG_RUNTIME_DIR")
        private = {name: str(tmp_path / name) for name in folders}
        for name, value in (server.env | private).items():
            monkeypatch.setenv(name, value)
        yield server
    assert server.complaints == []


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The browser, the model SDKs and systemd are slow to load, so the tests of each share a few processes."""
    browsers = itertools.cycle((1, 2))
    for item in items:
        if "browser" in item.name or item.path.parent.name == "page":
            item.add_marker(pytest.mark.xdist_group(f"browser {next(browsers)}"))
        elif "project" in item.fixturenames and item.path.parent.name == "worker":
            item.add_marker(pytest.mark.xdist_group("models"))
        elif "shared_manager" in item.fixturenames and not item.get_closest_marker("xdist_group"):
            item.add_marker(pytest.mark.xdist_group("systemd"))


def pytest_collection_finish():
    gc.freeze()  # spares each full collection the walk over every module and test
