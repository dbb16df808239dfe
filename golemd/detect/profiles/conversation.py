"""The tables of a profile that say where an agent keeps its conversations, and how one is continued."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Role = Literal["message", "reply", "step"]  # a step, such as a tool call, means that the reply goes on
KeyName = Annotated[str, Meta(pattern=r"^(ctrl-[a-z]|tab|shift-tab)$")]


class ConversationRules(Struct, frozen=True):
    id: str = ""  # the pattern of an id
    resume: list[str] = []  # with {id}
    picker: list[str] = []
    forks: list[str] = []  # with one of these, the id on the command line is not the session's own
    home: list[str] = []  # the first whose variables are set is the agent's folder
    process_file: str = ""  # with {pid}
    process_id: str = ""
    process_start: str = ""
    on_exit: str = ""
    new_commands: list[str] = []
    switch_commands: list[str] = []
    switch_keys: list[KeyName] = []
    mode_keys: list[KeyName] = []
    mode_commands: list[str] = []
    mode_options: list[str] = []  # which set what those keys and commands change
    trailer: str = ""
    footer: str = ""  # the first of the lines that it prints above each prompt
    other_input: str = ""  # a row, from its input down, which shows that no message is typed there


class EntryRule(Struct, frozen=True, forbid_unknown_fields=True):
    role: Role
    when: dict[str, str] = {}  # patterns, by dotted key
    unless: dict[str, str] = {}
    text: str = ""


class ChatLogRules(Struct, frozen=True):
    """A chat log is an agent's own transcript of one conversation: a file of JSON lines, or rows of a database."""

    files: str = ""
    id_key: str = ""
    folder_key: str = ""
    time_key: str = ""
    entry_key: str = ""
    entries: list[EntryRule] = []
    database: str = ""
    list_query: str = ""
    entries_query: str = ""
