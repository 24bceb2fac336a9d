"""Puts the findings to the judge, who may look at the code and question roles before ruling on each by id."""

from collections.abc import Mapping, Sequence

from app.commands.review.answer_types import judgment_type
from app.commands.review.case import Case
from app.commands.review.rulings import RuledFindings, apply_rulings
from app.commands.review.temporary_ids import Titles
from app.deliberation.answers import Judgment, ReviewerAnswer
from app.deliberation.evidence import brief, to_finding, to_recheck
from app.deliberation.looking.lookups import Lookup
from app.deliberation.looking.turns import NO_LOOKING, Allowance
from app.deliberation.panel import Panel, together
from app.deliberation.plan_context import PlanContext
from app.deliberation.proof import cite
from app.ledger.decisions import Decision
from app.ledger.findings import Citation, Finding
from app.llm import InvalidAnswer

CROSS_EXAMINATIONS = 2
MOST_DECISIONS = 3
HOW_TO_TESTIFY = (
    "Do not review the plan again: leave `findings` empty, since only `remark` is read. Answer there in at most three "
    "sentences, with the words of the plan or the code that show it. If you were mistaken, say so."
)


async def judge(
    panel: Panel,
    case: Case,
    plan_context: PlanContext,
    findings: Sequence[Finding],
    lookups: Sequence[Lookup] = (),
    *,
    cross_examine: Sequence[str] = (),
    extra: Mapping[str, object] | None = None,
) -> RuledFindings:
    """Has the judge rule on the findings, and applies the rulings.

    `lookups` would settle the reviewers' guesses. `cross_examine` lists the roles that the judge may question.
    """
    by_id = {f"N{number}": finding for number, finding in enumerate(findings, 1)}
    titles = Titles.of(by_id, case.document.text)
    at_stake = [*findings, *to_recheck(case.plan)]
    turns = _turns_to_look(findings, at_stake)
    allowance = Allowance(turns, plan_context.focused.room) if plan_context.focused.turns else NO_LOOKING
    inquiry = plan_context.inquiry(panel, allowance, briefed=False)
    await inquiry.read_cited(finding for finding in at_stake if finding.severity == "critical" or finding.stale)
    if lookups and inquiry.turns_left:
        inquiry.add({"lookups": await inquiry.look_up(lookups)})
    sections = {
        **case.record(panel.config),
        "new-findings": {key: brief(f, panel.config, inquiry.seen) for key, f in by_id.items()},
        **(extra or {}),
    }
    testimony: list[dict[str, str]] = []

    def check(judgment: Judgment) -> None:
        _check(judgment, by_id, case)

    async def rule(more: Mapping[str, object]) -> Judgment:
        asked = {**sections, "testimony": testimony, **more}
        answer = Judgment if extra else _answer_type(case, findings, looking=inquiry.turns_left > 0)
        return await inquiry.ask("judge", answer, plan_context.material, asked, check=check)

    for rounds_left in range(CROSS_EXAMINATIONS, -1, -1):
        witnesses = list(cross_examine) if rounds_left and findings else []
        judgment = await rule({"roles-you-may-question": witnesses})
        to_ask = [each for each in judgment.conflicts if each.ask_role in witnesses and each.question]
        questions = {each.ask_role: titles.in_text(each.question) for each in to_ask}
        if not questions:
            break
        testimony += await together(_testify(panel, plan_context, findings, *each) for each in questions.items())
    ruled = await _check_and_apply(judgment, by_id, case, plan_context)
    if ruled.faults:
        judgment = await rule({"your-last-answer": judgment.said, "mend-these-and-answer-again": ruled.faults})
        ruled = await _check_and_apply(judgment, by_id, case, plan_context)
    plan_context.explorer.coverage.unproved += ruled.unproved
    ruled.minutes = _minutes(judgment, by_id, testimony) + "".join(f"- Not followed: {each}\n" for each in ruled.faults)
    return ruled


def _answer_type(case: Case, findings: Sequence[Finding], *, looking: bool) -> type[Judgment]:
    return judgment_type(
        looking=looking,
        findings=bool(findings),
        guesses=any(finding.unproved for finding in findings),
        rechecks=bool(to_recheck(case.plan)),
        edit=case.edit is not None,
        whole_panel=case.needs_whole_panel,
    )


def _turns_to_look(new: Sequence[Finding], at_stake: Sequence[Finding]) -> int:
    """A guess may take a search and then a read. A checked quote needs one look at most."""
    if any(finding.unproved for finding in new):
        return 2
    return 1 if at_stake else 0


async def _testify(
    panel: Panel, plan_context: PlanContext, findings: Sequence[Finding], role: str, question: str
) -> dict[str, str]:
    own = [finding for finding in findings if role in finding.roles]
    inquiry = plan_context.inquiry(panel, NO_LOOKING)
    await inquiry.read_cited(own)
    asked = {
        "your-findings": [brief(finding, panel.config) for finding in own],
        "question-from-the-judge": question,
        "how-to-answer": HOW_TO_TESTIFY,
    }
    reading = await inquiry.ask(role, ReviewerAnswer, plan_context.briefing, asked, cache=True)
    return {"role": role, "question": question, "answer": reading.remark}


def _check(judgment: Judgment, by_id: Mapping[str, Finding], case: Case) -> None:
    ruled_on = {ruling.id for ruling in judgment.rulings}
    answered = {standing.id for standing in judgment.earlier}
    skipped = [key for key, finding in by_id.items() if finding.severity == "critical" and key not in ruled_on]
    skipped += [f.id for f in to_recheck(case.plan) if f.severity == "critical" and f.id not in answered]
    if skipped:
        raise InvalidAnswer(f"These critical findings have no ruling: {', '.join(skipped)}.")
    if not 0 <= judgment.confidence <= 1:
        raise InvalidAnswer("Confidence must be between 0 and 1.")
    for dilemma in judgment.decisions:
        dilemma.check()


async def _check_and_apply(
    judgment: Judgment, by_id: Mapping[str, Finding], case: Case, plan_context: PlanContext
) -> RuledFindings:
    citations: dict[str, list[Citation]] = {}
    for ruling in judgment.rulings:
        if ruling.id in by_id:
            citations.setdefault(ruling.id, []).extend(await cite(plan_context.explorer, ruling.proof))
    missed = [await to_finding(plan_context, "judge", point) for point in judgment.missed]
    named = Titles.of(by_id, case.document.text).in_judgment(judgment)
    return apply_rulings(named, by_id, case, citations, missed)


def decisions_of(ruled: RuledFindings, case: Case) -> list[Decision]:
    decisions = []
    for dilemma in ruled.judgment.decisions[:MOST_DECISIONS]:
        about = [ruled.aliases[key] for key in dilemma.findings if key in ruled.aliases and ruled.aliases[key].open]
        critical = any(finding.severity == "critical" for finding in about)
        decision = dilemma.decision(case.document, "panel", "high" if critical else "medium")
        decision.from_critical = critical
        decision.findings = [finding.uid for finding in about]
        decision.anchor = decision.anchor or next((finding.anchor for finding in about), None)
        if about or case.edit is None or (decision.anchor and case.edit.touches(decision.anchor)):
            decisions.append(decision)
    return decisions


def _minutes(judgment: Judgment, by_id: Mapping[str, Finding], testimony: Sequence[Mapping[str, str]]) -> str:
    lines = ["# Rulings", "", judgment.summary, "", f"Confidence: {judgment.confidence}", ""]
    for ruling in judgment.rulings:
        if finding := by_id.get(ruling.id):
            outcome = f"{ruling.ruling} {ruling.into or ruling.severity}"
            lines.append(f"- {ruling.id} {finding.title} ({', '.join(finding.roles)}): {outcome}. {ruling.reason}")
    lines += [f"- {standing.id}: {standing.state}. {standing.reason}" for standing in judgment.earlier]
    lines += [f"- Asked {each['role']}: {each['question']} Answer: {each['answer']}" for each in testimony]
    return "\n".join(lines) + "\n"
