"""Each provider's limits on a schema, and whether an answer fits one."""

from collections.abc import Iterator

from app.sandbox.models.request import Json

_STRUCTURE = {"type", "title", "description", "enum", "format", "items", "anyOf", "$defs", "$ref"}
_COMMON = _STRUCTURE | {"properties", "required", "additionalProperties", "minItems"}
_BOUNDS = {"minimum", "maximum", "maxItems"}
KEYWORDS = {
    "anthropic": _COMMON | {"const", "default", "pattern", "allOf"},
    "openai": _COMMON | _BOUNDS | {"const", "pattern", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"},
    "gemini": _COMMON | _BOUNDS | {"oneOf", "prefixItems"},
}
TYPES: dict[str, tuple[type, ...]] = {
    "object": (dict,),
    "array": (list,),
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "null": (type(None),),
}


def broken_limits(provider: str, schema: Json) -> Iterator[str]:
    if not schema or provider not in KEYWORDS:
        return
    nodes = list(_walk(schema, 0))
    for node, _ in nodes:
        yield from (f"'{keyword}' is not supported" for keyword in node.keys() - KEYWORDS[provider])
        if provider != "gemini" and node.get("type") == "object" and node.get("additionalProperties") is not False:
            yield "'additionalProperties' must be false"
        if provider == "gemini" and "$ref" in node and any(not keyword.startswith("$") for keyword in node):
            yield "'$ref' may have no siblings"
    if provider == "anthropic":
        yield from _anthropic_limits(schema, [node for node, _ in nodes])
    if provider == "openai":
        yield from _openai_limits(schema, nodes)


def _walk(node: Json, depth: int) -> Iterator[tuple[Json, int]]:
    if "properties" in node:
        depth += 1
    yield node, depth
    children = [*node.get("properties", {}).values(), *node.get("$defs", {}).values()]
    children += [child for keyword in ("anyOf", "oneOf", "allOf", "prefixItems") for child in node.get(keyword, ())]
    for child in [*children, node["items"]] if "items" in node else children:
        yield from _walk(child, depth)


def _optional(node: Json) -> set[str]:
    return set(node.get("properties", ())) - set(node.get("required", ()))


def _resolve(reference: str, root: Json) -> Json:
    return root if reference == "#" else root["$defs"][reference.rpartition("/")[2]]


def _recurs(node: Json, root: Json, followed: frozenset[str]) -> bool:
    own = {keyword: value for keyword, value in node.items() if keyword != "$defs"}
    references = {child["$ref"] for child, _ in _walk(own, 0) if "$ref" in child}
    return any(each in followed or _recurs(_resolve(each, root), root, followed | {each}) for each in references)


def _anthropic_limits(schema: Json, nodes: list[Json]) -> Iterator[str]:
    if _recurs(schema, schema, frozenset()):
        yield "recursive schemas are not supported"
    if any(node.get("minItems", 0) > 1 for node in nodes):
        yield "'minItems' must be 0 or 1"
    if sum(len(_optional(node)) for node in nodes) > 24:
        yield "more than 24 optional properties"
    if sum("anyOf" in node or isinstance(node.get("type"), list) for node in nodes) > 16:
        yield "more than 16 union-typed properties"


def _openai_limits(schema: Json, nodes: list[tuple[Json, int]]) -> Iterator[str]:
    if schema.get("type") != "object" or "anyOf" in schema:
        yield "the root must be an object"
    if any(_optional(node) for node, _ in nodes):
        yield "every property must be required"
    if max(depth for _, depth in nodes) > 10:
        yield "more than 10 levels of nesting"
    for keyword, limit in (("properties", 5000), ("enum", 1000)):
        if sum(len(node.get(keyword, ())) for node, _ in nodes) > limit:
            yield f"more than {limit} entries under '{keyword}'"


def misfit(value: object, node: Json, root: Json, path: str = "$") -> str | None:
    """The first way in which constrained decoding could not have produced the value."""
    if "$ref" in node:
        return misfit(value, _resolve(node["$ref"], root), root, path)
    if options := node.get("anyOf") or node.get("oneOf"):
        problems = [misfit(value, option, root, path) for option in options]
        return problems[0] if all(problems) else None
    names = [node["type"]] if isinstance(node.get("type"), str) else node.get("type", TYPES)
    if not any(type(value) in TYPES[name] for name in names):
        return f"{path} is not of type {node['type']}"
    if "enum" in node and value not in node["enum"]:
        return f"{path} is {value!r}, not one of {node['enum']}"
    children = []
    if isinstance(value, dict):
        fields = node.get("properties", {})
        if missing := set(node.get("required", ())) - value.keys():
            return f"{path} lacks {sorted(missing)}"
        if node.get("additionalProperties") is False and (unknown := value.keys() - fields.keys()):
            return f"{path} has unknown {sorted(unknown)}"
        children = [(item, fields.get(name, {}), f"{path}.{name}") for name, item in value.items()]
    elif isinstance(value, list):
        children = [(item, node.get("items", {}), f"{path}[{index}]") for index, item in enumerate(value)]
    return next(filter(None, (misfit(item, shape, root, at) for item, shape, at in children)), None)
