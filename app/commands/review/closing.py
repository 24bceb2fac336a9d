"""An earlier finding closes only on evidence that code can check, and never by silence."""

import re
from collections.abc import Iterable, Mapping, Sequence

from app.commands.review.mending import Mend, mend_of
from app.deliberation.answers import Standing
from app.deliberation.evidence import requote
from app.deliberation.panel import Panel
from app.deliberation.plan_context import PlanContext
from app.ledger.findings import Finding
from app.plans import Anchor, Change, Document

MOST_WORDS = 120


def standings_by_id(standings: Iterable[Standing]) -> dict[str, Standing]:
    """One answer for each finding. Where there are two, the one that keeps it open counts."""
    by_id: dict[str, Standing] = {}
    for standing in standings:
        if standing.id not in by_id or standing.state == "open":
            by_id[standing.id] = standing
    return by_id


async def apply_standings(
    panel: Panel,
    plan_context: PlanContext,
    findings: Sequence[Finding],
    standings: Mapping[str, Standing],
    change: Change | None,
) -> list[Finding]:
    """The findings after an edit. The quote of a fix gets a second chance, as a finding's does."""
    document = plan_context.document
    standings = {each.id: _still_mended(each) for each in findings if not each.open} | dict(standings)
    answered = [(finding, standings[finding.id]) for finding in findings if finding.id in standings]
    mends = {finding.id: await mend_of(plan_context.explorer, finding, standing) for finding, standing in answered}
    # The text on which a finding stood cannot be its fix.
    answered = [(finding, standing) for finding, standing in answered if finding.version != document.digest]
    quoted = {finding.id: _find(document, standing.quote, finding) for finding, standing in answered}
    lost = {
        finding.id: {"title": f"The fix for: {finding.title}", "fix": standing.reason, "quote": standing.quote}
        for finding, standing in answered
        if standing.state == "fixed" and not (quoted[finding.id] or mends[finding.id])
    }
    for key, quote in (await requote(panel, plan_context, lost)).items():
        quoted[key] = document.find(quote)
    return [
        _apply_standing(each, standings.get(each.id), quoted.get(each.id), mends.get(each.id), document, change)
        for each in findings
    ]


def _still_mended(finding: Finding) -> Standing:
    """What silence says of a mended finding: it stays closed if its mend can still be shown."""
    quote = finding.mended_by[0].anchor.quote if finding.mended_by else ""
    return Standing(id=finding.id, reason=finding.reason, state="fixed" if quote else "gone", quote=quote)


def summary_of(judges_summary: str, overruled: bool, revised: Sequence[Finding]) -> str:
    """The judge's summary, or nothing if code did not follow the judge: it would then contradict the verdict."""
    return "" if overruled or any(finding.kept_open for finding in revised) else judges_summary


def _find(document: Document, quote: str, finding: Finding) -> Anchor | None:
    """Finds the quote or, failing that, the same words in the same order with other punctuation."""
    near = finding.anchor.line if finding.anchor else None
    file = finding.anchor.file if finding.anchor else ""
    if found := document.find(quote, near, file):
        return found
    words = re.findall(r"\w+", quote)[:MOST_WORDS]
    same_words = words and re.search(r"\W{0,12}+".join(words), document.text, re.IGNORECASE)
    return document.find(same_words[0], near, file) if same_words else None


def _is_closed_by_the_plan(finding: Finding, standing: Standing, quoted: Anchor | None) -> bool:
    """Whether the plan's own text bears the closing out: it has the words of the fix, or has lost those of the flaw."""
    return quoted is not None if standing.state == "fixed" else finding.displaced


def _apply_standing(
    finding: Finding,
    standing: Standing | None,
    quoted: Anchor | None,
    mend: Mend | None,
    document: Document,
    change: Change | None,
) -> Finding:
    as_open = {"status": "open", "reason": "", "mended": False, "mended_by": [], "kept_open": None}
    after = finding.model_copy(update=as_open | {"version": document.digest}, deep=True)
    still_there = finding.anchor is not None and not finding.displaced
    hidden = finding.anchor is not None and document.conceals(finding.anchor.quote)
    if standing is None or standing.state == "open":
        if quoted and not (still_there or hidden):
            after.anchor = quoted
            after.displaced = False
    elif hidden:
        after.kept_open = "hidden"
    elif mend and not _is_closed_by_the_plan(finding, standing, quoted):
        after.status = standing.state
        after.reason = standing.reason
        after.mended = True
        after.mended_by = mend.citations
    elif standing.state == "fixed" and quoted is None:
        after.kept_open = "unquoted"
        after.version = finding.version  # so that a forced review asks about it again
    elif standing.state == "gone" and still_there:
        after.kept_open = "still_there"
        after.version = finding.version
    else:
        after.status = standing.state
        after.reason = standing.reason
        after.fixed_by = quoted if standing.state == "fixed" else None
    tried_a_fix = after.anchor and (finding.displaced or (change and change.touches(after.anchor)))
    if after.open and not finding.open:
        after.returns += 1
    elif after.blocker and tried_a_fix and finding.version != document.digest:
        after.failed_fixes += 1
    return after
