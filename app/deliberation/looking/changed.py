"""Shows the files that have changed under a finding."""

import re
from collections.abc import Sequence

from app.deliberation.looking.absence import words_of
from app.deliberation.looking.excerpts import Lines
from app.deliberation.looking.lookups import READ_WHOLE, ROOM_FOR_CITATIONS, Explorer, Lookup
from app.deliberation.looking.quoting import locate
from app.diagrams.kinds import is_picture
from app.ledger.findings import Finding
from app.plans import Document
from app.privacy import Filtered

AROUND = 60  # lines


async def read_changed(explorer: Explorer, findings: Sequence[Finding], seen: Lines) -> Filtered:
    """A short file whole. Of a long one, the lines around each quote and around a name that was missing."""
    lookups = []
    for finding in findings:
        for path in filter(explorer.repository.config.may_quote, finding.changed_files):
            if not is_picture(path):
                document = await explorer.repository.document(path)
                lines = _places(document, finding) if document and len(document.text) > READ_WHOLE else ""
                lookups.append(Lookup(action="read", pattern="", path=path, lines=lines))
    return await explorer.look_up(lookups, ROOM_FOR_CITATIONS, seen) if lookups else Filtered("")


def _places(document: Document, finding: Finding) -> str:
    anchors = [each.anchor for each in [*finding.citations, *finding.mended_by] if each.path == document.path]
    numbers = [(locate(document, anchor.quote, anchor.line) or anchor).line for anchor in anchors]
    for word in words_of(finding.missing)[-1:]:
        if found := re.search(rf"\b{re.escape(word)}\b", document.text):
            numbers.append(document.text.count("\n", 0, found.start()) + 1)
    return ", ".join(f"{max(number - AROUND, 1)}-{number + AROUND}" for number in numbers)
