"""The typed client for scripts."""

import os
import re
import time
import warnings
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeVar, get_args

from golemd.client import errors
from golemd.client.blocking import Client
from golemd.client.errors import ClientError, DisconnectedError, Reply
from golemd.client.stream import Stream
from golemd.paths import Locations
from golemd.protocol import messages
from golemd.protocol.messages import Outcome
from golemd.protocol.model import HistoryEntry, LastReply, Queued, SessionInfo, Size, State, Worktree
from golemd.protocol.text import parse_memory_limit

if TYPE_CHECKING:
    from golemd.client.remote import Host

LONGEST_GRACE_SECONDS = 60
_SLOW_DISK_SECONDS = 30
_MAX_TEXT_BYTES = messages.MAX_REQUEST_BYTES // 2

Result = TypeVar("Result")


class Golem:
    """Each method does what the golemctl command of its name does, and raises ClientError if that would fail.

    It starts the daemon if need be, and finds it again after a restart. Use it from one thread at a time;
    `close` may come from any, and ends a call that is waiting.
    """

    def __init__(
        self,
        socket: str | os.PathLike[str] | None = None,
        *,
        host: "str | Host | None" = None,
        via: str = "",
        unattended: bool = False,
    ) -> None:
        """`host` is reached through ssh, which may ask for a password unless `unattended`.

        `via` names the caller in the history; "mcp" also gives it an agent's rights.
        """
        if host and isinstance(host, str):
            from golemd.client.remote import Host

            host = Host(host, unattended)
        locations = Locations(None if socket is None else Path(socket))
        self._stream = Stream(locations, host=None if isinstance(host, str) else host, via=via)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._stream.close()

    def run(
        self,
        command: Sequence[str | os.PathLike[str]],
        *,
        name: str | None = None,
        cwd: str | os.PathLike[str] | None = None,
        env: Mapping[str, str] | None = None,
        size: tuple[int, int] | None = None,
        worktree: Worktree | None = None,
        memory_limit: int | str | None = None,
    ) -> SessionInfo:
        """Start a session, detached. `env` adds to this process's environment; `size` is columns and rows.

        `worktree` is one that was made for it, which `golemctl rm` then tidies up. `memory_limit` is a number of
        bytes, a size such as "8G", or "none"; any other value raises ValueError.
        """
        from golemd.client.caller import describe_caller, working_folder

        if isinstance(command, str):
            raise TypeError("command is a list of words, such as ['claude', '--continue']")

        size_text = f"{memory_limit // 1024}K" if isinstance(memory_limit, int) else memory_limit
        limit = None if size_text is None else parse_memory_limit(size_text)

        def exchange(client: Client) -> SessionInfo:
            request = messages.Run(
                argv=[os.fsencode(word) for word in command],
                cwd=working_folder(None if cwd is None else os.fspath(cwd), client.login),
                caller=describe_caller(None, client.login),
                name=name,
                size=Size(*size) if size else None,
                extra_env={os.fsencode(key): os.fsencode(value) for key, value in (env or {}).items()},
                worktree=worktree,
            )
            with errors.if_unanswered():
                started = client.request(request.with_memory_limit(limit), messages.Sessions)
            for notice in started.notices:
                warnings.warn(notice, RuntimeWarning, stacklevel=1)
            return started.sessions[0]

        return self._exchange(exchange, again=False)

    def ls(self) -> list[SessionInfo]:
        return self._request(messages.List(usage=True), messages.Sessions).sessions

    def session(self, session: str) -> SessionInfo:
        """Return one session as it is now."""
        return self._request(messages.Wait(session, list(get_args(State))), Outcome).session

    def screen(self, session: str, *, history: bool = False, ansi: bool = False) -> str:
        return self._request(messages.ReadScreen(session, history, ansi), messages.ScreenText).text

    def history(self, session: str | None = None, *, limit: int | None = None) -> list[HistoryEntry]:
        return self._request(messages.ReadHistory(session, limit), messages.History).entries

    def last(self, session: str) -> LastReply:
        """Return the whole last reply, and whether some of it may be missing."""
        return self._request(messages.ReadLast(session), messages.Last, _SLOW_DISK_SECONDS).reply

    def diff(self, session: str, *, stat: bool = False) -> messages.Patch:
        """Return what has changed in the session's repository since it started. The patch's `text` is bytes."""
        return self._request(messages.ReadDiff(session, 80 if stat else None), messages.Patch, _SLOW_DISK_SECONDS)

    def enqueue(self, session: str, text: str) -> Queued:
        """Do what `send --queue` does: leave a message for the daemon to deliver when the session is next ready."""
        with errors.if_unanswered("the message may be queued", f"queue {session}"):
            return self._request(messages.Enqueue(session, _checked(text)), messages.Queue).messages[0]

    def queue(self, session: str, *, cancel: str | None = None, clear: bool = False) -> list[Queued]:
        """Return the messages that wait; with `cancel` or `clear`, those that were dropped."""
        drops = clear or cancel is not None
        request = messages.CancelQueued(session, cancel) if drops else messages.ReadQueue(session)
        return self._request(request, messages.Queue).messages

    def kill(self, session: str) -> None:
        self._request(messages.Kill(session), messages.Done, LONGEST_GRACE_SECONDS)

    def rm(self, session: str) -> None:
        self._request(messages.Remove(session), messages.Done)

    def seen(self, session: str | None = None) -> list[SessionInfo]:
        """Clear the mark of a finished turn or an exit, of one session or of all. An open question stays."""
        return self._request(messages.MarkSeen(session), messages.Sessions).sessions

    def mute(self, session: str | None = None, *, seconds: float | None = None) -> list[SessionInfo]:
        """Hold back the alerts of one session or of all, for so long or until `unmute`."""
        return self._request(messages.Mute(session, seconds), messages.Sessions).sessions

    def unmute(self, session: str | None = None) -> list[SessionInfo]:
        return self._request(messages.Unmute(session), messages.Sessions).sessions

    def send(
        self,
        session: str,
        text: str,
        *,
        wait: bool = False,
        now: bool = False,
        scripted: bool = False,
        timeout: float | None = None,
    ) -> Outcome:
        """Submit a message.

        With `wait`, the outcome has the turn's output. With `scripted`, it is a line of `drive`.
        """
        remaining, text = _countdown(timeout), _checked(text)
        taken: Outcome | None = None

        def exchange(client: Client) -> Outcome:
            nonlocal taken
            if taken:  # the daemon that knew the turn's output is gone
                client.send(messages.Wait(taken.session.id, at_rest=True, timeout=remaining()))
                ended = errors.expect(client.receive(), Outcome).session
                if ended.prompt or ended.reply is None:  # a daemon of an earlier version knows no reply
                    screen = client.request(messages.ReadScreen(ended.id), messages.ScreenText).text
                    return Outcome(ended, screen, incomplete=True)
                reply = client.request(messages.ReadLast(ended.id), messages.Last).reply
                return Outcome(ended, reply.text, incomplete=reply.incomplete)
            taken = self._type(client, messages.Send(session, text, wait, now, scripted, remaining()))
            return errors.expect(client.receive(), Outcome) if wait else taken

        return self._exchange(exchange)

    def answer(
        self,
        session: str,
        choice: str | int | Sequence[str | int],
        *more: str | int,
        text: str | None = None,
        prompt: str | None = None,
        private: bool = True,
    ) -> Outcome:
        """Answer a prompt with a label, a number from 1, or text. A secret must be `private`.

        At a multi-select exactly the choices end up ticked; give several, or a list, which may be empty. `text` goes
        into the field that the option opens, or follows a refusal as the next message. Only the prompt with the id
        `prompt` is answered: by default, the one that is open now.
        """
        given = choice if isinstance(choice, Sequence) and not isinstance(choice, str) else [choice]
        choices = [_checked(str(each)) for each in (*given, *more)]
        if prompt is None and (asked := self.session(session).prompt):
            prompt = asked.id
        request: messages.ClientMessage
        if len(choices) == 1 and text is None:  # which daemons of every version understand
            request = messages.Answer(session, choices[0], prompt, private)
        else:
            request = messages.Choose(session, choices, text and _checked(text), prompt, private)
        return self._exchange(lambda client: self._type(client, request), again=prompt is not None)

    def keys(self, session: str, *keys: str) -> Outcome:
        return self._exchange(lambda client: self._type(client, messages.PressKeys(session, list(keys))), again=False)

    def interrupt(self, session: str) -> Outcome:
        """Stop the current turn. The outcome's `acted` is false if the session was idle."""
        return self._exchange(lambda client: self._type(client, messages.Interrupt(session)))

    def wait(
        self,
        session: str,
        states: State | Collection[State] = (),
        *,
        text: str | re.Pattern[str] | None = None,
        timeout: float | None = None,
    ) -> SessionInfo:
        """Wait until the session is in one of `states` and shows the pattern `text`; by default, stops working."""
        remaining, wanted = _countdown(timeout), [states] if isinstance(states, str) else list(states)
        if text is None:
            return self._await(lambda: messages.Wait(session, wanted, timeout=remaining())).session
        pattern = re.compile(text, re.MULTILINE) if isinstance(text, str) else text
        return self._exchange(lambda client: self._follow(client, session, wanted, pattern, remaining))

    def wait_until_ready(
        self, session: str, *, past_prompt: str | None = None, timeout: float | None = None
    ) -> Outcome:
        """Wait until `send` would not have to wait, and the prompt with the id `past_prompt` has closed."""
        remaining = _countdown(timeout)
        return self._await(lambda: messages.Wait(session, at_rest=True, past_prompt=past_prompt, timeout=remaining()))

    def _await(self, request: Callable[[], messages.Wait]) -> Outcome:
        def exchange(client: Client) -> Outcome:
            client.send(request())
            return errors.expect(client.receive(), Outcome)

        return self._exchange(exchange)

    def _follow(
        self,
        client: Client,
        session: str,
        states: list[State],
        pattern: re.Pattern[str],
        remaining: Callable[[], float | None],
    ) -> SessionInfo:
        """Wait for `pattern` and `states`. The pattern runs in this process, so a slow one holds up nobody else."""
        client.send(messages.Follow(session))
        sight, found = errors.expect(client.receive(), messages.Sight), False
        while True:
            found = found or pattern.search(sight.text) is not None
            name = sight.session.name
            if found and (not states or sight.state in states):
                return sight.session
            missing = f"becoming {' or '.join(states)}" if found else f"showing {pattern.pattern!r}"
            if sight.state == "exited":
                complaint = f"{name} exited without {missing}; `golemctl screen {name}` shows its last output"
                raise errors.request_error(messages.Failure(complaint, "exited", sight.session))
            if not client.wait_readable(remaining()):
                complaint = f"the time ran out without {name} {missing}; it is {sight.state}"
                raise errors.request_error(messages.Failure(complaint, "timeout", sight.session))
            sight = errors.expect(client.receive(), messages.Sight)

    def _type(self, client: Client, request: messages.ClientMessage) -> Outcome:
        """Send a request that types. Once typing may have begun, a lost connection raises UnconfirmedError."""
        client.send(request)
        errors.expect(client.receive(), messages.Typing)
        try:
            while isinstance(reply := client.receive(), messages.Typing):
                pass
            return errors.expect(reply, Outcome)
        except DisconnectedError:
            complaint = "the daemon went away while it was typing, so the input is unconfirmed; check `golemctl screen`"
            raise errors.request_error(messages.Failure(complaint, "unconfirmed")) from None

    def _request(self, request: messages.ClientMessage, reply_type: type[Reply], extra_seconds: float = 0) -> Reply:
        return self._exchange(
            lambda client: client.request(request, reply_type, extra_seconds=extra_seconds), again=False
        )

    def _exchange(self, exchange: Callable[[Client], Result], *, again: bool = True) -> Result:
        """Run `exchange` on a connection of its own, and with `again` on a new one whenever the daemon goes away."""
        if self._stream.is_closed:
            raise ClientError("this Golem is closed; make a new one")
        return self._stream.run(exchange, again=again)


def _countdown(seconds: float | None) -> Callable[[], float | None]:
    started = time.monotonic()
    return lambda: None if seconds is None else max(started + seconds - time.monotonic(), 0)


def _checked(text: str) -> str:
    try:
        size = len(text.encode())
    except UnicodeEncodeError:
        raise ClientError("the text is not UTF-8; convert it, for example with iconv") from None
    if size > _MAX_TEXT_BYTES:
        raise ClientError(f"the text is over {_MAX_TEXT_BYTES // 2**20} MB; put it in a file and send the file's name")
    return text
