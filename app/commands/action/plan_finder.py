"""Finds a pull request's plans, also those that only the memory knows to be plans."""

import asyncio
from dataclasses import replace

from app.commands.action.memory import Memory
from app.commands.review.cli.pull_plans import PullPlans, PullSource, read_plans
from app.ledger.plans import Plan
from app.plans import restore
from app.pulls.changed_plans import ChangedPlan, PlanReader
from app.pulls.following import is_same_document, likeliest_moves, read_moved


async def find_plans(source: PullSource, memory: Memory) -> PullPlans:
    ledger = memory.ledger
    # A broken config may no longer say what it called a plan.
    named = [plan.path for plan in ledger.known_files if plan.followed or source.setup.problem]
    with_includes = [plan.main_file for plan in ledger.files if len(plan.files) > 1]
    plans = await read_plans(source, named=named, known=with_includes)
    for plan in ledger.known_files:
        is_there = plan.main_file in plans.paths or any(each.path == plan.path for each in plans.changed)
        if not is_there:
            plans = await _follow_move(source, memory, plans, plan)
    return plans


async def _follow_move(source: PullSource, memory: Memory, plans: PullPlans, gone: Plan) -> PullPlans:
    """Looks for a plan that has left its path. A move shows as a new file, so it is recognised by its text."""
    text = memory.texts.get(gone.path, {}).get(gone.version)
    old = restore(gone.path, text, plans.setup.privacy) if text else None
    taken = {*memory.ledger.plans, *memory.ledger.shelved, *plans.moved_from}
    candidates = [each for each in plans.changed if each.path not in taken]
    reader = PlanReader(source.client, source.pull, plans.setup, source.settings.max_plan_kib, plans.files)
    if gone.blockers:  # only a blocker is worth following out of the plan paths
        candidates += await _outside_the_plan_paths(reader, plans, gone)
    for each in candidates:
        if each.version == gone.version or is_same_document(old, each.document):
            changed = plans.changed if each in plans.changed else [*plans.changed, each]
            moved_from = plans.moved_from | {each.path: gone.path}
            tree = plans.tree or (await reader.head()).tree
            return replace(plans, changed=changed, moved_from=moved_from, tree=tree, note="")
    return plans


async def _outside_the_plan_paths(reader: PlanReader, plans: PullPlans, gone: Plan) -> list[ChangedPlan]:
    is_plan = plans.setup.config.is_plan
    taken = plans.paths
    others = [
        each for each in plans.files if not (each.status == "removed" or each.path in taken or is_plan(each.path))
    ]
    return await asyncio.gather(*(read_moved(reader, gone, file) for file in likeliest_moves(gone, others)))
