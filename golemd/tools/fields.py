"""From a tool's Struct to its form fields and to the schema that a model is given."""

import typing
from collections.abc import Iterator
from typing import Any, Literal

import msgspec
from msgspec import inspect as types

from golemd.protocol.ui import Field

_NUMBERS = (types.IntType, types.FloatType)
_STRUCTURED = (types.CollectionType, types.TupleType, types.DictType, types.StructType, types.DataclassType)


def derive_fields(shape: type[msgspec.Struct]) -> list[Field]:
    info = types.type_info(shape)
    assert isinstance(info, types.StructType)
    annotations = {field.name: field.type for field in msgspec.structs.fields(shape)}
    return [_field(field, annotations[field.name]) for field in info.fields]


def derive_schema(shape: type[msgspec.Struct]) -> dict[str, Any]:
    """Return the JSON schema of `shape` with an object at its root, as providers want, not msgspec's reference."""
    schema = msgspec.json.schema(shape)
    definitions = schema.pop("$defs")
    root = dict(definitions[schema["$ref"].rpartition("/")[2]])
    root.pop("title", None)
    return root | ({"$defs": definitions} if b'"$ref"' in msgspec.json.encode(root) else {})


def _field(field: types.Field, annotation: object) -> Field:
    parts = list(_parts(field.type))
    notes = (part.extra_json_schema or {} for part in parts if isinstance(part, types.Metadata))
    description = next((note["description"] for note in notes if "description" in note), "")
    values = [part for part in parts if not isinstance(part, types.Metadata | types.NoneType)]
    default = field.default if field.default_factory is msgspec.NODEFAULT else field.default_factory()
    default = None if default in (msgspec.NODEFAULT, msgspec.UNSET) else msgspec.to_builtins(default)
    kind: Literal["text", "number", "boolean", "select", "json"] = "text"
    options: list[Any] = []
    if values and all(isinstance(part, types.LiteralType | types.EnumType) for part in values):
        members = (member.value for part in values if isinstance(part, types.EnumType) for member in part.cls)
        kind, options = "select", [*_literals(annotation), *members]
    elif values and all(isinstance(part, types.BoolType) for part in values):
        kind = "boolean"
    elif values and all(isinstance(part, _NUMBERS) for part in values):
        kind = "number"
    elif values and all(isinstance(part, _STRUCTURED) for part in values):
        kind = "json"
    return Field(field.encode_name, kind, field.required, default, description, options)


def _parts(kind: types.Type) -> Iterator[types.Type]:
    if isinstance(kind, types.UnionType):
        for member in kind.types:
            yield from _parts(member)
        return
    yield kind
    if isinstance(kind, types.Metadata):
        yield from _parts(kind.type)


def _literals(annotation: object) -> Iterator[object]:
    """Yield an annotation's Literal values in the author's order, which msgspec does not keep."""
    annotation = getattr(annotation, "__value__", annotation)
    if typing.get_origin(annotation) is Literal:
        yield from (value for value in typing.get_args(annotation) if value is not None)
    else:
        for inner in typing.get_args(annotation):
            yield from _literals(inner)
