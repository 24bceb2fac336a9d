"""A finding can be mended outside the plan: in a file that it cites, or one that supplies a name that it missed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from app.deliberation.answers import Proof, Standing
from app.deliberation.cited_files import mark_of
from app.deliberation.looking.lookups import Explorer
from app.deliberation.looking.quoting import locate
from app.deliberation.proof import MOST_NAMESAKES, cite
from app.deliberation.repository import Repository, is_document
from app.diagrams.kinds import is_picture
from app.ledger.cited_files import NO_FILE
from app.ledger.findings import Citation, Finding, differing
from app.ledger.plans import Plan
from app.ledger.reviews import Outcome

WORDS_SEARCHED = 6


@dataclass(frozen=True)
class Mend:
    """Code has checked that the finding's files bear its closing out. A deletion or a picture has no citation."""

    citations: list[Citation]


async def follow_moved_files(explorer: Explorer, plan: Plan) -> Plan:
    """A copy of the plan in which each quote from a deleted file is cited where it now stands, if anywhere."""
    plan = plan.model_copy(deep=True)
    for finding in plan.findings:
        if finding.stale:
            finding.citations = [await _followed(explorer, finding, each) for each in finding.citations]
            finding.mended_by = [await _followed(explorer, finding, each) for each in finding.mended_by]
    return plan


async def _followed(explorer: Explorer, finding: Finding, citation: Citation) -> Citation:
    repository = explorer.repository
    if citation.repository or citation.path in repository.sizes:
        return citation
    moved = await _cite_anywhere(explorer, citation.anchor.quote, citation)
    if moved is None or moved.repository:
        return citation
    finding.changed_files.pop(citation.path, None)
    finding.changed_files[moved.path] = await mark_of(repository, moved.path)
    for marks in (finding.ruled_on, finding.stood_on):
        marks[moved.path] = marks.pop(citation.path, marks.get(moved.path, NO_FILE))
    return moved


async def _cite_anywhere(explorer: Explorer, quote: str, deleted: Citation) -> Citation | None:
    """Looks for the quote in a deleted file's namesakes, and then in the other files of its kind."""
    repository = explorer.repository
    words = sorted(re.findall(r"\w+", quote), key=len)[-WORDS_SEARCHED:]
    holders = [set(paths or ()) for paths in await repository.candidates([re.escape(word) for word in words])]
    with_the_words = sorted(set.intersection(*holders)) if holders else []
    of_its_kind = [path for path in with_the_words if is_document(path) == is_document(deleted.path)]
    for path in [*repository.named(deleted.path.rpartition("/")[2]), *of_its_kind][:MOST_NAMESAKES]:
        if citations := await cite(explorer, [Proof(path=path, line=deleted.anchor.line, quote=quote)]):
            return citations[0]
    return None


async def mend_of(explorer: Explorer, finding: Finding, standing: Standing) -> Mend | None:
    """What closes the finding outside the plan, if anything. Files that are as they were when it stood mend nothing."""
    repository = explorer.repository
    paths = sorted(filter(repository.in_view, {*finding.watched_paths, *finding.changed_files}))
    now = {path: await mark_of(repository, path) for path in paths}
    changed = differing(dict.fromkeys(paths, NO_FILE) | finding.stood_on, now)
    if standing.state == "open" or not changed:
        return None
    for path in dict.fromkeys([*changed, *paths]):
        near = next((each.anchor.line for each in finding.citations if each.path == path), 1)
        if citations := await cite(explorer, [Proof(path=path, line=near, quote=standing.quote)]):
            return Mend(citations)
    cited = [each for each in finding.citations if each.path in changed]
    deleted = [each for each in cited if each.path not in repository.sizes]
    if deleted and (moved := await _cite_anywhere(explorer, standing.quote, deleted[0])):
        return Mend([moved])
    claims_no_words = standing.state == "gone" or not standing.quote.strip()
    removed = claims_no_words and (bool(deleted) or await _any_removed(repository, cited))
    return Mend([]) if removed or any(map(is_picture, changed)) else None


async def _any_removed(repository: Repository, citations: Sequence[Citation]) -> bool:
    """Whether a quote has left its file, and was not only hidden."""
    documents = await repository.documents([citation.path for citation in citations])
    return any(
        not (locate(document, each.anchor.quote, each.anchor.line) or document.conceals(each.anchor.quote))
        for each in citations
        if (document := documents.get(each.path))
    )


async def note_files_ruled_on(repository: Repository, outcome: Outcome, diagrams: Sequence[str]) -> None:
    """Notes how the diagrams and each finding's files stood, so that a later change to one of them is noticed.

    Any finding may be about a diagram, so each rests on them all.
    """
    of_diagrams = {path: await mark_of(repository, path) for path in diagrams}
    if outcome.review:
        outcome.review.diagrams = of_diagrams
    outcome.revised = _each_once(outcome.revised)
    for finding in [*outcome.raised, *outcome.revised]:
        if finding.open:
            finding.mended = False
            finding.mended_by = []
            finding.missing_at = repository.commit if finding.missing else ""
        rests_on_files = finding.open or finding.mended
        paths = {*finding.watched_paths, *finding.changed_files, *diagrams} if rests_on_files else set()
        finding.ruled_on = {path: of_diagrams.get(path) or await mark_of(repository, path) for path in sorted(paths)}
        finding.changed_files = {}
        if finding.open and not finding.kept_open:
            finding.stood_on = dict(finding.ruled_on)


def _each_once(findings: Sequence[Finding]) -> list[Finding]:
    """One copy of each finding. Where a review has both closed it and brought it back, it stays open."""
    by_uid = {finding.uid: finding for finding in findings}
    by_uid |= {finding.uid: finding for finding in findings if finding.open}
    return list(by_uid.values())
