"""A program that tries each Python expression among its arguments, and prints the positions of those that work."""

import ctypes
import mmap
import os
import signal
import struct
import sys
from socket import AF_INET, AF_UNIX, SOCK_DGRAM, SOCK_RAW, SOCK_SEQPACKET, SOCK_STREAM, socket, socketpair

__all__ = ["AF_INET", "SOCK_RAW", "SOCK_SEQPACKET"]
kept = []


def connect(address, family=AF_UNIX):
    with socket(family) as client:
        client.connect(address.replace("@", "\0") if family == AF_UNIX else address)


def listen(address, kind=SOCK_STREAM):
    kept.append(server := socket(AF_UNIX, kind))
    server.bind(address.replace("@", "\0"))
    server.listen()
    return address


def stays_nonblocking(address):
    listen(address)
    kept[-1].setblocking(False)
    connect(address)
    assert not os.get_blocking(kept[-1].fileno())


def send_udp(address):
    """Fail if nothing has that port, which the second message shows."""
    with socket(AF_INET, SOCK_DGRAM) as client:
        client.connect(address)
        client.send(b"a")
        client.send(b"b")


def linked(target, name):
    os.symlink(target, name)  # noqa: PTH211 (pathlib is slow to import)
    return name


def by_descriptor(path):
    return f"/proc/self/fd/{os.open(path, os.O_PATH)}"


def send(address, kind=SOCK_DGRAM):
    socket(AF_UNIX, kind).sendto(b"sent", address)


def send_from_pair(address):
    """Fail if the message stays within the pair."""
    first, second = socketpair(AF_UNIX, SOCK_DGRAM)
    first.sendmsg([b"sent"], [], 0, address)
    first.send(b"stayed")
    assert second.recv(9) == b"stayed"


def use_pair(kind):
    first, second = socketpair(AF_UNIX, kind)
    first.send(b"a")
    first.send(b"b")
    assert second.recv(9) == (b"ab" if kind == SOCK_STREAM else b"a") and not first.get_inheritable()


def connect_under_signals(address):
    """The kernel restarts a call that such a signal interrupts."""
    listen(address)
    signal.signal(signal.SIGALRM, lambda *_: None)
    signal.siginterrupt(signal.SIGALRM, False)
    signal.setitimer(signal.ITIMER_REAL, 0.001, 0.001)
    try:
        for _ in range(30):
            connect(address)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def forbid_core_dumps(is_forbidden):
    ctypes.CDLL(None).prctl(4, 1 - is_forbidden, 0, 0, 0)


def io_uring():
    assert ctypes.CDLL(None).syscall(425, 1, ctypes.create_string_buffer(120)) >= 0


def keyring():
    """Ask for the id of this process's own keyring."""
    assert ctypes.CDLL(None).syscall({"x86_64": 250, "aarch64": 219}[os.uname().machine], 0, -2, 1) >= 0


def connect_32_bit(path):
    client, address = socket(AF_UNIX), struct.pack("H", AF_UNIX) + path.encode()
    _call_32_bit(362, client.fileno(), address, len(address))


def datagram_socket_by_socketcall():
    _call_32_bit(102, 1, struct.pack("3I", AF_UNIX, SOCK_DGRAM, 0), 0)


def _call_32_bit(number, first, data, third):
    """Make a system call as an i386 program does, in a child, since a kernel without that kills the caller."""
    assert os.uname().machine == "x86_64"
    page = mmap.mmap(-1, 4096, mmap.MAP_PRIVATE | 0x40, 7)  # MAP_32BIT, executable
    start = ctypes.addressof(ctypes.c_char.from_buffer(page))
    registers = zip(b"\xb8\xbb\xb9\xba", (number, first, start + 128, third), strict=True)
    code = b"\x53" + b"".join(struct.pack("<BI", *move) for move in registers) + b"\xcd\x80\x5b\xc3"
    page.write(code.ljust(128) + data)
    if not (child := os.fork()):
        os._exit(ctypes.CFUNCTYPE(ctypes.c_int)(start)() < 0)
    assert os.waitpid(child, 0)[1] == 0


if __name__ == "__main__":
    for position, attempt in enumerate(sys.argv[1:]):
        try:
            eval(attempt)
        except (OSError, AssertionError):
            continue
        print(position)
    print("end")
