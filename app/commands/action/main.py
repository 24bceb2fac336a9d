"""plan-panel action: recall, hear the commands, review what is new, show the result, remember."""

import asyncio
from dataclasses import replace
from pathlib import Path

from app.commands.action import merge_queue
from app.commands.action.commands import CommandRunner, typed_commands
from app.commands.action.event import Event, MergeGroup, is_run_by_a_fork
from app.commands.action.memory import Memory, MemoryFile, recall
from app.commands.action.plan_finder import find_plans
from app.commands.action.reviewing import review_due
from app.commands.action.showing import ActionResult, show_in_job, show_on_pull
from app.commands.action.summary_comment import allow_for, find_summary
from app.commands.action.syncing import sync_memory
from app.commands.review.case import ReviewOptions
from app.commands.review.cli.actions import add_to_job_summary, set_output
from app.commands.review.cli.pull_plans import PullSource, open_pull, parse_url
from app.deliberation.panel import Refused
from app.github.conversation import written_comments, written_reviews
from app.github.pulls import read_pull
from app.github.shapes import Pull
from app.ledger.ledger import Ledger
from app.rendering.render import render
from app.settings import Settings

PAUSES_FOR_A_PUSH = (0.25, 1, 2, 4, 8)  # seconds


async def run_action(url: str, folder: Path, options: ReviewOptions, *, now: bool) -> int:
    settings = Settings.load()
    event = Event.of_this_job()
    group = event.merge_group
    name, number = (event.repository, group.number) if group else parse_url(url, settings.github_api_url)
    async with open_pull(name, number, settings) as source:
        if group:
            result = await _check_queue(source, group, options)
        else:
            result = await _check_pull(await _at_own_commit(source, event), event, folder, options, now=now)
    show_in_job(result)
    for notice in source.setup.notices:
        add_to_job_summary(render("action", "notice", notice))
    return result.status


async def _at_own_commit(source: PullSource, event: Event) -> PullSource:
    """Waits until GitHub shows the push that started the job. Its status must not be about another commit's text."""
    pull = source.pull
    if not event.is_about(pull):
        return source
    for pause in PAUSES_FOR_A_PUSH:
        if pull.head == event.before:
            await asyncio.sleep(pause)
            pull = await read_pull(source.client, pull.number)
    if pull.head != event.head:
        raise Refused(
            f"This job is for commit {event.head[:7]}, but GitHub shows the pull request at {pull.head[:7]}. "
            "Re-run the job of its newest commit."
        )
    return replace(source, pull=pull)


async def _check_queue(source: PullSource, group: MergeGroup, options: ReviewOptions) -> ActionResult:
    queued = merge_queue.in_queue(source, group)
    plans = await merge_queue.unread_plans(source, queued)
    memory = Memory.blank(queued.pull)
    subjects = await sync_memory(memory, queued, plans, options)
    await review_due(subjects, queued, MemoryFile(memory, None), asked=True, force=False)
    return ActionResult(memory.ledger, in_queue=True)


async def _check_pull(
    source: PullSource, event: Event, folder: Path, options: ReviewOptions, *, now: bool
) -> ActionResult:
    pull = source.pull
    by_a_fork = is_run_by_a_fork(pull)
    recalled = None if by_a_fork else recall(folder, pull)
    plans = await find_plans(source, recalled or Memory.blank(pull))
    # A broken config may hide or redact less than it is meant to, so nothing is stored by its rules.
    remembers = not (by_a_fork or plans.setup.problem)
    memory = recalled if recalled and remembers else Memory.blank(pull)
    memory_file = MemoryFile(memory, folder if remembers else None)
    if remembers:
        set_output("remembered", "true")  # now, since a push may cancel the job
    comments = await written_comments(source.client, pull.number)
    if summary := await find_summary(source.client, comments):
        allow_for(summary, memory)
    _note_people(memory.ledger, pull, event)

    # Nor does a broken config say who may waive.
    commands = []
    if not plans.setup.problem and (plans.changed or plans.hold or memory.ledger.files):
        commands = typed_commands([*comments, *await written_reviews(source.client, pull.number)])
    runner = CommandRunner(source, plans, memory, summary)
    try:
        # People answered the result that they were shown, so they are heard before the ledger moves on.
        await runner.hear(runner.answers_to_the_last_result(commands))
        subjects = await sync_memory(memory, source, plans, options)
        await runner.hear(commands)
        asked = now or bool(runner.asked_by)
        if asked:
            _note_request(memory.ledger, runner.asked_by or "a re-run")
        await review_due(subjects, source, memory_file, asked=asked, force=runner.force)
        memory_lost = remembers and recalled is None and bool(summary or runner.refusals)
        result = ActionResult(memory.ledger, runner.refusals, memory_lost=memory_lost, run_by_a_fork=by_a_fork)
        await show_on_pull(source.client, result, memory)
    finally:
        memory_file.save()
    return result


def _note_people(ledger: Ledger, pull: Pull, event: Event) -> None:
    """Records what the rules on waivers go by."""
    ledger.open = pull.state == "open"
    ledger.author = pull.author
    ledger.requesters = ledger.requesters or pull.requesters
    push = event.push_to(pull)
    if push and push not in ledger.pushes:
        ledger.pushes.append(push)


def _note_request(ledger: Ledger, who: str) -> None:
    """A request for a review covers an outsider's later pushes, and settles that each file is a plan."""
    ledger.approved_by = who
    for plan in ledger.files:
        plan.asked_for = True
