"""Notices that a pull request is stuck, and follows up what people tick."""

import time

from app.commands.stuck.job.cases import remember
from app.commands.stuck.job.offer import ACCEPT, make_offer, restart_counts, withdraw_offer
from app.commands.stuck.use_case import QuorumBudget
from app.deliberation.setup import Setup
from app.github.errors import Missing, Rejected
from app.github.history import FAILED
from app.github.pulls import access_of, check_runs
from app.github.shapes import CheckRun
from app.jobs.pull_context import PullContext
from app.jobs.reading import read
from app.ledger import gate
from app.ledger.ledger import Ledger
from app.ledger.runs import StuckRequest
from app.ledger.stuck import Trigger
from app.privacy import without_placeholders
from app.publish.outbox import say
from app.rendering.render import render
from app.store.ledgers import refresh_job
from app.store.queue import Job

TIMER_SLACK = 1  # seconds, so that a timer does not end just before the time that it is for


async def watch(pr: PullContext) -> None:
    if pr.address.is_issue:
        return
    await _follow_choice(pr)
    await _follow_offer(pr)
    if pr.ledger.stuck.exhausted or not pr.ledger.head:
        return
    setup = await pr.setup()
    if (setup.config.stuck.ci or setup.config.stuck.idle_minutes) and pr.ledger.stuck.head != pr.ledger.head:
        await _note_push(pr, setup)
    if _offer_is_stale(pr.ledger):
        await pr.update(_drop_stale_offer)
    if _may_speak(pr.ledger) and (trigger := _circling(pr.ledger) or await _idle(pr, setup)):
        await _speak_up(pr, setup, trigger)


def _circling(ledger: Ledger) -> Trigger | None:
    return ledger.stuck.circling(finding for plan in ledger.files if not plan.overridden for finding in plan.blockers)


def _may_speak(ledger: Ledger) -> bool:
    """Whether the App may offer a quorum now. It waits for any run, which may yet end the trouble."""
    return not (ledger.stuck.noticed or ledger.paused_by or ledger.silent or ledger.runs)


def _offer_is_stale(ledger: Ledger) -> bool:
    state = ledger.stuck
    if not state.offer:
        return False
    # Each push sets the idle timer again.
    return state.idle_at > 0 if state.trigger.kind == "idle" else _circling(ledger) is None


def _drop_stale_offer(ledger: Ledger) -> None:
    """Withdraws an offer whose cause has passed. It is not made again, since that would only nag."""
    if _offer_is_stale(ledger):
        withdraw_offer(ledger)


async def _follow_choice(pr: PullContext) -> None:
    state = pr.ledger.stuck
    decision = pr.ledger.decision(state.quorums[-1]) if state.quorums else None
    if not (decision and (choice := decision.choice)) or choice.act.id == state.followed:
        return
    await remember(pr, decision)
    record = without_placeholders(render("decisions", "record", decision, pr.address.number))

    def change(ledger: Ledger) -> None:
        if ledger.stuck.followed != choice.act.id:
            ledger.stuck.followed = choice.act.id
            restart_counts(ledger)
            say(ledger, f"chosen.{choice.act.id}", render("stuck", "chosen", record, ledger))

    await pr.update(change)


async def _follow_offer(pr: PullContext) -> None:
    offer = pr.ledger.decision(pr.ledger.stuck.offer)
    if not (offer and (choice := offer.choice)) or pr.ledger.stuck.offer_answer == choice.act.id:
        return
    obstacle = (await read(pr)).obstacle if choice.letter == ACCEPT else None

    def change(ledger: Ledger) -> None:
        current = ledger.decision(ledger.stuck.offer)
        if current is None or current.choice != choice:
            return
        ledger.stuck.offer_answer = choice.act.id
        if obstacle:
            say(ledger, f"cannot.{choice.act.id}", render("replies", "cannot", obstacle))
        elif choice.letter == ACCEPT:
            withdraw_offer(ledger)
            _start(ledger, choice.act.who)

    await pr.update(change)


def _start(ledger: Ledger, sender: str) -> None:
    ledger.start_run(StuckRequest(trigger=ledger.stuck.trigger), sender)


async def _ci_runs(pr: PullContext, commit: str) -> list[CheckRun]:
    ours = (await pr.service.app.identity()).id
    try:
        return [run for run in await check_runs(pr.client, commit) if run.app != ours]
    except (Missing, Rejected):  # the commit was force-pushed away
        return []


def _timer(ledger: Ledger) -> list[Job]:
    idle_at = ledger.stuck.idle_at
    return [refresh_job(ledger.address, idle_at - time.time() + TIMER_SLACK)] if idle_at else []


async def _note_push(pr: PullContext, setup: Setup) -> None:
    """Counts the checks that failed on the push before, and sets the idle timer."""
    config = setup.config.stuck
    previous = pr.ledger.stuck.head
    head = pr.ledger.head
    runs = await _ci_runs(pr, previous) if config.ci and previous else []
    failed = {str(setup.privacy(run.name)) for run in runs if run.conclusion in FAILED}
    passed = {str(setup.privacy(run.name)) for run in runs if run.conclusion == "success"} - failed

    def change(ledger: Ledger) -> None:
        if ledger.stuck.head == previous:
            ledger.stuck.head = head
            ledger.stuck.count_push(failed, passed)
            ledger.stuck.idle_at = time.time() + 60 * config.idle_minutes if config.idle_minutes else 0

    await pr.update(change, _timer)


async def _idle(pr: PullContext, setup: Setup) -> Trigger | None:
    """The trigger, if the idle timer has run out on a red head. While checks still run, it is set again."""
    minutes = setup.config.stuck.idle_minutes
    due = pr.ledger.stuck.idle_at
    if not (minutes and 0 < due <= time.time()):
        return None
    runs = await _ci_runs(pr, pr.ledger.head)
    if gate.conclusion(pr.ledger) == "failure" or any(run.conclusion in FAILED for run in runs):
        return Trigger(kind="idle", minutes=minutes)

    def change(ledger: Ledger) -> None:
        if ledger.stuck.idle_at == due:
            ledger.stuck.idle_at = time.time() + 60 * minutes if any(not run.conclusion for run in runs) else 0

    await pr.update(change, _timer)
    return None


async def _may_start_unasked(pr: PullContext) -> bool:
    state = await read(pr)
    pull = state.pull
    if state.obstacle or not state.covered:
        return False
    return not pull.from_fork or bool(pr.ledger.approved_by) or (await access_of(pr.client, pull.author)).writes


async def _speak_up(pr: PullContext, setup: Setup, trigger: Trigger) -> None:
    head = pr.ledger.head
    unasked = setup.config.stuck.auto and await _may_start_unasked(pr)
    run_limit, _ = await pr.limits()

    def change(ledger: Ledger) -> None:
        if not _may_speak(ledger) or ledger.head != head:
            return
        ledger.stuck.noticed = True
        ledger.stuck.trigger = trigger
        ledger.stuck.idle_at = 0
        if unasked:
            _start(ledger, "")
        else:
            make_offer(ledger, QuorumBudget(run_limit).usd)

    await pr.update(change)
