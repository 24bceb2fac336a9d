"""YAML into a model, within limits, with errors that name the line."""

import re
from typing import Any, TypeVar, get_args

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from app.config.errors import ConfigError, nearest, shown

MAX_DEPTH = 10
MAX_VALUES = 10_000

_Model = TypeVar("_Model", bound=BaseModel)
_Key = tuple[str | int, ...]
_ORGANISATION_KEYS = ("locked", "share_with", "central_records")
_QUOTE_HINT = "A value that starts with `*`, `!` or `@` needs quotes."
_HINTS = {
    "scanning an alias|undefined alias|'@'": _QUOTE_HINT,
    r"'\\t'": "Indent with spaces, not tabs.",
    "'`'": "Remove the backticks.",
    "expected ':'": "A key needs `:` and an ordinary space after it.",
    "flow sequence": "Close the `[`, and put quotes around an entry that holds `[`, `{` or `?`.",
}


def load(model: type[_Model], source: bytes | str, file: str) -> _Model:
    lines: dict[_Key, int] = {}
    try:
        root = _only_document(source)
        data = None if root is None else _plain(root, (), lines)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        problem = ", ".join(filter(None, (error.context, error.problem)))[:300].rstrip(".")
        hint = next((f" {hint}" for sign, hint in _HINTS.items() if re.search(sign, problem)), "")
        raise ConfigError(f"{file}{line}: {problem}.{hint}") from error
    except (yaml.YAMLError, ValueError, OverflowError) as error:  # the last two from an escape such as "\UFFFFFFFF"
        raise ConfigError(f"{file}: it holds a character that YAML does not allow. Save it as UTF-8 text.") from error
    try:
        return model.model_validate({} if data is None else data)
    except ValidationError as error:
        first = error.errors()[0]
        key = first["loc"]
        while key and key not in lines:
            key = key[:-1]
        raise ConfigError(f"{file}, line {lines[key]}: {_explain(model, first)}") from error


def _only_document(source: bytes | str) -> yaml.Node | None:
    """A `---` at the end of a file starts a second document, which is empty and does not count."""
    documents = [node for node in yaml.compose_all(source, _ShallowLoader) if node.value != ""]
    if len(documents) > 1:
        raise _refusal("a second document starts here. Remove the `---` above it", documents[1])
    return documents[0] if documents else None


class _ShallowLoader(yaml.BaseLoader):
    """Every scalar stays text, so the language `no` and the branch `1.10` mean what they say."""

    depth = 0

    def compose_node(self, parent: yaml.Node | None, index: yaml.Node | int | None) -> yaml.Node:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise yaml.MarkedYAMLError(problem=f"nested more than {MAX_DEPTH} deep", problem_mark=self.get_mark())
        node = super().compose_node(parent, index)
        self.depth -= 1
        return node

    # Nobody wraps a name or a pattern, so a line break parts two of them. YAML would fold it into a space.

    def scan_plain_spaces(self, indent: int, start_mark: yaml.Mark) -> Any:
        line = self.line
        spaces = super().scan_plain_spaces(indent, start_mark)
        return ["\n"] if spaces and self.line != line else spaces

    def scan_block_scalar(self, style: str) -> Any:
        return super().scan_block_scalar("|")


def _refusal(problem: str, node: yaml.Node) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark)


def _plain(node: yaml.Node, key: _Key, lines: dict[_Key, int]) -> object:
    """Expand a node into text, lists and dicts, noting each key's line."""
    lines.setdefault(key, node.start_mark.line + 1)
    if len(lines) > MAX_VALUES or len(key) > MAX_DEPTH:
        raise _refusal(f"over {MAX_VALUES:,} values or {MAX_DEPTH} levels, once aliases are expanded", node)
    if node.tag not in ("tag:yaml.org,2002:str", "tag:yaml.org,2002:seq", "tag:yaml.org,2002:map"):
        raise _refusal(f"the tag {shown(node.tag)} is not allowed. {_QUOTE_HINT}", node)
    if isinstance(node, yaml.ScalarNode):
        return None if node.style is None and node.value.lower() in ("", "~", "null") else node.value
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item, (*key, index), lines) for index, item in enumerate(node.value)]
    mapping: dict[str, object] = {}
    for name, value in node.value:
        if not isinstance(name, yaml.ScalarNode):
            raise _refusal("a key must be a plain name", name)
        if name.value == "<<":
            mapping = _merged(value, key, lines) | mapping
            continue
        if (*key, name.value) in lines:
            raise _refusal(f"the key {shown(name.value)} appears twice", name)
        lines[*key, name.value] = name.start_mark.line + 1
        mapping[name.value] = _plain(value, (*key, name.value), lines)
    return mapping


def _merged(node: yaml.Node, key: _Key, lines: dict[_Key, int]) -> dict[str, object]:
    """The keys that `<<: *anchor` brings in. Of several anchors, the first wins."""
    if (*key, "<<") in lines:
        raise _refusal("the key `<<` appears twice", node)
    value = _plain(node, (*key, "<<"), lines)
    merged: dict[str, object] = {}
    for each in value if isinstance(value, list) else [value]:
        if not isinstance(each, dict):
            raise _refusal("`<<` takes an anchor that holds keys and values", node)
        merged = each | merged
    return merged


def _explain(model: type[BaseModel], error: ErrorDetails) -> str:
    names = [part for part in error["loc"] if isinstance(part, str)]
    key = shown(".".join(names)) if names else "the file"
    match error["type"]:
        case "extra_forbidden" if ".".join(names) in _ORGANISATION_KEYS:
            return f"{key} belongs in the config of the organisation's `.github` repository."
        case "extra_forbidden":
            return f"unknown key {key}. {nearest(names[-1], _keys_under(model, names[:-1]))}"
        case "literal_error":
            choices = re.findall(r"'(\w+)'", error["msg"])
            return f"{key} cannot be {shown(error['input'])}. {nearest(error['input'], choices)}"
        case "model_type":
            return f"{key} must hold keys and values. {nearest('', _keys_under(model, names))}"
        case "tuple_type":
            return f"{key} must be a list."
        case "too_long":
            return f"{key} takes at most {error['ctx']['max_length']} entries."
        case "missing":
            return f"{key} is missing."
        case _:
            return f"{key}: {error['msg'].removeprefix('Value error, ')}."


def _keys_under(model: Any, names: list[str]) -> list[str]:
    for name in names:
        annotation = model.model_fields[name].annotation
        model = next(iter(get_args(annotation)), annotation)
    return list(model.model_fields)
