import shutil
import threading

import pytest
import trio
import trio.testing

from golemd.alerts import launch
from golemd.alerts.alert import Card
from golemd.alerts.buttons import OPEN, Button
from golemd.alerts.clicks import Click, ClickError, handle_clicks
from golemd.alerts.command import run_alert_command
from golemd.alerts.terminal import TerminalError, open_terminal
from golemd.config import AlertSettings
from golemd.protocol.model import AlertEvent
from golemd.timing import Timing
from tests.support.scripted_daemon import asking

CARD = Card("a needs you", "Sure?", True, frozenset(), "s1")
BUTTON = Button("s1", "p1", 2)


@pytest.mark.parametrize(
    ("action", "error", "expected"),
    [
        (BUTTON.key, None, [BUTTON]),
        (OPEN, None, ["s1"]),
        ("unknown", None, []),
        (BUTTON.key, ClickError("closed"), [BUTTON, ("Nothing was done", "closed")]),
        (BUTTON.key, ClickError("look", unconfirmed=True), [BUTTON, ("Your answer may not have arrived", "look")]),
        (OPEN, TerminalError("none"), ["s1", ("No terminal could be opened", "none")]),
        (OPEN, KeyError(), ["s1"]),
    ],
)
async def test_each_click_is_carried_out_or_explained(nursery, action, error, expected):
    click, clicks = trio.open_memory_channel(0)
    calls = []

    async def act(subject, *_):
        calls.append(subject)
        if error:
            raise error

    async def tell(summary, body, _):
        calls.append((summary, body))

    nursery.start_soon(lambda: handle_clicks(clicks.receive, answer=act, reply=act, open_session=act, tell=tell))
    for _ in range(2):
        await click.send(Click(CARD, action))
        await trio.testing.wait_all_tasks_blocked()
    assert calls == expected * 2


async def test_a_hung_search_of_path_holds_up_neither_the_loop_nor_other_threads(monkeypatch, tmp_path, caplog):
    mounted = threading.Event()
    monkeypatch.setattr(shutil, "which", lambda _: mounted.wait(30))
    monkeypatch.setattr(launch, "TIMING", Timing(program_lookup=0.05))
    settings = AlertSettings(terminal="true", command=["true"])
    try:
        with pytest.raises(TerminalError, match="check network mounts"):
            await open_terminal(settings, tmp_path / "socket", asking(None))
        await run_alert_command(settings, AlertEvent(0, "a", "s1", "finished", "", "", "/", None, None))
        assert "cannot run alerts.command" in caplog.text and "check network mounts" in caplog.text
        assert trio.to_thread.current_default_thread_limiter().borrowed_tokens == 0
    finally:
        mounted.set()
