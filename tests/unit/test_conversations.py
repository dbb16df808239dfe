"""Command lines, chat logs, whose log is whose, and OSC 7577."""

import base64
import hashlib
import os
import shlex
from pathlib import Path

import pytest

from golemd.config import ConfigError
from golemd.conversation.chat_logs import ChatLogs
from golemd.conversation.entries import Entry, Tail, read_tail
from golemd.conversation.matching import Peer, Submitted, best_shown, sole_receiver
from golemd.conversation.program_resume import read_report
from golemd.conversation.questions import ends_in_question
from golemd.conversation.resuming import new_note
from golemd.detect.profiles.loading import load_profiles
from golemd.detect.profiles.resume import read_command_line
from golemd.vocabulary import DEFAULT
from tests.support.chat_logs import AGENTS, TREATISE, ChatLog

PROFILES = {profile.name: profile for profile in load_profiles(Path(os.devnull))}
ID = "01a2bfd1-e4c2-7972-b27d-93c3aee9ecd9"


def command_line(agent, command):
    return read_command_line([word.encode() for word in shlex.split(command)], PROFILES[agent])


@pytest.mark.parametrize(
    ("agent", "command", "resumed"),
    [
        ("claude", "claude 'fix it' --tools '' --restricted", "claude --resume X --tools '' --restricted"),
        ("claude", "claude --disallowedTools Bash Edit -- fix", "claude --resume X --disallowedTools Bash Edit"),
        ("claude", "claude --safe-mode fix --new=1 --newer", "claude --resume X --safe-mode --new=1 --newer"),
        ("claude", f"claude -r {ID} --fork-session --model update", "claude --resume X --model update"),
        ("claude", "env A=1 claude -c", "env A=1 claude --resume X"),
        ("codex", "npx -y @openai/codex -sread-only fix -i a.png b.png", "npx -y @openai/codex resume X -sread-only"),
        ("codex", "codex -c a=b resume --last review", "codex resume X -c a=b"),
        ("gemini", "gemini --yolo false -i fix -e none -r", "gemini --resume X --yolo false -e none"),
        ("opencode", "opencode ../api --prompt=fix --new strict -c", "opencode --session X ../api --new strict"),
    ],
)
def test_a_resume_keeps_all_but_the_first_prompt(agent, command, resumed):
    line = command_line(agent, command)
    argv = line.with_arguments(PROFILES[agent].conversation.resume, "X")
    assert (shlex.join(map(bytes.decode, argv)), line.obstacle) == (resumed, "")


@pytest.mark.parametrize(
    ("agent", "command", "word"),
    [
        ("claude", "claude --new strict", "strict"),
        ("claude", "claude -p fix", "-p"),
        ("claude", "claude --worktree=x", "--worktree"),
        ("codex", "codex -m small exec fix", "exec"),
        ("gemini", "gemini -si fix", "-si"),
    ],
)
def test_a_word_that_cannot_be_placed_is_named(agent, command, word):
    assert f"`{word}`" in command_line(agent, command).obstacle


@pytest.mark.parametrize(
    ("agent", "command", "named"),
    [
        ("claude", f"claude --resume={ID}", ID),
        ("claude", f"claude --resume {ID} --fork-session", None),
        ("claude", f"claude {ID}", None),
        ("codex", f"codex resume -m small {ID}", ID),
        ("codex", f"codex fork {ID}", None),
        ("gemini", "gemini --resume latest", None),
    ],
)
def test_the_command_line_may_name_the_conversation(agent, command, named):
    assert command_line(agent, command).named_conversation(PROFILES[agent]) == named


def logs_of(agent, home):
    return ChatLogs(PROFILES[agent], new_note(PROFILES[agent], b"/project", {"HOME": str(home)}))


def write_log(agent, home, *entries):
    log = ChatLog(agent, home, "/project")
    for entry in entries:
        log.add(*entry)
    return log


@pytest.mark.parametrize("agent", AGENTS)
def test_the_reply_is_all_that_was_said_since_the_last_message(tmp_path, agent):
    earlier = (("user", "old"), ("assistant", "Old."))
    log = write_log(agent, tmp_path, *earlier, ("user", "new"), ("assistant", "Looking.\x1b[2J"), ("tool",))
    logs, before = logs_of(agent, tmp_path), sorted(tmp_path.rglob("*"))
    found = logs.find(log.id)
    assert found.may_be_of(b"/project") and not found.may_be_of(b"/other")
    assert not logs.tail(found, None).is_complete and sorted(tmp_path.rglob("*")) == before
    log.add("assistant", TREATISE)
    tail = logs.tail(found, None)
    assert (tail.messages[0].text, tail.reply, tail.is_complete) == ("new", f"Looking.␛[2J\n\n{TREATISE}", True)
    assert logs.tail(found, tail.replied_at + 1).reply == ""


def test_only_the_end_of_a_very_large_log_is_read(tmp_path):
    log, logs = write_log("claude", tmp_path, ("user", "old")), logs_of("claude", tmp_path)
    os.truncate(log.path, 8 * 2**30)  # a hole, which takes no room
    with log.path.open("a") as file:
        file.write("\n")
    log.add("assistant", "Its message is out of reach.")
    assert logs.tail(logs.find(log.id), None, max_bytes=2**20)[1::2] == ("Its message is out of reach.", False)
    log.add("user", "new")
    log.add("assistant", "x" * 1_000_000)
    assert logs.tail(logs.find(log.id), None)[1::2] == ("x" * 1_000_000, True)


@pytest.mark.parametrize("agent", AGENTS)
@pytest.mark.parametrize("content", [b"", b"\xff\0junk", b'[1]\n"a"\n{"type": {}}\n', b"[" * 100_000, None])
def test_a_log_that_is_not_as_expected_has_no_reply(tmp_path, agent, content):
    log, logs = write_log(agent, tmp_path, ("user", "hi"), ("assistant", "Hello.")), logs_of(agent, tmp_path)
    found = logs.find(log.id)
    log.path.unlink()
    os.mkfifo(log.path) if content is None else log.path.write_bytes(content)
    assert logs.tail(found, None).reply == ""
    assert {each.id for each in logs.changed_since(0)} <= {log.id}


def test_the_file_of_an_earlier_process_with_that_pid_is_ignored(tmp_path):
    (tmp_path / ".claude/sessions").mkdir(parents=True)
    (tmp_path / ".claude/sessions/7.json").write_text(f'{{"sessionId": "{ID}", "procStart": "100"}}')
    assert [logs_of("claude", tmp_path).id_of_process(7, started) for started in (100, 200)] == [ID, None]


def tail(message, at=0, reply="Done."):
    return Tail([Entry("message", message, at)], reply, at, True)


@pytest.mark.parametrize(
    ("theirs", "peer", "own"),
    [
        (tail("other", 10.1), Peer(None, [Submitted(10, 25, ("other",))]), "mine"),
        (tail("fix it", 9), Peer(None, []), "mine"),
        (tail("fix it", 11.1), Peer(None, [Submitted(11, 26, ("fix it",))]), "mine"),
        (tail("fix it", 10.1), Peer("theirs", []), "mine"),
        (tail("fix it", 10.1), Peer(None, [Submitted(10, 25, ("fix it",))]), None),
        (tail("fix it", 10.2), Peer(None, []), None),
    ],
)
def test_a_log_is_a_sessions_own_only_if_nobody_else_can_have_sent_its_message(theirs, peer, own):
    tails = {"mine": tail("fix it", 10.1), "theirs": theirs}
    assert sole_receiver(tails, [Submitted(10, 25, ("fix it",))], [peer]) == own


def test_the_screen_shows_a_conversation_by_its_message_and_its_reply():
    tails = {"one": tail("first"), "two": tail("second"), "long": tail("third", reply=f"**Notes**\n{TREATISE}")}
    assert best_shown(tails, "> first\n● Done.\n> second\n● Done.") == ["two"]
    assert best_shown(tails, "> another\n● Done.") == []
    assert best_shown(tails, TREATISE[-900:].replace("-", "•")) == ["long"]
    assert best_shown(tails | {"twin": tail("first")}, "> first\n● Done.") == ["one", "twin"]


@pytest.mark.parametrize(
    ("reply", "asks"),
    [
        ("Shall I use the v1 or the v2 API?", True),
        ("Done.\n\n**Shall I push?** 🙂\n", True),
        ("Which one?\n\n1. v1\n2. v2", True),
        ("Which one?\n\n1. First\n   with details\n2. Second\n   with details", True),
        ("Two things:\n\n1. Keep the API?\n   It is used.\n2. Should I drop the table?\n   It has no rows.", True),
        ("Open:\n- Should I drop\n  the table?\n  It has no rows.", True),
        ("Open:\n1. **Drop the table?** It has no rows.", True),
        ("Changed:\n- `empty?` is gone\n  as is a ? b : c", False),
        ("Why did it fail?\n    path = wrong", False),
        ("Go on? (It takes an hour.)", True),
        ("要继续吗？", True),
        ("Why did it fail? The path was wrong.", False),
        ("What changed?\nThe parser.", False),
        ("", False),
    ],
)
def test_a_reply_ends_in_a_question(reply, asks):
    assert ends_in_question(reply, DEFAULT) == asks


def signed(fields, token="t" * 22):
    return f"\x1b]7577;{fields}:mac={hashlib.sha256(f'{fields}:{token}'.encode()).hexdigest()}\x1b\\".encode()


@pytest.mark.parametrize(
    ("sequence", "argv"),
    [
        (signed("pid=7:time=1000:argv=cGk=,LXM:later=1"), [b"pi", b"-s"]),
        (signed("pid=7:time=1000:clear=1"), []),
        (signed("pid=7:time=1000:argv=cGk=", token="another"), None),
        (signed("pid=7:time=939:argv=cGk="), None),
        (signed("pid=7:time=1000:argv=cGk=:need=later"), None),
        (signed("pid=7:time=1000:argv=cGk=:cwd=cGk="), None),
        (signed("pid=x:time=1000:argv=cGk="), None),
        (signed("pid=7:time=1000:argv="), None),
        (signed(f"pid=7:time=1000:argv={base64.b64encode(bytes([27])).decode()}"), None),
    ],
)
def test_a_resume_report_must_be_signed_recent_and_runnable(sequence, argv):
    report = read_report(sequence, "t" * 22, 1000)
    assert (report and report.argv) == argv


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("[conversation]\nid = '('", "conversation.id is not an RE2 pattern"),
        ("[conversation]\nresume = ['--resume']", "conversation.resume"),
        ("[[chat_log.entries]]\nrole = 'reply'\nwhen = {type = '('}", "chat_log.entries"),
        ("kept_options = ['--model=x']", "kept_options"),
    ],
)
def test_a_mistake_in_a_profile_is_named(tmp_path, text, complaint):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(ConfigError, match=complaint):
        load_profiles(tmp_path)


def test_a_reply_of_over_4_million_characters_keeps_its_end_and_is_marked():
    newest_first = [
        Entry("reply", "x" * 4_000_000, 2, ""),
        Entry("reply", "start", 1, ""),
        Entry("message", "go", 0, ""),
    ]
    tail = read_tail(newest_first, None)
    assert (len(tail.reply), "start" in tail.reply, tail.is_complete) == (4_000_000, False, False)
