"""Turns what roles say into findings whose quotes code has checked."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from app.config import RepoConfig
from app.deliberation.answers import ProposedFinding, Requotes
from app.deliberation.claims import quoted
from app.deliberation.credentials import FILTER_ROLE
from app.deliberation.looking.absence import is_absent
from app.deliberation.looking.places import place
from app.deliberation.panel import Panel
from app.deliberation.plan_context import PlanContext
from app.deliberation.proof import cite
from app.ledger.decisions import Decision
from app.ledger.findings import Citation, Finding
from app.ledger.plans import Plan
from app.llm import NoAnswer
from app.plans import Edit

LESSER_POINTS_A_ROLE = 5
NO_WORDING = ("", "none", "n/a", "null", "empty")  # what models write for an empty field
HIDDEN_PROOF = "A checked quote from a file that is now hidden from you. Take it as still true."

FILES_CHANGED = (
    "These have changed since it was last ruled on, and may mend it though the plan is the same. If one does, it is "
    "fixed, and `quote` is the words of that file that show it, as they now stand, or empty if the mend is a deletion. "
    "It is still open if the flaw has only moved to other lines or another file."
)


async def to_finding(plan_context: PlanContext, role: str, point: ProposedFinding) -> Finding:
    citations = await cite(plan_context.explorer, point.proof)
    name = point.missing.strip("` ").removesuffix("()")
    named_in_plan = not _says_nothing(name) and name in plan_context.document.text
    missing = name if named_in_plan and await is_absent(plan_context.explorer, name) else ""
    document = plan_context.document
    own_paths = [f"/{path}" for path in document.paths]
    endings = [f"/{place(proof.path).path}" for proof in point.proof if not _says_nothing(proof.quote)]
    quotes_code = any(not any(path.endswith(ending) for path in own_paths) for ending in endings)
    rests_on_code = point.basis != "plan" or quotes_code or named_in_plan
    finding = Finding(
        roles=[role],
        severity=point.severity,
        kind=point.kind,
        title=point.title,
        failure=point.failure,
        fix=point.fix,
        anchor=document.find(point.quote, file=document.file_named_in(point.fix)),
        citations=citations,
        missing=missing,
        unproved=point.basis == "guess" or (rests_on_code and not (citations or missing)),
        version=plan_context.document.digest,
    )
    wording = point.rewrite.strip()
    # A wording that was written on a guess about the code is itself a guess.
    if finding.anchor and not finding.unproved and not _says_nothing(wording):
        finding.reword(document, Edit(point.quote.strip(), wording))
    return finding


def _says_nothing(field: str) -> bool:
    return field.strip("().-—\"' ").lower() in NO_WORDING


async def anchored(
    panel: Panel, plan_context: PlanContext, points: Iterable[tuple[str, list[ProposedFinding]]]
) -> list[Finding]:
    """Each role's criticals and its first few lesser points, as findings. Only a critical survives without a quote."""
    kept: list[tuple[str, ProposedFinding]] = []
    for role, raised in points:
        criticals = [point for point in raised if point.severity == "critical"]
        lesser = [point for point in raised if point.severity != "critical"]
        kept += [(role, point) for point in criticals + lesser[:LESSER_POINTS_A_ROLE]]
    findings = await check_quotes(panel, plan_context, kept)
    return [finding for finding in findings if finding.anchor or finding.severity == "critical"]


async def check_quotes(
    panel: Panel, plan_context: PlanContext, points: Sequence[tuple[str, ProposedFinding]]
) -> list[Finding]:
    """A finding for each role's point, in order. A quote that is not in the plan gets one more chance."""
    findings = [await to_finding(plan_context, role, point) for role, point in points]
    unquoted = [index for index, finding in enumerate(findings) if finding.anchor is None]
    lost = {f"Q{number}": index for number, index in enumerate(unquoted, 1)}
    shown = {key: points[index][1].model_dump(include={"title", "failure", "quote"}) for key, index in lost.items()}
    for key, quote in (await requote(panel, plan_context, shown)).items():
        findings[lost[key]].anchor = plan_context.document.find(quote)
    return findings


async def requote(panel: Panel, plan_context: PlanContext, claims: Mapping[str, object]) -> dict[str, str]:
    """A small model's second try at the quote of each claim, by its id."""
    if not claims:
        return {}
    try:
        answer = await panel.ask("quoter", Requotes, plan_context.material, {"findings": claims})
    except NoAnswer as failure:
        if failure.kind != "invalid":
            raise
        return {}
    return {each.id: each.quote for each in answer.quotes if each.id in claims}


def brief(finding: Finding, config: RepoConfig, seen: Collection[tuple[str, int]] = ()) -> dict[str, object]:
    """A finding as a model is shown it, less the quotes that config has put out of bounds since it was raised.

    A proof that is among the `seen` lines of code is given by its place alone.
    """
    shown: dict[str, object] = finding.model_dump(include={"roles", "severity", "kind", "title", "failure", "fix"})
    shown["quote"] = finding.anchor.quote if finding.anchor else "(its quote is not in the plan)"
    if finding.displaced:
        shown["note"] = "The quote is from an earlier version."
    if finding.citations:
        shown["proof"] = [_proof(each, config, seen) for each in finding.citations]
    if finding.missing:
        shown["in no file"] = finding.missing
    if changed := list(filter(config.may_quote, finding.changed_files)):
        shown["changed files"] = {"paths": changed, "note": FILES_CHANGED}
    if finding.mended:
        shown["was mended by"] = [quoted(each) for each in finding.mended_by if config.may_quote(each.path)]
    if finding.unproved:
        shown["unproved"] = "It turns on code for which it has no checked quote."
    return shown


def _proof(citation: Citation, config: RepoConfig, seen: Collection[tuple[str, int]]) -> str:
    if not config.may_quote(citation.path):
        return HIDDEN_PROOF
    first, last = citation.anchor.line, citation.anchor.end_line
    if citation.line and all((citation.path, line - 1) in seen for line in range(first, last + 1)):
        return f"{citation.path}:{first}" if first == last else f"{citation.path}:{first}-{last}"
    return quoted(citation)


def to_recheck(plan: Plan) -> list[Finding]:
    """The open findings that were last seen on another text, and any whose files have changed since."""
    edited = [f for f in plan.open_findings if f.version != plan.version or f.stale or f.kept_open]
    perhaps_back = [finding for finding in plan.findings if finding.stale and not finding.open]
    return [finding for finding in [*edited, *perhaps_back] if finding.roles != [FILTER_ROLE]]


def teams_word(decisions: Sequence[Decision], precedents: Sequence[str]) -> dict[str, object]:
    """What people have settled and have yet to, as sections of a prompt."""
    settled = [f"{d.question} {choice.text}" for d in decisions if (choice := d.choice)]
    return {
        "settled-by-the-team": [*precedents, *settled],
        "awaiting-the-team": [decision.question for decision in decisions if decision.open],
    }
