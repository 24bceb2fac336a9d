"""A review's result for a terminal, and for a program."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rich.padding import Padding

from app.archive import RunRecord
from app.ledger import gate
from app.ledger.findings import Finding
from app.ledger.gate import Verdict
from app.ledger.ledger import Ledger
from app.ledger.local_ledger import LocalLedger
from app.ledger.plans import Plan
from app.local import terminal
from app.local.decisions import show_decision
from app.local.terminal import one_line, plain, say
from app.publish.report import Report
from app.rendering.render import render

COLOURS: dict[str, str] = {Verdict.PASS: "green", Verdict.FAIL: "red"}


@dataclass(frozen=True)
class Result:
    name: str
    local_ledger: LocalLedger
    plan: Plan
    record: RunRecord
    folder: Path
    failure: str

    @property
    def ledger(self) -> Ledger:
        return self.local_ledger.ledger

    @property
    def verdict(self) -> Verdict:
        return gate.plan_verdict(self.ledger, self.plan)

    @property
    def headline(self) -> str:
        """What the App's check would have for a title."""
        return Report(self.ledger).title


def exit_status(results: Sequence[Result]) -> int:
    verdict = gate.worst(result.verdict for result in results)
    if verdict == Verdict.FAIL:
        return terminal.FAILED
    unsettled = any(result.failure or gate.held_by_decision(result.ledger, result.plan) for result in results)
    return terminal.UNSETTLED if unsettled or verdict not in (Verdict.PASS, Verdict.NEEDS_WORK) else terminal.PASSED


def finding_json(finding: Finding) -> dict[str, object]:
    anchor = finding.anchor
    sources = [{"path": each.path, "quote": each.anchor.quote, "line": each.anchor.line} for each in finding.citations]
    placed = None if finding.displaced else anchor
    return {
        **finding.model_dump(include={"id", "severity", "kind", "title", "failure", "fix", "roles", "status"}),
        "blocker": finding.blocker,
        "waiver": finding.waiver and finding.waiver.model_dump(include={"who", "why"}),
        "quote": anchor and anchor.quote,
        "line": placed and placed.line,
        "end_line": placed and placed.end_line,
        "source": sources[0] if sources else None,
        "sources": sources,
        "missing": finding.missing or None,
    }


def results_json(results: Sequence[Result]) -> dict[str, object]:
    shown = {"mode", "seats", "summary", "confidence", "questions", "conflicts", "gaps", "consensus"}
    shown |= {"read", "unread", "code", "idle_patterns"}
    plans = [
        {
            "path": result.name,
            "verdict": result.verdict,
            "headline": result.headline,
            "findings": [finding_json(finding) for finding in result.plan.open_findings],
            "closed": [finding_json(finding) for finding in result.plan.findings if not finding.open],
            "decisions": [
                decision.model_dump(mode="json", include={"id", "question", "options", "recommended", "priority"})
                for decision in result.ledger.open_decisions
            ],
            "review": result.plan.review.model_dump(include=shown)
            if result.plan.review and result.plan.reviewed
            else None,
            "error": result.failure or None,
            "folder": str(result.folder),
        }
        for result in results
    ]
    cost = round(sum(result.record.cost_usd for result in results), 6)
    return {"verdict": gate.worst(result.verdict for result in results), "plans": plans, "cost_usd": cost}


def show_finding(name: str, finding: Finding) -> None:
    out, anchor = terminal.console(), finding.anchor
    style = "bold red" if finding.blocker else "bold yellow" if finding.severity != "suggestion" else "bold"
    out.print(
        plain(f"\n{finding.id} {render('findings', 'label', finding)}: ", style)
        + plain(one_line(finding.title), "bold")
    )
    place = f"{name}:{anchor.line}" if anchor and not finding.displaced else name
    lines = [
        (f"{place} · {', '.join(finding.roles)}", "dim"),
        (f"> {anchor.quote}" if anchor else "", "italic"),
        (finding.failure, ""),
    ]
    lines += [(f"{each.path}:{each.anchor.line}: {each.anchor.quote}", "cyan") for each in finding.citations]
    if finding.missing:
        lines.append((f"A search of the repository did not find {finding.missing}.", "cyan"))
    for text, style in [*lines, (f"Fix: {finding.fix}", "")]:
        if text and out.is_terminal:
            out.print(Padding(plain(one_line(text), style), (0, 0, 0, 3), expand=False))
        elif text:
            say(f"   {one_line(text)}")


def show_result(result: Result, *, with_decisions: bool) -> None:
    out, plan, report = terminal.console(), result.plan, Report(result.ledger)
    review = plan.review if plan.reviewed else None
    details = render("headline", "details", report)
    label = plain(report.label, f"bold {COLOURS.get(report.label, 'yellow')}")
    out.print(label + plain(f" {result.name} · {details}" if details else f" {result.name}", "bold"))
    if review and review.summary and not report.waived:  # the summary was written before the waiver
        say(one_line(review.summary))
    for question in review.questions if review and review.uncertain else ():
        say(f"  ? {one_line(question)}")
    for finding in plan.open_findings:
        show_finding(result.name, finding)
    for decision in result.ledger.open_decisions if with_decisions else ():
        show_decision(decision)
    say()
    for note in _notes(result, report):
        say(one_line(note), "dim")


def _notes(result: Result, report: Report) -> list[str]:
    plan, record, review = result.plan, result.record, result.plan.review
    notes = [f"{f.id} {f.status}: {f.title}" for f in plan.findings if f.closed_in == record.id]
    notes += [f"{f.id} {f.status} by {f.waiver.who}: {f.title} ({f.waiver.why})" for f in plan.findings if f.waiver]
    notes += [render("findings", "kept_open", finding) for finding in plan.open_findings if finding.kept_open]
    if report.code_check:
        notes.append(render("coverage", "checked", report.code_check))
    if report.idle_patterns:
        notes.append(f"No file matches {', '.join(report.idle_patterns)}. Check the config.")
    if report.at_ceiling:
        notes.append("The design stands. What remains is for the code: check it later with `plan-panel finalize`.")
    if review and plan.reviewed:
        notes += [f"Conflict: {conflict.issue} {conflict.resolution}" for conflict in review.conflicts]
        notes += [f"Gap: {gap}" for gap in review.gaps]
        listed = [("Also read", review.read), ("Not read", review.unread), ("Roles", list(review.seats))]
        if consensus := review.consensus:
            notes += [f"Disputed by {vendor}: {title}. {reason}" for title, vendor, reason in consensus.disputed]
            listed += [("Vendors", consensus.vendors), ("Missing vendors", consensus.missing)]
        notes += [f"{name}: {', '.join(items)}" for name, items in listed if items]
        if review.run != record.id and not result.failure:
            notes.append("Unchanged since the last review; --force buys a new one.")
        elif review.trivial:
            notes.append("This looked simple, so the lite panel read it; --force seats the full one.")
    withheld = f"{plan.withheld_lines} withheld lines · " if plan.withheld_lines else ""
    return [*notes, f"{withheld}{terminal.cost_line(record, result.folder)}"]
