"""Each command passes the host on by itself, so each could forget to."""

import json
import subprocess

from tests.live.test_hosts import box  # noqa: F401
from tests.support.golem import GOLEMCTL
from tests.support.system import Lines


async def test_commands_for_a_host_never_start_a_daemon_here(golem, box):  # noqa: F811
    await box.start_sshd()
    await box.there.open_dialog("a")
    events = await golem.spawn(GOLEMCTL, "events", "box:a", "--current")
    lines = Lines(events.stdout)
    await lines.until("blocked")
    for words in (
        "answer box:a 1",
        "wait box:a --for idle",
        "explain box:a",
        "screen box:a",
        "history box:a",
        "interrupt box:a",
        "drive box:a",
        "keys box:a x",
        "rename box:a b",
        "kill box:b",
        "restart box:b",
        "kill box:b",
        "rm box:b",
        "--host box drive -- cat",
        "--host box reload",
    ):
        await golem.ctl(*words.split())
    await lines.until("removed")
    assert await events.wait() == 0
    assert await golem.ctl("--host", "box", "ls", "--format", "{total}") == "0\n"
    assert (await golem.ctl_json("--host", "box", "status"))["pid"] == (await box.there.status()).pid
    assert not golem.locations.socket.exists()


async def test_the_mcp_server_acts_on_the_host(golem, box):  # noqa: F811
    await box.start_sshd()
    await box.there.start("far", "sleep 600")
    server = await golem.spawn(GOLEMCTL, "--host", "box", "mcp", stdin=subprocess.PIPE)
    lines = Lines(server.stdout)
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    for number, (method, params) in enumerate([("initialize", hello), ("tools/call", {"name": "list"})]):
        request = {"jsonrpc": "2.0", "id": number, "method": method, "params": params}
        await server.stdin.send_all(json.dumps(request).encode() + b"\n")
        reply = json.loads(await lines.next())
    assert [session["name"] for session in reply["result"]["structuredContent"]["sessions"]] == ["far"]
