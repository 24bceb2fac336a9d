"""Checks of what Plan Panel assumes of GitHub."""

from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from app.cli.selftest import steps
from app.cli.selftest.results import Failed, NotChecked
from app.cli.selftest.scratch import LARGE_FILE_BYTES
from app.cli.selftest.trial import SelftestTrial
from app.code.copies import Copies
from app.github import probes
from app.github.errors import Denied
from app.github.issues import branch_tip
from app.github.pulls import check_runs, merge_base
from app.github.remote import NoCode, fetch_code
from app.github.writes import Conversation
from app.pulls.merge_queue import QUEUE_BRANCH
from app.rendering.render import render

PROBE_CHECK = "Plan Panel self-test"
FETCH_MB = 5000


def _own_commit(trial: SelftestTrial) -> str:
    """The plan's first commit. After the push, no branch points at it."""
    if not trial.scratch.plan_commits:
        raise NotChecked("No commit was made.")
    return trial.scratch.plan_commits[0]


async def newest_check_wins(trial: SelftestTrial) -> str:
    commit = _own_commit(trial)
    await probes.add_finished_check(trial.client, PROBE_CHECK, commit, "The older run")
    newer = await probes.add_finished_check(trial.client, PROBE_CHECK, commit, "The newer run")

    async def only_the_newer() -> bool:
        return [run.id for run in await check_runs(trial.client, commit, check_name=PROBE_CHECK)] == [newer]

    await trial.wait_for("GitHub to list only the newer of two runs as the latest", only_the_newer)
    return "Of two runs, GitHub lists only the newer as the latest."


async def finished_check_updates(trial: SelftestTrial) -> str:
    run = await probes.add_finished_check(trial.client, f"{PROBE_CHECK} (reworded)", _own_commit(trial), "Before")
    await probes.reword_check(trial.client, run, "After")

    async def reworded() -> bool:
        return (await probes.read_check(trial.client, run)).summary == "After"

    await trial.wait_for("a finished run to show its new text", reworded)
    return "A finished run took a new text."


async def _edit(trial: SelftestTrial) -> tuple[str, dict[str, Any]]:
    """Edits the App's summary as the person, once. Returns its earlier text, and the event from GitHub's log."""
    if trial.edit:
        return trial.edit
    comment = await steps.summary(trial)
    if comment is None:
        raise NotChecked("The App posted no comment to edit.")
    before = comment.body or ""
    addition = str(render("selftest", "edit"))
    seen = {each.id for each in await probes.deliveries_about(trial.app, trial.repo.id)}
    await trial.conversation.edit(comment.id, f"{before}\n\n{addition}", threaded=False)

    async def event() -> dict[str, Any] | None:
        for delivery in await probes.deliveries_about(trial.app, trial.repo.id):
            if delivery.id not in seen and (delivery.event, delivery.action) == ("issue_comment", "edited"):
                payload = await probes.payload_of(trial.app, delivery)
                seen.add(delivery.id)
                if payload["comment"]["id"] == comment.id and addition in payload["comment"]["body"]:
                    return payload
        return None

    try:
        trial.edit = before, await trial.wait_for("the edit to appear in GitHub's log of deliveries", event)
    except Failed as failure:
        raise NotChecked(str(failure)) from None
    return trial.edit


async def edit_names_editor(trial: SelftestTrial) -> str:
    _before, event = await _edit(trial)
    sender = event["sender"]["login"]
    if sender != trial.login:
        named = "the App" if sender == trial.identity.login else "someone else"
        raise Failed(f"You edited the App's comment, and the event names {named} as its sender.")
    return "You edited the App's comment, and the event names you."


async def edit_has_earlier_text(trial: SelftestTrial) -> str:
    before, event = await _edit(trial)
    earlier = ((event.get("changes") or {}).get("body") or {}).get("from")
    if earlier != before:
        raise Failed(f"The event holds {'another' if earlier else 'no'} earlier text.")
    return "The event holds the earlier text, letter for letter."


async def resolving_needs_contents(trial: SelftestTrial) -> str:
    number = trial.scratch.number
    thread = await steps.start_thread(trial, str(render("selftest", "own_thread")))
    granted = (await trial.client.credentials(False)).permissions.get("contents") == "write"
    situation = f"{'With' if granted else 'Without'} `contents: write`"
    try:
        await Conversation(trial.client, number).resolve({thread.id})
    except Denied:
        if granted:
            raise Failed(f"{situation}, the App was still refused.") from None
        return f"{situation}, the App was refused."
    if not await probes.is_resolved(trial.client, number, thread.id):
        raise Failed(f"{situation}, the App was not refused, but the thread stayed open.")
    if not granted:
        raise Failed(f"{situation}, the App resolved a thread. That does no harm, but Plan Panel does not try it.")
    return f"{situation}, the App resolved a thread."


async def comparison_names_merge_base(trial: SelftestTrial) -> str:
    head = _own_commit(trial)
    if await merge_base(trial.client, trial.scratch.base_commit, head) != trial.scratch.base_commit:
        raise Failed("The second page names another commit as the merge base.")
    return "The second page has no commits, and names the merge base."


async def head_is_default_branch(trial: SelftestTrial) -> str:
    tip = await branch_tip(trial.client, trial.repo.default_branch)
    if await probes.root_entries(trial.client, "HEAD") != await probes.root_entries(trial.client, tip):
        raise Failed("The tree at `HEAD` is not the default branch's.")
    return "The tree at `HEAD` is the default branch's."


async def _fetched_sizes(trial: SelftestTrial, commit: str) -> dict[str, int]:
    """Fetches as a worker does, into an empty folder, and returns the size of each file."""
    with TemporaryDirectory() as folder:
        try:
            tree = await fetch_code(Copies(Path(folder), FETCH_MB), str(trial.repo.id), trial.client, commit)
        except NoCode as error:
            raise Failed(str(error)) from None
        with closing(tree):
            return dict(tree.sizes)


async def fetch_by_hash(trial: SelftestTrial) -> str:
    sizes = await _fetched_sizes(trial, _own_commit(trial))
    if trial.scratch.plan_path not in sizes:
        raise Failed("The fetched commit lacks the plan.")
    if sizes[trial.scratch.large_file] == LARGE_FILE_BYTES:  # the true size is known only of a file that was sent
        raise Failed("GitHub ignored the filter on size, and sent the large file.")
    return "The commit came by its hash, without the large file."


async def fork_commits(trial: SelftestTrial) -> str:
    pull = next((each for each in await probes.latest_pulls(trial.client) if each.from_fork), None)
    if pull is None:
        raise NotChecked("No recent pull request here comes from a fork. Open one, and run this again.")
    await probes.root_entries(trial.client, pull.head)
    await _fetched_sizes(trial, pull.head)
    return "The head of a fork's pull request was read and fetched through this repository."


async def agent_names_requester(trial: SelftestTrial) -> str:
    pulls = await probes.latest_pulls(trial.client)
    pull = next((each for each in pulls if each.by_bot and "copilot" in each.author.lower()), None)
    if pull is None:
        raise NotChecked("No recent pull request here is Copilot's. Ask it for one, and run this again.")
    if not pull.requesters:
        raise Failed("Copilot's newest pull request is assigned to no person, and its description names none.")
    return "Copilot's newest pull request names a person."


async def merge_queue(trial: SelftestTrial) -> str:
    deliveries = await probes.deliveries_about(trial.app, trial.repo.id)
    queued = next(
        (each for each in deliveries if (each.event, each.action) == ("merge_group", "checks_requested")), None
    )
    if queued is None:
        raise NotChecked("No recent delivery is from this repository's merge queue. Use it, and run this again.")
    group = (await probes.payload_of(trial.app, queued))["merge_group"]
    if not QUEUE_BRANCH.search(group["head_ref"]):
        raise Failed("The queue's branch does not end with `pr-NUMBER-HASH`.")
    await _fetched_sizes(trial, group["head_sha"])
    return "The queue's branch names its pull request, and its commit was fetched."


async def enterprise_server(trial: SelftestTrial) -> str:
    if not trial.client.api_url.endswith("/api/v3"):
        raise NotChecked("This GitHub is not an Enterprise Server.")
    trial.require("open")
    trial.require("fetch-by-hash")
    return "REST, GraphQL and git each answered at their address."
