"""A private session bus, and what the notification server on it is showing."""

import json
import subprocess
import sys

from tests.support.golem import PROGRAMS
from tests.support.system import Lines

BUS_CONFIG = """<busconfig><type>session</type><listen>unix:path={}</listen>
<policy context="default">
<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/>
</policy></busconfig>"""


class Desktop:
    def __init__(self, golem):
        self._golem = golem
        # A shared daemon may be older than this test, so its bus is where a daemon looks when it has no address.
        self._socket = golem.base / ("bus" if golem.base == golem.home else "run/bus")
        golem.env["DBUS_SESSION_BUS_ADDRESS"] = f"unix:path={self._socket}"
        self.calls, self.showing = [], {}

    async def start_bus(self):
        config = self._golem.home / "bus.conf"
        config.write_text(BUS_CONFIG.format(self._socket))
        self._socket.unlink(missing_ok=True)
        self.bus = await self._golem.spawn("dbus-daemon", f"--config-file={config}", "--nofork", "--print-address")
        await Lines(self.bus.stdout).next()

    async def start_server(self, *capabilities):
        self.server = await self._golem.spawn(
            sys.executable, PROGRAMS / "notification_server.py", *capabilities, stdin=subprocess.PIPE
        )
        self._lines, self.showing = Lines(self.server.stdout), {}
        early = []
        while (line := await self._lines.next()) != "ready":
            early.append(line)
        self._early = early

    async def click(self, notification, label):
        actions = dict(zip(notification["actions"][1::2], notification["actions"][::2], strict=True))
        await self.signal("ActionInvoked", notification, actions[label])

    async def signal(self, name, notification, value):
        self._golem.is_reusable = (
            False  # the notice of a failed click outlasts its session, and would meet the next test
        )
        await self.server.stdin.send_all(json.dumps([name, notification["id"], value]).encode() + b"\n")

    async def replace_server(self, *capabilities):
        self.server.kill()
        await self.server.wait()
        await self.start_server(*capabilities)

    async def next_call(self):
        call = json.loads(self._early.pop(0) if self._early else await self._lines.next())
        self.calls.append(call)
        if call["call"] == "notify":
            self.showing[call["id"]] = call
        else:
            self.showing.pop(call["id"], None)
        return call

    async def until_showing(self, *summaries):
        while sorted(call["summary"] for call in self.showing.values()) != sorted(summaries):
            await self.next_call()
        return list(self.showing.values())
