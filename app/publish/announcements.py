"""Compares a ledger's findings and decisions with what has been announced, and adds the posts that are due."""

from dataclasses import replace

from app.ledger.decisions import Decision
from app.ledger.findings import Finding
from app.ledger.ledger import Ledger
from app.ledger.plans import Plan
from app.ledger.posts import AnnouncedFinding, Post
from app.plans import Anchor
from app.publish import outbox
from app.publish.boards import board_key, board_text
from app.publish.offers import note_suggestion, suggestion_of
from app.publish.report import PlanFinding, Report
from app.rendering.render import render

MOST_INLINE_WARNINGS = 3


def announce_changes(ledger: Ledger) -> None:
    if ledger.address.queue_commit:
        return
    _retire_old_boards(ledger)
    for plan in ledger.plans.values():
        for finding in plan.findings:
            _announce_status(ledger, finding)

    ready = [plan for plan in ledger.plans.values() if not ledger.reviewing(plan)]
    findings = _new_findings(ledger, ready)
    paths = {None, *(plan.path for plan in ready)}
    decisions = [each for each in ledger.decisions if each.path in paths and _needs_board(ledger, each)]
    raised_by_a_review = any(each.origin == "panel" and each.generation == 0 for each in decisions)
    review = _add_review(ledger, findings, decisions) if findings or raised_by_a_review else ""
    for decision in decisions:
        _add_board(ledger, decision, review)


def finding_thread(ledger: Ledger, plan: Plan, finding: Finding, review: str = "") -> Post:
    """A finding's thread. With a suggestion, it stands on exactly the lines that the suggestion replaces."""
    anchor = None if finding.displaced else finding.anchor
    suggestion = suggestion_of(ledger, plan, finding)
    if anchor is None or suggestion is None:
        return _thread(ledger, plan, anchor, render("findings", "thread", ledger, finding), review)
    note_suggestion(ledger, suggestion.path, (suggestion.line, suggestion.end_line), suggestion.text)
    rivals = [each.id for each in plan.open_findings if each is not finding and suggestion.overlaps(each.suggestion)]
    body = render("findings", "thread", ledger, finding, suggestion, rivals)
    replaced = replace(anchor, file=suggestion.path, line=suggestion.line, end_line=suggestion.end_line)
    return _thread(ledger, plan, replaced, body, review)


def _thread(ledger: Ledger, plan: Plan, anchor: Anchor | None, body: str, review: str) -> Post:
    """A thread on the anchor's lines, or on the whole file if those are outside the diff."""
    lines = (anchor.line, anchor.end_line) if anchor and _on_the_diff(plan, anchor) else None
    return Post(
        body=str(body), kind="thread", commit=ledger.head, path=plan.file_of(anchor), lines=lines, parent=review
    )


def _on_the_diff(plan: Plan, anchor: Anchor) -> bool:
    return plan.in_diff(anchor.line, anchor.end_line, anchor.file)


def _new_findings(ledger: Ledger, plans: list[Plan]) -> list[PlanFinding]:
    """The open findings that have not been announced, worst first. Suggestions never are."""
    findings = [
        (plan, finding)
        for plan in plans
        for finding in plan.open_findings
        if finding.id not in ledger.announced.findings and finding.severity != "suggestion"
    ]
    return sorted(findings, key=lambda each: each[1].order)


def _add_review(ledger: Ledger, findings: list[PlanFinding], decisions: list[Decision]) -> str:
    """Add a review and its findings' threads. Returns its key, which names the first thing that it announces."""
    first = findings[0][1].id if findings else board_key(decisions[0])
    key = f"review.{first}"
    inline = _inline_findings(findings)
    inline_ids = [finding.id for _, finding in inline]
    threadless = [(plan, finding) for plan, finding in findings if finding.id not in inline_ids]
    body = render("findings", "review", Report(ledger), threadless)
    outbox.add(ledger, key, Post(body=str(body), kind="review", commit=ledger.head))
    for plan, finding in inline:
        outbox.add(ledger, finding.id, finding_thread(ledger, plan, finding, key))
    for _, finding in findings:
        announced = AnnouncedFinding(status=finding.status, has_thread=finding.id in inline_ids, review=key)
        ledger.announced.findings[finding.id] = announced
    return key


def _inline_findings(findings: list[PlanFinding]) -> list[PlanFinding]:
    """The findings that get a thread: the blockers and the first few others, as far as config `inline` allows."""
    inline = []
    warnings = 0
    for plan, finding in findings:
        anchor = finding.anchor
        on_the_diff = anchor and not finding.displaced and _on_the_diff(plan, anchor)
        if not on_the_diff or plan.terms.inline == "none":
            continue
        if finding.blocker:
            inline.append((plan, finding))
        elif plan.terms.inline == "findings" and warnings < MOST_INLINE_WARNINGS:
            inline.append((plan, finding))
            warnings += 1
    return inline


def _announce_status(ledger: Ledger, finding: Finding) -> None:
    """Reply in a finding's thread when it closes or opens again."""
    announced = ledger.announced.findings.get(finding.id)
    if announced is None or announced.status == finding.status:
        return
    announced.status = finding.status
    if announced.has_thread:
        announced.changes += 1
        body = str(render("findings", "update", ledger, finding))
        reply = Post(body=body, kind="reply", parent=finding.id, resolves=not finding.open)
        outbox.add(ledger, f"{finding.id}.{finding.status}.{announced.changes}", reply)


def _needs_board(ledger: Ledger, decision: Decision) -> bool:
    """An open decision needs one. A settled one needs one in place of a retired one, so that it can be changed."""
    boards = ledger.announced.boards
    if decision.lapsed or board_key(decision) in boards:
        return False
    had_one = any(board_key(decision, earlier) in boards for earlier in range(decision.generation))
    return decision.open or had_one


def _add_board(ledger: Ledger, decision: Decision, review: str) -> None:
    body = board_text(ledger, decision)
    plan = ledger.plans.get(decision.path or "")
    if plan and plan.is_file and plan.terms.inline != "none" and plan.takes_thread(plan.file_of(decision.anchor)):
        post = _thread(ledger, plan, decision.anchor, body, review)
    else:
        post = Post(body=body)
    outbox.add(ledger, board_key(decision), post)
    ledger.announced.boards[board_key(decision)] = "live"


def _retire_old_boards(ledger: Ledger) -> None:
    """Strike out each board that a newer one replaces, or whose decision has lapsed."""
    boards = ledger.announced.boards
    for decision in ledger.decisions:
        keys = [board_key(decision, earlier) for earlier in range(decision.generation)]
        if decision.lapsed:
            keys.append(board_key(decision))
        for key in keys:
            if boards.get(key) == "live":
                boards[key] = "retired"
                outbox.rewrite(ledger, key, render("decisions", "retired", decision))
