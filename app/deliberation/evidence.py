"""Turns what roles say into findings whose quotes code has checked."""

from collections.abc import Iterable, Sequence

from app.deliberation.answers import Point, Requotes, Standing
from app.deliberation.credentials import FILTER_ROLE
from app.deliberation.desk import Desk
from app.deliberation.grounding import Dossier
from app.ledger.decisions import Decision
from app.ledger.findings import Citation, Finding
from app.ledger.plans import Plan
from app.llm import NoAnswer
from app.plans import Change, Document

LESSER_POINTS_A_ROLE = 5


def to_finding(dossier: Dossier, role: str, point: Point) -> Finding:
    source = dossier.sources.get(point.source_path)
    cited = source.find(point.source_quote) if source else None
    return Finding(
        roles=[role],
        severity=point.severity,
        kind=point.kind,
        title=point.title,
        failure=point.failure,
        fix=point.fix,
        anchor=dossier.document.find(point.quote),
        citation=Citation(path=point.source_path, anchor=cited) if cited else None,
        version=dossier.document.digest,
    )


async def anchored(desk: Desk, dossier: Dossier, points: Iterable[tuple[str, list[Point]]]) -> list[Finding]:
    """A quote that is not in the plan gets one more chance. After that only a critical survives without one."""
    findings: list[Finding] = []
    lost: dict[str, tuple[Point, Finding]] = {}
    for role, raised in points:
        lesser = [point for point in raised if point.severity != "critical"][:LESSER_POINTS_A_ROLE]
        for point in [point for point in raised if point.severity == "critical"] + lesser:
            findings.append(to_finding(dossier, role, point))
            if findings[-1].anchor is None:
                lost[f"Q{len(lost) + 1}"] = point, findings[-1]
    if lost:
        shown = {key: point.model_dump(include={"title", "failure", "quote"}) for key, (point, _) in lost.items()}
        try:
            requotes = (await desk.ask("quoter", Requotes, dossier.material, {"findings": shown})).quotes
        except NoAnswer as failure:
            if failure.kind != "invalid":
                raise
            requotes = []
        for requote in requotes:
            if requote.id in lost:
                lost[requote.id][1].anchor = dossier.document.find(requote.quote)
    return [finding for finding in findings if finding.anchor or finding.severity == "critical"]


def brief(finding: Finding) -> dict[str, object]:
    """A finding as a model is shown it."""
    shown: dict[str, object] = finding.model_dump(include={"roles", "severity", "kind", "title", "failure", "fix"})
    shown["quote"] = finding.anchor.quote if finding.anchor else "(its quote is not in the plan)"
    if finding.displaced:
        shown["note"] = "The quote is from an earlier version."
    if finding.citation:
        shown["source"] = {"path": finding.citation.path, "quote": finding.citation.anchor.quote}
    return shown


def to_recheck(plan: Plan) -> list[Finding]:
    """A finding that stood on this very text cannot have been fixed."""
    return [f for f in plan.open_findings if f.version != plan.version and f.roles != [FILTER_ROLE]]


def restate(finding: Finding, standing: Standing | None, document: Document, change: Change | None) -> Finding:
    """The finding after an edit. It closes only on evidence that code can check, and never by silence."""
    after = finding.model_copy(update={"version": document.digest}, deep=True)
    quoted = document.find(standing.quote, near=(finding.anchor and finding.anchor.line) or None) if standing else None
    hidden = finding.anchor is not None and document.conceals(finding.anchor.quote)
    still_there = finding.anchor is not None and not finding.displaced
    if standing and not hidden:
        if standing.state == "fixed" and quoted:
            after.status, after.fixed_by, after.reason = "fixed", quoted, standing.reason
        elif standing.state == "gone" and not still_there:
            after.status, after.reason = "gone", standing.reason
        elif standing.state == "open" and quoted and not still_there:
            after.anchor, after.displaced = quoted, False
    if after.blocker and after.anchor and (finding.displaced or (change and change.touches(after.anchor))):
        after.failed_fixes += 1
    return after


def teams_word(decisions: Sequence[Decision], precedents: Sequence[str]) -> dict[str, object]:
    """What people have settled and have yet to, as sections of a prompt."""
    settled = [f"{d.question} {choice.text}" for d in decisions if (choice := d.choice)]
    return {
        "settled-by-the-team": [*precedents, *settled],
        "awaiting-the-team": [decision.question for decision in decisions if decision.open],
    }
