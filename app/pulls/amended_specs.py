"""Archiving an OpenSpec change copies its requirements into the project's specs. That brings no new text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from app.plans import Document
from app.plans.blocks import Block

_DELTA = re.compile(r"(?P<root>(?:.*/)?openspec)/changes/(?:archive/)?[^/]+/(?P<spec>specs/.+)", re.IGNORECASE)
_REQUIREMENT = re.compile(r"#*\s*Requirement:\s*(.+)", re.IGNORECASE)
_OPERATION = re.compile(r"#*\s*(ADDED|MODIFIED|REMOVED|RENAMED) Requirements", re.IGNORECASE)
_RENAMING = re.compile(r"\b(FROM|TO):[\s`#]*Requirement:\s*(.+?)\s*(?=`|\bTO:|\bFROM:|$)", re.MULTILINE)
_SCENARIO = re.compile(r"#*\s*Scenario\b", re.IGNORECASE)
# What the tool writes around the requirements of a new spec.
_FRAME = re.compile(
    r"#*\s*(?:Purpose|Requirements|[\w./-]+ Specification)"
    r"|TBD - created by archiving change [\w.-]+ Update Purpose after archive\."
)

Text = tuple[str, ...]  # the substance of some blocks


def amended_by(delta_path: str) -> str | None:
    """The spec that this file of a change amends, if it is such a file."""
    match = _DELTA.fullmatch(delta_path)
    return f"{match['root']}/{match['spec']}" if match else None


def is_archived(delta_path: str) -> bool:
    return "/changes/archive/" in delta_path.lower()


@dataclass
class _Spec:
    """A spec, or a change to one."""

    requirements: dict[str, Text] = field(default_factory=dict)  # by name, less their headings
    removed: set[str] = field(default_factory=set)
    old_names: dict[str, str] = field(default_factory=dict)  # by new name
    rest: list[str] = field(default_factory=list)  # the blocks outside any requirement


def _parse(document: Document | None) -> _Spec:
    spec = _Spec()
    operation = ""
    name = ""
    for block in document.blocks if document else ():
        if heading := _match_heading(_OPERATION, block):
            operation = heading[1].upper()
            name = ""
        elif operation == "RENAMED":
            spec.rest.append(block.substance)
        elif (heading := _match_heading(_REQUIREMENT, block)) and heading[1] not in spec.requirements:
            name = heading[1]
            spec.requirements[name] = ()
            if operation == "REMOVED":
                spec.removed.add(name)
        elif name and (block.kind != "heading" or _SCENARIO.match(block.substance) or _is_deep(block)):
            spec.requirements[name] += (block.substance,)
        else:
            name = ""
            spec.rest.append(block.substance)
    names = _RENAMING.findall("\n".join(spec.rest))
    spec.old_names = {new: old for (side, old), (_, new) in pairwise(names) if side == "FROM"}
    return spec


def _match_heading(pattern: re.Pattern[str], block: Block) -> re.Match[str] | None:
    return pattern.fullmatch(block.substance) if block.kind == "heading" else None


def _is_deep(heading: Block) -> bool:
    return heading.substance.startswith("####")


def follows_from(spec: Document, merged: Document | None, deltas: Sequence[Document]) -> bool:
    """Whether the spec differs from its merged text only as these files of archived changes say."""
    new = _parse(spec)
    old = _parse(merged)
    changes = [_parse(delta) for delta in deltas]
    old_names = {name: was for change in changes for name, was in change.old_names.items()}
    may_go = {was for name, was in old_names.items() if name in new.requirements}
    may_go = may_go.union(*(change.removed for change in changes))

    def is_known(name: str, text: Text) -> bool:
        given = [change.requirements.get(name) for change in changes if name not in change.removed]
        return text in (old.requirements.get(name), old.requirements.get(old_names.get(name, "")), *given)

    if not all(is_known(name, text) for name, text in new.requirements.items()):
        return False
    if not may_go.issuperset(old.requirements.keys() - new.requirements.keys()):
        return False
    if merged:
        return new.rest == old.rest
    given = {block for change in changes for block in change.rest}
    return all(block in given or _FRAME.fullmatch(block) for block in new.rest)
