"""Moves the remembered ledger to the pull request as it is now."""

from app.commands.action.memory import Memory
from app.commands.review.case import ReviewOptions
from app.commands.review.cli.pull_plans import PullPlans, PullSource, in_pull
from app.commands.review.cli.subjects import Subject, move_ledger
from app.ledger import lineage, regrouping
from app.ledger.local_ledger import LocalLedger
from app.ledger.plans import Plan
from app.pulls.changed_plans import ChangedPlan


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
        plan = _plan_for(memory, each)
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
    return subjects


def _plan_for(memory: Memory, changed: ChangedPlan) -> Plan:
    """The ledger's plan at that path. One that is back after a deletion, or was only moved, keeps its record."""
    ledger = memory.ledger
    path = changed.path
    if path in ledger.plans:
        return ledger.plans[path]
    same_text = (plan for plan in ledger.shelved.values() if plan.version == changed.version)
    plan = ledger.shelved.get(path) or next(same_text, None) or Plan(path=path, version=changed.version)
    ledger.shelved.pop(plan.path, None)
    memory.texts[path] = memory.texts.pop(plan.path, {})
    regrouping.rename(ledger, plan, path)
    ledger.plans[path] = plan
    return plan
