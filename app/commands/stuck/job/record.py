"""Gathers a pull request's record for the quorum, and keeps the repository's earlier cases."""

import asyncio

from pydantic import TypeAdapter

from app.commands.stuck import history
from app.commands.stuck.history import EarlierCase, Entry, StuckHistory, commit_entry, excerpt
from app.config import RepoConfig
from app.deliberation.evidence import brief
from app.deliberation.repository import Repository
from app.github.history import FAILED, PullCommit, check_output, last_commits
from app.github.pulls import check_runs, read_pull
from app.github.trees import GitHubTree
from app.github.writes import Conversation
from app.jobs.pull_context import PullContext
from app.jobs.run_context import RunContext
from app.ledger.decisions import Decision
from app.ledger.findings import Finding
from app.ledger.runs import StuckRequest
from app.privacy import PrivacyFilter
from app.rendering.render import render

CASES = TypeAdapter(dict[str, EarlierCase])
CASES_NOTE = "stuck-cases"
MOST_CASES = 20
MOST_COMMENTS = 12  # of the conversation, and as many again of the threads
MOST_FINDINGS = 8
MOST_PLANS = 2
PLAN_CHARS = 16_000


async def gather(context: RunContext, request: StuckRequest) -> StuckHistory:
    pr, ledger = context.pr, context.ledger
    privacy, pull = (await pr.setup()).privacy, await read_pull(pr.client, pr.address.number)
    commits = await last_commits(pr.client, pull.base, pull.head, history.COMMITS)
    entries = [
        *await asyncio.gather(*(_commit(pr, privacy, commit) for commit in commits)),
        *await _comments(pr, privacy),
        Entry(source="the description", text=excerpt(privacy, f"{pull.title}\n\n{pull.body or ''}", history.LONG)),
        Entry(source="the request", text=request.text),
    ]
    config = (await pr.setup()).config
    plans = [plan for plan in ledger.plans.values() if not config.is_hidden(plan.path)]
    troubled = [plan for plan in plans if plan.blockers][:MOST_PLANS]
    findings = sorted((f for plan in plans for f in plan.open_findings), key=lambda f: f.order)
    texts = {plan.path: await pr.archive.texts.get(plan.version) or "" for plan in troubled}
    background = {
        "plans": {path: excerpt(privacy, text, PLAN_CHARS) for path, text in texts.items()},
        "findings": {finding.id: _brief(finding, config) for finding in findings[:MOST_FINDINGS]},
        "settled-by-the-team": [f"{d.question} {c.text}" for d in ledger.decisions if d.path and (c := d.choice)],
    }
    return StuckHistory(
        trigger=render("stuck", "trigger", request.trigger),
        tier=render("stuck", "tier", request.tier, ledger.stuck.tier_raised),
        entries=[entry for entry in entries if entry.text or entry.is_commit],
        earlier=list((await _cases(pr)).values()),
        context={"this-work": _name(pr), **background},
    )


def _brief(finding: Finding, config: RepoConfig) -> dict[str, object]:
    return brief(finding, config) | {"failed_fixes": finding.failed_fixes, "returns": finding.returns}


async def _commit(pr: PullContext, privacy: PrivacyFilter, commit: PullCommit) -> Entry:
    client, config = pr.client, (await pr.setup()).config
    before, after = [
        Repository(await GitHubTree.at(client, sha), privacy, config) for sha in (commit.parents[0].sha, commit.sha)
    ]
    entry = await commit_entry(config, commit.sha, commit.message, [file.path for file in commit.files], before, after)
    ours = (await pr.service.app.identity()).id
    failed = [run for run in await check_runs(client, commit.sha) if run.conclusion in FAILED]
    for run in sorted(failed, key=lambda run: run.name)[: history.FAILURES_A_COMMIT]:
        # Our own report only repeats the findings.
        output = (run.title or "") if run.app == ours else await check_output(client, run)
        entry.failed_checks[privacy(run.name)] = excerpt(privacy, output)
    return entry


async def _comments(pr: PullContext, privacy: PrivacyFilter) -> list[Entry]:
    """Commands are left out, so that repeating one finds the answers that were saved."""
    conversation, ours = Conversation(pr.client, pr.address.number), (await pr.service.app.identity()).login
    entries = []
    for posts in await asyncio.gather(conversation.comments(), conversation.threaded()):
        said = [(p.author, p.body) for p in posts if p.author != ours and p.body and not p.body.startswith("/")]
        entries += [
            Entry(source=privacy(f"a comment by {author}"), text=excerpt(privacy, body))
            for author, body in said[-MOST_COMMENTS:]
        ]
    return entries


def _name(pr: PullContext) -> str:
    return f"pull request {pr.address.number}"


async def _cases(pr: PullContext) -> dict[str, EarlierCase]:
    return CASES.validate_json(await pr.archive.notes.get(CASES_NOTE) or "{}")


async def remember(pr: PullContext, decision: Decision) -> None:
    """A short index for later statements. The runs themselves are in the archive."""
    case = EarlierCase.of(_name(pr), decision)
    case.chosen = excerpt((await pr.setup()).privacy, case.chosen)
    cases = await _cases(pr) | {decision.uid: case}
    await pr.archive.notes.put(CASES_NOTE, CASES.dump_json(dict(list(cases.items())[-MOST_CASES:])).decode())
