import shutil
import tempfile
from pathlib import Path

import pytest
import trio
from hypothesis import settings

from tests.support.desktop import Desktop
from tests.support.golem import Golem
from tests.support.system import require

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=150, database=None)
settings.load_profile("seeded")


@pytest.fixture
def home():
    """Short, because socket paths are."""
    folder = Path(tempfile.mkdtemp(prefix="golem-"))
    yield folder
    shutil.rmtree(folder)


@pytest.fixture
async def golem(home, nursery):
    """A private world in which no daemon runs yet."""
    world = Golem(home, nursery)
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
