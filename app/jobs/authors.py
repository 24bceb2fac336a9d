"""Looks for a plan's authors in this pull request, and in the earlier ones that the App knows of."""

from app.github.errors import Missing
from app.github.pulls import read_pull
from app.github.shapes import Pull
from app.jobs.pull_state import PullState
from app.ledger.ledger import Ledger
from app.pulls.authors import BranchHistory, wrote_in


async def is_author(state: PullState, login: str) -> bool:
    """Whether they wrote a plan here, or in an earlier pull request that a waiver would follow the text into.

    This reads commits, so it costs requests.
    """
    pr = state.pr
    if await _wrote_in(state, state.pull, state.known, login):
        return True
    for number in sorted(state.earlier_pulls):
        if ledger := await pr.store.ledgers.find(pr.address.repo.id, str(number)):
            try:
                pull = await read_pull(pr.client, number)
            except Missing:
                continue
            if await _wrote_in(state, pull, ledger, login):
                return True
    return False


async def _wrote_in(state: PullState, pull: Pull, ledger: Ledger, login: str) -> bool:
    pr = state.pr
    history = BranchHistory(pr.client, await pr.setup(), pr.settings.max_plan_kib, pull.base, state.file_paths)
    return await wrote_in(pull, ledger, login, history)
