"""One plan's run in a terminal: its review if it needs one, then any disputes, kept in a new run folder."""

from dataclasses import replace
from datetime import UTC, datetime

from app.commands.dispute.use_case import check_dispute, hear_dispute, record_dispute
from app.commands.review.case import ReviewOptions
from app.commands.review.cli.responses import explain
from app.commands.review.cli.subjects import Subject
from app.commands.review.use_case import NO_REVIEW, cause_of, needs_review, open_case, record_review, review
from app.deliberation.cited_files import search_cited_files
from app.deliberation.panel import Panel, Progress, together
from app.ledger.actor import Declined
from app.ledger.causes import Cause
from app.ledger.cited_files import note_changes
from app.ledger.ledger import Spend
from app.ledger.reviews import Outcome
from app.local import terminal
from app.local.answers import FindingResponse
from app.local.folders import SavedLedgers
from app.local.ledgers import ledger_artifact
from app.local.results import DisputeResult, PlanResult
from app.local.session import Session, open_session
from app.publish.report import Report

# What a run folder holds where no scoper or judge was asked.
EMPTY_ARTIFACTS = {"scope.json": "{}", "judge.md": "No judge was needed.\n"}


async def run_plan(
    subject: Subject, asked: ReviewOptions, to_hear: list[FindingResponse], progress: Progress
) -> PlanResult:
    options = ReviewOptions(force=asked.force)  # the other flags are in the plan's terms
    plan = subject.plan
    artifacts = dict(EMPTY_ARTIFACTS)
    failure = ""
    opening = open_session(
        "review", plan.path, subject.project, subject.setup, subject.tree, progress, force=options.force
    )
    async with opening as session:
        session = replace(session, panel=replace(session.panel, changed_files=subject.changed_files))
        if not subject.gated:  # a pull request's were read before its code was fetched
            note_changes(subject.ledger, plan, await search_cited_files(session.panel.repository, plan))
        if not needs_review(plan, options):
            artifacts |= _artifacts_of_last_review(subject)
        elif isinstance(result := await review_subject(subject, options, session.panel, session.id), Outcome):
            artifacts |= result.artifacts
        else:
            failure = result.detail

        async def hear(response: FindingResponse) -> DisputeResult:
            nonlocal failure
            try:
                return await _dispute(subject, response, session)
            except NO_REVIEW as error:
                failure = failure or f"The dispute of {response.finding} was not heard. {error}"
                return DisputeResult(response.finding, "not heard", str(error))

        disputes = await together(map(hear, to_hear))
        report = Report(subject.ledger)
        artifacts |= {"plan.md": subject.document.text, "review.md": f"{report.full()}\n"}
        record = session.finish(report.verdict, artifacts | ledger_artifact(subject.local_ledger))
    return PlanResult(
        subject.name, subject.local_ledger, plan, record, session.folder, failure, subject.gated, disputes
    )


async def review_subject(subject: Subject, options: ReviewOptions, panel: Panel, run_id: str) -> Outcome | Cause:
    """Reviews the plan, and records the result in its ledger."""
    started = datetime.now(UTC)
    earlier_text = subject.local_ledger.reader(subject.document, subject.setup.privacy)
    result: Outcome | Cause
    try:
        case = await open_case(subject.document, subject.plan, subject.ledger.decisions, options, earlier_text)
        result = await review(replace(panel, description=subject.description), case)
    except NO_REVIEW as error:
        result = cause_of(error)
    seconds = (datetime.now(UTC) - started).total_seconds()
    spend = Spend(run=run_id, usd=panel.asker.cost_usd, seconds=seconds)
    record_review(subject.ledger, subject.plan, result, spend)
    if terminal.answered_by(panel.asker.calls) == "agent":
        subject.ledger.last_review = None  # what the agent spent is not known here
    return result


async def _dispute(subject: Subject, response: FindingResponse, session: Session) -> DisputeResult:
    ledger = subject.ledger
    checked = check_dispute(ledger, response.finding, {subject.plan.path: subject.document}, response.reason)
    if isinstance(checked, Declined):  # the review has just closed the finding, or has failed
        return DisputeResult(response.finding, "not heard", explain(checked, ledger, response.finding))
    finding = checked.finding(response.finding)
    assert finding is not None
    argument = subject.setup.privacy(response.reason)
    arbitration = await hear_dispute(session.panel, subject.document, finding, argument)
    record_dispute(ledger, finding.id, terminal.user(), argument, arbitration)
    return DisputeResult(finding.id, arbitration.ruling, arbitration.reason, arbitration.citations)


def _artifacts_of_last_review(subject: Subject) -> dict[str, str]:
    """The scope and the judge's minutes that the standing result came with."""
    record = subject.last_run
    if record and record.kind in ("challenge", "ask"):  # which pass the review on without its files
        earlier = SavedLedgers(subject.project, subject.tree).of(subject.setup.privacy(subject.plan.path))
        record = next((run for _, run in earlier if run.kind not in ("challenge", "ask")), None)
    return {name: text for name, text in record.artifacts.items() if name in EMPTY_ARTIFACTS} if record else {}
