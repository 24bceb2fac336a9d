"""What the roles that reply to a person share: their language, the files that they name, and a quote of the plan."""

from dataclasses import replace

from app.deliberation.looking.lookups import Lookup
from app.deliberation.looking.places import places_in
from app.deliberation.looking.turns import Inquiry
from app.deliberation.panel import Panel
from app.ledger.findings import Citation
from app.plans import Document

FILES_READ = 3


def in_language_of(section: str, panel: Panel) -> Panel:
    """A panel that writes in the language of a person's words, which are in that section of the prompt."""
    language = f"the language of the text in `{section}`, whatever the plan's is"
    return replace(panel, config=panel.config.model_copy(update={"language": language}))


async def read_named_files(inquiry: Inquiry, words: str) -> None:
    """Adds the first few files, or lines of files, that a person's words point to."""
    repository = inquiry.panel.repository
    places = [each for each in places_in(words) if len(repository.named(each.path)) == 1][:FILES_READ]
    if places and repository.searchable:
        reads = [Lookup(action="read", pattern="", path=path, lines=lines) for path, lines in places]
        inquiry.add({"lookups": await inquiry.look_up(reads)})


def cite_plan(panel: Panel, plan: Document, quote: str) -> list[Citation]:
    """The quote in the plan's own words, or nothing if the plan does not hold it."""
    anchor = plan.find(quote)
    if anchor is None:
        return []
    return [Citation(path=anchor.file or plan.paths[0], anchor=anchor, commit=panel.repository.commit)]
