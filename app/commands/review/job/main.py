"""/panel, and the run that reviews a pull request's plans."""

import asyncio
import time
from contextlib import suppress
from dataclasses import asdict
from pathlib import PurePosixPath

from app.commands.review.case import ReviewOptions
from app.commands.review.job.plan_reviews import PlanReviews
from app.commands.review.job.resuming import seconds_to_resume
from app.commands.review.job.same_text import refreshes_at_head, wait_for_earlier_review
from app.commands.review.use_case import needs_review, record_review
from app.config import ConfigError, check_roles
from app.github.errors import GitHubError
from app.github.trees import GitHubTree
from app.jobs.plan_finder import read_document
from app.jobs.run_context import RunContext
from app.jobs.subjects import chosen_plans, loose_texts
from app.jobs.user_action import UserAction
from app.ledger import lineage
from app.ledger.causes import Cause
from app.ledger.ledger import Ledger
from app.ledger.plans import Plan
from app.ledger.reviews import Outcome
from app.ledger.runs import ReviewRequest
from app.plans import Document, Unreadable
from app.publish.report import Report
from app.rendering.render import render
from app.store.ledgers import refresh_job
from app.store.queue import Job
from app.store.worker import Later
from handlers.commands import ReviewCommand

SLOW_RUN_SECONDS = 15  # a quicker run is not worth an edit to say how far it is


async def ask(action: UserAction, command: ReviewCommand, *, quietly: bool = False) -> None:
    """Starts a review of whatever needs one, or replies why not. Re-run asks `quietly`, and gets no reply."""
    try:
        check_roles(command.roles, action.state.setup.roles)
        loose = [] if quietly else await loose_texts(action, command.paths, command.text)
    except (ConfigError, Unreadable) as problem:
        return await action.refuse(problem)
    if command.mode or command.roles:  # a smaller panel opens the gate only for someone who may waive
        await action.check_right()
    options = ReviewOptions(command.mode, command.roles, command.force, action.right.everywhere)

    def act(ledger: Ledger) -> str | None:
        ledger.approved_by = action.who
        reply = _start(action, ledger, chosen_plans(action, ledger, command.paths, loose), options)
        return None if quietly else reply

    return await action.commit(act)


def _start(action: UserAction, ledger: Ledger, plans: list[Plan], options: ReviewOptions) -> str | None:
    """Starts the run, or returns the reply that says why not."""
    if action.state.obstacle:
        return render("replies", "cannot", action.state.obstacle, ledger.address.is_issue)
    if not plans:
        return _why_no_plan(ledger)
    for plan in plans:
        plan.asked_for = True
    due = [plan for plan in plans if needs_review(plan, options)]
    if not due:
        return _result_of_other_files(ledger, plans) or render("replies", "unchanged", Report(ledger))
    starting = [plan for plan in due if not ledger.reviewing(plan)]
    if not starting:
        return render("replies", "busy")
    for plan in starting:
        plan.cause = None
        plan.exempt_version = ""
    ledger.start_run(ReviewRequest(**asdict(options)), action.who, starting)
    return None


def _why_no_plan(ledger: Ledger) -> str:
    if causes := Report(ledger).causes:
        first_cause, _ = causes[0]
        return render("replies", "cannot", first_cause)
    return render("replies", "no_plan", ledger.looked_in)


def _result_of_other_files(ledger: Ledger, plans: list[Plan]) -> str:
    """The result for other files than the pull request's plans, which have the summary to themselves."""
    others = [plan for plan in plans if not plan.is_file] if ledger.files else []
    return render("replies", "aside", Report(ledger), others) if others else ""


async def run(context: RunContext, request: ReviewRequest) -> None:
    if not context.run.sender:
        await wait_for_earlier_review(context)
    judging = asyncio.Event()
    options = ReviewOptions(request.mode, request.roles, request.force, request.may_override)

    def note_progress(role: str, _state: object) -> None:
        if role == "judge":
            judging.set()

    reviews = PlanReviews(context, options, note_progress)
    announcing = asyncio.create_task(_announce_judge(context, judging))
    try:
        await reviews.carry_out()
    finally:
        judging.set()
        announcing.cancel()
    await _record(context, reviews.results, {path: document.text for path, document in reviews.documents.items()})


async def _announce_judge(context: RunContext, judging: asyncio.Event) -> None:
    """Says on the pull request that the judge has begun, if the run is a slow one."""
    started = time.monotonic()
    await judging.wait()

    def note(ledger: Ledger) -> None:
        if live := ledger.run(context.run.id):
            live.judging = True

    if time.monotonic() - started > SLOW_RUN_SECONDS:
        await context.pr.update(note)
        with suppress(GitHubError, Later):
            await context.pr.publisher.publish()


async def _reformatted_plans(context: RunContext) -> dict[str, Document]:
    """The plans that a push during the run left the same in substance, perhaps on other lines."""
    pr = context.pr
    now = await pr.load()
    if now.hold:
        return {}
    return {
        plan.path: await read_document(pr, await GitHubTree.at(pr.client, now.head), plan.path)
        for plan in now.files
        if context.run.plans.get(plan.path) == plan.version and plan.blob != context.ledger.plans[plan.path].blob
    }


def _say_what_would_be_missed(context: RunContext, ledger: Ledger, results: dict[str, Outcome | Cause | None]) -> None:
    """Replies with a result that the summary leaves out, or that on an issue changes only a summary far above."""
    nothing_new = all(isinstance(result, Outcome) and not result.raised for result in results.values())
    if aside := _result_of_other_files(ledger, [ledger.plans[path] for path in context.run.plans]):
        context.say(ledger, aside, "aside")
    elif ledger.address.is_issue and context.ledger.last_review and nothing_new:
        context.say(ledger, render("issues", "reviewed", Report(ledger)), "aside")


async def _record(context: RunContext, results: dict[str, Outcome | Cause | None], texts: dict[str, str]) -> None:
    reformatted = await _reformatted_plans(context)

    def record(ledger: Ledger) -> str:
        for path in context.run.plans:
            plan = ledger.plans[path]
            result = results[path]
            if result is None:
                continue
            record_review(ledger, plan, result, context.spend)
            if isinstance(result, Outcome) and result.not_a_plan and not plan.ruled_out:
                ledger.start_run(ReviewRequest(), plans=[plan])  # someone asked for it while the scoper read
            if isinstance(result, Cause) and plan.reviewed and context.run.sender:
                context.say(ledger, render("replies", "result_stands", result.detail))
            if isinstance(result, Outcome) and path in reformatted and reformatted[path].digest == plan.version:
                lineage.follow(ledger, plan, reformatted[path])
        _say_what_would_be_missed(context, ledger, results)
        return Report(ledger).verdict

    def artifacts(ledger: Ledger) -> dict[str, str]:
        kept = {"review.md": Report(ledger).full()}
        for number, (path, result) in enumerate(results.items(), 1):
            folder = f"{number}-{PurePosixPath(path).stem}/" if len(results) > 1 else ""
            own = {"plan.md": texts.get(path, ""), **(result.artifacts if isinstance(result, Outcome) else {})}
            kept |= {folder + name: text for name, text in own.items()}
        return kept

    def retry(ledger: Ledger) -> list[Job]:
        waits = [
            seconds_to_resume(plan, context.pr.settings.retry_seconds)
            for plan in ledger.files
            if plan.path in results and plan.cause and plan.cause.passes_by_itself
        ]
        if ledger.head != context.ledger.head and any(plan.rests_on_files for plan in ledger.files):
            waits.append(0)  # a push during the run may have changed a file that nobody was watching yet
        return [refresh_job(ledger.address, min(waits))] if waits else []

    refreshes = await _refreshes_elsewhere(context, results)
    await context.finish(record, artifacts, lambda ledger: [*retry(ledger), *refreshes])


async def _refreshes_elsewhere(context: RunContext, results: dict[str, Outcome | Cause | None]) -> list[Job]:
    """Each pull request has an automatic review of its own, but would not hear of one that was asked for here."""
    if context.run.sender:
        return await context.pr.refreshes_for(context.run.plans.values())
    # A refresh retries a failed review, so two that fail must not set each other off.
    has_result = any(isinstance(result, Outcome) for result in results.values())
    return await refreshes_at_head(context) if has_result else []
