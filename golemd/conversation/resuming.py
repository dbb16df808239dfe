"""The command that continues a session's own conversation, or the reason why there is none."""

import os
import shlex
from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from golemd.conversation.chat_logs import ChatLogs, is_id
from golemd.conversation.variables import as_assignments, changed_variables
from golemd.detect.profiles.profile import Profile
from golemd.detect.profiles.resume import CommandLine, read_command_line
from golemd.errors import SessionError
from golemd.protocol.text import memory_size, readable
from golemd.store.record import ConversationNote, ResumeReport, SessionRecord


class Plan(NamedTuple):
    argv: list[bytes]
    cwd: bytes
    notice: str = ""  # how this differs from continuing a known conversation
    conversation: ConversationNote | None = None


def plan_resume(record: SessionRecord, profile: Profile, neighbours: Sequence[str], env: Mapping[bytes, bytes]) -> Plan:
    """Plan for a session whose command is the agent itself. Raises SessionError.

    `neighbours` name the other sessions of that agent in that folder. `env` is the environment that it would get.
    """
    rules, line = profile.conversation, read_command_line(record.argv, profile)
    note = record.conversation or new_note(
        profile, record.cwd, {os.fsdecode(k): os.fsdecode(v) for k, v in env.items()}
    )
    logs = ChatLogs(profile, note)
    conversation = logs.id_of_process(note.pid, note.started) or note.id
    log = logs.find(conversation) if conversation else None
    is_empty = note.is_blank and not (log if conversation else note.is_switching)
    if is_empty and note.home and Path(os.fsdecode(note.home)).is_dir():
        plan = Plan(line.with_arguments([]), record.cwd, "its conversation was empty, so it begins a new one")
    elif conversation and (log.is_headless if log else not logs.is_id(conversation)):
        reason = f"{profile.name} cannot load its conversation, whose log has lost the line with the id"
        raise refusal(record, reason, Plan(line.with_arguments([]), record.cwd), "begin a new one")
    elif conversation and rules.resume:
        known = replace(note, id=conversation, pid=0, is_switching=False, has_other_mode=False)
        plan = Plan(line.with_arguments(rules.resume, conversation), record.cwd, "", known)
    else:
        plan = _plan_without_id(record, profile, line, _doubt(record, note, logs, neighbours))
    if line.obstacle:
        raise refusal(record, line.obstacle, plan)
    return _mind_mode(record, plan, line, profile) if note.has_other_mode else plan


def check_variables(record: SessionRecord, profile: Profile | None, env: Mapping[bytes, bytes]) -> None:
    """Raise SessionError unless a resume in `env` would have the variables that the program had."""
    if not (changed := changed_variables(record, profile.variables if profile else (), env)):
        return
    had = record.variables or {}
    unset = [word for name in changed if name not in had for word in ("-u", name)]
    words = ["env", *unset, *(f"{name}=VALUE" for name in changed if name in had)]
    command = shlex.join([*words, "golemctl", "restart", record.name, "--resume"])
    reason = f"{changed[0]} is not as it was when it started, and may bear on what it can do"
    raise SessionError(f"{record.name} was not resumed: {reason}. To continue it as it was, run: {command}", "refused")


def _mind_mode(record: SessionRecord, plan: Plan, line: CommandLine, profile: Profile) -> Plan:
    """Refuse to set a mode again that the user may have tightened inside the agent since."""
    reason = "its mode may have been changed inside it"
    if options := [word for word in line.kept if word.partition("=")[0] in profile.conversation.mode_options]:
        raise refusal(
            record, f"{reason}, and `{options[0]}` would undo that; leave that out if it allows too much", plan
        )
    return plan._replace(notice="; ".join(filter(None, (plan.notice, f"{reason}, so check that before you go on"))))


def plan_reported(record: SessionRecord, report: ResumeReport) -> Plan:
    """Plan for a program that has named its own command. Raises SessionError."""
    plan = Plan(report.argv, report.cwd or record.cwd)
    if report.obstacle:
        raise refusal(record, report.obstacle, plan)
    return plan


def refuse_wrapped(record: SessionRecord, note: ConversationNote, profile: Profile) -> SessionError:
    """Return the error for an agent that a shell or a script started, and may have confined."""
    rules = profile.conversation
    arguments = rules.resume if is_id(note.id, rules.id) else rules.picker
    names, words = profile.commands or [profile.name], list(map(os.fsdecode, record.argv))
    at = next((index for index, word in enumerate(words) if word.rpartition("/")[2] in names), None)
    # A wrapper such as `timeout 500 claude` stays in the command, since it may be what confines the agent.
    argv = CommandLine(names[:1] if at is None else words[: at + 1]).with_arguments(arguments, note.id or "")
    reason = f"{profile.name} was started by another program, which may have set it up or confined it"
    reason += "; add the options that it had" * (note.options is None)
    return refusal(record, reason, Plan(argv + (note.options or []), note.folder))


def refusal(record: SessionRecord, reason: str, plan: Plan, aim: str = "continue it") -> SessionError:
    options = ["--cwd", readable(plan.cwd), *(word for each in as_assignments(record) for word in ("-e", each))]
    if record.memory_limit is not None:
        options += ["--memory-limit", memory_size(record.memory_limit) if record.memory_limit else "none"]
    command = shlex.join(["golemctl", "run", *options, "--", *map(readable, plan.argv)])
    return SessionError(f"{record.name} was not resumed: {reason}. To {aim}, run: {command}", "refused")


def new_note(profile: Profile, folder: bytes, env: Mapping[str, str]) -> ConversationNote:
    """Return the note for an agent that runs in `folder` with `env`, of whose conversation nothing is known yet."""
    for place in profile.conversation.home:
        first, slash, rest = place.partition("/")
        start = env.get(first[1:]) if first.startswith("$") else first
        if start or place.startswith("/"):
            home = Path(os.fsdecode(folder), f"{start}{slash}{rest}")
            return ConversationNote(profile.name, bytes(home), folder)
    return ConversationNote(profile.name, b"", folder)


def _doubt(record: SessionRecord, note: ConversationNote, logs: ChatLogs, neighbours: Sequence[str]) -> str:
    """Say why the latest conversation in the folder may not be this session's, if it may not."""
    if neighbours:
        return f"the latest one in its folder could be that of {' or '.join(neighbours[:3])}"
    latest = list(islice((log for log in logs.changed_since(0) if log.may_be_of(note.folder)), 2))
    # A log that golemd has seen and has not found to be the session's is probably another's.
    is_plain = record.conversation is None and [log.changed >= record.started for log in latest] in (
        [True],
        [True, False],
    )
    return "" if is_plain or not latest else "the latest one in its folder could be another's"


def _plan_without_id(record: SessionRecord, profile: Profile, line: CommandLine, doubt: str) -> Plan:
    unknown, picker = "its conversation is not known", profile.conversation.picker
    if not (profile.resume or picker):
        return Plan(line.with_arguments([]), record.cwd, "its profile says nothing of resuming, so it starts anew")
    if profile.resume and not doubt:
        notice = f"{unknown}, so it continues the latest in its folder, which no other session uses"
        return Plan(line.with_arguments(profile.resume), record.cwd, notice)
    if picker:
        reason = f"{unknown}, and {doubt}" if doubt else unknown
        notice = f"{reason}; choose one in its picker with `golemctl attach {record.name}`"
        return Plan(line.with_arguments(picker), record.cwd, notice)
    arguments = [] if profile.conversation.switch_commands else profile.resume
    how = f"; choose one with {profile.conversation.switch_commands[0]}" if not arguments else ""
    raise refusal(record, f"{unknown}, and {doubt}{how}", Plan(line.with_arguments(arguments), record.cwd))
