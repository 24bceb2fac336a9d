"""Works out which reviews, threads and replies a ledger's changes call for, and adds them to its posts."""

from app.ledger.decisions import Decision
from app.ledger.findings import Finding
from app.ledger.ledger import Ledger
from app.ledger.plans import Plan
from app.ledger.posts import Post
from app.plans import Anchor
from app.publish.report import Report
from app.rendering.render import render

INLINE_WARNINGS = 3


def decision_key(decision: Decision, generation: int | None = None) -> str:
    return f"{decision.id}.{decision.generation if generation is None else generation}"


def decision_at(ledger: Ledger, key: str) -> Decision | None:
    """The decision that our post `key` asks, if it asks one."""
    return ledger.decision(key.partition(".")[0])


def board_text(ledger: Ledger, decision: Decision) -> str:
    return str(render("decisions", "board", decision, ledger.holds_the_merge(decision)))


def say(ledger: Ledger, key: str, body: str, *, thread: int | None = None, under: str = "") -> None:
    """A comment, once for each key. It goes in `thread`, or under our post `under`, where that is a thread."""
    threaded = thread is not None or (under in ledger.posts and ledger.posts[under].kind == "thread")
    kind = "reply" if threaded else "comment"
    ledger.posts.setdefault(
        key, Post.model_validate({"body": str(body), "kind": kind, "parent": under, "thread": thread})
    )


def catch_up(ledger: Ledger) -> None:
    if ledger.address.queue_commit:
        return
    _retire_old_boards(ledger)
    for plan in ledger.plans.values():
        for finding in plan.findings:
            _follow_thread(ledger, finding)
    ready = [plan for plan in ledger.plans.values() if not ledger.reviewing(plan)]
    findings = [
        (p, f) for p in ready for f in p.open_findings if f.id not in ledger.told and f.severity != "suggestion"
    ]
    paths = {None, *(plan.path for plan in ready)}
    decisions = [d for d in ledger.decisions if d.path in paths and _needs_board(ledger, d)]
    if findings or any(d.origin == "panel" and d.generation == 0 for d in decisions):
        _review(ledger, sorted(findings, key=lambda each: each[1].order), decisions)
    else:
        _boards(ledger, decisions, review="")


def _needs_board(ledger: Ledger, decision: Decision) -> bool:
    """A settled decision gets one only in place of a retired one, so that the choice can still be changed."""
    retired = any(decision_key(decision, earlier) in ledger.posts for earlier in range(decision.generation))
    return decision_key(decision) not in ledger.posts and (decision.open or (retired and not decision.lapsed))


def thread_at(ledger: Ledger, plan: Plan, anchor: Anchor | None, body: str, review: str) -> Post:
    inline = anchor is not None and plan.in_diff(anchor.line, anchor.end_line)
    lines = (anchor.line, anchor.end_line) if anchor and inline else None
    return Post(body=str(body), kind="thread", commit=ledger.head, path=plan.path, lines=lines, parent=review)


def _review(ledger: Ledger, findings: list[tuple[Plan, Finding]], decisions: list[Decision]) -> None:
    key, threads = f"review.{len(ledger.posts)}", {}
    warnings = 0
    for plan, finding in findings:
        ledger.told[finding.id] = finding.status
        anchor = finding.anchor
        if anchor is None or finding.displaced or not plan.in_diff(anchor.line, anchor.end_line):
            continue
        has_room = plan.terms.inline == "findings" and warnings < INLINE_WARNINGS
        if has_room or (finding.blocker and plan.terms.inline != "none"):
            warnings += not finding.blocker
            threads[finding.id] = thread_at(ledger, plan, anchor, render("findings", "thread", ledger, finding), key)
    body = render("findings", "review", Report(ledger), findings, list(threads), decisions)
    ledger.posts[key] = Post(body=str(body), kind="review", commit=ledger.head)
    ledger.posts |= threads
    _boards(ledger, decisions, review=key)


def _boards(ledger: Ledger, decisions: list[Decision], review: str) -> None:
    for decision in decisions:
        body = board_text(ledger, decision)
        plan = ledger.plans.get(decision.path or "")
        in_a_thread = plan is not None and plan.is_file and plan.terms.inline != "none"
        post = thread_at(ledger, plan, decision.anchor, body, review) if plan and in_a_thread else Post(body=body)
        ledger.posts[decision_key(decision)] = post


def _retire_old_boards(ledger: Ledger) -> None:
    for decision in ledger.decisions:
        for generation in range(decision.generation + decision.lapsed):
            key = decision_key(decision, generation)
            if key in ledger.posts and key not in ledger.told:
                ledger.told[key] = "retired"
                ledger.posts[key].body = str(render("decisions", "retired", decision))


def _follow_thread(ledger: Ledger, finding: Finding) -> None:
    if ledger.told.get(finding.id, finding.status) == finding.status:
        return
    ledger.told[finding.id] = finding.status
    if finding.id in ledger.posts:
        key = f"{finding.id}.{len(ledger.posts)}"
        say(ledger, key, render("findings", "update", ledger, finding), under=finding.id)
        ledger.posts[key].resolves = not finding.open
