"""The program that starts bubblewrap, and decides which Unix sockets the command may connect to.

A read-only mount does not stop a connection, and Landlock can only on the newest kernels. So a seccomp filter hands
each connect() of the command to this process, which stays outside the sandbox. It copies the address and the socket,
checks them, and connects on the command's behalf. Letting the call go on instead would allow another thread to change
the address after the check.

A socket with a path is allowed if it is on a mount that the command can write, or is one of those named. An abstract
one is allowed if the command itself listens on it. Datagram sockets can send to any address without connecting, so
there are none; a pair of them is made of sequenced-packet sockets, which also keep messages apart.

Where the kernel will not hand calls over, the filter refuses every Unix socket except a connected pair.

Arguments: the worker's pid, the allowed sockets, `--`, and the command. Only the standard library may be imported.
"""

import contextlib
import ctypes
import errno
import fcntl
import os
import select
import signal
import socket
import struct
import sys
import threading
from collections.abc import Callable, Iterator

# These numbers are the same on x86-64 and arm64.
_PIDFD_OPEN, _OPENAT2, _PIDFD_GETFD = 434, 437, 438
_RECEIVE, _SEND, _IS_VALID, _ADD_FD = 0xC0502100, 0xC0182101, 0x80082102, 0x40182103
_RESOLVE_IN_ROOT, _SO_NETNS_COOKIE, _NEW_LISTENER, _SET_CHILD_SUBREAPER = 0x10, 71, 8, 36
_SET_NO_NEW_PRIVS, _SET_MODE_FILTER, _WAIT_KILLABLE, _SET_FLAGS, _INSTRUCTION_BYTES = 38, 1, 32, 0x40082104, 8
_ALLOW, _NOTIFY, _FAIL_WITH, _MASKED_EQUAL = 0x7FFF0000, 0x7FC00000, 0x50000, 7
_INT, _TYPE_BITS, _MAX_ADDRESS_BYTES = 0xFFFFFFFF, 0xF, 128
_32_BIT_TWIN = {"x86_64": b"x86", "aarch64": b"arm"}
_NOTIFICATION = struct.Struct("QIIiIQ6Q")

_libc = ctypes.CDLL(None, use_errno=True)
_last_places: dict[bytes, tuple[int, int]] = {}  # the pid and the descriptor of the listener on an abstract name
_searching = threading.Lock()


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def _syscall(*arguments: int | bytes) -> int:
    return _checked(_libc.syscall(*(ctypes.c_long(each) if isinstance(each, int) else each for each in arguments)))


class _Filter:
    """A seccomp filter, built by libseccomp."""

    def __init__(self) -> None:
        self._library = ctypes.CDLL("libseccomp.so.2")
        self._library.seccomp_init.restype = ctypes.c_void_p
        self._library.seccomp_arch_native.restype = ctypes.c_uint32
        self._context = ctypes.c_void_p(self._library.seccomp_init(_ALLOW))
        if twin := _32_BIT_TWIN.get(os.uname().machine):  # a call of any other kind ends its thread
            self._library.seccomp_arch_add(self._context, self._library.seccomp_arch_resolve_name(twin))

    def number_of(self, call: str) -> tuple[int, int]:
        """Return the architecture and the number by which a notification names `call`."""
        return self._library.seccomp_arch_native(), self._library.seccomp_syscall_resolve_name(call.encode())

    def add(self, action: int, call: str, *conditions: tuple[int, int, int]) -> None:
        """Add a rule. A condition is an argument's position, a mask, and the value that its masked bits have."""
        packed = b"".join(struct.pack("IIQQ", at, _MASKED_EQUAL, mask, value) for at, mask, value in conditions)
        number = self.number_of(call)[1]
        if self._library.seccomp_rule_add_array(self._context, action, number, len(conditions), packed):
            raise OSError(errno.EINVAL, f"libseccomp refused the rule for {call}")

    def load(self, flags: int = 0) -> int:
        """Apply it to this thread and its future children. Return the listener, if `flags` ask for one."""
        reading, writing = os.pipe()  # libseccomp's own loading takes the flag for waiting only from version 2.6 on
        self._library.seccomp_export_bpf(self._context, writing)
        os.close(writing)
        with open(reading, "rb") as exported:
            code = ctypes.create_string_buffer(exported.read())
        program = struct.pack("HP", len(code) // _INSTRUCTION_BYTES, ctypes.addressof(code))
        _checked(_libc.prctl(_SET_NO_NEW_PRIVS, *map(ctypes.c_ulong, (1, 0, 0, 0))))
        return _syscall(self.number_of("seccomp")[1], _SET_MODE_FILTER, flags, program)


def _build_filter(*, supervised: bool) -> _Filter:
    rules, refuse, unix = _Filter(), _FAIL_WITH | errno.EACCES, (0, _INT, socket.AF_UNIX)
    # io_uring connects without a system call, socketcall hides its arguments, and the keyring holds secrets.
    for call in ("io_uring_setup", "socketcall", "keyctl", "add_key", "request_key"):
        rules.add(_FAIL_WITH | errno.ENOSYS, call)
    rules.add(refuse, "socket", (0, _INT, socket.AF_VSOCK))  # it leads to a virtual machine's host
    rules.add(_FAIL_WITH | errno.EBUSY, "seccomp", (1, _NEW_LISTENER, _NEW_LISTENER))  # it could answer in our place
    for kind in (socket.SOCK_DGRAM, socket.SOCK_RAW):  # for Unix sockets, raw means datagram
        rules.add(_NOTIFY if supervised else refuse, "socketpair", unix, (1, _TYPE_BITS, kind))
        if supervised:
            rules.add(refuse, "socket", unix, (1, _TYPE_BITS, kind))
    if supervised:
        rules.add(_NOTIFY, "connect")
    else:
        rules.add(refuse, "socket", unix)
    return rules


class _Supervisor:
    """Carries out the calls that the filter hands over, each on a thread, since a connection may take long."""

    def __init__(self, allowed: list[str]) -> None:
        self._allowed = allowed
        self._listener = -1
        self._connect_call = self._pair_call = (0, 0)
        self._is_installed = threading.Event()
        self._unanswered: set[int] = set()  # the inodes of sockets whose callers have not had their result

    def install(self) -> None:
        """Put the calling thread under the filter. Threads that already run stay free of it."""
        try:
            _check_supervision()
            rules = _build_filter(supervised=True)
            self._connect_call, self._pair_call = rules.number_of("connect"), rules.number_of("socketpair")
            try:
                self._listener = rules.load(_NEW_LISTENER | _WAIT_KILLABLE)
            except OSError:  # before Linux 5.19, a signal can interrupt a call that is being answered
                self._listener = rules.load(_NEW_LISTENER)
            with contextlib.suppress(OSError):  # from Linux 6.6 on, the caller can hand its processor straight over
                fcntl.ioctl(self._listener, _SET_FLAGS, 1)
        except OSError:  # the kernel allows one listener, and WSL or a container's manager may have it
            _build_filter(supervised=False).load()
        self._is_installed.set()

    def serve(self) -> None:
        """Answer calls for ever. It waits in the receiving call itself, since a signal can take back one that waits."""
        self._is_installed.wait()
        while self._listener >= 0:
            notification = bytearray(_NOTIFICATION.size)
            with contextlib.suppress(FileNotFoundError, InterruptedError):  # a signal took the call back
                fcntl.ioctl(self._listener, _RECEIVE, notification)
                threading.Thread(target=self._answer, args=(notification,), daemon=True).start()

    def _answer(self, notification: bytearray) -> None:
        call_id, thread, _, number, architecture, _, *arguments = _NOTIFICATION.unpack(notification)
        error, inode = 0, 0
        try:
            if (architecture, number) == self._pair_call:
                self._make_pair(call_id, thread, arguments[1] & _INT, arguments[3])
            elif (architecture, number) == self._connect_call:
                with _copy_socket(_process_of(thread), arguments[0] & _INT) as client:
                    address = _read_address(thread, arguments[1], arguments[2] & _INT)
                    fcntl.ioctl(self._listener, _IS_VALID, struct.pack("Q", call_id))  # the pid is still its own
                    inode = os.fstat(client.fileno()).st_ino
                    error = self._connect_once(thread, client, inode, address)
            else:
                error = errno.EACCES
        except OSError as failure:
            error = failure.errno or errno.EACCES
        with contextlib.suppress(OSError):
            fcntl.ioctl(self._listener, _SEND, struct.pack("QqiI", call_id, 0, -error, 0))
            self._unanswered.discard(inode)

    def _connect_once(self, thread: int, client: socket.socket, inode: int, address: bytes) -> int:
        """Return the error number of connecting. A call that a signal restarted gets the first attempt's result."""
        is_restarted = inode in self._unanswered
        self._unanswered.add(inode)
        with self._checked_address(thread, client, address) as checked:
            error = ctypes.get_errno() if _libc.connect(client.fileno(), checked, len(checked)) else 0
        return {errno.EISCONN: 0, errno.EALREADY: errno.EINPROGRESS}.get(error, error) if is_restarted else error

    @contextlib.contextmanager
    def _checked_address(self, thread: int, client: socket.socket, address: bytes) -> Iterator[bytes]:
        """Yield an address that leads to the very socket that was checked. Raises OSError if that is not allowed."""
        family, name = address[:2], address[2:]
        if client.family != socket.AF_UNIX or not name:
            yield address
        elif name.startswith(b"\0"):
            with _own_listener(client, name):  # while it is held, nobody else can take its name
                yield address
        else:
            target = _open_as_seen_by(thread, os.fsdecode(name.partition(b"\0")[0]))
            try:
                if os.fstatvfs(target).f_flag & os.ST_RDONLY and not self._is_named(os.fstat(target)):
                    raise OSError(errno.EACCES, "the socket is outside the sandbox")
                yield family + b"/proc/self/fd/%d" % target
            finally:
                os.close(target)

    def _is_named(self, found: os.stat_result) -> bool:
        for path in self._allowed:
            with contextlib.suppress(OSError):
                if os.path.realpath(path) == path and os.path.samestat(found, os.stat(path)):
                    return True
        return False

    def _make_pair(self, call_id: int, thread: int, kind: int, result_at: int) -> None:
        first, second = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET | kind & socket.SOCK_NONBLOCK)
        with first, second:
            ends = (first.fileno(), second.fileno())
            requests = [bytearray(struct.pack("QIIII", call_id, 0, end, 0, kind & os.O_CLOEXEC)) for end in ends]
            numbers = [fcntl.ioctl(self._listener, _ADD_FD, request) for request in requests]
        _transfer(_libc.process_vm_writev, thread, result_at, struct.pack("ii", *numbers))


def _check_supervision() -> None:
    """Raise OSError if this process could not take sockets from its descendants."""
    with socket.socket(socket.AF_UNIX) as sample:
        _copy_socket(os.getpid(), sample.fileno()).close()
    with contextlib.suppress(FileNotFoundError), open("/proc/sys/kernel/yama/ptrace_scope") as scope:
        if int(scope.read()) >= 3:
            raise OSError(errno.EPERM, "Yama forbids it")


def _read_address(thread: int, start: int, length: int) -> bytes:
    if length > _MAX_ADDRESS_BYTES:
        raise OSError(errno.EINVAL, "the address is too long")
    return _transfer(_libc.process_vm_readv, thread, start, bytes(length))


def _transfer(function: Callable[..., int], thread: int, start: int, content: bytes) -> bytes:
    """Read or write a thread's memory. Unlike /proc, this works for a program that forbids core dumps."""
    buffer, one, size = ctypes.create_string_buffer(content, len(content)), ctypes.c_ulong(1), len(content)
    here, there = struct.pack("PN", ctypes.addressof(buffer), size), struct.pack("PN", start, size)
    if _checked(function(thread, here, one, there, one, ctypes.c_ulong(0))) != size:
        raise OSError(errno.EFAULT, "the address is not all in memory")
    return buffer.raw


def _process_of(thread: int) -> int:
    with open(f"/proc/{thread}/status", "rb") as status:
        return next(int(line.split()[1]) for line in status if line.startswith(b"Tgid:"))


def _copy_socket(pid: int, descriptor: int) -> socket.socket:
    process = _syscall(_PIDFD_OPEN, pid, 0)
    try:
        copy = _syscall(_PIDFD_GETFD, process, descriptor, 0)
    finally:
        os.close(process)
    try:
        return socket.socket(fileno=copy)
    except OSError:
        os.close(copy)
        raise


def _open_as_seen_by(thread: int, path: str) -> int:
    """Open `path` among the mounts of `thread`, from which no symbolic link can lead out."""
    if path.startswith("/proc/self/fd/"):  # how programs get round the limit on an address's length
        descriptor, slash, rest = path.removeprefix("/proc/self/fd/").partition("/")
        path = os.readlink(f"/proc/{thread}/fd/{descriptor}") + slash + rest
    path = os.path.join(os.readlink(f"/proc/{thread}/cwd"), path)
    root = os.open(f"/proc/{thread}/root", os.O_PATH)
    try:
        how = struct.pack("QQQ", os.O_PATH | os.O_CLOEXEC, 0, _RESOLVE_IN_ROOT)
        return _syscall(_OPENAT2, root, os.fsencode(path), how, len(how))
    finally:
        os.close(root)


def _own_listener(client: socket.socket, name: bytes) -> socket.socket:
    """Return a copy of the command's own socket that `client` would reach by the abstract `name`. Raises OSError."""

    def scope(one: socket.socket) -> tuple[int, bytes]:
        return one.type, one.getsockopt(socket.SOL_SOCKET, _SO_NETNS_COOKIE, 8)

    def places() -> Iterator[tuple[int, int]]:
        yield from [_last_places[name]] if name in _last_places else ()
        for pid in _descendants(os.getpid()):
            yield from ((pid, int(descriptor)) for descriptor in _entries(f"/proc/{pid}/fd"))

    with _searching:  # so that a burst of connections searches once
        for place in places():
            with contextlib.suppress(OSError), _copy_socket(*place) as found:
                is_listening = found.getsockopt(socket.SOL_SOCKET, socket.SO_ACCEPTCONN)
                is_match = is_listening and found.getsockname() == name and scope(found) == scope(client)
                if is_match and place[0] in _descendants(os.getpid()):
                    _last_places[name] = place
                    return socket.socket(fileno=found.detach())  # dup() would make the command's socket a blocking one
    raise OSError(errno.ECONNREFUSED, "nothing in the sandbox listens there")


def _descendants(pid: int) -> Iterator[int]:
    """As in commands.py, which this program cannot import."""
    for thread in _entries(f"/proc/{pid}/task"):
        with contextlib.suppress(OSError), open(f"/proc/{pid}/task/{thread}/children") as children:
            for child in map(int, children.read().split()):
                yield child
                yield from _descendants(child)


def _entries(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def _exit_with(process: int) -> None:
    """Exit when the process of that pidfd ends, which ends the command too."""
    select.select([process], [], [])
    os._exit(1)


def main(worker_pid: str, *words: str) -> int:
    allowed, command = words[: words.index("--")], words[words.index("--") + 1 :]
    supervisor = _Supervisor(list(allowed))
    try:
        # The signal for a parent's death is of no use: it comes when the worker's thread that started us retires.
        worker = _syscall(_PIDFD_OPEN, int(worker_pid), 0)
        threading.Thread(target=_exit_with, args=(worker,), daemon=True).start()
        threading.Thread(target=supervisor.serve, daemon=True).start()
        _checked(_libc.prctl(_SET_CHILD_SUBREAPER, ctypes.c_ulong(1)))
        supervisor.install()
        no_input = [(os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0)]
        ignored = (signal.SIGPIPE, signal.SIGXFSZ)  # by Python, and a child would inherit that
        child = os.posix_spawn(command[0], command, os.environ, file_actions=no_input, setsigdef=ignored)
    except OSError as error:
        print(f"cannot guard the sandbox's sockets: {error}", flush=True)
        return 126
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    with contextlib.suppress(ChildProcessError):
        os.wait()  # for the sandbox's first process, which ends after all the others
    return status if status >= 0 else 128 - status


if __name__ == "__main__":
    os._exit(main(*sys.argv[1:]))
