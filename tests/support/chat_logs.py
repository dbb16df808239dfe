"""Writes chat logs as claude, codex, gemini and opencode do. The stand-in uses it, without site-packages."""

import hashlib
import json
import os
import sqlite3
import time
import uuid
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

AGENTS = ("claude", "codex", "gemini", "opencode")
TREATISE = "\n".join(f"- Finding number {number}: something matters here." for number in range(1, 81))
_SCHEMA = """
    PRAGMA journal_mode = WAL;
    CREATE TABLE IF NOT EXISTS session (id, parent_id, directory, time_updated, PRIMARY KEY (id));
    CREATE TABLE IF NOT EXISTS message (id, session_id, time_created, data);
    CREATE TABLE IF NOT EXISTS part (id, message_id, data);
"""


class ChatLog:
    def __init__(self, agent, home, folder, conversation=None):
        self.agent, self.home, self.folder = agent, Path(home), str(folder)
        self.id = conversation or (f"ses_{uuid.uuid4().hex}" if agent == "opencode" else str(uuid.uuid4()))
        places = {
            "claude": f".claude/projects/-project/{self.id}.jsonl",
            "codex": f".codex/sessions/2026/01/02/rollout-2026-01-02T03-04-05-{self.id}.jsonl",
            "gemini": f".gemini/tmp/project/chats/session-2026-01-02T03-04-{self.id[:8]}.jsonl",
            "opencode": ".local/share/opencode/opencode.db",
        }
        self.path = self.home / places[agent]
        self.path.parent.mkdir(parents=True, exist_ok=True)

    def announce(self):
        """Say which conversation this process is in, as only claude does."""
        if self.agent == "claude":
            started = Path("/proc/self/stat").read_text().rpartition(")")[2].split()[19]
            (folder := self.home / ".claude/sessions").mkdir(exist_ok=True)
            (folder / f"{os.getpid()}.json").write_text(json.dumps({"sessionId": self.id, "procStart": started}))

    def add(self, role, text=""):
        """`role` is user, assistant or tool."""
        if self.agent == "opencode":
            self._insert(role, text)
            return
        header = {
            "claude": {"type": "mode"},
            "codex": {"type": "session_meta", "payload": {"id": self.id, "cwd": self.folder}},
            "gemini": {"sessionId": self.id, "projectHash": hashlib.sha256(self.folder.encode()).hexdigest()},
        }[self.agent]
        lines = [header] * (not self.path.exists()) + [self._line(role, text)]
        with self.path.open("a") as file:
            file.writelines(json.dumps(line | {"timestamp": datetime.now(UTC).isoformat()}) + "\n" for line in lines)

    def _line(self, role, text):
        if self.agent == "claude":
            block = {"type": "tool_use", "name": "Bash"} if role == "tool" else {"type": "text", "text": text}
            message = {"content": text if role == "user" else [block]}
            return {"type": "user" if role == "user" else "assistant", "message": message, "cwd": self.folder}
        if self.agent == "codex":
            said = {"type": "message", "role": role, "content": [{"type": "text", "text": text}]}
            return {"type": "response_item", "payload": {"type": "function_call"} if role == "tool" else said}
        if role == "user":
            return {"id": uuid.uuid4().hex, "type": "user", "content": [{"text": text}]}
        calls = {"toolCalls": [{"name": "run_shell_command"}]} if role == "tool" else {}
        return {"id": uuid.uuid4().hex, "type": "gemini", "content": text, **calls}

    def _insert(self, role, text):
        now, key = time.time() * 1000, str(time.time_ns())
        message = {"role": "user" if role == "user" else "assistant", "time": {"completed": now}}
        part = {"type": "tool"} if role == "tool" else {"type": "text", "text": text}
        with closing(sqlite3.connect(self.path, timeout=30)) as database, database:
            database.executescript(_SCHEMA)
            database.execute("REPLACE INTO session VALUES (?, NULL, ?, ?)", (self.id, self.folder, now))
            database.execute("INSERT INTO message VALUES (?, ?, ?, ?)", (key, self.id, now, json.dumps(message)))
            database.execute("INSERT INTO part VALUES (?, ?, ?)", (key, key, json.dumps(part)))
