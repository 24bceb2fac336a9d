"""A pull request's life. No step depends on what a model finds: any verdict will do, if GitHub shows the same one."""

import re
from functools import partial

from app.cli.selftest.results import Failed, NotChecked
from app.cli.selftest.trial import SelftestTrial
from app.github import probes
from app.github.errors import Denied, Missing, Rejected
from app.github.issues import branch_tip
from app.github.pulls import check_runs
from app.github.shapes import CheckRun, PostedComment
from app.ledger import gate
from app.ledger.decisions import Decision
from app.ledger.ledger import Ledger
from app.ledger.plans import Plan
from app.ledger.posts import Post
from app.ledger.runs import AskRequest
from app.publish.boards import board_key
from app.publish.checks import CHECK_NAME
from app.publish.sender import MARKER, SUMMARY, without_marker
from app.rendering.render import render

FINDING = r"F\d+"
STATUS_COMMAND = "/panel status"


async def open_pull(trial: SelftestTrial) -> str:
    start = await branch_tip(trial.client, trial.repo.default_branch)
    try:
        await trial.scratch.open(start)
    except (Denied, Missing) as refusal:
        raise Failed(f"GITHUB_TOKEN needs write access to Contents and Pull requests. {refusal}") from None
    try:
        await trial.wait_for("the App's check", partial(_check, trial))
    except Failed as failure:
        raise Failed(f"{failure} {await _delivery_trouble(trial)}") from None
    return "The App put its check on the new pull request."


async def review(trial: SelftestTrial) -> str:
    trial.require("open")
    return await _reviewed(trial)


async def reply(trial: SelftestTrial) -> str:
    trial.require("open")
    finding = await _post(trial, FINDING, threads_only=True)
    if finding and trial.config.conversation:
        return await _ask_about(trial, finding)
    asked = await start_thread(trial, STATUS_COMMAND)
    await trial.wait_for("an answer in the thread", partial(_answer, trial, asked.id, asked.id))
    why = "config turns conversation off" if finding else "no finding has a thread"
    return f"The App answered `{STATUS_COMMAND}` in a new thread. No question was put, since {why}."


async def _ask_about(trial: SelftestTrial, finding: PostedComment) -> str:
    """Asks a question in the finding's thread. The run's record tells an answer from an apology."""
    asked = await trial.conversation.reply(finding.id, str(render("selftest", "question")))
    answer = partial(_answer, trial, finding.id, asked.id)

    async def result() -> str | None:
        return next((record.result for record in await trial.runs() if record.kind == AskRequest.kind), None)

    async def dealt_with() -> object:
        return await result() or await answer()

    await trial.wait_for("the service to read the question", dealt_with, models=True)
    outcome = await result()
    if outcome not in ("answered", "failed", None):
        raise NotChecked(f"The service read the reply, but its model did not take it for a question ({outcome}).")
    said = without_marker((await trial.wait_for("an answer in the thread", answer)).body or "")
    if outcome == "failed":
        raise Failed(said)
    if outcome is None:
        raise NotChecked(f"The App replied without asking a model: {said}")
    return "The App answered a question in a finding's thread."


async def tick(trial: SelftestTrial) -> str:
    trial.require("review")
    decision = await _decision_to_tick(trial)
    board = await trial.wait_for("the decision's comment", partial(_post, trial, re.escape(board_key(decision))))
    threaded = board.id in {each.id for each in await probes.thread_comments(trial.client, trial.scratch.number)}
    ticked = (board.body or "").replace("- [ ] **A.**", "- [x] **A.**", 1)
    await trial.conversation.edit(board.id, ticked, threaded=threaded)

    def dealt_with(ledger: Ledger) -> bool:
        return ledger.decision(decision.id) != decision and not ledger.outbox

    ledger = await trial.wait_for_ledger("the service to hear of the tick", dealt_with)
    choice = (ledger.decision(decision.id) or decision).choice
    if choice is None or (choice.letter, choice.act.who) != ("A", trial.login):
        raise Failed("The service heard of the tick, but did not record it as your choice.")
    return f"The tick was recorded as your choice, and the check is {await _shown_conclusion(trial, ledger)}."


async def push(trial: SelftestTrial) -> str:
    trial.require("review")
    await trial.scratch.commit_plan(fixed=True)
    return await _reviewed(trial)


async def merge(trial: SelftestTrial) -> str:
    trial.require("open")
    try:
        await trial.scratch.merge()
    except Rejected as refusal:
        raise NotChecked(f"The repository's rules may forbid this merge. {refusal}") from None
    await trial.wait_for_ledger("the service to hear of the merge", lambda ledger: not ledger.open)
    return "It was merged into the self-test's own branch, and the service closed its record."


async def start_thread(trial: SelftestTrial, body: str) -> PostedComment:
    scratch = trial.scratch
    conversation = trial.conversation
    return await conversation.thread(Post(body=body, commit=scratch.plan_commits[-1], path=scratch.plan_path))


async def summary(trial: SelftestTrial) -> PostedComment | None:
    return await _post(trial, SUMMARY)


async def _post(trial: SelftestTrial, key: str, *, threads_only: bool = False) -> PostedComment | None:
    """The App's first comment whose key matches this pattern."""
    comments = [*await trial.conversation.threaded(), *([] if threads_only else await trial.conversation.comments())]
    for comment in comments:
        marker = MARKER.match(comment.body or "")
        if comment.author == trial.identity.login and marker and re.fullmatch(key, marker[1]):
            return comment
    return None


async def _answer(trial: SelftestTrial, thread: int, question: int) -> PostedComment | None:
    comments = await probes.thread_comments(trial.client, trial.scratch.number)
    later = [each for each in comments if each.in_reply_to_id == thread and each.id > question]
    return next((each for each in later if each.author == trial.identity.login), None)


async def _check(trial: SelftestTrial) -> CheckRun | None:
    runs = await check_runs(trial.client, trial.scratch.plan_commits[-1], check_name=CHECK_NAME, filter="all")
    return max((run for run in runs if run.app == trial.identity.id), key=lambda run: run.id, default=None)


async def _delivery_trouble(trial: SelftestTrial) -> str:
    deliveries = await probes.deliveries_about(trial.app, trial.repo.id)
    newest = next((each for each in deliveries if each.event == "pull_request"), None)
    if newest is None:
        return "GitHub has logged no delivery of a pull request. Run `plan-panel doctor`."
    if 200 <= newest.status_code < 300:
        return "The service took the delivery. Read the worker's log."
    answer = f"HTTP {newest.status_code}" if newest.status_code else "no answer"
    return f"GitHub's delivery to the webhook URL got {answer}. Run `plan-panel doctor`."


async def _reviewed(trial: SelftestTrial) -> str:
    """Waits for the review of the newest commit, and for GitHub to show it."""
    path = trial.scratch.plan_path
    head = trial.scratch.plan_commits[-1]
    ledger = await trial.wait_for_ledger("the service to read the commit", lambda ledger: ledger.head == head)
    if _waits_to_be_asked(ledger.plans.get(path)) and not ledger.hold:
        await trial.conversation.comment(f"/panel {path}")

    def ended(ledger: Ledger) -> bool:
        return not ledger.runs and bool(ledger.hold or not _waits_to_be_asked(ledger.plans.get(path)))

    ledger = await trial.wait_for_ledger("the review to end", ended, models=True)
    plan = ledger.plans.get(path)
    if plan is None or not plan.reviewed:
        cause = ledger.hold or (plan.cause if plan else None)
        raise Failed(f"NOT REVIEWED ({cause.kind}). {cause.detail}" if cause else "NOT REVIEWED, with no cause.")
    conclusion = await _shown_conclusion(trial, ledger)
    await trial.wait_for("the summary comment", partial(summary, trial))
    await trial.wait_for_ledger("every comment to be posted", lambda ledger: not ledger.outbox)
    page = await trial.store.shown.page(ledger.address)
    if page.rejections:
        raise Failed("GitHub rejected a review or a comment. The worker's log has its answer.")
    findings = f"{len(plan.open_findings)} open of {len(plan.findings)}"
    return f"{gate.plan_verdict(ledger, plan)} (findings: {findings}). The check is {conclusion}."


def _waits_to_be_asked(plan: Plan | None) -> bool:
    """Whether config `paths` or `trigger` keeps the review from starting by itself."""
    return plan is None or (plan.cause is not None and plan.cause.lifted_by_asking)


async def _shown_conclusion(trial: SelftestTrial, ledger: Ledger) -> str:
    wanted = gate.conclusion(ledger)

    async def agrees() -> bool:
        run = await _check(trial)
        return run is not None and run.conclusion == wanted

    await trial.wait_for(f"the check to show `{wanted}`", agrees)
    return f"`{wanted}`"


async def _decision_to_tick(trial: SelftestTrial) -> Decision:
    ledger = await trial.wait_for_ledger("the service to be idle", lambda ledger: not ledger.runs, models=True)
    if not ledger.open_decisions:
        raise NotChecked("The models raised no decision this time, so there was no box to tick.")
    access = trial.access
    may_waive = access.permission == "admin" and trial.config.may_waive(trial.login, access.role_name, "admin")
    allowed = [decision for decision in ledger.open_decisions if may_waive or not decision.from_critical]
    if not allowed:
        raise NotChecked("Each decision arose from a critical, which you may not settle on your own pull request.")
    return allowed[0]
