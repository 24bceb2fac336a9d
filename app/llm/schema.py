"""One JSON schema that every provider accepts. Bounds are left out; pydantic enforces them on the answer."""

from functools import cache
from typing import Any

from pydantic import BaseModel

Schema = dict[str, Any]


@cache
def portable_schema(answer: type[BaseModel]) -> Schema:
    source = answer.model_json_schema()
    return {"title": answer.__name__, **_portable(source, source.get("$defs", {}), (answer.__name__,))}


def _portable(node: Schema, definitions: dict[str, Schema], parents: tuple[str, ...]) -> Schema:
    if "$ref" in node:
        name = node["$ref"].rpartition("/")[2]
        if name in parents[1:]:
            raise TypeError(f"{parents[0]} is recursive, which providers do not accept")
        siblings = {key: value for key, value in node.items() if key != "$ref"}
        return _portable(definitions[name] | siblings, definitions, (*parents, name))

    result: Schema = {key: node[key] for key in ("type", "description", "enum") if key in node}
    if "const" in node:
        result["enum"] = [node["const"]]
    if options := node.get("anyOf") or node.get("oneOf"):
        result["anyOf"] = [_portable(option, definitions, parents) for option in options]
    elif "properties" in node:
        fields = {name: _portable(field, definitions, parents) for name, field in node["properties"].items()}
        result |= {"properties": fields, "required": list(fields), "additionalProperties": False}
    elif "items" in node:
        result["items"] = _portable(node["items"], definitions, parents)
    elif node.get("type") in (None, "object", "array"):
        raise TypeError(f"{parents[0]} holds a map, a fixed tuple or an untyped field, which providers do not accept")
    return result
