"""Moves the remembered ledger to the pull request as it is now."""

from app.commands.action.memory import Memory
from app.commands.review.case import ReviewOptions
from app.commands.review.cli.pull_plans import PullPlans, PullSource, in_pull
from app.commands.review.cli.subjects import Subject, move_ledger
from app.ledger import lineage
from app.ledger.local_ledger import LocalLedger
from app.ledger.plans import Plan
from app.pulls.changed_plans import ChangedPlan
from app.pulls.following import plans_before, take_up


async def sync_memory(memory: Memory, source: PullSource, plans: PullPlans, options: ReviewOptions) -> list[Subject]:
    """Returns the plans that could be reviewed. They share one ledger, so that an id means one thing."""
    ledger = memory.ledger
    ledger.head = source.pull.head
    ledger.url = source.pull.repo_url
    ledger.advisory = plans.setup.config.gate == "advisory"
    ledger.looked_in = plans.note
    ledger.hold = plans.hold
    if plans.hold:
        return []
    lineage.shelve_others(ledger, {each.path for each in plans.changed})
    subjects = []
    for each in plans.changed:
        plan = _plan_for(memory, each, plans)
        if each.document and plans.tree and not plans.setup.problem:
            own = LocalLedger(ledger=ledger, texts=memory.texts.get(each.path, {}))
            document = move_ledger(own, plans.setup, each.document, options, each.baseline)
            memory.texts[each.path] = own.texts
            subject = Subject(each.path, source.project, plans.setup, plans.tree, document, own, None)
            subjects.append(await in_pull(subject, source, plans, each))
        else:
            lineage.advance(ledger, plan, each.version)
            plan.terms = plans.setup.terms(*each.paths)
            plan.cause = plans.why_unread(each)
        plan.files = each.files
        plan.followed = each.followed
    return subjects


def _plan_for(memory: Memory, changed: ChangedPlan, plans: PullPlans) -> Plan:
    """The ledger's plan for these files, with the texts that it had under any other path."""
    moved_from = plans.moved_from.get(changed.path, "")
    before = plans_before(memory.ledger, changed, moved_from, {each.path for each in plans.changed})
    texts: dict[str, str] = {}
    for plan in before:
        texts |= memory.texts.pop(plan.path, {})
    memory.texts[changed.path] = texts
    return take_up(memory.ledger, changed, before, plans.setup.config)
