"""plan-panel stats: what became of each role's findings."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass

from app.archive import Feedback
from app.cli.runs.sources import Sources, open_sources
from app.ledger.findings import Finding
from app.ledger.ledger import Ledger
from app.ledger.local_ledger import LocalLedger
from app.local.folders import LOCAL_LEDGER, read_artifact
from app.local.terminal import PASSED, print_json, print_table, say

COUNTED_RATINGS = ("useful", "wrong", "noise")
COUNTED_FATES = ("fixed", "dismissed", "withdrawn", "overridden")


@dataclass
class Score:
    raised: int = 0
    fixed: int = 0
    dismissed: int = 0
    withdrawn: int = 0
    overridden: int = 0
    useful: int = 0
    wrong: int = 0
    noise: int = 0
    cost_usd: float = 0


class Tally:
    def __init__(self) -> None:
        self._scores: defaultdict[str, Score] = defaultdict(Score)
        self._fates: dict[str, tuple[list[str], str]] = {}

    def add_ledger(self, ledger: Ledger) -> None:
        """A finding that several pull requests or runs carry counts once, as it ended in the last that closed it."""
        for plan in ledger.known_plans:
            for finding in plan.findings:
                self._add_finding(finding, "overridden" if finding.blocker and plan.overridden else finding.status)

    def _add_finding(self, finding: Finding, fate: str) -> None:
        if fate != "open" or finding.uid not in self._fates:
            self._fates[finding.uid] = finding.roles, fate

    def add_feedback(self, feedback: Iterable[Feedback]) -> None:
        for each in feedback:
            if each.rating in COUNTED_RATINGS:
                self._count(each.roles, each.rating)

    def _count(self, roles: Iterable[str], column: str) -> None:
        for role in roles:
            score = self._scores[role]
            setattr(score, column, getattr(score, column) + 1)

    def add_cost(self, role: str, usd: float) -> None:
        self._scores[role].cost_usd += usd

    def finish(self) -> dict[str, Score]:
        for roles, fate in self._fates.values():
            self._count(roles, "raised")
            if fate in COUNTED_FATES:
                self._count(roles, fate)
        return dict(sorted(self._scores.items(), key=lambda item: (-item[1].raised, -item[1].cost_usd, item[0])))


def _local_ledgers(sources: Sources) -> Iterator[Ledger]:
    for record, folder in sorted(sources.local_runs(), key=lambda run: run[0].started):
        if record.kind == "review" and (file := folder / LOCAL_LEDGER).is_file():
            yield read_artifact(LocalLedger, file).ledger


async def _scores(sources: Sources, repository: str | None) -> dict[str, Score]:
    tally = Tally()
    if store := sources.store:
        for repo_id in await sources.repositories(repository):
            async for ledger in store.ledgers.of_repository(repo_id):
                tally.add_ledger(ledger)
            tally.add_feedback(await store.archive(repo_id).feedback())
    if repository is None:
        for ledger in _local_ledgers(sources):
            tally.add_ledger(ledger)
    async for record, _ in sources.runs(repository):
        for call in record.calls:
            tally.add_cost(call.role, call.usd)
    return tally.finish()


async def stats(repository: str | None, as_json: bool) -> int:
    async with open_sources() as sources:
        scores = await _scores(sources, repository)
    if as_json:
        print_json({"roles": {role: asdict(score) for role, score in scores.items()}})
    elif scores:
        counts = [name for name in asdict(Score()) if name != "cost_usd"]
        rows = [(role, *(getattr(s, name) for name in counts), f"${s.cost_usd:.2f}") for role, s in scores.items()]
        print_table(("Role", *map(str.capitalize, counts), "Cost"), rows)
    else:
        say("No runs.")
    return PASSED
