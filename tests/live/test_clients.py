import json
import subprocess

import pytest
import trio

import golemd.client
from tests.support.golem import GOLEMCTL
from tests.support.system import Lines

pytestmark = pytest.mark.shared_daemon


async def test_the_python_client(golem):
    await golem.ctl("ls")

    def script():
        with golemd.client.Golem(golem.locations.socket) as client:
            name = client.run(["bash", "--norc", "-i"], cwd=golem.home, env={"N": "42"}, size=(80, 24)).name
            assert client.send(name, "echo $N", wait=True).output == "42"
            client.enqueue(name, "echo queued")
            assert (client.wait(name).reply, client.last(name).text, client.queue(name)) == ("queued", "queued", [])
            prompt = client.send(name, "read -p 'Sure? [y/N] '", wait=True).session.prompt
            with pytest.raises(golemd.client.RefusedError) as refusal:
                client.send(name, "ls")
            assert refusal.value.session.prompt == prompt
            client.answer(name, "no", prompt=prompt.id)
            client.send(name, "sleep 60")
            with pytest.raises(golemd.client.TimedOutError):
                client.wait(name, "idle", timeout=0.1)
            assert client.interrupt(name).acted
            assert [entry.answer for entry in client.history(name)] == ["N"]
            client.kill(name)
            client.rm(name)
            assert client.ls() == []

    await trio.to_thread.run_sync(script)


class McpClient:
    def __init__(self, process):
        self._process, self._lines = process, Lines(process.stdout)

    async def notify(self, method, **more):
        await self._process.stdin.send_all(json.dumps({"jsonrpc": "2.0", "method": method, **more}).encode() + b"\n")

    async def request(self, method, **params):
        await self.notify(method, id=1, params=params)
        return json.loads(await self._lines.next())["result"]

    async def call(self, tool, **arguments):
        result = await self.request("tools/call", name=tool, arguments=arguments)
        return result["content"][0]["text"] if result.get("isError") else result["structuredContent"]


async def test_the_mcp_server_acts_as_an_agent(golem):
    await golem.start("theirs", "read -p 'Deploy? [y/N] '")
    await golem.reaches("theirs", "blocked")
    server = await golem.spawn(GOLEMCTL, "mcp", stdin=subprocess.PIPE)
    client = McpClient(server)
    await client.request(
        "initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo={"name": "test", "version": "1"}
    )
    await client.notify("notifications/initialized")
    tools = (await client.request("tools/list"))["tools"]
    assert " ".join(tool["name"] for tool in tools) == "run list screen send wait answer interrupt last diff queue"
    assert "only in sessions that it started" in await client.call("answer", name="theirs", choice="y")
    await client.call("run", command=["bash", "--norc", "-i"], name="own")
    asked = await client.call("send", name="own", text="echo $((6*7)); read -p 'Go? [y/N] '; sleep 60", wait=True)
    assert (asked["state"], asked["output"]) == ("blocked", "42")
    await client.call("answer", name="own", choice=1, prompt=asked["prompt"]["id"])
    assert (await client.call("interrupt", name="own"))["state"] == "idle"
    assert (await client.call("wait", name="own", text="^42$"))["state"] == "idle"
    assert "Go? [y/N] y" in (await client.call("screen", name="own"))["result"]
    assert [session["name"] for session in (await client.call("list"))["sessions"]] == ["theirs", "own"]
    waiting = await client.call("send", name="theirs", text="later", queue=True)
    assert (await client.call("queue", name="theirs", cancel=waiting["id"]))["messages"] == [waiting]
    await client.call("send", name="own", text="echo done", wait=True)
    assert await client.call("last", name="own") == {"text": "done", "source": "screen", "incomplete": False}
    await server.stdin.aclose()
    assert await server.wait() == 0
