"""What is left to review in the merge queue.

A job there cannot read the pull request's cache. But a pull request joins the queue only after this job has passed on
its head, so only a plan that the merge has made different is unread.
"""

from dataclasses import replace

from app.commands.action.event import MergeGroup
from app.commands.review.cli.pull_plans import PullPlans, PullSource, read_plans
from app.pulls.merge_queue import as_queued
from app.rendering.render import render


def in_queue(source: PullSource, group: MergeGroup) -> PullSource:
    branch = group.base_ref.removeprefix("refs/heads/")
    return replace(source, pull=as_queued(source.pull, group.head_sha, group.base_sha, branch))


async def unread_plans(source: PullSource, queued: PullSource) -> PullPlans:
    """The plans that differ from the pull request's own, each as an edit to the text that passed there."""
    merged = await read_plans(queued, in_queue=True)
    if not (merged.changed or merged.hold):
        return merged
    proposed = await read_plans(source)
    note = str(render("action", "same_in_queue", source.pull.number))
    if proposed.hold:  # it can only have passed by an override, which covers all that it changes
        return replace(merged, changed=[], hold=None, note=note)
    passed = {each.path: each for each in proposed.changed}
    unread = []
    for plan in merged.changed:
        own = passed.get(plan.path)
        if own is None:
            unread.append(plan)
        elif own.version != plan.version:
            unread.append(replace(plan, baseline=own.document or plan.baseline))
    return replace(merged, changed=unread, note=note)
