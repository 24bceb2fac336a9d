"""/panel, and the run that reviews a pull request's plans."""

import asyncio
import time
from contextlib import suppress
from pathlib import PurePosixPath

from pydantic import TypeAdapter

from app.config import ConfigError, check_roles
from app.deliberation.desk import together
from app.deliberation.review.case import Order
from app.deliberation.review.protocol import NO_REVIEW, cause_of, open_case, review
from app.github.errors import GitHubError
from app.github.trees import Tree
from app.jobs.budget import MonthSpent
from app.jobs.commands.subjects import chosen_plans, loose_texts
from app.jobs.resuming import losses_carried_over, seconds_to_resume
from app.jobs.survey import read_document
from app.jobs.turn import Turn
from app.jobs.work import Unwanted, Work
from app.ledger import lineage
from app.ledger.ledger import Ledger, Run
from app.ledger.plans import Cause, Outcome, Plan
from app.llm import KeptBreaking
from app.plans import Document, Unreadable
from app.publish.report import Report
from app.store.ledgers import refresh_job
from app.store.queue import Job
from app.store.worker import Later
from app.words.render import render
from handlers.commands import Review

ORDER = TypeAdapter(Order)
PLANS_AT_ONCE = 4
SLOW_RUN_SECONDS = 15  # a quicker run is not worth an edit to say how far it is


async def ask(turn: Turn, command: Review, *, quietly: bool = False) -> None:
    try:
        check_roles(command.roles, turn.reading.setup.roles)
        loose = [] if quietly else await loose_texts(turn, command.paths, command.text)
    except (ConfigError, Unreadable) as problem:
        return await turn.refuse(problem)
    if command.mode or command.roles:  # a smaller panel opens the gate only for someone who may waive
        await turn.check_authorship()
    order = Order(command.mode, command.roles, command.force, turn.may_waive)

    def act(ledger: Ledger) -> str | None:
        ledger.approved_by = turn.who
        plans = chosen_plans(turn, ledger, command.paths, loose)
        due = [plan for plan in plans if order.fresh_look or not plan.reviewed]
        if turn.reading.obstacle:
            return render("replies", "cannot", turn.reading.obstacle)
        if not plans:
            causes = Report(ledger).causes
            return (
                render("replies", "cannot", causes[0][0]) if causes else render("replies", "no_plan", ledger.looked_in)
            )
        if not due:
            return _aside(ledger, plans) or render("replies", "unchanged", Report(ledger))
        if not (due := [plan for plan in due if not ledger.reviewing(plan)]):
            return render("replies", "busy")
        for plan in due:
            plan.cause, plan.exempt_version = None, ""
        run = Run(kind="review", sender=turn.who, plans={plan.path: plan.version for plan in due})
        run.args = {
            "mode": order.mode,
            "roles": list(order.roles),
            "force": order.force,
            "may_override": order.may_override,
        }
        ledger.runs.append(run)
        ledger.log(turn.who, "started a review")
        return None

    return await turn.commit(lambda ledger: reply if (reply := act(ledger)) and not quietly else None)


def _aside(ledger: Ledger, plans: list[Plan]) -> str:
    """The result for other files than the pull request's plans, which have the summary to themselves."""
    others = [plan for plan in plans if not plan.is_file] if ledger.files else []
    return render("replies", "aside", Report(ledger), others) if others else ""


async def run(work: Work) -> None:
    turnstile = asyncio.Semaphore(PLANS_AT_ONCE)
    paths = list(work.run.plans)
    texts: dict[str, str] = {}
    judging = asyncio.Event()

    async def review_plan(path: str) -> Outcome | Cause | None:
        plan = work.ledger.plans[path]
        try:
            async with turnstile:
                desk = await work.desk(path, lambda role, _: judging.set() if role == "judge" else None)
                document = await work.document(plan)
                texts[path] = document.text
                order = ORDER.validate_python(work.run.args)
                decisions = work.ledger.decisions_on(plan)
                case = await open_case(document, plan, decisions, order, lambda v: work.visit.earlier_text(path, v))
                async with losses_carried_over(work, plan, desk.asker):
                    return await work.watched(review(desk, case), path)
        except Unwanted:
            return None
        except NO_REVIEW as failure:
            return _cause(failure)

    announcing = asyncio.create_task(_announce_judge(work, judging))
    try:
        results = dict(zip(paths, await together(map(review_plan, paths)), strict=True))
    finally:
        judging.set()
        announcing.cancel()
    await _record(work, results, texts)


def _cause(failure: Exception) -> Cause:
    if isinstance(failure, MonthSpent):
        return Cause(kind="budget", detail=str(failure))
    if isinstance(failure, KeptBreaking):  # unlike an outage, this cause waits for `/panel`
        return Cause(kind="invalid", detail=str(failure))
    return cause_of(failure)


async def _announce_judge(work: Work, judging: asyncio.Event) -> None:
    started = time.monotonic()
    await judging.wait()

    def note(ledger: Ledger) -> None:
        if live := ledger.run(work.run.id):
            live.stage = "The reviewers have reported, and the judge is ruling on"

    if time.monotonic() - started > SLOW_RUN_SECONDS:
        await work.visit.update(note)
        with suppress(GitHubError, Later):
            await work.visit.publisher.publish()


async def _shifted(work: Work) -> dict[str, Document]:
    """The plans that a push during the run left the same in substance, perhaps on other lines."""
    visit, now = work.visit, await work.visit.load()
    return {
        plan.path: await read_document(visit, await Tree.at(visit.client, now.head), plan.path)
        for plan in now.files
        if work.run.plans.get(plan.path) == plan.version and plan.blob != work.ledger.plans[plan.path].blob
        if not now.hold
    }


async def _record(work: Work, results: dict[str, Outcome | Cause | None], texts: dict[str, str]) -> None:
    shifted = await _shifted(work)

    def record(ledger: Ledger) -> str:
        for path in work.run.plans:
            plan, result = ledger.plans[path], results[path]
            if isinstance(result, Outcome):
                ledger.record(plan, result, work.run.id)
                ledger.last_review = work.spend
                if path in shifted and shifted[path].digest == plan.version:
                    lineage.follow(ledger, plan, shifted[path])
            elif result and plan.reviewed:
                work.say(ledger, render("replies", "result_stands", result.detail))
            elif result:
                plan.cause, plan.retries = result, plan.retries + 1
        if aside := _aside(ledger, [ledger.plans[path] for path in work.run.plans]):
            work.say(ledger, aside, "aside")
        return Report(ledger).verdict

    def papers(ledger: Ledger) -> dict[str, str]:
        kept = {"review.md": Report(ledger).full()}
        for number, (path, result) in enumerate(results.items(), 1):
            folder = f"{number}-{PurePosixPath(path).stem}/" if len(results) > 1 else ""
            own = {"plan.md": texts.get(path, ""), **(result.papers if isinstance(result, Outcome) else {})}
            kept |= {folder + name: text for name, text in own.items()}
        return kept

    def retry(ledger: Ledger) -> list[Job]:
        waits = [
            seconds_to_resume(plan, work.visit.settings.retry_seconds)
            for plan in ledger.files
            if plan.path in results and plan.cause and plan.cause.passes_by_itself
        ]
        return [refresh_job(ledger.address, min(waits))] if waits else []

    # Each pull request has an automatic review of its own, but would not hear of one that was asked for here.
    carriers = await work.visit.carriers(work.run.plans.values()) if work.run.sender else []
    await work.finish(record, papers, lambda ledger: [*retry(ledger), *carriers])
