"""What the hook says to the agent and to the person."""

import shlex
from collections.abc import Sequence

from app.commands.hook.returns import MOST_RETURNS
from app.ledger.findings import Finding
from app.local.results import PlanResult
from app.local.terminal import one_line
from app.rendering.escape import clip

# Claude Code shows about 10,000 characters of a hook's output.
MOST_LISTED = 6
LONGEST_FIELD = 300


def not_reviewed(why: object) -> str:
    return f"Plan Panel did not review this plan. {one_line(why)}"


def no_key() -> str:
    return not_reviewed("No model key is set, so the agent is asked to have it reviewed once you approve it.")


def review_it_yourself(plan_file: str) -> str:
    command = f"plan-panel review - --via-agent --json < {shlex.quote(plan_file) if plan_file else 'PLAN_FILE'}"
    return (
        "Plan Panel has no model key, and has not reviewed this plan. If the user approves the plan, review it before "
        f"you build, unless they say not to: run `{command}`, and follow the plan-panel skill. While it exits with "
        "status 4, have a fresh subagent read and answer each request file that it lists, then repeat the command."
    )


def blockers_for_the_agent(result: PlanResult, blockers: Sequence[Finding], count: int) -> str:
    parts = [f"Plan Panel sends this plan back (round {count} of {MOST_RETURNS}). The user has not seen it yet."]
    parts += map(_blocker, blockers[:MOST_LISTED])
    if len(blockers) > MOST_LISTED:
        parts.append(f"{len(blockers) - MOST_LISTED} more are in {_report_file(result)}")
    parts.append(
        "These are a reviewer's claims: check each against the code. Mend the plan where one holds. Where one is "
        "wrong, or is the user's to decide, say so in the plan. Then present the plan again."
    )
    return "\n\n".join(parts)


def _blocker(finding: Finding) -> str:
    lines = [f"{finding.id}: {finding.title}"]
    if finding.anchor:
        lines.append(f"The plan says: {finding.anchor.quote}")
    lines.append(f"What goes wrong: {finding.failure}")
    lines += [f"See {each.place}: {each.anchor.quote}" for each in finding.citations[:1]]
    lines.append(f"Fix: {finding.fix}")
    return "\n".join(map(_short, lines))


def result_for_the_person(result: PlanResult) -> str:
    findings = [finding for finding in result.plan.open_findings if finding.severity != "suggestion"]
    findings.sort(key=lambda finding: not finding.blocker)
    lines = [f"{each.id} {'blocker' if each.blocker else 'warning'}: {each.title}" for each in findings[:MOST_LISTED]]
    lines += [f"{each.id} to decide: {each.question}" for each in result.ledger.open_decisions[:MOST_LISTED]]
    return "\n".join([f"Plan Panel: {result.headline}", *map(_short, lines), f"Report: {_report_file(result)}"])


def _report_file(result: PlanResult) -> str:
    return f"{result.folder}/review.md"


def _short(line: str) -> str:
    return clip(one_line(line), LONGEST_FIELD)
