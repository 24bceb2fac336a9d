"""Gathers the record of stuck work on a pull request."""

import asyncio
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import islice
from typing import TypeVar

from app.commands.stuck.ci_logs import failed_steps
from app.commands.stuck.job.cases import case_name, earlier_cases
from app.commands.stuck.sources import (
    MOST_COMMITS,
    MOST_FAILED_CHECKS,
    FailedCheck,
    PastCommit,
    ReviewedPlan,
    StuckSources,
    WorkNote,
)
from app.github.file_notes import failure_annotations, file_comments
from app.github.history import FAILED, PullCommit, last_commits
from app.github.job_logs import is_actions_job, job_log
from app.github.pulls import check_runs, read_pull
from app.github.shapes import CheckRun, PostedComment
from app.github.trees import GitHubTree
from app.github.writes import Conversation
from app.jobs.pull_context import PullContext
from app.ledger.ledger import Ledger
from handlers.parsing import parse

MOST_COMMENTS = 12  # of the conversation, and as many again of the threads
MOST_LOGS = 4
P = TypeVar("P", bound=PostedComment)


async def gather(pr: PullContext, ledger: Ledger) -> StuckSources:
    pull = await read_pull(pr.client, pr.address.number)
    commits = await last_commits(pr.client, pull.base, pull.head, MOST_COMMITS)
    failed = await asyncio.gather(*(_failed_runs(pr, commit) for commit in commits))
    logs = await _logs(pr, [run for runs in reversed(failed) for run in runs])
    description = WorkNote("the description", f"{pull.title}\n\n{pull.body or ''}", long=True)
    return StuckSources(
        commits=await asyncio.gather(
            *(_commit(pr, commit, runs, logs) for commit, runs in zip(commits, failed, strict=True))
        ),
        notes=[*await _comments(pr), description],
        plans=[
            ReviewedPlan(plan, ledger.decisions_on(plan), partial(pr.archive.texts.get, plan.version))
            for plan in ledger.plans.values()
        ],
        earlier_cases=list((await earlier_cases(pr)).values()),
        tier_raised=ledger.stuck.tier_raised,
        name=case_name(pr),
    )


async def _failed_runs(pr: PullContext, commit: PullCommit) -> list[CheckRun]:
    failed = [run for run in await check_runs(pr.client, commit.sha) if run.conclusion in FAILED]
    return sorted(failed, key=lambda run: run.name)[:MOST_FAILED_CHECKS]


async def _logs(pr: PullContext, newest_first: Sequence[CheckRun]) -> dict[int, str]:
    """What the failed steps of the newest few jobs printed, by their ids, if the App may read that."""
    jobs = list(filter(is_actions_job, newest_first))[:MOST_LOGS]
    # A token may be older than the grant.
    if not jobs or not ("actions" in await pr.permissions() or "actions" in await pr.permissions(fresh=True)):
        return {}
    logs = await asyncio.gather(*(job_log(pr.client, job) for job in jobs))
    return {job.id: await asyncio.to_thread(failed_steps, *log) for job, log in zip(jobs, logs, strict=True)}


async def _commit(
    pr: PullContext, commit: PullCommit, failed: Sequence[CheckRun], logs: Mapping[int, str]
) -> PastCommit:
    return PastCommit(
        sha=commit.sha,
        message=commit.message,
        files={file.path: file.previous_path or file.path for file in commit.files},
        before=await GitHubTree.at(pr.client, commit.parents[0].sha),
        after=await GitHubTree.at(pr.client, commit.sha),
        failed_checks=[await _failed_check(pr, run, logs.get(run.id, "")) for run in failed],
    )


async def _failed_check(pr: PullContext, run: CheckRun, log: str) -> FailedCheck:
    if run.app == (await pr.service.app.identity()).id:
        return FailedCheck(run.name, run.title or "")  # the rest of our own report only repeats the findings
    output = "\n".join(filter(None, [run.title, run.summary, run.text]))
    annotations = await failure_annotations(pr.client, run)
    notes = [WorkNote(run.name, each.message or "", each.path) for each in annotations]
    return FailedCheck(run.name, output, notes, log)


async def _comments(pr: PullContext) -> list[WorkNote]:
    number = pr.address.number
    ours = (await pr.service.app.identity()).login
    general, on_files = await asyncio.gather(
        Conversation(pr.client, number).comments(), file_comments(pr.client, number)
    )
    return [
        *(WorkNote(f"a comment by {each.author}", each.body or "") for each in _latest(general, ours)),
        *(WorkNote(f"a comment by {each.author}", each.body or "", each.path) for each in _latest(on_files, ours)),
    ]


def _latest(comments: Sequence[P], ours: str) -> list[P]:
    """People's last comments. Commands are left out, so that repeating one finds the answers that were saved."""
    newest_first = (each for each in reversed(comments) if each.author != ours and each.body)
    talk = (each for each in newest_first if not _is_command(each.body or ""))
    return list(islice(talk, MOST_COMMENTS))[::-1]


def _is_command(body: str) -> bool:
    """Whether it starts with a command. A pasted error may start with a slash too."""
    return body.lstrip().startswith("/") and bool(parse(body.lstrip().partition("\n")[0]))
