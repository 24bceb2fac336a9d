"""After an edit: one look at what changed and at each open finding, and the judge only if a critical moves."""

from collections.abc import Mapping, Sequence

from app.commands.review.answer_types import recheck_type
from app.commands.review.case import Case
from app.commands.review.closing import apply_standings, standings_by_id, summary_of
from app.commands.review.judging import decisions_of, judge
from app.commands.review.mending import mend_of
from app.commands.review.reviewers import Reviewers, RoleFindings
from app.commands.review.rulings import RuledFindings, admissible
from app.commands.review.seating import scope, seating
from app.deliberation.answers import Adherence, Recheck, Scope, Standing
from app.deliberation.evidence import anchored, to_recheck
from app.deliberation.panel import Panel, together
from app.deliberation.plan_context import PlanContext
from app.ledger.findings import Finding
from app.ledger.reviews import Outcome, Review
from app.llm import InvalidAnswer


async def recheck(panel: Panel, case: Case, plan_context: PlanContext, seats: Sequence[str]) -> Recheck:
    def check(answer: Recheck) -> None:
        answered = {standing.id for standing in answer.earlier}
        if skipped := [finding.id for finding in to_recheck(case.plan) if finding.id not in answered]:
            raise InvalidAnswer(f"These findings have no entry in `earlier`: {', '.join(skipped)}.")

    moved = {d.id: f"{d.question} {choice.text}" for d in case.moved_decisions if (choice := d.choice)}
    # A team's own roles carry rules that the rechecker could not guess.
    house_rules = {name: panel.roles[name].text for name in seats if name in panel.team_roles}
    sections = {"team-checklists": house_rules, **case.record(panel.config), "decisions-to-recheck": moved}
    inquiry = plan_context.inquiry(panel, plan_context.focused)
    await inquiry.read_cited(finding for finding in to_recheck(case.plan) if finding.stale)
    answer = recheck_type(looking=inquiry.turns_left > 0, rechecks=bool(to_recheck(case.plan)), decisions=bool(moved))
    return await inquiry.ask("rechecker", answer, plan_context.briefing, sections, check=check)


def place_decisions(case: Case, outcome: Outcome, adherence: Sequence[Adherence]) -> None:
    """Moves or reopens each decision whose passage changed. It stands only if a quote shows the plan following it."""
    quotes = {each.id: each.quote for each in adherence if each.followed}
    for decision in case.moved_decisions:
        applied = decision.chosen_edit and case.document.find(decision.chosen_edit.replacement)
        if anchor := applied or case.document.find(quotes.get(decision.id, "")):
            outcome.moved[decision.uid] = anchor
        else:
            outcome.reopened.append(decision.uid)


async def review_edit(panel: Panel, case: Case, plan_context: PlanContext, screened: Scope | None) -> Outcome:
    assert case.edit is not None
    earlier = case.plan.review if case.previous else None
    seats = dict(earlier.seats) if earlier else {}
    # The edit to a merged plan is always shown whole, so what it proposes is said afresh.
    earlier_proposal = earlier.proposal if earlier and not case.baseline else None
    subject: dict[str, object] = {
        "title": case.document.title,
        "edit": case.edit.diff,
        "earlier-proposal": earlier_proposal,
    }
    artifacts: dict[str, str] = {}
    answers: list[Recheck] = []
    scopes: list[Scope] = []

    async def ask_rechecker() -> list[RoleFindings]:
        answers.append(await recheck(panel, case, plan_context, list(seats) or list(panel.team_roles)))
        return [RoleFindings.of("rechecker", answers[0].findings, answers[0].lookups)]

    async def ask_new_roles() -> list[RoleFindings]:
        if case.only_files_changed:
            return []
        scoped = screened or await scope(panel, subject)
        scopes.append(scoped)
        artifacts["scope.json"] = scoped.model_dump_json(indent=2)
        wanted = seating(panel, case, scoped).seats
        new = {role: why for role, why in wanted.items() if why and role not in seats}
        seats.update(new)
        return await together(map(Reviewers(panel, case, plan_context).findings_of, new))

    reports = [each for group in await together([ask_rechecker(), ask_new_roles()]) for each in group]
    findings = await anchored(panel, plan_context, [(each.role, each.points) for each in reports])
    standings = standings_by_id(answers[0].earlier)
    rechecked = to_recheck(case.plan)
    outcome = Outcome(review=None, artifacts=artifacts)
    review = _continue_review(case, earlier, seats)
    if scopes:  # an edit alone cannot tell what a whole plan proposes
        review.proposal = scopes[0].proposal if earlier_proposal or case.baseline else ""
    overruled = False

    moves_critical = await _moves_a_critical(plan_context, rechecked, standings)
    if moves_critical or any(finding.severity == "critical" for finding in findings):
        ruled = await judge(
            panel, case, plan_context, findings, [lookup for each in reports for lookup in each.lookups]
        )
        standings |= ruled.standings
        overruled = ruled.overruled
        _take_judgment(case, ruled, outcome, review)
    else:
        outcome.raised = _new_and_from_the_edit(case, findings)
    outcome.revised += await apply_standings(panel, plan_context, rechecked, standings, case.recent)
    review.summary = summary_of(review.summary, overruled, outcome.revised)
    if "judge.md" not in outcome.artifacts and (outcome.raised or any(not each.open for each in outcome.revised)):
        review.summary = ""  # the last judge's, which no longer fits
    outcome.review = review
    place_decisions(case, outcome, answers[0].decisions)
    return outcome


async def _moves_a_critical(
    plan_context: PlanContext, findings: Sequence[Finding], standings: Mapping[str, Standing]
) -> bool:
    """Whether these answers would close an open critical, or leave a mended one without its mend."""
    for finding in findings:
        standing = standings[finding.id]
        stays = standing.state == "open" if finding.open else await mend_of(plan_context.explorer, finding, standing)
        if finding.severity == "critical" and not stays:
            return True
    return False


def _take_judgment(case: Case, ruled: RuledFindings, outcome: Outcome, review: Review) -> None:
    outcome.raised = list(ruled.upheld.values())
    outcome.revised = ruled.returned
    outcome.decisions = decisions_of(ruled, case)
    outcome.artifacts["judge.md"] = ruled.minutes
    review.summary = ruled.judgment.summary
    review.confidence = ruled.judgment.confidence
    review.vague = ruled.judgment.too_vague
    review.questions = ruled.judgment.questions


def _new_and_from_the_edit(case: Case, findings: Sequence[Finding]) -> list[Finding]:
    kept: list[Finding] = []
    for finding in findings:
        repeated = any(known.same_point(finding) for known in [*case.plan.findings, *kept])
        if finding.severity == "warning" and not (repeated or finding.unproved) and admissible(finding, case, None):
            kept.append(finding)
    return kept


def _continue_review(case: Case, earlier: Review | None, seats: dict[str, str]) -> Review:
    """The last review, moved on to this text. For a merged plan, the merged text stands in for one."""
    if earlier is None:
        merged = case.plan.baseline
        assert merged is not None
        earlier = Review(version=merged, whole_version=merged, baseline=merged, mode=case.mode, seats={})
    return earlier.model_copy(
        update={
            "version": case.document.digest,
            "terms": case.plan.terms,
            "seats": seats or {"rechecker": ""},
            "trivial": earlier.trivial and seats == earlier.seats,
            "consensus": earlier.consensus if case.only_files_changed else None,
        }
    )
