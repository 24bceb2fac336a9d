"""Tells a tick that marks a task as done from one that says something, which is substance.

A tick is substance unless its list is plainly one of tasks: a needless review costs little, and a missed one a verdict.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from app.plans.parts import TextPart

_OPTION_ITEM = re.compile(r"\W*(?:option|alternative|approach|variant|yes|no$|вариант|方案)(?![a-z])", re.IGNORECASE)
_STEP_ITEM = re.compile(r"\W*(?:(?:step|task|шаг)[ -]?(?:\d|one\b|two\b|three\b)|t-?\d{2})", re.IGNORECASE)
_SUBTASK_ITEM = re.compile(r"\W*\d+(?:\.\d+)+\.?\W* [`*]*[^\W\d]")
_NUMBERED_ITEM = re.compile(r"\W*\d+[.)]")
_VERB_ITEM = re.compile(
    r"[\W\d]*(?:add|write|create|implement|update|run|test|verify|check|fix|remove|delete|deploy|document|review"
    r"|migrate|build|set up|configure|refactor|commit|ship|announce|define|wire|install|extract|rename|move)\b",
    re.IGNORECASE,
)
# The whole label, since "Rollout strategy" and "Who may run tasks" lead into choices.
_TASKS_LABEL = re.compile(
    r"[\W\d]*(?:(?:implementation|migration|deployment|release|rollout|launch|test|testing|review|task|to-?do|next"
    r"|remaining|open|sign-?off|acceptance|success)\W+)*"
    r"(?:(?:sub)?tasks?|to[- ]?dos?|check ?list|steps|progress|milestones|rollout|(?:action|work) items"
    r"|(?:task|to-?do) list|(?:implementation|rollout|test) plan|(?:acceptance|success) criteria|definition of done"
    r"|acceptance|done when|задачи|шаги|任务|步骤)(?:\W*(?:checklist|subtasks))?(?: \(.*\))?\W*",
    re.IGNORECASE,
)
_STAGE_LABEL = re.compile(r"\W*(?:(?:phase|stage|step|task|milestone) \d|tasks:|implementation\b)", re.IGNORECASE)
_LEAD_IN = re.compile(r"[:：?？][*_]*$|\b(?:options|alternatives|choose|pick|select|decision)\b", re.IGNORECASE)
_ASKS_TO_CHOOSE = re.compile(r"[?？][*_]*$|\b(?:choose|pick|select) (?:one|any)\b", re.IGNORECASE)
_LONGEST_LABEL = 120


@dataclass
class _BoxList:
    lead: str  # the text just above it
    headings: list[str]  # that it stands under, the nearest last
    items: list[TextPart] = field(default_factory=list)

    def is_tasks(self, in_task_file: bool) -> bool:
        if self._mostly(_OPTION_ITEM):
            return False
        if in_task_file and not _ASKS_TO_CHOOSE.search(self.lead):
            return True
        if self._mostly(_STEP_ITEM) or _TASKS_LABEL.fullmatch(self.lead):
            return True
        # These boxes complete a sentence or answer a question, whatever the heading says.
        if _LEAD_IN.search(self.lead):
            return False
        if self._mostly(_SUBTASK_ITEM) or any(map(_TASKS_LABEL.fullmatch, self.headings[-1:])):
            return True
        labels = [self.lead, *self.headings]
        is_about_work = any(_TASKS_LABEL.fullmatch(label) or _STAGE_LABEL.match(label) for label in labels)
        hints = [is_about_work, self._mostly(_NUMBERED_ITEM), self._mostly(_VERB_ITEM)]
        return sum(hints) >= 2

    def _mostly(self, pattern: re.Pattern[str]) -> bool:
        return 2 * sum(bool(pattern.match(item.body[:_LONGEST_LABEL])) for item in self.items) > len(self.items)


def chosen_lines(parts: list[TextPart], in_task_file: bool) -> set[int]:
    """The first line of each ticked item that is not a task."""
    if not any(part.ticked for part in parts):
        return set()
    choices = (boxes for boxes in _box_lists(parts) if not boxes.is_tasks(in_task_file))
    return {item.line for boxes in choices for item in boxes.items if item.ticked}


def _box_lists(parts: list[TextPart]) -> Iterator[_BoxList]:
    """Boxes belong together until a heading or a less indented line parts them."""
    lead = ""
    headings: dict[int, str] = {}  # by level
    open_lists: dict[int, _BoxList] = {}  # by depth
    for part in parts:
        if part.kind == "code":
            continue
        depth = len(part.prefix) - len(part.prefix.lstrip("> "))
        first_closed = depth if part.ticked is None else depth + 1
        for closed in [each for each in open_lists if each >= first_closed]:
            yield open_lists.pop(closed)
        if part.ticked is not None:
            open_lists.setdefault(depth, _BoxList(lead, list(headings.values()))).items.append(part)
        lead = part.body[-_LONGEST_LABEL:]
        if part.kind == "heading":
            level = len(part.prefix.strip("> "))
            headings = {above: title for above, title in headings.items() if above < level} | {level: lead}
    yield from open_lists.values()
