"""The judge rules on findings by id; code applies the rulings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from app.deliberation.answers import Judgment, Reading, Ruling
from app.deliberation.desk import Desk, together
from app.deliberation.evidence import brief, to_finding, to_recheck
from app.deliberation.grounding import Dossier
from app.deliberation.review.case import Case
from app.ledger.decisions import Decision
from app.ledger.findings import SEVERITIES, Finding
from app.llm import InvalidAnswer

CROSS_EXAMINATIONS = 2
MOST_DECISIONS = 3


@dataclass
class Ruled:
    """Findings after the judge, under the ids that it was shown."""

    judgment: Judgment
    upheld: dict[str, Finding] = field(default_factory=dict)
    returned: list[Finding] = field(default_factory=list)  # closed once, and back again
    aliases: dict[str, Finding] = field(default_factory=dict)
    minutes: str = ""


async def judge(
    desk: Desk,
    case: Case,
    dossier: Dossier,
    findings: Sequence[Finding],
    *,
    cross_examine: Sequence[str] = (),
    role: str = "judge",
    extra: Mapping[str, object] | None = None,
) -> Ruled:
    """`cross_examine` lists the roles that the judge may question about a conflict."""
    docket = {f"N{number}": finding for number, finding in enumerate(findings, 1)}
    sections = {
        **case.record(),
        "new-findings": {key: brief(f) for key, f in docket.items()} or "None.",
        **(extra or {}),
    }
    testimony: list[dict[str, str]] = []

    async def testify(witness: str, question: str) -> dict[str, str]:
        own = [brief(finding) for finding in findings if witness in finding.roles]
        asked = {"your-findings": own, "question-from-the-judge": question}
        reading = await desk.ask(witness, Reading, dossier.material, asked, cache=True)
        return {"role": witness, "question": question, "answer": reading.remark}

    for rounds_left in range(CROSS_EXAMINATIONS, -1, -1):
        witnesses = list(cross_examine) if rounds_left else []
        judgment = await desk.ask(
            role,
            Judgment,
            dossier.material,
            {**sections, "testimony": testimony, "roles-you-may-question": witnesses},
            check=lambda answer: _check(answer, docket, case),
        )
        questions = {c.ask_role: c.question for c in judgment.conflicts if c.ask_role in witnesses and c.question}
        if not questions:
            break
        testimony += await together(testify(witness, question) for witness, question in questions.items())
    ruled = _apply(judgment, docket, case, dossier)
    ruled.minutes = _minutes(judgment, docket, testimony)
    return ruled


def _check(judgment: Judgment, docket: Mapping[str, Finding], case: Case) -> None:
    rulings = {ruling.id: ruling for ruling in judgment.rulings}
    answered = {standing.id for standing in judgment.earlier}
    skipped = [key for key, finding in docket.items() if finding.severity == "critical" and key not in rulings]
    skipped += [f.id for f in to_recheck(case.plan) if f.severity == "critical" and f.id not in answered]
    if skipped:
        raise InvalidAnswer(f"These critical findings have no ruling: {', '.join(skipped)}.")
    targets = {key for key in docket if key in rulings and rulings[key].ruling != "merge"}
    targets |= {finding.id for finding in case.plan.findings}
    if stray := [r.id for r in judgment.rulings if r.id in docket and r.ruling == "merge" and r.into not in targets]:
        raise InvalidAnswer(f"{', '.join(stray)} must merge into a finding that is ruled on and not itself merged.")
    if not 0 <= judgment.confidence <= 1:
        raise InvalidAnswer("Confidence must be between 0 and 1.")
    for dilemma in judgment.decisions:
        dilemma.check()


def _apply(judgment: Judgment, docket: Mapping[str, Finding], case: Case, dossier: Dossier) -> Ruled:
    ruled = Ruled(judgment, aliases={finding.id: finding for finding in case.plan.findings})
    rulings = {ruling.id: ruling for ruling in judgment.rulings if ruling.id in docket}
    for key in [*rulings, *(key for key in docket if key not in rulings)]:
        ruling = rulings.get(key)
        if ruling is None or ruling.ruling in ("uphold", "downgrade"):
            _uphold(ruled, key, docket[key], ruling, case)
    for key, ruling in rulings.items():
        if ruling.ruling == "merge":
            _merge(ruled, key, docket[key], ruling, case)
    for number, point in enumerate(judgment.missed, 1):
        missed = to_finding(dossier, "judge", point)
        if missed.severity == "critical":
            _uphold(ruled, f"M{number}", missed, None, case)
    return ruled


def _uphold(ruled: Ruled, key: str, finding: Finding, ruling: Ruling | None, case: Case) -> None:
    upheld = finding.model_copy(update={"rank": len(ruled.upheld)}, deep=True)
    if ruling:
        upheld.severity, upheld.kind = ruling.severity, ruling.kind
        if ruling.ruling == "downgrade" and finding.severity == upheld.severity == "critical":
            upheld.severity = "critical" if upheld.kind != finding.kind else "warning"
    if upheld.severity == "critical" and not upheld.failure.strip():
        upheld.severity = "warning"
    if not admissible(upheld, case, ruling.from_edit if ruling else None):
        return
    as_grave = [known for known in ruled.aliases.values() if known.is_design_flaw or not upheld.is_design_flaw]
    twin = next((known for known in as_grave if known.same_point(upheld)), None)
    if twin:
        _fold(ruled, key, upheld, twin)
    else:
        ruled.upheld[key] = ruled.aliases[key] = upheld


def admissible(finding: Finding, case: Case, from_edit: bool | None) -> bool:
    """After an edit, a new finding must come from it. Only a blocker may be late, and not in a merged plan."""
    critical = finding.severity == "critical"
    if case.edit is None:
        return critical or finding.anchor is not None
    if not critical:
        change = case.recent if case.baseline and case.recent else case.edit
        return finding.anchor is not None and change.touches(finding.anchor) and from_edit is not False
    if from_edit is None:
        from_edit = finding.anchor is None or case.edit.touches(finding.anchor)
    finding.missed_earlier = not from_edit
    return from_edit or (finding.kind == "design" and case.baseline is None)


def _merge(ruled: Ruled, key: str, finding: Finding, ruling: Ruling, case: Case) -> None:
    target = ruled.aliases.get(ruling.into)
    if target is None:
        return
    grave = ruling.severity == "critical" and ruling.kind == "design"
    # A blocker must not vanish into a lesser finding that an earlier review left.
    if grave and target.id and not target.is_design_flaw:
        _uphold(ruled, key, finding, ruling, case)
    else:
        _fold(ruled, key, finding, target)


def _fold(ruled: Ruled, key: str, finding: Finding, target: Finding) -> None:
    ruled.aliases[key] = target
    if not target.id:
        target.roles += [role for role in finding.roles if role not in target.roles]
        target.anchor, target.citation = target.anchor or finding.anchor, target.citation or finding.citation
    elif target.status in ("fixed", "gone") and SEVERITIES.index(finding.severity) <= SEVERITIES.index(target.severity):
        back = {"status": "open", "fixed_by": None, "reason": "", "displaced": False, "returns": target.returns + 1}
        ruled.returned.append(target.model_copy(update=back | finding.model_dump(include={"version"})))
        ruled.returned[-1].anchor = finding.anchor


def decisions_of(ruled: Ruled, case: Case) -> list[Decision]:
    decisions = []
    for dilemma in ruled.judgment.decisions[:MOST_DECISIONS]:
        about = [ruled.aliases[key] for key in dilemma.findings if key in ruled.aliases and ruled.aliases[key].open]
        critical = any(finding.severity == "critical" for finding in about)
        decision = dilemma.decision(case.document, "panel", "high" if critical else "medium")
        decision.from_critical, decision.findings = critical, [finding.uid for finding in about]
        decision.anchor = decision.anchor or next((finding.anchor for finding in about), None)
        if about or case.edit is None or (decision.anchor and case.edit.touches(decision.anchor)):
            decisions.append(decision)
    return decisions


def _minutes(judgment: Judgment, docket: Mapping[str, Finding], testimony: Sequence[Mapping[str, str]]) -> str:
    lines = ["# Rulings", "", judgment.summary, "", f"Confidence: {judgment.confidence}", ""]
    for ruling in judgment.rulings:
        if finding := docket.get(ruling.id):
            outcome = f"{ruling.ruling} {ruling.into or ruling.severity}"
            lines.append(f"- {ruling.id} {finding.title} ({', '.join(finding.roles)}): {outcome}. {ruling.reason}")
    lines += [f"- {standing.id}: {standing.state}. {standing.reason}" for standing in judgment.earlier]
    lines += [f"- Asked {each['role']}: {each['question']} Answer: {each['answer']}" for each in testimony]
    return "\n".join(lines) + "\n"
