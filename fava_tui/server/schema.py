"""Flat JSON Schemas. Strict clients refuse `$ref`, `$defs` and nullable unions, so none is generated."""

from collections.abc import Iterable
from functools import partial
from typing import Any

Schema = dict[str, Any]


def _typed(kind: str, description: str = "", **more: Any) -> Schema:
    return {"type": kind, **more, **({"description": description} if description else {})}


text = partial(_typed, "string")
texts = partial(_typed, "array", items=text())
integer = partial(_typed, "integer")
fraction = partial(_typed, "number", minimum=0, maximum=1)
flag = partial(_typed, "boolean")


def one_of(values: Iterable[str], description: str = "", **more: Any) -> Schema:
    return _typed("string", description, enum=[str(value) for value in values], **more)


def list_of(item: Schema, description: str = "") -> Schema:
    return _typed("array", description, items=item)


def mapping(description: str = "", /, *required: str, **properties: Schema) -> Schema:
    shape = {"properties": properties, **({"required": list(required)} if required else {})}
    return _typed("object", description, **(shape if properties else {}))
