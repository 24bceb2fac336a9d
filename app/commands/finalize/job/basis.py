"""Finds the plans that a pull request's code is checked against, and what is on record about them."""

import re
from collections.abc import Sequence
from dataclasses import replace

from app.commands.finalize.basis import MOST_PLANS, Basis, refuse_too_many_plans
from app.commands.finalize.slices import narrowed
from app.deliberation.panel import Refused
from app.github.errors import Missing
from app.github.pulls import changed_files, read_pull
from app.github.shapes import Pull
from app.github.trees import GitHubTree
from app.jobs.named_plans import paths_named
from app.jobs.plan_finder import read_document
from app.jobs.pull_context import PullContext
from app.ledger import lineage
from app.ledger.consultation import QUESTION
from app.ledger.finalizing import PlanReference
from app.ledger.ledger import Ledger
from app.ledger.plans import Plan
from app.plans import Document
from app.pulls.plan_tree import PlanTree

PULL_NAMED = re.compile(r"(?<![\w/&])#([1-9]\d{0,8})\b")


async def find_basis(pr: PullContext, pull: Pull, own: list[str], named: PlanReference) -> Basis:
    if named.pull:
        return narrowed(await _basis_of_pull(pr, named.pull, named.path), [named.path or ""])
    tree = await GitHubTree.at(pr.client, pull.head)
    paths = [named.path] if named.path else [*own, *await paths_named(pr, tree, pull.body or "")]
    if paths:
        return narrowed(await _with_record(pr, await _read_plans(pr, tree, paths)), paths)
    numbers = PULL_NAMED.findall((pull.body or "").replace(f"{pull.repo_url}/pull/", "#"))
    for number in list(dict.fromkeys(numbers))[:MOST_PLANS]:
        other = await pr.store.ledgers.find(pr.address.repo.id, number)
        if other and (other.files or other.opened_pulls):
            return await _basis_of_pull(pr, int(number), None)
    raise Refused("There is no plan here or in the description. Name one: `/finalize #PR` or `/finalize PATH`.")


async def _read_plans(pr: PullContext, tree: GitHubTree, paths: list[str]) -> list[Document]:
    plans = PlanTree(tree, await pr.setup(), pr.settings.max_plan_kib)
    distinct = list({plan.path if (plan := await plans.plan_at(path)) else path: None for path in paths})
    refuse_too_many_plans(len(distinct))  # before any is fetched
    return [await read_document(pr, tree, path) for path in distinct]


async def _basis_of_pull(pr: PullContext, number: int, path: str | None) -> Basis:
    """The plans of another pull request. Stored texts come first, since its branch may be long gone."""
    other = await pr.store.ledgers.find(pr.address.repo.id, str(number))
    if other and other.opened_pulls:  # an issue, whose plan went into a pull request
        basis = await _basis_of_pull(pr, other.opened_pulls[-1], path)
        answered = [d for d in other.decisions if d.origin == QUESTION and path is None]
        return replace(basis, decisions=[*basis.decisions, *answered])
    known = (other.files or list(other.plans.values())) if other else []
    plans = [plan for plan in known if path in (None, plan.path, *plan.paths)]
    kept = [await pr.earlier_text(plan.path, plan.version) for plan in plans[: MOST_PLANS + 1]]
    if other and plans and all(kept) and len(plans) <= MOST_PLANS:
        paths = {plan.path for plan in plans}
        # A consultation's decisions bind its whole work, and one spec may have nothing to do with them.
        decisions = [d for d in other.decisions if d.path in paths or (d.origin == QUESTION and path is None)]
        basis = await _with_record(pr, list(filter(None, kept)), [plan for plan in plans if not plan.is_file])
        return replace(basis, decisions=[*basis.decisions, *decisions])
    try:
        pull = await read_pull(pr.client, number)
        files = await changed_files(pr.client, number)
    except Missing:
        raise Refused(f"There is no pull request {number} in this repository.") from None
    config = (await pr.setup()).config
    found = [path] if path else [f.path for f in files if f.status != "removed" and config.is_plan(f.path)]
    if not found:
        raise Refused(f"Pull request {number} holds no plan. Name the file: `/finalize PATH`.")
    return await _with_record(pr, await _read_plans(pr, await GitHubTree.at(pr.client, pull.head), found))


async def _with_record(pr: PullContext, documents: list[Document], uncommitted: Sequence[Plan] = ()) -> Basis:
    """Adds what any pull request learnt of these texts, or of the last version that the panel read whole."""
    ledgers = pr.store.ledgers
    repo = pr.address.repo.id
    scratch = Ledger(address=pr.address)
    for document in documents:
        plan = scratch.plans[document.path] = Plan(path=document.path, version=document.digest)
        snapshots = list((await ledgers.snapshots(repo, document.digest)).values())
        read_whole = any(each.plan.reviewed and each.plan.baseline is None for each in snapshots)
        if not read_whole and (latest := await ledgers.latest_version(repo, document.path)):
            snapshots = [*(await ledgers.snapshots(repo, latest)).values(), *snapshots]
        lineage.inherit(scratch, plan, snapshots)
    return Basis(documents, [*scratch.plans.values(), *uncommitted], scratch.decisions)
