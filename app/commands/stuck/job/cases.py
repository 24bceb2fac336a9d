"""The repository's last quorums, as a short index for later statements. The runs themselves are in the archive."""

from pydantic import TypeAdapter

from app.commands.stuck.sources import MOST_CASES, EarlierCase
from app.jobs.pull_context import PullContext
from app.ledger.decisions import Decision

CASES = TypeAdapter(dict[str, EarlierCase])
NOTE = "stuck-cases"


def case_name(pr: PullContext) -> str:
    return f"pull request {pr.address.number}"


async def earlier_cases(pr: PullContext) -> dict[str, EarlierCase]:
    """By the uid of each one's decision, oldest first."""
    return CASES.validate_json(await pr.archive.notes.get(NOTE) or "{}")


async def remember(pr: PullContext, decision: Decision) -> None:
    case = EarlierCase.of(case_name(pr), decision)
    case.chosen = (await pr.setup()).privacy(case.chosen)
    cases = await earlier_cases(pr) | {decision.uid: case}
    newest = dict(list(cases.items())[-MOST_CASES:])
    await pr.archive.notes.put(NOTE, CASES.dump_json(newest).decode())
