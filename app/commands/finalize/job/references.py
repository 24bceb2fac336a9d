"""Which reviewed plans a pull request refers to. Only the store is asked, so a false lead costs no request."""

import re

from app.ledger.finalizing import PlanReference
from app.ledger.plans import Plan
from app.store.ledgers import Ledgers
from handlers.references import WrittenReferences


async def plans_referred_to(ledgers: Ledgers, repo_id: int, references: WrittenReferences) -> list[PlanReference]:
    """The most exact come first. A path alone may turn out not to be on the branch."""
    reviewed = await ledgers.reviewed_paths(repo_id) if references.paths or references.serials else []
    paths = [path for written in references.paths for path in _paths_meant(written, reviewed)]
    paths += [path for serial in references.serials for path in _paths_numbered(*serial, reviewed)]
    found = []
    for number in references.numbers:
        if plans := await _reviewed_plans(ledgers, repo_id, number):
            own = {path for plan in plans for path in (plan.path, *plan.paths)}
            named = own.intersection(paths)  # one slice of the work, if just one is named
            found.append(PlanReference(pull=number, path=named.pop() if len(named) == 1 else None))
    for path in dict.fromkeys(paths):
        found.append(PlanReference(path=path))
        if proposer := await _open_pull_with(ledgers, repo_id, path):
            found.append(PlanReference(pull=proposer, path=path))
    return found


def _paths_meant(written: str, reviewed: list[str]) -> list[str]:
    """The plan, or the file within a plan's folder, that ends a link. Else the one plan that has such a name."""
    for plan in sorted(reviewed, key=len, reverse=True):
        _, found, rest = f"/{written}/".partition(f"/{plan}/")
        if found:
            return [f"{plan}/{rest}".rstrip("/")]
    namesakes = [plan for plan in reviewed if plan.endswith(f"/{written}")]
    is_telling = "/" in written or re.search(r"\d|-", written)  # "design.md" could be anything
    return namesakes if len(namesakes) == 1 and is_telling else []


def _paths_numbered(kind: str, number: int, reviewed: list[str]) -> list[str]:
    """The one plan that "RFC 12" means: `docs/rfc/0012-refunds.md` or `docs/rfc-12.md`."""
    pattern = re.compile(rf"(?:^|/){kind}s?(?:/(?:[^/]+/)?|[_-]?)0*{number}(?!\d|-\d\d-)[^/]*$", re.I)
    matching = list(filter(pattern.search, reviewed))
    return matching if len(matching) == 1 else []


async def _reviewed_plans(ledgers: Ledgers, repo_id: int, number: int) -> list[Plan]:
    ledger = await ledgers.find(repo_id, str(number))
    if ledger and ledger.opened_pulls:
        ledger = await ledgers.find(repo_id, str(ledger.opened_pulls[-1]))
    if ledger is None:
        return []
    plans = ledger.plans.values() if ledger.address.is_issue else ledger.files
    return [plan for plan in plans if plan.review]


async def _open_pull_with(ledgers: Ledgers, repo_id: int, path: str) -> int | None:
    """The pull request that still proposes this plan, if one does."""
    version = await ledgers.latest_version(repo_id, path)
    for key in await ledgers.snapshots(repo_id, version) if version else ():
        ledger = await ledgers.find(repo_id, key)
        if ledger and ledger.open and path in ledger.plans and not ledger.address.queue_commit:
            return ledger.address.number
    return None
