"""The keeper's loop. It serves one daemon at a time, and ends when it has neither a daemon nor a program.

On SIGHUP it makes its socket again, if that was deleted.
"""

import contextlib
import os
import selectors
import signal
import socket
import time
from collections import deque
from dataclasses import dataclass
from functools import partial

from msgspec.structs import replace

from golemd.keeper import messages
from golemd.keeper.limits import raise_open_file_limit
from golemd.keeper.spawn import Launch, spawn
from golemd.pidfd import open_pidfd
from golemd.protocol.endpoint import Endpoint
from golemd.protocol.framing import FrameReader, ProtocolError, encode
from golemd.protocol.peer import peer_of

_FIRST_DAEMON_SECONDS = 30
_SEND_SECONDS = 10


@dataclass
class _Program:
    id: str
    pid: int
    master: int | None
    blob: bytes
    exited_at: float | None = None
    exit_code: int | None = None

    def release(self) -> None:
        if self.master is not None:
            os.close(self.master)
            self.master = None

    def send_signal(self, number: int) -> None:
        groups = {self.pid}
        if self.master is not None:
            with contextlib.suppress(OSError):
                groups.add(os.tcgetpgrp(self.master))
        for group in groups - {0}:
            with contextlib.suppress(OSError):
                os.killpg(group, number)


class Keeper:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._open_file_limit = raise_open_file_limit()
        self._programs: dict[str, _Program] = {}
        self._launches: dict[str, Launch] = {}
        self._daemon: socket.socket | None = None
        self._has_served = False
        self._frames: FrameReader[messages.ToKeeper] = FrameReader(messages.ToKeeper)
        self._descriptors: deque[int] = deque()
        self._selector = selectors.DefaultSelector()

    def run(self) -> None:
        woken, wake = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
        signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
        for number in (signal.SIGCHLD, signal.SIGHUP):
            signal.signal(number, lambda *_: None)
        self._selector.register(woken, selectors.EVENT_READ, partial(self._obey_signals, woken))
        self._selector.register(self._endpoint.listener, selectors.EVENT_READ, self._accept)
        deadline = time.monotonic() + _FIRST_DAEMON_SECONDS
        while not self._has_served and (left := deadline - time.monotonic()) > 0:
            self._step(left)
        while self._daemon or self._programs or self._launches:
            deadlines = [launch.deadline for launch in self._launches.values()]
            self._step(min(deadlines) - time.monotonic() if deadlines else None)

    def _step(self, timeout: float | None) -> None:
        now = time.monotonic()  # taken first, so that a launch that succeeded in time is seen before it is given up
        for key, _ in self._selector.select(timeout):
            if self._selector.get_map().get(key.fd) is key:  # an earlier step may have closed it
                key.data()
        for launch in [launch for launch in self._launches.values() if launch.deadline <= now]:
            self._give_up(
                launch, "the file system gave no answer in time; check the mounts of the program and its folder"
            )

    def _accept(self) -> None:
        try:
            connection, _ = self._endpoint.listener.accept()
        except OSError:
            time.sleep(0.1)  # out of descriptors
            return
        if not peer_of(connection).is_this_user:
            connection.close()
            return
        self._drop_daemon()
        connection.settimeout(_SEND_SECONDS)
        self._daemon, self._has_served = connection, True
        self._frames = FrameReader(messages.ToKeeper)
        self._selector.register(connection, selectors.EVENT_READ, partial(self._receive, connection))
        self._send(messages.Greeting(messages.KEEPER_PROTOCOL_VERSION, os.getpid(), len(self._programs), can_hold=True))
        for program in self._programs.values():
            self._describe(program)

    def _drop_daemon(self) -> None:
        if daemon := self._daemon:
            self._selector.unregister(daemon)
            self._daemon = None
            with daemon:
                self._take_last_records(daemon)
        while self._descriptors:
            os.close(self._descriptors.pop())
        for launch in self._launches.values():
            if launch.gate is not None:  # nobody is left to let it proceed
                launch.deadline = 0

    def _take_last_records(self, daemon: socket.socket) -> None:
        """Keep the records that a daemon has already sent: it may have told a client that a message is queued."""
        with contextlib.suppress(OSError):
            daemon.shutdown(socket.SHUT_RD)
            while data := daemon.recv(1 << 20):
                self._frames.feed(data)
        with contextlib.suppress(ProtocolError):
            while message := self._frames.next_message():
                if isinstance(message, messages.Store):
                    self._handle(message)

    def _send(self, message: messages.FromKeeper, descriptor: int | None = None) -> None:
        if not self._daemon:
            return
        frame = encode(message)
        try:
            sent = self._daemon.sendmsg([frame], messages.pack_descriptor(descriptor))
            if sent < len(frame):
                self._daemon.sendall(frame[sent:])
        except OSError:
            self._drop_daemon()  # the next one is told everything

    def _describe(self, program: _Program) -> None:
        has_master = program.master is not None
        held = messages.Held(program.id, program.pid, program.blob, has_master, program.exited_at, program.exit_code)
        self._send(held, program.master)

    def _receive(self, connection: socket.socket) -> None:
        if connection is not self._daemon:
            return
        try:
            data, ancillary, _, _ = connection.recvmsg(1 << 20, messages.ANCILLARY_BYTES, socket.MSG_CMSG_CLOEXEC)
            self._descriptors.extend(messages.unpack_descriptors(ancillary))
            self._frames.feed(data)
            while message := self._frames.next_message():
                self._handle(message)
        except (OSError, ProtocolError):
            data = b""
        if not data:
            self._drop_daemon()

    def _handle(self, message: messages.ToKeeper) -> None:
        program = self._programs.get(message.id)
        running = program is not None and program.exited_at is None
        match message:
            case messages.Spawn() if running or message.id in self._launches:
                self._send(messages.Failed(message.id, "it is still running"))
            case messages.Spawn():
                self._spawn(message)
            case messages.Proceed() | messages.Abandon():
                self._end_hold(message)
            case messages.Held() if not program:
                self._adopt(message)
            case messages.Store() if program:
                program.blob = message.blob
            case messages.Signal() if program and running:  # once reaped, the pid may be someone else's
                program.send_signal(message.number)
            case messages.Release() if program and not running:
                program.release()
            case messages.Forget() if program and not running:
                self._programs.pop(program.id).release()

    def _spawn(self, request: messages.Spawn) -> None:
        try:
            launch = self._launches[request.id] = spawn(request, self._open_file_limit)
        except OSError as error:
            self._send(messages.Failed(request.id, str(error)))
            return
        self._selector.register(launch.report, selectors.EVENT_READ, partial(self._read_report, launch))
        if request.hold:
            self._send(messages.Forked(request.id, launch.pid))

    def _end_hold(self, order: messages.Proceed | messages.Abandon) -> None:
        launch = self._launches.get(order.id)
        if not launch or launch.gate is None:
            return
        if isinstance(order, messages.Abandon):
            self._give_up(launch, order.reason)
        elif time.monotonic() < launch.deadline:
            launch.request = replace(launch.request, blob=order.blob)
            launch.close_gate(proceed=True)

    def _give_up(self, launch: Launch, reason: str) -> None:
        with contextlib.suppress(OSError):
            os.kill(launch.pid, signal.SIGKILL)
        self._finish(launch, reason)

    def _read_report(self, launch: Launch) -> None:
        if self._launches.get(launch.request.id) is launch:  # its exit may have come first
            self._finish(launch, os.read(launch.report, 4096).decode(errors="replace"))

    def _finish(self, launch: Launch, failure: str) -> None:
        request = launch.request
        del self._launches[request.id]
        self._selector.unregister(launch.report)
        os.close(launch.report)
        if launch.gate is not None:
            launch.close_gate(proceed=False)
            failure = failure or "something killed it before it could start; try again"
        if failure:
            os.close(launch.master)
            self._send(messages.Failed(request.id, failure))
            return
        if previous := self._programs.get(request.id):
            previous.release()
        self._programs[request.id] = _Program(request.id, launch.pid, launch.master, request.blob)
        self._describe(self._programs[request.id])

    def _adopt(self, held: messages.Held) -> None:
        master = self._descriptors.popleft() if held.has_master and self._descriptors else None
        program = _Program(held.id, held.pid, master, held.blob, held.exited_at, held.exit_code)
        self._programs[held.id] = program
        if program.exited_at is not None:
            return
        try:
            pidfd = open_pidfd(program.pid)  # it is not our child, so no SIGCHLD comes
        except OSError:
            self._ended(program, None)
            return

        def gone() -> None:
            self._selector.unregister(pidfd)
            os.close(pidfd)
            self._ended(program, None)

        self._selector.register(pidfd, selectors.EVENT_READ, gone)

    def _obey_signals(self, woken: int) -> None:
        if signal.SIGHUP in os.read(woken, 4096):
            self._restore_socket()
        self._reap()

    def _restore_socket(self) -> None:
        endpoint = self._endpoint
        with contextlib.suppress(OSError):  # the daemon that asked will see that it failed
            if endpoint.lock() and not endpoint.is_reachable:
                with endpoint.listen() as old:
                    self._selector.unregister(old)
                self._selector.register(endpoint.listener, selectors.EVENT_READ, self._accept)

    def _reap(self) -> None:
        with contextlib.suppress(ChildProcessError):
            while (child := os.waitpid(-1, os.WNOHANG))[0]:
                code = os.waitstatus_to_exitcode(child[1])
                for launch in [launch for launch in self._launches.values() if launch.pid == child[0]]:
                    self._read_report(launch)
                for program in self._programs.values():
                    if program.pid == child[0] and program.exited_at is None:
                        self._ended(program, code if code >= 0 else 128 - code)

    def _ended(self, program: _Program, exit_code: int | None) -> None:
        program.exited_at, program.exit_code = time.time(), exit_code
        self._send(messages.Reaped(program.id, program.exited_at, exit_code))
