"""Writes docs/protocol.md from the Structs: `python -m tests.support.protocol_page`."""

import inspect
import re
import typing
from pathlib import Path

import msgspec
from msgspec import inspect as types

from golemd.protocol import messages

PAGE = Path(__file__).parents[2] / "docs" / "protocol.md"
_PLAIN = {
    types.StrType: "str",
    types.BytesType: "bin",
    types.IntType: "int",
    types.FloatType: "float",
    types.BoolType: "bool",
    types.NoneType: "nil",
    types.AnyType: "any",
}
_INTRODUCTION = """# The control protocol

Generated from `golemd/protocol/` by `python -m tests.support.protocol_page`. This is version {version}.

Connect to the Unix socket that golemd(1) describes. A frame is a 4-byte big-endian length and then one msgpack map,
whose `type` names the message. A client's frame may have {limit} MB. A `session` field takes a name or an id.
Times are seconds since the Unix epoch.

{rules}
"""


def render():
    rules = inspect.getdoc(messages).split("\n\n", 1)[1]
    limit = messages.MAX_REQUEST_BYTES // 2**20
    sections = {
        "Requests": [messages.Hello, *typing.get_args(messages.Request)],
        "From an attached client": typing.get_args(messages.ViewerMessage),
        "From a worker": typing.get_args(messages.WorkerMessage),
        "From the daemon": typing.get_args(messages.DaemonMessage),
    }
    listed = [struct for structs in sections.values() for struct in structs]
    sections["Parts of messages"] = parts = []
    text = [_INTRODUCTION.format(version=messages.PROTOCOL_VERSION, limit=limit, rules=rules)]
    for heading, structs in sections.items():
        text.append(f"## {heading}\n")
        text += (_describe(struct, listed, parts) for struct in structs)
    return "\n".join(text)


def _describe(struct, listed, parts):
    tag, about = struct.__struct_config__.tag, vars(struct).get("__doc__")
    lines = [
        f"### {struct.__name__}\n",
        " ".join(filter(None, [tag and f"Type `{tag}`.", about and " ".join(about.split())])),
    ]
    source = inspect.getsource(struct)
    fields = types.type_info(struct).fields
    if fields:
        lines += ["", "| Field | Type | Default | Note |", "| --- | --- | --- | --- |"]
    for field in fields:
        note = re.search(rf"^    {field.name}:.*  # (.*)|^    # (.*)\n    {field.name}:", source, re.MULTILINE)
        default = field.default_factory() if field.default_factory is not msgspec.NODEFAULT else field.default
        shown = "required" if field.required else f"`{msgspec.json.encode(default).decode()}`"
        kind = _name(field.type, listed, parts)
        lines.append(f"| `{field.name}` | {kind} | {shown} | {note[1] or note[2] if note else ''} |")
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)) + "\n"


def _name(kind, listed, parts):
    def name(inner):
        return _name(inner, listed, parts)

    match kind:
        case types.StructType():
            if kind.cls not in listed + parts:
                parts.append(kind.cls)
            return f"[{kind.cls.__name__}](#{kind.cls.__name__.lower()})"
        case types.UnionType():
            return " or ".join(map(name, kind.types))
        case types.LiteralType():
            return " or ".join(f"`{value}`" for value in kind.values)
        case types.ListType() | types.VarTupleType():
            return f"array of {name(kind.item_type)}"
        case types.TupleType():
            return f"array ({', '.join(map(name, kind.item_types))})"
        case types.DictType():
            return f"map of {name(kind.key_type)} to {name(kind.value_type)}"
    return _PLAIN[type(kind)]


if __name__ == "__main__":
    PAGE.write_text(render())
