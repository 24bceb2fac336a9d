"""Reviews a plan in the way that its history calls for."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace

from app.commands.review.case import Case, ReviewOptions
from app.commands.review.mending import follow_moved_files, note_files_ruled_on
from app.commands.review.rereview import place_decisions, recheck, review_edit
from app.commands.review.screening import not_a_plan, screen
from app.commands.review.whole_review import review_whole
from app.config import ConfigError, check_roles
from app.deliberation.answers import Scope
from app.deliberation.credentials import credential_findings
from app.deliberation.estimates import estimate
from app.deliberation.looking.cost import for_code, inquiry_cost
from app.deliberation.looking.turns import tracing
from app.deliberation.panel import Panel, Refused
from app.deliberation.plan_context import PlanContext, gather_plan_context
from app.deliberation.vendors import OneVendor, outside_vendors
from app.ledger.causes import Cause, CauseKind
from app.ledger.decisions import Decision
from app.ledger.findings import FileMark
from app.ledger.ledger import Ledger, Spend
from app.ledger.plans import Plan
from app.ledger.reviews import Outcome, Review
from app.llm import NoAnswer
from app.plans import Document, Unreadable

NO_REVIEW = (NoAnswer, Refused, ConfigError, Unreadable)
PLANS_AT_ONCE = 4


def needs_review(plan: Plan, options: ReviewOptions) -> bool:
    return options.fresh_look or not (plan.up_to_date or plan.ruled_out)


def record_review(ledger: Ledger, plan: Plan, result: Outcome | Cause, spend: Spend) -> None:
    """Applies a review, or notes why there is none. A failure leaves an earlier review of the same text standing."""
    if isinstance(result, Outcome) and result.not_a_plan:
        plan.not_a_plan_version = plan.version
        plan.cause = None
    elif isinstance(result, Outcome):
        ledger.record(plan, result, spend.run)
        ledger.last_review = spend
    elif not plan.up_to_date:
        plan.cause = result
        plan.retries += 1
        if result.kind == "too_many":  # a run finds that only after the scoper has read them all
            plan.called_a_plan = True


async def open_case(
    document: Document,
    plan: Plan,
    decisions: Sequence[Decision],
    options: ReviewOptions,
    earlier_text: Callable[[str], Awaitable[Document | None]],
) -> Case:
    """Gathers the plan and the earlier texts that its review builds on. `earlier_text` finds one by its version."""
    usable = plan.review if plan.review and plan.can_build_on(plan.review) else None
    # Once the panel has read it whole, a merged plan is held to that review like any other.
    as_edit = plan.baseline if not (usable and usable.baseline is None) else None
    return Case(
        document,
        plan,
        decisions,
        options,
        baseline=await earlier_text(as_edit) if as_edit else None,
        previous=await earlier_text(usable.version) if usable else None,
        last_whole=await earlier_text(usable.whole_version) if usable else None,
    )


async def screen_only(panel: Panel, case: Case) -> Outcome | Scope | None:
    """The outcome, if the file is no plan. Otherwise what to give `review` as `scoped`. Raises one of NO_REVIEW."""
    if not case.plan.may_be_no_plan:
        return None
    scoped = await screen(panel, case.without_hidden_files(panel.config, panel.privacy))
    return not_a_plan(scoped) or scoped


async def review(panel: Panel, case: Case, scoped: Scope | None = None) -> Outcome:
    """Reviews the whole plan or its edit. Raises one of NO_REVIEW if it cannot. `scoped` skips the scoper."""
    check_roles([*case.plan.terms.roles, *case.options.roles], panel.roles)
    screened = scoped or await screen_only(panel, case)
    if isinstance(screened, Outcome):
        return screened
    case = case.without_hidden_files(panel.config, panel.privacy)
    plan_context = await gather_plan_context(panel, case.document, case.focus)
    if case.baseline and not case.previous:
        case = _with_diagrams_edited(case, _changed_diagrams(panel, plan_context))
    if any(finding.stale for finding in case.plan.findings):
        case = replace(case, plan=await follow_moved_files(plan_context.explorer, case.plan))
    if case.needs_whole_panel:
        _check_cost_and_vendors(panel, case, plan_context)
        outcome = await review_whole(panel, case, plan_context, screened)
        if outcome.review and case.moved_decisions:
            place_decisions(case, outcome, (await recheck(panel, case, plan_context, ())).decisions)
    else:
        outcome = await review_edit(panel, case, plan_context, screened)
    if outcome.review:
        _note_what_was_read(outcome.review, panel, case, plan_context)
    await note_files_ruled_on(panel.repository, outcome, plan_context.diagrams.watched)
    leaked, revoked = credential_findings(case.plan, case.document)
    outcome.raised += leaked
    outcome.revised += revoked
    return outcome


def _note_what_was_read(result: Review, panel: Panel, case: Case, plan_context: PlanContext) -> None:
    """Adds what the report says of the review itself: its sources, its searches and its models."""
    result.read = [*plan_context.diagrams.read, *plan_context.sources]
    result.unread_diagrams = plan_context.unread_diagrams
    result.unread = plan_context.unread
    idle = panel.config.unmatched(panel.repository.sizes, ("context", "hide"))
    result.idle_patterns = [str(pattern) for pattern in idle]
    result.substitutions = panel.asker.substitutions
    # An edit adds to what the last review checked.
    earlier = result.code if case.focus else None
    checked = plan_context.explorer.code_check()
    result.code = earlier.plus(checked) if earlier else checked


def _changed_diagrams(panel: Panel, plan_context: PlanContext) -> set[str]:
    """The plan's diagrams that the pull request adds, changes or deletes."""
    diagrams = plan_context.diagrams
    present = panel.repository.sizes
    # A site's generator may have served a missing one from a folder of its own.
    missing = tuple(f"/{path}" for path in diagrams.watched if path not in present)
    gone = [path for path in panel.changed_files if path not in present and not panel.config.is_hidden(path)]
    deleted = {path for path in gone if f"/{path}".endswith(missing)}
    return deleted | set(diagrams.read).intersection(panel.changed_files)


def _with_diagrams_edited(case: Case, paths: set[str]) -> Case:
    """Counts the diagrams that a pull request changes as part of its edit to a merged plan."""
    changed = dict.fromkeys(sorted(paths), FileMark())
    return replace(case, plan=case.plan.model_copy(update={"changed_diagrams": changed})) if paths else case


def looking_cost(panel: Panel, size: int) -> float:
    """What searching the code adds to the review of a plan of `size` characters, if the tracer takes every turn."""
    allowance = for_code(panel.repository, tracing(size))
    return inquiry_cost(panel, "architect", 0, allowance, 0) if allowance.turns else 0


def cause_of(failure: Exception) -> Cause:
    if isinstance(failure, NoAnswer) and failure.kind != "budget":
        return Cause(kind=failure.kind, detail=str(failure))
    kinds: dict[type, CauseKind] = {ConfigError: "config", Unreadable: "unreadable", OneVendor: "no_model"}
    return Cause(kind=kinds.get(type(failure), "limit"), detail=str(failure))


def _check_cost_and_vendors(panel: Panel, case: Case, plan_context: PlanContext) -> None:
    reading = estimate(panel.models, plan_context.tokens, case.mode)
    panel.afford(reading + looking_cost(panel, len(case.document.text)), "The review")
    if case.mode == "ultra" and panel.models.vendors:
        outside_vendors(panel)
