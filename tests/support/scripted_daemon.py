"""A stand-in for the daemon, on a real socket: it shows any prompt that a test gives it, and keeps the answers."""

import contextlib

import trio
from msgspec.structs import replace

from golemd import __version__
from golemd.alerts.alert import Alert
from golemd.protocol import messages
from golemd.protocol.framing import FrameReader, encode
from golemd.protocol.model import DEFAULT_SIZE, Prompt, SessionInfo
from tests.support.system import PATIENCE

SHORT = Prompt("short", "Proceed?", "ls", ["Always allow", "Yes", "No"])
LONG = replace(SHORT, id="long", context="\n".join(f"echo line {number} of many" for number in range(60)))
PARTIAL = replace(SHORT, id="partial", question="Run part of it?", partial=True)
TICKS = Prompt("ticks", "Which?", "", ["Red", "Green", "Blue"], multiple=True, selected=["Green"], form=True)


def asking(prompt, name="a"):
    state = "blocked" if prompt else "idle"
    return SessionInfo(name, state, bool(prompt), 0, 1, ["agent"], "/", None, prompt, f"id_{name}", DEFAULT_SIZE, 0)


class ScriptedDaemon:
    dies_on = ()  # types of request

    @classmethod
    async def start(cls, golem, prompt):
        """Whatever `golem` runs with `env=daemon.env` talks to it."""
        daemon, path = cls(), golem.home / "run" / "scripted.sock"
        daemon.session, daemon.env, daemon.hangs_up = asking(prompt), {"GOLEMD_SOCKET": str(path)}, None
        daemon._watchers = []
        daemon._answered, daemon._answers = trio.open_memory_channel(100)
        daemon.looked = trio.Event()
        path.parent.mkdir(mode=0o700, exist_ok=True)
        listener = trio.socket.socket(trio.socket.AF_UNIX)
        await listener.bind(str(path))
        listener.listen()
        await golem.nursery.start(trio.serve_listeners, daemon._serve, [trio.SocketListener(listener)])
        return daemon

    async def ask(self, prompt, *, alert=False):
        self.session = asking(prompt)
        await self.list([self.session], *[messages.Happened(Alert("blocked", self.session).event(0))] * alert)

    async def list(self, sessions, *news):
        for stream in self._watchers:
            with contextlib.suppress(trio.BrokenResourceError, trio.ClosedResourceError):
                await stream.send_all(b"".join(map(encode, [*news, messages.Inbox(sessions, {})])))

    async def next_answer(self):
        with trio.fail_after(PATIENCE):
            return await self._answers.receive()

    async def _serve(self, stream):
        frames = FrameReader(messages.ClientMessage)
        with contextlib.suppress(trio.BrokenResourceError):
            async for data in stream:
                frames.feed(data)
                while request := frames.next_message():
                    if isinstance(request, messages.Answer) and self.hangs_up:
                        self.session, self.hangs_up = asking(self.hangs_up), None  # the prompt that is open afterwards
                        return
                    if isinstance(request, self.dies_on):
                        return  # as a daemon that dies with the request in hand
                    await stream.send_all(b"".join(map(encode, self._replies(request, stream))))

    def _replies(self, request, stream):
        match request:
            case messages.Hello():
                return [messages.Welcome(messages.PROTOCOL_VERSION, __version__)]
            case messages.WatchInbox():
                self._watchers.append(stream)
                return [messages.Inbox([self.session], {})]
            case messages.Follow():
                return [messages.Sight("its screen", self.session, self.session.state)]
            case messages.Locate():
                return [messages.Whereabouts("person")]
            case messages.ReadQueue():
                return [messages.Queue(self.session, [])]
            case messages.Explain():
                return [messages.Explanation(self.session, profile=None, decided_by="menu", findings=[])]
            case messages.Wait():
                self.looked.set()
                return [messages.Outcome(self.session)]
        self._answered.send_nowait(request)
        return [messages.Typing(), messages.Outcome(self.session)]
