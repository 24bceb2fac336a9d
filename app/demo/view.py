"""Lays the pull request out as HTML."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import partial

from app.demo import tour
from app.demo.links import local_address
from app.demo.markdown import as_html
from app.demo.scene import NO_RECORDING, NOT_RECORDED, VISITOR, Scene, TimelineEvent
from app.rendering.html import html_templates
from app.sandbox.github import SandboxComment, SandboxReview
from app.sandbox.github.suggestions import suggested_lines

REGIONS = ("state", "gate", "tour", "timeline", "file")
WORD_OR_MARK = re.compile(r"\w+|\W")


@dataclass(frozen=True)
class Thread:
    comments: list[SandboxComment]
    outdated: bool
    offers: list[str]


@dataclass(frozen=True)
class SuggestedChange:
    """A suggestion: what it removes and adds, between a start and an end that stay the same."""

    start: str
    removed: str
    added: str
    end: str


def page(scene: Scene) -> str:
    context = {"scene": scene, "visitor": VISITOR, "regions": regions(scene)}
    return html_templates("demo").get_template("page.html").render(context)


def regions(scene: Scene) -> dict[str, str]:
    """The parts of the page that change, by the id of the element that holds each."""
    pull = scene.pull
    lines = lines_of(scene.text)
    entries: list[SandboxComment | SandboxReview | TimelineEvent] = [*pull.comments, *pull.reviews, *scene.notes]
    context = {
        "scene": scene,
        "steps": tour.steps(scene),
        "entries": sorted(entries, key=lambda entry: entry.id),
        "lines": lines,
        "threads": _threads(scene, lines),
        "changes": {comment.id: _change(scene, comment) for comment in scene.suggestions if comment.line},
        "unexplained": _unexplained(scene),
        "no_recording": NO_RECORDING,
        "between_people": tour.BETWEEN_PEOPLE,
        "markdown": partial(as_html, relink=partial(local_address, scene)),
    }
    macros = html_templates("demo").get_template("regions.html").make_module(context)
    return {name: getattr(macros, name)() for name in REGIONS}


def lines_of(text: str) -> list[str]:
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n")


def _threads(scene: Scene, lines: list[str]) -> dict[int, list[Thread]]:
    """Groups the threads by the line that each now stands under, even after a push. 0 is the whole file."""
    placed = defaultdict(list)
    for root in scene.pull.review_comments:
        if root.in_reply_to:
            continue
        line = root.line or 0
        outdated = False
        if line and root.commit_id:
            was = _commented_lines(scene, root)[-1]
            now = [(abs(number - line), number) for number, text in enumerate(lines, 1) if text == was]
            line = min(now)[1] if now else min(line, len(lines))
            outdated = not now
        comments = scene.pull.discussion.thread(root)
        placed[line].append(Thread(comments, outdated, tour.offered_replies(scene, comments)))
    return dict(placed)


def _commented_lines(scene: Scene, comment: SandboxComment) -> list[str]:
    """The lines that a comment is on, as they were when it was written."""
    assert comment.commit_id and comment.path and comment.line
    lines = lines_of(scene.pull.repo.objects.read(comment.commit_id, comment.path))
    return lines[(comment.start_line or comment.line) - 1 : comment.line]


def _change(scene: Scene, comment: SandboxComment) -> SuggestedChange:
    old = WORD_OR_MARK.findall("\n".join(_commented_lines(scene, comment)))
    new = WORD_OR_MARK.findall("\n".join(suggested_lines(comment) or []))
    start = _words_in_common(old, new)
    end = _words_in_common(old[start:][::-1], new[start:][::-1])
    old_end = len(old) - end
    new_end = len(new) - end
    return SuggestedChange(*map("".join, (old[:start], old[start:old_end], new[start:new_end], old[old_end:])))


def _words_in_common(old: list[str], new: list[str]) -> int:
    """How many words at the start of both are the same."""
    shorter = min(len(old), len(new))
    return next((index for index in range(shorter) if old[index] != new[index]), shorter)


def _unexplained(scene: Scene) -> set[int]:
    """The comments that had no recorded answer, and after which the App has not said so itself."""
    comments = scene.pull.discussion.comments
    explanations = [each for each in comments.values() if each.author != VISITOR and NOT_RECORDED in each.body]
    last_in_thread = {each.in_reply_to: each.id for each in explanations}
    return {asked for asked in scene.unrecorded if last_in_thread.get(comments[asked].in_reply_to, 0) < asked}
