"""/finalize. Once asked for, its check follows the pull request from push to push."""

import re
from collections.abc import Sequence
from dataclasses import replace

from app.deliberation.desk import Refused
from app.deliberation.finalize.checklist import Basis
from app.deliberation.finalize.diffs import LARGEST_FILE, Diff, patch_between, reason_to_skip
from app.deliberation.finalize.protocol import Audit, audit
from app.github.diffs import both_sides
from app.github.errors import Missing
from app.github.pulls import changed_files, check_runs, read_pull
from app.github.shapes import ChangedFile, Pull
from app.github.trees import Tree
from app.jobs.survey import read_document
from app.jobs.turn import Turn
from app.jobs.visit import Visit
from app.jobs.work import Work
from app.ledger import lineage
from app.ledger.consultation import QUESTION
from app.ledger.ledger import Ledger, Run
from app.ledger.plans import Plan
from app.ledger.posts import Check, Conclusion
from app.plans import Document, Unreadable
from app.words.render import render
from handlers.commands import Finalize

CHECK_NAME = "Plan Panel / finalize"
KIND = "finalize"
MOST_PLANS = 30
PULL_NAMED = re.compile(r"(?<![\w/&])#([1-9]\d{0,8})\b")
LONGEST_PATH = 300


async def ask(turn: Turn, command: Finalize) -> None:
    try:
        await _find_basis(turn.visit, turn.reading.pull, list(turn.reading.documents), command)
    except (Refused, Unreadable) as problem:
        return await turn.refuse(problem)

    def act(ledger: Ledger) -> str | None:
        if refusal := turn.start(ledger, KIND, {}):
            return refusal
        ledger.finalizing = command.model_dump_json()
        _set_check(ledger, None, "running")
        return None

    return await turn.commit(act)


async def rerun(turn: Turn) -> None:
    if asked := turn.visit.ledger.finalizing:
        await ask(turn, Finalize.model_validate_json(asked))


def _set_check(ledger: Ledger, conclusion: Conclusion | None, macro: str) -> None:
    title, _, report = str(render("finalize", macro)).partition("\n")
    ledger.side_checks[CHECK_NAME] = ledger.head, Check(conclusion=conclusion, title=title, report=report)


async def watch(visit: Visit) -> None:
    if _is_behind(visit.ledger):
        await visit.update(_catch_up)


def _is_behind(ledger: Ledger) -> bool:
    """The check is on an earlier commit, or in progress with no run to end it."""
    if CHECK_NAME not in ledger.side_checks:
        return False
    head, check = ledger.side_checks[CHECK_NAME]
    return head != ledger.head or (check.conclusion is None and all(run.kind != KIND for run in ledger.runs))


def _catch_up(ledger: Ledger) -> None:
    if not _is_behind(ledger):
        return
    if ledger.side_checks[CHECK_NAME][0] == ledger.head:
        _set_check(ledger, "action_required", "unfinished")
        return
    ledger.runs = [run for run in ledger.runs if run.kind != KIND]
    if ledger.paused_by or ledger.silent:
        _set_check(ledger, "action_required", "not_started")
    else:
        ledger.runs.append(Run(kind=KIND))
        _set_check(ledger, None, "running")


async def run(work: Work) -> None:
    visit, head = work.visit, work.ledger.head
    pull = await read_pull(visit.client, visit.address.number)
    files = await changed_files(visit.client, pull.number)
    # The list of files names no commit.
    if not head == pull.head == (await read_pull(visit.client, pull.number)).head:
        return await work.finish(lambda _: "stopped")
    if len(files) < pull.changed_files:
        raise Refused(
            f"GitHub lists only {len(files):,} of the {pull.changed_files:,} changed files. Split the change."
        )
    own = [plan.path for plan in work.ledger.files]
    basis = await _find_basis(visit, pull, own, Finalize.model_validate_json(work.ledger.finalizing))
    # What a plan says is no evidence of what the code does.
    plans = {*own, *(document.path for document in basis.documents)}
    diff = await _diff(visit, pull, [file for file in files if file.path not in plans])
    ours = (await visit.service.app.identity()).id
    runs = sorted(await check_runs(visit.client, head), key=lambda each: each.id)
    result = await audit(await work.desk(), basis, diff, {run.name: run.conclusion for run in runs if run.app != ours})
    amended = [file.path for file in files if file.path in result.plans and file.status != "added"]
    report = str(render("finalize", "report", result, amended, work.ledger.url, head))
    return await work.finish(lambda ledger: _record(work, ledger, result, report), {"finalize.md": report})


def _record(work: Work, ledger: Ledger, result: Audit, report: str) -> str:
    if ledger.head != work.ledger.head:
        return "stopped"
    conclusion: Conclusion = "success" if result.result == "SHIP" else "failure"
    title = str(render("finalize", "title", result))
    ledger.side_checks[CHECK_NAME] = ledger.head, Check(conclusion=conclusion, title=title, report=report)
    # A push that leaves the result as it was updates the last comment.
    last = next((post for key, post in reversed(ledger.posts.items()) if key.startswith(f"{KIND}.")), None)
    if last and not work.run.sender and last.body.partition(":")[0] == report.partition(":")[0]:
        last.body = report
    else:
        work.say(ledger, report, KIND)
    return result.result


async def _diff(visit: Visit, pull: Pull, files: Sequence[ChangedFile]) -> Diff:
    diff = Diff((await visit.setup()).privacy)
    for file in files:
        if why := reason_to_skip(file.path, file.previous_path or ""):
            diff.skipped[file.path] = why
        elif file.patch:
            diff.add(file.path, file.status, file.patch, file.previous_path)
        elif sides := await both_sides(visit.client, pull, file, LARGEST_FILE):
            diff.add(file.path, file.status, patch_between(*sides), file.previous_path)
        else:
            diff.skipped[file.path] = "too large"
    return diff


async def _find_basis(visit: Visit, pull: Pull, own: list[str], command: Finalize) -> Basis:
    if command.pull:
        return await _basis_of_pull(visit, command.pull, command.path)
    tree = await Tree.at(visit.client, pull.head)
    paths = [command.path] if command.path else [*own, *await _paths_named(visit, tree, pull.body or "")]
    if paths:
        return await _with_record(visit, await _read_plans(visit, tree, paths))
    named = PULL_NAMED.findall((pull.body or "").replace(f"{pull.repo_url}/pull/", "#"))
    for number in list(dict.fromkeys(named))[:MOST_PLANS]:
        other = await visit.store.ledgers.find(visit.address.repo.id, number)
        if other and other.files:
            return await _basis_of_pull(visit, int(number), None)
    raise Refused("There is no plan here or in the description. Name one: `/finalize #PR` or `/finalize PATH`.")


async def _paths_named(visit: Visit, tree: Tree, description: str) -> list[str]:
    """Also at the end of a link."""
    config = (await visit.setup()).config
    words = [word.rstrip(".").split("/") for word in re.findall(r"[\w./-]+", description) if len(word) < LONGEST_PATH]
    tails = ("/".join(parts[start:]) for parts in words for start in range(len(parts)))
    return [path for path in tails if path in tree.sizes and config.is_plan(path)]


async def _read_plans(visit: Visit, tree: Tree, paths: list[str]) -> list[Document]:
    if len(distinct := list(dict.fromkeys(paths))) > MOST_PLANS:
        raise Refused(f"That is {len(distinct)} plans, over the limit of {MOST_PLANS}. Name one: `/finalize PATH`.")
    return [await read_document(visit, tree, path) for path in distinct]


async def _basis_of_pull(visit: Visit, number: int, path: str | None) -> Basis:
    """From the store where it has the texts, since the branch may be long gone."""
    other = await visit.store.ledgers.find(visit.address.repo.id, str(number))
    plans = [each for each in (other.files or other.plans.values() if other else ()) if path in (None, each.path)]
    kept = [await visit.earlier_text(plan.path, plan.version) for plan in plans[: MOST_PLANS + 1]]
    if other and plans and all(kept) and len(plans) <= MOST_PLANS:
        paths = {plan.path for plan in plans}
        # A consultation's decisions bind its whole work, and one spec may have nothing to do with them.
        decisions = [d for d in other.decisions if d.path in paths or (d.origin == QUESTION and path is None)]
        basis = await _with_record(visit, list(filter(None, kept)), [plan for plan in plans if not plan.is_file])
        return replace(basis, decisions=[*basis.decisions, *decisions])
    try:
        pull, files = await read_pull(visit.client, number), await changed_files(visit.client, number)
    except Missing:
        raise Refused(f"There is no pull request {number} in this repository.") from None
    config = (await visit.setup()).config
    found = [path] if path else [f.path for f in files if f.status != "removed" and config.is_plan(f.path)]
    if not found:
        raise Refused(f"Pull request {number} holds no plan. Name the file: `/finalize PATH`.")
    return await _with_record(visit, await _read_plans(visit, await Tree.at(visit.client, pull.head), found))


async def _with_record(visit: Visit, documents: list[Document], loose: Sequence[Plan] = ()) -> Basis:
    """Adds what any pull request learnt of these texts, or of the last version that the panel read whole."""
    ledgers, repo, scratch = visit.store.ledgers, visit.address.repo.id, Ledger(address=visit.address)
    for document in documents:
        plan = scratch.plans[document.path] = Plan(path=document.path, version=document.digest)
        snapshots = list((await ledgers.snapshots(repo, document.digest)).values())
        read_whole = any(each.plan.reviewed and each.plan.baseline is None for each in snapshots)
        if not read_whole and (latest := await ledgers.latest_version(repo, document.path)):
            snapshots = [*(await ledgers.snapshots(repo, latest)).values(), *snapshots]
        lineage.inherit(scratch, plan, snapshots)
    plans = [*scratch.plans.values(), *loose]
    done = [finding for plan in plans for finding in plan.definition_of_done]
    return Basis(documents, done, scratch.decisions, reviewed=any(plan.review or plan.findings for plan in plans))
