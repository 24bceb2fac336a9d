"""plan-panel review: the same engine as on a pull request, with run folders for a memory."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime

from app.commands.review.case import Order
from app.commands.review.cli.actions import show_for_actions
from app.commands.review.cli.dry_run import show_dry_run
from app.commands.review.cli.subjects import Subject, open_subjects
from app.commands.review.use_case import NO_REVIEW, cause_of, open_case, review
from app.config import check_roles
from app.deliberation.panel import Progress, State, together
from app.ledger.findings import Waiver
from app.ledger.ledger import Spend
from app.ledger.local_ledger import LocalLedger
from app.ledger.plans import Cause, Plan, Terms
from app.local import folders, terminal
from app.local.decisions import ask_decision
from app.local.folders import LOCAL_LEDGER
from app.local.project import STANDARD_INPUT
from app.local.results import Result, exit_status, results_json, show_result
from app.local.session import open_session
from app.plans import Document, compare
from app.publish.report import Report
from app.settings import Settings

PLANS_AT_ONCE = 4


@dataclass(frozen=True)
class Options:
    order: Order
    dismissals: list[str]
    dry_run: bool
    as_json: bool
    for_actions: bool


async def review_files(names: list[str], options: Options) -> int:
    async with open_subjects(names, Settings.load()) as subjects:
        for subject in subjects:
            check_roles(options.order.roles, subject.setup.roles)
        if options.dismissals and len(subjects) != 1:
            raise terminal.BadInput("--dismiss goes with one plan at a time.")
        if options.dry_run:
            await show_dry_run(subjects, options.order, as_json=options.as_json)
            return terminal.PASSED
        results: list[Result] = []
        with terminal.progress() as progress:
            for start in range(0, len(subjects), PLANS_AT_ONCE):
                batch = subjects[start : start + PLANS_AT_ONCE]
                results += await together(_review(each, options, progress, len(subjects) > 1) for each in batch)

    if options.as_json:
        terminal.print_json(results_json(results))
    elif options.for_actions:
        show_for_actions(results)
    else:
        _show(results)
    for failure in dict.fromkeys(result.failure for result in results if result.failure):
        terminal.complain(failure)
    return exit_status(results)


def _show(results: list[Result]) -> None:
    if not results:
        print("PASS: no plan changed in substance.")
    for result in results:
        asking = terminal.interactive() and result.ledger.open_decisions
        show_result(result, with_decisions=not asking)
        if asking:
            for decision in result.ledger.open_decisions:
                ask_decision(decision, result.plan.version)
            result.ledger.settle(result.plan)
            (result.folder / LOCAL_LEDGER).write_text(result.local_ledger.model_dump_json(), encoding="utf-8")
            print(f"\nNow: {result.headline}")


def _last_run(subject: Subject) -> tuple[LocalLedger, dict[str, str]]:
    document = subject.document
    for local_ledger, record in folders.earlier_reviews(subject.project, subject.setup.privacy(document.path)):
        # Standard input has no name, so only its text can tell whether it is the same plan.
        earlier = Document.of(document.path, record.papers.get("plan.md", ""), subject.setup.privacy)
        if subject.name != STANDARD_INPUT or compare(earlier, document).share < 1 / 3:
            return local_ledger, record.papers
    return LocalLedger(), {}


def _dismiss(local_ledger: LocalLedger, plan: Plan, words: str) -> None:
    name, _, why = words.strip().partition(" ")
    finding = local_ledger.ledger.finding(name.upper())
    if not (finding and finding.open and why.strip()):
        raise terminal.BadInput(f"--dismiss takes an open finding and a reason, such as 'F3 Out of scope': {words}")
    finding.waive("dismissed", Waiver(who=terminal.user(), why=why, at=datetime.now(UTC), version=plan.version))
    local_ledger.ledger.settle(plan)


def _terms(subject: Subject, order: Order) -> Terms:
    """Flags are typed again for each round, so they count as config: a repeat is free, and lite is not full."""
    terms = subject.setup.terms(subject.document.path)
    adjusting = all(role.startswith(("+", "-")) for role in order.roles)
    roles = (*terms.roles, *order.roles) if adjusting else order.roles
    return terms.model_copy(update={"mode": order.mode or terms.mode, "roles": roles})


async def _review(subject: Subject, options: Options, progress: Progress, several: bool) -> Result:
    setup, order = subject.setup, Order(force=options.order.force)
    local_ledger, earlier_papers = _last_run(subject)
    document = local_ledger.recognise(subject.document, setup.privacy)
    baseline = subject.baseline and local_ledger.recognise(subject.baseline, setup.privacy)
    ledger, plan = local_ledger.ledger, local_ledger.turn_to(document, _terms(subject, options.order), baseline)
    for words in options.dismissals:
        _dismiss(local_ledger, plan, setup.privacy(words))

    def note(role: str, state: State) -> None:
        progress(terminal.plain(f"{subject.name} {role}" if several else role).plain, state)

    papers = {"scope.json": "{}", "judge.md": "No judge was needed.\n"}
    failure: Cause | None = None
    opening = open_session("review", document.path, subject.project, setup, subject.tree, note, force=order.force)
    async with opening as session:
        if plan.reviewed and not order.fresh_look:
            papers |= {name: text for name, text in earlier_papers.items() if name in papers}
        else:
            try:
                case = await open_case(
                    document, plan, ledger.decisions, order, local_ledger.reader(document, setup.privacy)
                )
                outcome = await review(replace(session.panel, changed_files=subject.changed_files), case)
                ledger.record(plan, outcome, session.id)
                papers |= outcome.papers
                seconds = (datetime.now(UTC) - session.started).total_seconds()
                ledger.last_review = Spend(run=session.id, usd=session.panel.asker.cost_usd, seconds=seconds)
            except NO_REVIEW as error:
                plan.cause = failure = cause_of(error)
        report = Report(ledger)
        papers |= {
            "plan.md": document.text,
            "review.md": f"{report.full()}\n",
            LOCAL_LEDGER: local_ledger.model_dump_json(),
        }
        record = session.finish(report.verdict, papers)
    return Result(subject.name, local_ledger, plan, record, session.folder, failure.detail if failure else "")
