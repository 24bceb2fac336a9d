"""Lays the pull request out as HTML."""

from collections import defaultdict
from dataclasses import dataclass
from functools import partial

from app.demo.markdown import as_html
from app.demo.scene import VISITOR, Scene, TimelineEvent
from app.rendering.html import html_templates
from app.sandbox.github import SandboxComment, SandboxReview

REGIONS = ("state", "gate", "timeline", "file")


@dataclass(frozen=True)
class Thread:
    comments: list[SandboxComment]
    outdated: bool


def page(scene: Scene) -> str:
    context = {"scene": scene, "visitor": VISITOR, "regions": regions(scene)}
    return html_templates("demo").get_template("page.html").render(context)


def regions(scene: Scene) -> dict[str, str]:
    """The parts of the page that change, by the id of the element that holds each."""
    pull = scene.pull
    lines = _lines(scene.text)
    entries: list[SandboxComment | SandboxReview | TimelineEvent] = [*pull.comments, *pull.reviews, *scene.notes]
    context = {
        "scene": scene,
        "entries": sorted(entries, key=lambda entry: entry.id),
        "lines": lines,
        "threads": _threads(scene, lines),
        "markdown": partial(as_html, site=scene.github.web_url),
    }
    macros = html_templates("demo").get_template("regions.html").make_module(context)
    return {name: getattr(macros, name)() for name in REGIONS}


def _threads(scene: Scene, lines: list[str]) -> dict[int, list[Thread]]:
    """Groups the threads by the line that each now stands under, even after a push. 0 is the whole file."""
    pull = scene.pull
    placed = defaultdict(list)
    for root in pull.review_comments:
        if root.in_reply_to:
            continue
        line = root.line or 0
        outdated = False
        if line and root.commit_id:
            was = _lines(pull.repo.objects.read(root.commit_id, scene.proposal.path))[line - 1]
            now = [(abs(number - line), number) for number, text in enumerate(lines, 1) if text == was]
            line = min(now)[1] if now else min(line, len(lines))
            outdated = not now
        placed[line].append(Thread(pull.discussion.thread(root), outdated))
    return dict(placed)


def _lines(text: str) -> list[str]:
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n")
