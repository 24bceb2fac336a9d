"""Prints a review's result in a terminal."""

from rich.padding import Padding

from app.ledger.decisions import OWN_ANSWER, Choice, Decision
from app.ledger.findings import Finding
from app.ledger.gate import Verdict
from app.ledger.reviews import Review
from app.local import terminal
from app.local.decisions import show_decision
from app.local.quotes import show_citations
from app.local.results import DisputeResult, PlanResult
from app.local.terminal import one_line, plain, say
from app.publish.report import Report
from app.rendering.render import render

COLOURS: dict[str, str] = {Verdict.PASS: "green", Verdict.FAIL: "red"}
ENDINGS = {"withdrawn": "withdrawn after a dispute", "gone": "no longer applies"}
RULINGS = {"withdrawn": "is withdrawn", "stands": "stands", "not heard": "got no second look"}


def show_result(result: PlanResult, *, with_decisions: bool) -> None:
    plan = result.plan
    report = Report(result.ledger)
    if plan.ruled_out:
        say(one_line(f"PASS {result.name} · does not read like a plan, so it was not reviewed"), "bold green")
        say("Add --now to review it anyway.", "dim")
        return
    _show_headline(result.name, report)
    if result.record is None and not plan.open_findings:
        return
    if plan.review and plan.reviewed:
        _show_summary(plan.review, report)
    for dispute in result.disputes:
        _show_dispute(dispute)
    for finding in plan.open_findings:
        show_finding(result.file_of(finding.anchor), finding)
    if with_decisions:
        for decision in result.ledger.open_decisions:
            show_decision(decision)
            say(f"  To choose, review it again with --decide '{decision.id} LETTER'.", "dim")
    say()
    for note in [*_closed_notes(result), *_review_notes(result, report), *_run_notes(result)]:
        say(one_line(note), "dim")


def show_finding(name: str, finding: Finding) -> None:
    label = plain(f"\n{finding.id} {render('findings', 'label', finding)}: ", _style_of(finding))
    terminal.console().print(label + plain(one_line(finding.title), "bold"))
    anchor = finding.anchor
    place = f"{name}:{anchor.line}" if anchor and not finding.displaced else name
    _indented(f"{place} · {', '.join(finding.roles)}", "dim")
    if anchor:
        _indented(f"> {anchor.quote}", "italic")
    if finding.failure:
        _indented(finding.failure)
    for citation in finding.citations:
        _indented(f"{citation.place}: {citation.anchor.quote}", "cyan")
    if finding.missing:
        _indented(f"A search of the repository did not find {finding.missing}.", "cyan")
    _indented(f"Fix: {finding.fix}")


def _style_of(finding: Finding) -> str:
    if finding.blocker:
        return "bold red"
    return "bold" if finding.severity == "suggestion" else "bold yellow"


def _indented(text: str, style: str = "") -> None:
    """In a terminal the text wraps within its indent. In a pipe it stays on one line."""
    out = terminal.console()
    if out.is_terminal:
        out.print(Padding(plain(one_line(text), style), (0, 0, 0, 3), expand=False))
    else:
        say(f"   {one_line(text)}")


def _show_headline(name: str, report: Report) -> None:
    label = plain(report.label, f"bold {COLOURS.get(report.label, 'yellow')}")
    details = render("headline", "details", report)
    terminal.console().print(label + plain(f" {name} · {details}" if details else f" {name}", "bold"))


def _show_summary(review: Review, report: Report) -> None:
    if review.proposal:
        say(one_line(f"What it proposes: {review.proposal}"), "dim")
    if review.summary and not report.waived:  # the summary was written before the waiver
        say(one_line(review.summary))
    if review.uncertain:
        for question in review.questions:
            say(f"  ? {one_line(question)}")


def _show_dispute(dispute: DisputeResult) -> None:
    say(f"\n{dispute.finding} {RULINGS[dispute.ruling]}.", "bold")
    _indented(dispute.reason)
    show_citations(dispute.citations)


def _closed_notes(result: PlanResult) -> list[str]:
    """What this run closed, and what people have set aside or decided."""
    notes = []
    for finding in result.plan.findings:
        ending = ENDINGS.get(finding.status, finding.status)
        if finding.waiver:
            notes.append(f"{finding.id} {ending} by {finding.waiver.who}: {finding.title} ({finding.waiver.why})")
        elif result.record and finding.closed_in == result.record.id:
            notes.append(f"{finding.id} {ending}: {finding.title}")
    for decision, choice in result.choices:
        notes += _choice_notes(result, decision, choice)
    return notes + [render("findings", "kept_open", each) for each in result.plan.open_findings if each.kept_open]


def _choice_notes(result: PlanResult, decision: Decision, choice: Choice) -> list[str]:
    answer = choice.text if choice.letter == OWN_ANSWER else f"{choice.letter}. {choice.text}"
    notes = [f"{decision.id} decided by {choice.act.who}: {decision.question} {answer}"]
    edit = decision.chosen_edit
    if edit and choice.act.version == result.plan.version:
        change = f"to “{edit.replacement}”" if edit.replacement else "by removing it"
        notes.append(f"To follow {decision.id}, change “{edit.quote}” {change}.")
    return notes


def _review_notes(result: PlanResult, report: Report) -> list[str]:
    """What the review looked at, and what else it had to say."""
    notes: list[str] = []
    if report.code_check:
        notes.append(render("coverage", "checked", report.code_check))
    notes += [f"Diagram not read: {path} ({why})." for path, why in report.unread_diagrams.items()]
    if report.idle_patterns:
        notes.append(f"No file matches {', '.join(report.idle_patterns)}. Check the config.")
    if report.at_ceiling:
        notes.append("The design stands. The rest is up to the code: check that with `plan-panel finalize`.")
    review = result.plan.review
    if review is None or not result.plan.reviewed:
        return notes
    notes += [f"Reviewers disagreed: {conflict.issue} {conflict.resolution}" for conflict in review.conflicts]
    notes += [f"Not covered: {gap}" for gap in review.gaps]
    files = [result.plan.short_name(file.path) for file in result.plan.files]
    lists = {"Files": files, "Also read": review.read, "Not read": review.unread, "Roles": list(review.seats)}
    if consensus := review.consensus:
        notes += [f"Disputed by {vendor}: {title}. {reason}" for title, vendor, reason in consensus.disputed]
        lists |= {"Vendors": consensus.vendors, "Missing vendors": consensus.missing}
    return notes + [f"{name}: {', '.join(items)}" for name, items in lists.items() if items]


def _run_notes(result: PlanResult) -> list[str]:
    """Whether this run bought a review, what it cost, and where it is kept."""
    plan = result.plan
    if result.record is None or result.folder is None:
        return []
    notes = []
    if plan.review and plan.reviewed:
        if plan.review.run != result.record.id and not result.failure:
            whose = ", which your coding agent answered" if result.reviewed_by_agent else ""
            notes.append(f"Unchanged since the last review{whose}; add --force for a fresh one.")
        elif plan.review.trivial:
            notes.append("This looked simple, so it got a light review; add --force for a full one.")
    withheld = f"{render('coverage', 'withheld', plan.withheld_lines)} · " if plan.withheld_lines else ""
    return [*notes, f"{withheld}{terminal.cost_line(result.record, result.folder)}"]
