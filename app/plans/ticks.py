"""Tells a tick that chooses an option, which is substance, from one that marks a task as done."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from app.plans.parts import Part

_OPTION_ITEM = re.compile(r"\W*(?:option|alternative|approach|variant|yes|no$|вариант|方案)(?![a-z])", re.IGNORECASE)
_STEP_ITEM = re.compile(r"\W*(?:step|task|phase|milestone|t|шаг)[ -]?\d", re.IGNORECASE)
_TASK_ITEM = re.compile(
    r"\W*(?:add|write|create|implement|update|run|test|verify|check|fix|remove|delete|deploy|document|review|migrate"
    r"|build|set up|configure|refactor|commit|ship|announce)\b",
    re.IGNORECASE,
)
_TASK_LABEL = re.compile(
    r"\b(?:tasks?|to[- ]?dos?|check ?list|steps?|progress|milestones?|phase \d+|acceptance|criteria|done"
    r"|sign-?off|action items|work items|deliverables|задачи|шаги)\b|任务|步骤",
    re.IGNORECASE,
)
_OPTION_LABEL = re.compile(
    r"\b(?:options?|alternatives?|choices?|choose|chosen|pick|select(?:ed)?|one of|decision|варианты?|выбор|решение)\b"
    r"|[?？]\W*$|选择|选项",
    re.IGNORECASE,
)
_LONGEST_LABEL = 120


@dataclass
class _BoxList:
    labels: list[str]  # the line that leads into it, and its heading
    items: list[Part] = field(default_factory=list)

    def chosen(self) -> list[Part]:
        ticked = [item for item in self.items if item.ticked]
        if self._mostly(_OPTION_ITEM):
            return ticked
        if self._mostly(_STEP_ITEM):
            return []
        for label in self.labels:
            if _TASK_LABEL.search(label):
                return []
            if _OPTION_LABEL.search(label):
                return ticked
        if self._mostly(_TASK_ITEM):
            return []
        # Nothing says which it is. Work starts at the top and adds ticks, so a lone tick further down is a choice.
        return ticked if len(ticked) == 1 and ticked[0] is not self.items[0] else []

    def _mostly(self, pattern: re.Pattern[str]) -> bool:
        return 2 * sum(bool(pattern.match(item.body)) for item in self.items) > len(self.items)


def chosen_lines(parts: list[Part]) -> set[int]:
    """The first line of each option that is ticked."""
    return {item.line for boxes in _box_lists(parts) for item in boxes.chosen()}


def _box_lists(parts: list[Part]) -> Iterator[_BoxList]:
    """Boxes belong together until a heading or a less indented line parts them."""
    heading = lead = ""
    open_lists: dict[int, _BoxList] = {}  # by depth
    for part in parts:
        if part.kind == "code":
            continue
        depth = len(part.prefix) - len(part.prefix.lstrip("> "))
        first_closed = depth if part.ticked is None else depth + 1
        for closed in [each for each in open_lists if each >= first_closed]:
            yield open_lists.pop(closed)
        if part.ticked is not None:
            open_lists.setdefault(depth, _BoxList([lead, heading])).items.append(part)
        text = part.body
        lead = text[-_LONGEST_LABEL:] if len(text) <= _LONGEST_LABEL or text.endswith((":", "?")) else ""
        if part.kind == "heading":
            heading = lead
    yield from open_lists.values()
