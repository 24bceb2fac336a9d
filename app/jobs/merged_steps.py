"""The other pull requests of a repository, as steps in the history of this one's plans."""

from collections.abc import Sequence

from app.deliberation.setup import Setup
from app.github.errors import Missing
from app.github.shapes import Pull
from app.jobs.merges import Merges
from app.jobs.pull_context import PullContext
from app.ledger.history import Step, weigh
from app.ledger.ledger import Ledger
from app.ledger.plans import Plan
from app.ledger.reviews import Terms
from app.plans import Unreadable
from app.pulls.changed_plans import PlanReader

MOST_CANDIDATES = 30


class MergedSteps:
    """Offers candidates from Redis alone. Only one that fits the text is worth a request, through `confirmed`."""

    def __init__(self, pr: PullContext, pull: Pull, setup: Setup, reader: PlanReader) -> None:
        self._pr = pr
        self._pull = pull
        self._config = setup.config
        self._reader = reader
        self._merges = Merges(pr)
        self._repo_id = pr.address.repo.id
        self._ledgers: dict[int, Ledger | None] = {}

    async def ending_at(self, version: str) -> list[tuple[Ledger, Plan]]:
        """The pull requests whose last text was this one, newest first."""
        numbers = await self._pr.store.ledgers.pulls_with_version(self._repo_id, version)
        return [(ledger, plan) for ledger, plan in await self._plans_of(numbers) if plan.version == version]

    async def at_paths(self, paths: Sequence[str]) -> list[tuple[Ledger, Plan]]:
        """The newest pull requests with a plan of one of these names, less those merged into this one's base."""
        numbers = list(await self._pr.store.ledgers.pulls_with_plan(self._repo_id, paths))
        in_base = {n for n, merge in (await self._merges.noted(numbers)).items() if merge.branch == self._pull.trunk}
        newest = sorted(set(numbers) - in_base, reverse=True)[:MOST_CANDIDATES]
        return [(ledger, plan) for ledger, plan in await self._plans_of(set(newest)) if plan.path in paths]

    async def _plans_of(self, numbers: set[int]) -> list[tuple[Ledger, Plan]]:
        others = sorted(numbers - {self._pull.number}, reverse=True)
        for number in others:
            if number not in self._ledgers:
                self._ledgers[number] = await self._pr.store.ledgers.find(self._repo_id, str(number))
        return [(ledger, plan) for number in others if (ledger := self._ledgers[number]) for plan in ledger.files]

    async def confirmed(self, ledger: Ledger, plan: Plan, terms: Terms) -> Step | None:
        """The step, if that text was merged into a gated branch."""
        merge = await self._merges.of(ledger.address.number)
        if merge is None or not self._config.covers_branch(merge.branch):
            return None
        if (ledger.head != merge.head or ledger.hold) and not await self._has_text(merge.head, plan):
            return None
        same_text = await self._pr.store.ledgers.snapshots(self._repo_id, plan.version)
        return weigh(ledger, ledger.snapshot(plan), terms, list(same_text.values()))

    async def _has_text(self, commit: str, plan: Plan) -> bool:
        """For a pull request whose last push the App never read."""
        try:
            merged = await (await self._reader.at(commit)).read_at(plan.path)
        except (Unreadable, Missing):
            return False
        return merged.substance_digest == await self._pr.archive.digests.get(plan.version)
