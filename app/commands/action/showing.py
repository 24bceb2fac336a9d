"""Shows a run's result: annotations, the job's summary, and the comment on the pull request."""

from dataclasses import dataclass, field

from app.commands.action.commands import RefusedCommand
from app.commands.action.memory import Memory
from app.commands.action.summary_comment import find_summary, post_summary
from app.commands.review.cli import actions
from app.commands.review.cli.pull_plans import why_waiting
from app.github.client import RepoClient
from app.github.conversation import written_comments
from app.github.errors import Denied, GitHubError
from app.github.writes import Conversation
from app.ledger import gate
from app.ledger.causes import Cause
from app.ledger.ledger import Ledger
from app.ledger.local_ledger import LocalLedger
from app.local import terminal
from app.local.results import PlanResult
from app.publish.report import Report
from app.publish.summary import Summary
from app.rendering.render import render

MOST_REFUSALS = 5


@dataclass
class ActionResult:
    """A run's ledger, and what people should know about the run itself."""

    ledger: Ledger
    refusals: list[RefusedCommand] = field(default_factory=list)
    memory_lost: bool = False
    run_by_a_fork: bool = False
    in_queue: bool = False

    @property
    def report(self) -> Report:
        return Report(self.ledger, in_action=True, offers_override=not (self.run_by_a_fork or self.in_queue))

    @property
    def status(self) -> int:
        """The job's exit status, which is the gate."""
        conclusion = gate.conclusion(self.ledger)
        if conclusion in gate.PASSING:
            return terminal.PASSED
        return terminal.FAILED if conclusion == "failure" else terminal.UNSETTLED

    @property
    def newest_refusals(self) -> list[RefusedCommand]:
        """Each reason once, so that a stranger cannot flood the summary."""
        return list({refusal.text: refusal for refusal in self.refusals}.values())[-MOST_REFUSALS:]


def show_in_job(result: ActionResult) -> None:
    report = result.report
    for plan in result.ledger.files:
        actions.annotate_plan(PlanResult(plan.path, LocalLedger(ledger=result.ledger), plan, gated=True))
    for cause, plans in report.causes:
        level = "error" if report.holds_up(plans) else "warning"
        actions.annotate(level, {"title": "Not reviewed"}, _reason(cause, result))
    print(f"Plan Panel: {actions.headline_of(report)}")
    actions.add_to_job_summary(f"{render('action', 'job_summary', result)}\n")


def _reason(cause: Cause, result: ActionResult) -> str:
    if cause.kind == "no_model" and not cause.detail:
        return str(render("action", "no_key", result.run_by_a_fork))
    if cause.lifted_by_asking or cause.kind == "maintainer":
        return f"{why_waiting(cause)} Re-run this job to review now."
    return cause.detail or str(render("causes", "short", cause))


async def show_on_pull(client: RepoClient, result: ActionResult, memory: Memory) -> None:
    """Keeps the summary comment, if the token may, and notes the time of showing. No failure here moves the gate."""
    number = result.ledger.address.number
    report = result.report
    try:
        # Read again: another run may have posted meanwhile, and the reply gives GitHub's time after the review.
        found = await find_summary(client, await written_comments(client, number))
        if found or report.worth_a_comment:
            text = render("action", "comment", result, Summary(report, links={}))
            await post_summary(Conversation(client, number), found, memory, str(text))
    except Denied:
        pass  # a read-only token, or a locked conversation: the job's summary has it all
    except GitHubError as error:
        actions.annotate("warning", {"title": "The summary comment is out of date"}, str(error))
        return  # people who answer that comment have not seen this result
    memory.note_shown(client.clock)
