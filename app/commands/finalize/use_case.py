"""Checks a change against its plans, for the App and for a terminal."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from app.commands.finalize.audit import audit
from app.commands.finalize.basis import Basis, refuse_too_many_plans
from app.commands.finalize.changes import FileChange, diff_of
from app.deliberation.panel import Panel
from app.ledger.finalize_result import FinalizeResult


@dataclass(frozen=True)
class Implementation:
    """The change that claims to implement the plans."""

    files: Sequence[FileChange]
    other_plans: Collection[str] = ()  # files that count as plans although config does not say so
    ci: Mapping[str, str | None] = field(default_factory=dict)  # the conclusion of each other check on the commit
    repository_url: str = ""  # with `commit`, for links to the code
    commit: str = ""


async def finalize(panel: Panel, basis: Basis, implementation: Implementation) -> FinalizeResult:
    """Raises Refused if there is nothing to check, or too much."""
    refuse_too_many_plans(len(basis.documents))
    for path in basis.file_paths:
        panel.require_visible(path)
    plans = {*basis.not_code, *implementation.other_plans}
    diff = await diff_of(implementation.files, plans, panel.config, panel.privacy)
    found = await audit(panel, basis, diff)
    return FinalizeResult(
        plans=basis.paths,
        reviewed=basis.reviewed,
        amended=[
            each.path for each in implementation.files if each.path in basis.file_paths and each.status != "added"
        ],
        items=found.items,
        departures=found.departures,
        skipped=diff.skipped,
        parts=found.parts,
        code=found.code,
        ci=dict(implementation.ci),
        repository_url=implementation.repository_url,
        commit=implementation.commit,
    )
