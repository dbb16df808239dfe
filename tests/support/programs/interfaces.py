"""Prints the public interfaces of whichever golemd this Python imports, as JSON. It needs a running daemon.

`offers` lists all that a user may rely on. `demands` lists what each command, message and function requires.
This runs against every release, so it avoids internal module paths where it can.
"""

import contextlib
import importlib
import inspect
import io
import json
import re
import runpy
import sys
from unittest import mock

import msgspec
import typer
from msgspec import inspect as types

import golemd
from golemctl.app import app
from golemd.protocol import messages

offers, demands = set(), {}


class StopServingError(Exception):
    pass


def run(package, *arguments):
    """Runs a command in this process, and returns its output."""
    output = io.TextIOWrapper(io.BytesIO(), write_through=True)
    argv = mock.patch("sys.argv", [package, *arguments])
    with argv, contextlib.redirect_stdout(output), contextlib.suppress(SystemExit):
        runpy.run_module(package, run_name="__main__")
    return output.buffer.getvalue().decode()


def add_command(path, command):
    offers.add(f"command {path}")
    arguments = [parameter for parameter in command.params if not parameter.opts[0].startswith("-")]
    for parameter in command.params:
        is_argument = parameter in arguments
        names = [f"argument {arguments.index(parameter)}"] if is_argument else parameter.opts + parameter.secondary_opts
        for name in names:
            offers.add(f"flag {path} {name}")
            offers.update(f"flag {path} {name} {choice}" for choice in getattr(parameter.type, "choices", ()))
    # An argument is known by its position, so it may be renamed.
    required = [parameter for parameter in command.params if parameter.required]
    demands[f"command {path}"] = [str(arguments.index(p)) if p in arguments else p.opts[0] for p in required]
    for name in command.list_commands(None) if hasattr(command, "list_commands") else ():
        add_command(f"{path} {name}", command.get_command(None, name))


def add_type(path, shape):
    """Adds every field, union member and literal value that msgspec encodes for `shape`."""
    match shape:
        case types.Metadata():
            add_type(path, shape.type)
        case types.UnionType():
            for member in shape.types:
                add_type(path, member)
        case types.StructType():
            path += f" {shape.tag_field}={shape.tag}" if shape.tag else ""
            offers.add(f"{path} is {'an array' if shape.array_like else 'a map'}")
            if not path.startswith("protocol from daemon"):
                demands[path] = [field.encode_name for field in shape.fields if field.required]
            for field in shape.fields:
                add_type(f"{path} .{field.encode_name}", field.type)
        case types.CollectionType():
            add_type(f"{path}[]", shape.item_type)
        case types.DictType():
            add_type(f"{path}{{}}", shape.value_type)
        case types.LiteralType():
            offers.update(f"{path} = {value}" for value in shape.values)
        case _:
            offers.add(f"{path} is {type(shape).__name__}")


def add_export(path, value):
    offers.add(path)
    if inspect.isclass(value):
        offers.update(f"{path} is a {base.__name__}" for base in value.__mro__[1:] if issubclass(base, Exception))
        for name in dir(value):
            if not name.startswith("_"):
                add_member(f"{path}.{name}", getattr(value, name, None))
    # Built-in constructors have no signature.
    with contextlib.suppress(ValueError):
        add_signature(path, inspect.signature(value)) if callable(value) else None


def add_member(path, member):
    offers.add(path)
    if inspect.isfunction(member):
        add_signature(path, inspect.signature(member))


def add_signature(path, signature):
    parameters = signature.parameters.values()
    demands[path] = [
        p.name for p in parameters if p.default is p.empty and p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
    ]
    for position, parameter in enumerate(parameters):
        offers.add(f"{path}({parameter.name})")
        if parameter.kind <= parameter.POSITIONAL_OR_KEYWORD:
            offers.add(f"{path}({parameter.name} at {position})")


def add_routes(_, *, routes, **__):
    offers.update(f"route {type(route).__name__} {route.path}" for route in routes)
    raise StopServingError


add_command("golemctl", typer.main.get_command(app))
offers.update(f"flag golemd {flag}" for flag in re.findall(r"--[\w-]+", run("golemd", "--help")))

add_type("protocol from client", types.type_info(messages.ClientMessage))
add_type("protocol from daemon", types.type_info(messages.DaemonMessage))
offers.add(f"protocol version {messages.PROTOCOL_VERSION}")
for module in ("golemd.protocol.messages", "golemd.protocol.model", "golemd.protocol.ui"):
    for name, value in vars(importlib.import_module(module)).items():
        if inspect.isclass(value) and value.__module__ == module and not name.startswith("_"):
            offers.add(f"export {module}.{name}")

for module in map(importlib.import_module, ("golemd.client", "golemd.tools", "golemd.worker")):
    for name in module.__all__:
        add_export(f"export {module.__name__}.{name}", getattr(module, name))

run("golemd", "--check-config")  # which imports the two structs, wherever they are defined
for name in ("Config", "Profile"):
    (struct,) = [
        c for c in msgspec.Struct.__subclasses__() if c.__name__ == name and c.__module__.startswith("golemd.")
    ]
    add_type(f"{name.lower()} key", types.type_info(struct))

try:
    with mock.patch("starlette.applications.Starlette.__init__", add_routes):
        run("golemctl", "web")
except* StopServingError:
    pass

json.dump({"version": golemd.__version__, "offers": sorted(offers), "demands": demands}, sys.stdout)
