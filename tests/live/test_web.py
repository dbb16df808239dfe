import base64
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import trio

from tests.support import deploy_tool
from tests.support.golem import GOLEMCTL
from tests.support.model import Reply, call
from tests.support.system import Lines

pytestmark = pytest.mark.shared_daemon
MARKUP = "<img src=x onerror=alert(1)>"


async def test_every_request_needs_the_token_our_host_and_our_origin(golem):
    url = urlsplit(await Lines((await golem.spawn(GOLEMCTL, "web")).stdout).next())
    upgrade = "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
    upgrade += f"Sec-WebSocket-Key: {base64.b64encode(bytes(16)).decode()}\r\n"

    async def reply(path, query=url.query, host=url.netloc, origin=None):
        headers = upgrade * (path == "/socket") + (f"Origin: {origin}\r\n" if origin else "")
        async with await trio.open_tcp_stream(url.hostname, url.port) as stream:
            await stream.send_all(f"GET {path}?{query} HTTP/1.1\r\nHost: {host}\r\n{headers}\r\n".encode())
            return (await stream.receive_some()).decode(errors="replace")

    own = f"http://{url.netloc}"
    assert url.hostname == "127.0.0.1" and "content-security-policy: default-src 'none'" in await reply("/")
    for path, status in (("/", "200"), ("/app.js", "200"), ("/socket", "101")):
        assert (await reply(path, origin=own)).split()[1] == status
        for wrong in (
            {"query": ""},
            {"query": "token=%C3%A9"},
            {"host": "example.org"},
            {"origin": "http://127.0.0.1:1"},
        ):
            assert (await reply(path, **{"origin": own} | wrong)).split()[1] == "403", (path, wrong)
    assert (await reply("/socket")).split()[1] == "403"


async def test_the_inbox_at_phone_width_and_by_keyboard_and_program_text_stays_text(golem, chromium):
    await golem.start("odd", rf"printf '\e]8;;javascript:alert(1)\a{MARKUP}\e]8;;\a\n'; read -p '{MARKUP}? '")
    await golem.open_dialog("a")
    page = await chromium.visit(golem, viewport={"width": 375, "height": 700}, color_scheme="dark")
    await page.shows(f"{MARKUP}?", "#inbox")
    await page.answer("No", "#inbox")
    await golem.reaches("a", "idle")
    await page.do(lambda p: (p.focus("li:has-text('idle') .open"), p.keyboard.press("Enter")))
    await page.shows("You chose No", "#screen")
    await golem.kill_daemon()
    await page.do(lambda p: p.wait_for_selector("#notice:not(:empty)", state="attached"))
    await page.do(lambda p: p.wait_for_selector("#notice:empty", state="attached"))
    await page.send("hello")
    await page.shows("Heard 5 characters", "#screen")
    await page.click("#back")
    await page.click("li:has-text('odd') .open")
    await page.shows(MARKUP, "#screen")
    facts = "[document.querySelectorAll('img, a').length, document.documentElement.scrollWidth]"
    assert (await page.do(lambda p: p.evaluate(facts)), page.errors) == ([0, 375], [])
    assert [entry["by"]["via"] for entry in await golem.ctl_json("history")] == ["web"]


async def test_a_worker_is_used_from_the_terminal_and_the_browser_at_once(golem, model, chromium):
    golem.env |= model.env
    golem.configure(Path(deploy_tool.__file__).read_text(), "tools/deploy.py")
    (golem.home / "lead.worker").write_text("---\nworkers: [helper]\n---")
    (golem.home / "helper.worker").write_text("---\n---")
    model.script = [
        call("helper", task="note it"),
        call("write_file", path="a", content=MARKUP),
        Reply("ok"),
        Reply(MARKUP),
    ]
    terminal = await golem.terminal(GOLEMCTL, "worker", "lead.worker", "-n", "w", "--model", "openai:m")
    await terminal.shows("\n>")
    terminal.type(b"a draft")
    page = await chromium.visit(golem)
    await page.click(".open")
    await page.send("go")
    await page.shows(f"+{MARKUP}", "#prompt .gi")
    await page.shows("write_file a running", ".task .task")
    await terminal.shows("[r]emember")
    terminal.type(b"y\r")
    await page.shows(MARKUP, ".message.assistant")
    await terminal.until(lambda: terminal.text.endswith("> a draft"))
    await page.click("#tools-box summary")
    await page.do(lambda p: (p.select_option("[name=env]", "production"), p.click("text=Run deploy")))
    await page.click("#confirm-yes")
    await terminal.shows('"env": "production"')
    assert page.errors == []
