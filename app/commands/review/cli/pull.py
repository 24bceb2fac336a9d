"""`plan-panel review URL`: a pull request's plans, with run folders for a memory. It posts nothing."""

from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from dataclasses import replace

from app.commands.review.case import ReviewOptions
from app.commands.review.cli.flags import ReviewFlags
from app.commands.review.cli.pull_plans import (
    PullSource,
    in_pull,
    is_no_plan,
    open_code,
    open_pull,
    parse_url,
    read_plans,
    reason_to_wait,
    why_waiting,
)
from app.commands.review.cli.subjects import Selection, Subject, open_subject
from app.commands.review.use_case import NO_REVIEW, cause_of, needs_review
from app.deliberation.panel import Refused, silently
from app.github.remote import NoCode
from app.ledger.causes import Cause
from app.ledger.local_ledger import LocalLedger
from app.ledger.plans import Plan
from app.ledger.reviews import Terms
from app.local.locks import PlanLocks
from app.local.models import models_for
from app.local.organisation import save_copy
from app.local.results import PlanResult
from app.local.session import open_session
from app.local.terminal import complain
from app.settings import Settings


@asynccontextmanager
async def select_pull(
    url: str, flags: ReviewFlags, settings: Settings, locks: PlanLocks | None
) -> AsyncIterator[Selection]:
    """The pull request's plans. Its code stays at hand until the block ends."""
    name, number = parse_url(url, settings.github_api_url)
    async with open_pull(name, number, settings) as source:
        save_copy(settings.data_dir, source.organisation)
        for notice in source.setup.notices:
            complain(notice)
        selection = await _select(source, flags, locks)
        if not flags.asked:
            selection = await _hold_back(selection, source, flags)
        async with _with_code(selection, source, flags) as selection:
            yield selection


async def _select(source: PullSource, flags: ReviewFlags, locks: PlanLocks | None) -> Selection:
    plans = await read_plans(source)
    setup = plans.setup
    if plans.hold:
        return Selection(unreviewed=[_never_read(source.project, Terms(gate=setup.config.gate), plans.hold)])
    selection = Selection(note=plans.note)
    for each in plans.changed:
        if each.document and plans.tree and not setup.problem:
            subject = open_subject(
                each.path, source.project, setup, plans.tree, each.document, flags.options, locks, each.baseline
            )
            selection.subjects.append(await in_pull(subject, source, plans, each))
            if flags.asked:
                subject.plan.doubtful = False
        else:
            selection.unreviewed.append(_never_read(each.path, setup.terms(*each.paths), plans.why_unread(each)))
    return selection


async def _hold_back(selection: Selection, source: PullSource, flags: ReviewFlags) -> Selection:
    """Leaves the plans that lack a review waiting, if config `trigger` or the plan limit says so."""

    async def screen(subjects: list[Subject]) -> list[Subject]:
        nonlocal selection
        selection, plans = await _screen_all(selection, subjects)
        return plans

    due = [subject for subject in selection.subjects if needs_review(subject.plan, ReviewOptions())]
    cause, due = await reason_to_wait(source, due, models_for(), screen)
    if cause is None:
        return selection
    way_out = "Re-run this job to review now." if flags.for_actions else "Add --now to review now."
    return _leave_unreviewed(selection, due, cause, f"{why_waiting(cause)} {way_out}")


async def _screen_all(selection: Selection, due: list[Subject]) -> tuple[Selection, list[Subject]]:
    """Also returns those of `due` that are plans. The scoper's answers are saved, so each file's run pays no more."""
    plans = []
    for subject in due:
        try:
            if not (subject.plan.may_be_no_plan and await _is_no_plan(subject)):
                plans.append(subject)
        except NO_REVIEW as failure:
            selection = _leave_unreviewed(selection, [subject], cause_of(failure), str(failure))
    return selection, plans


async def _is_no_plan(subject: Subject) -> bool:
    opening = open_session("review", subject.plan.path, subject.project, subject.setup, subject.tree, silently)
    async with opening as session:
        return await is_no_plan(subject, session.panel)


@asynccontextmanager
async def _with_code(selection: Selection, source: PullSource, flags: ReviewFlags) -> AsyncIterator[Selection]:
    """Gives the subjects the head commit's code to search. It is fetched only if a model may be asked."""
    every_plan = flags.options.force or flags.dry_run or flags.responses.disputes
    needing_code = [each for each in selection.subjects if every_plan or needs_review(each.plan, ReviewOptions())]
    if not (needing_code and source.setup.config.search):
        yield selection
        return
    with ExitStack() as in_use:
        try:
            code = await open_code(source, in_use)
        except NoCode as failure:
            if flags.responses:
                raise Refused(str(failure)) from None
            yield _leave_unreviewed(selection, needing_code, Cause(kind="outage", detail=str(failure)), str(failure))
            return
        yield replace(selection, subjects=[replace(subject, tree=code) for subject in selection.subjects])


def _leave_unreviewed(selection: Selection, subjects: list[Subject], cause: Cause, why: str) -> Selection:
    for subject in subjects:
        subject.plan.cause = cause
    left = [PlanResult(each.name, each.local_ledger, each.plan, failure=why, gated=True) for each in subjects]
    names = {subject.name for subject in subjects}
    others = [subject for subject in selection.subjects if subject.name not in names]
    return Selection(others, [*selection.unreviewed, *left])


def _never_read(name: str, terms: Terms, cause: Cause) -> PlanResult:
    local_ledger = LocalLedger()
    plan = Plan(path=name, version="unread", terms=terms, cause=cause)
    local_ledger.ledger.plans[name] = plan
    return PlanResult(name, local_ledger, plan, failure=cause.detail, gated=True)
