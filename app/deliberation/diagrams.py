"""Reads the diagrams that a plan shows or links, and says of each other one why it went unread."""

import asyncio
from dataclasses import dataclass, field

from app.code.tree import LARGEST_DIAGRAM
from app.deliberation.panel import Panel
from app.deliberation.repository import CREDENTIAL_FILE
from app.diagrams.kinds import UnreadableDiagram, is_picture, is_written
from app.diagrams.pictures import fitted
from app.diagrams.places import linked_diagrams
from app.llm import Image, count_tokens
from app.plans import Document, Unreadable
from app.privacy import Filtered

MOST_DIAGRAMS = 24
MOST_PICTURES = 8
TOKEN_BUDGET = 16_000
NOTE = (
    "The plan shows or links these, and they are part of its design: hold them against its text. For a flaw in one, "
    "quote the sentence or link of the plan that it bears on, with `basis` plan and no `proof`. "
    "Do not guess what an unread one shows, or report as missing what it may show."
)


@dataclass
class Diagrams:
    """A plan's diagrams, by path."""

    texts: dict[str, Document] = field(default_factory=dict)
    pictures: dict[str, Image] = field(default_factory=dict)
    unread: dict[str, str] = field(default_factory=dict)  # and why
    watched: list[str] = field(default_factory=list)  # those that a push could make the review wrong about

    @property
    def read(self) -> list[str]:
        return [*self.texts, *self.pictures]

    def sections(self, panel: Panel) -> list[Filtered]:
        """What a prompt says of them. The pictures go beside it."""
        if not (self.read or self.unread):
            return []
        lists = {"pictures shown, in order": list(self.pictures), "unread": list(self.unread)}
        overview = {"note": NOTE} | {name: paths for name, paths in lists.items() if paths}
        texts = [Filtered(f"Path: {panel.privacy(path)}\n\n{each.text}") for path, each in self.texts.items()]
        return [panel.compose({"diagrams": overview}), *(panel.compose({"diagram": text}) for text in texts)]


async def read_diagrams(panel: Panel, plan: Document) -> Diagrams:
    """The diagrams of each of a plan's files. One that it includes is part of its text already."""
    linked = [linked_diagrams(file, panel.repository.sizes, panel.privacy) for file in plan.files]
    diagrams = Diagrams(unread={address: why for each in linked for address, why in each.elsewhere.items()})
    for path in dict.fromkeys(path for each in linked for path in each.paths if path not in plan.paths):
        try:
            await _add(panel, diagrams, path)
        except UnreadableDiagram as why:
            diagrams.unread[path] = str(why)
        except Unreadable:
            diagrams.unread[path] = f"it cannot be opened, or is over {LARGEST_DIAGRAM // 2**20} MiB"
    paths = dict.fromkeys(path for each in linked for path in [*each.paths, *each.awaited])
    diagrams.watched = [path for path in paths if not (path in plan.paths or _why_never(panel, path))][:MOST_DIAGRAMS]
    return diagrams


async def _add(panel: Panel, diagrams: Diagrams, path: str) -> None:
    if why := _why_never(panel, path):
        raise UnreadableDiagram(why)
    if is_picture(path) and len(diagrams.pictures) >= MOST_PICTURES:
        raise UnreadableDiagram(f"only the first {MOST_PICTURES} pictures are sent")
    if len(diagrams.read) >= MOST_DIAGRAMS:
        raise UnreadableDiagram(f"only the first {MOST_DIAGRAMS} diagrams are read")
    data = await panel.repository.unfiltered(path)
    if data.startswith(b"version https://git-lfs"):
        raise UnreadableDiagram("it is kept in Git LFS")
    if is_picture(path):
        diagrams.pictures[path] = Image(*await asyncio.to_thread(fitted, data))
        return
    document = await asyncio.to_thread(panel.repository.as_document, path, data)
    if document is None:
        raise UnreadableDiagram("it is empty, is not text, or has a <private> block that never closes")
    if sum(count_tokens(each.text) for each in [*diagrams.texts.values(), document]) > TOKEN_BUDGET:
        raise UnreadableDiagram("there was no room for its text")
    diagrams.texts[path] = document


def _why_never(panel: Panel, path: str) -> str:
    """Why the file is not read whatever it holds, if so."""
    if panel.config.is_hidden(path):
        return "config `hide` keeps it from the models"
    if CREDENTIAL_FILE.search(path):
        return "it is where credentials are kept"
    if not (is_picture(path) or is_written(path)):
        return "its format cannot be read; export it as SVG"
    if is_picture(path) and not panel.config.pictures:
        return "pictures are sent only with config `pictures: true`"
    if is_picture(path) and not panel.models.tier_takes_images("standard"):
        return "the reviewers' model takes no pictures"
    return ""
