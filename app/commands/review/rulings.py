"""Applies the judge's rulings. However they contradict one another, a critical leaves only by its own ruling."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from app.commands.review.case import Case
from app.commands.review.closing import standings_by_id
from app.deliberation.answers import Judgment, Ruling, Standing
from app.deliberation.proof import merged
from app.ledger.findings import Citation, Finding

DESIGN_CRITICAL, OTHER_CRITICAL, WARNING, SUGGESTION, REJECTED = range(5)


@dataclass
class RuledFindings:
    """Findings after the judge, under the ids that it was shown."""

    judgment: Judgment
    standings: dict[str, Standing]
    upheld: dict[str, Finding] = field(default_factory=dict)
    returned: list[Finding] = field(default_factory=list)  # closed once, and back again
    aliases: dict[str, Finding] = field(default_factory=dict)
    unproved: int = 0
    faults: list[str] = field(default_factory=list)  # where code could not follow the judge, in words for the judge
    minutes: str = ""

    @property
    def overruled(self) -> bool:
        return bool(self.faults)


def _severity_order(of: Finding | Ruling) -> int:
    """How serious it is. The lowest number is the most serious."""
    if of.severity == "critical":
        return DESIGN_CRITICAL if of.kind == "design" else OTHER_CRITICAL
    return WARNING if of.severity == "warning" else SUGGESTION


def _as_ruled(finding: Finding, ruling: Ruling, citations: Sequence[Citation]) -> Finding:
    """The finding after the ruling. Any ruling may raise its severity, but only a downgrade lowers a critical's."""
    ruled = finding.model_copy(deep=True)
    ruled.citations = merged([*citations, *finding.citations] if finding.unproved else [*finding.citations, *citations])
    ruled.unproved = finding.unproved and not (citations or ruling.plan_alone)
    may_lower = ruling.ruling == "downgrade" or (ruling.ruling == "uphold" and finding.severity != "critical")
    if may_lower or _severity_order(ruling) < _severity_order(finding):
        ruled.severity = ruling.severity
        ruled.kind = ruling.kind
    if ruled.kind != finding.kind or _severity_order(ruled) < _severity_order(finding):
        ruled.drop_rewording()  # it was written for a lesser flaw, or for another kind
    return ruled


def _contradiction(finding: Finding, ruling: Ruling) -> str:
    """Empty unless the ruling's verb and its severity disagree about a critical."""
    lowered = _severity_order(ruling) > _severity_order(finding)
    if finding.severity == "critical" and ruling.ruling == "uphold" and lowered:
        return f"{ruling.id} is upheld, yet at a lower severity or kind. To lower it, downgrade it."
    if finding.is_design_flaw and ruling.ruling == "downgrade" and not lowered:
        return f"{ruling.id} is downgraded, yet is still a critical of kind design. Lower its severity or kind."
    return ""


def apply_rulings(
    judgment: Judgment,
    by_id: Mapping[str, Finding],
    case: Case,
    citations: Mapping[str, Sequence[Citation]],
    missed: Sequence[Finding],
) -> RuledFindings:
    """Applies a judgment. `citations` are the judge's checked quotes, by finding, and `missed` its own findings."""
    return _RulingApplier(judgment, by_id, case, citations).result(missed)


class _RulingApplier:
    def __init__(
        self, judgment: Judgment, by_id: Mapping[str, Finding], case: Case, citations: Mapping[str, Sequence[Citation]]
    ) -> None:
        self._case = case
        self._by_id = by_id
        known = {finding.id: finding for finding in case.plan.findings}
        self._ruled = RuledFindings(judgment, standings_by_id(judgment.earlier), aliases=known)
        self._rulings: dict[str, Ruling] = {}
        self._findings: dict[str, Finding] = {}
        for ruling in judgment.rulings:
            if ruling.id in by_id:
                self._take(ruling, _as_ruled(by_id[ruling.id], ruling, citations.get(ruling.id, ())))
                if fault := _contradiction(by_id[ruling.id], ruling):
                    self._ruled.faults.append(fault)

    def _take(self, ruling: Ruling, finding: Finding) -> None:
        """Keeps the ruling, unless a more serious one on the same finding came first."""
        earlier = self._findings.get(ruling.id)
        order = REJECTED if ruling.ruling == "reject" else _severity_order(finding)
        if order < (_severity_order(earlier) if earlier else REJECTED):
            self._findings[ruling.id] = finding
            self._rulings[ruling.id] = ruling
        self._rulings.setdefault(ruling.id, ruling)

    def result(self, missed: Sequence[Finding]) -> RuledFindings:
        unruled = [
            key for key, each in self._by_id.items() if key not in self._rulings and _severity_order(each) <= WARNING
        ]
        self._ruled.faults += [f"{key} has no ruling." for key in unruled]
        roots = {key: self._root(key) for key in self._findings}
        for key, root in roots.items():
            if root != key and root in self._findings:
                _add_evidence(self._findings[root], self._findings[key])
        for key in self._findings:
            if roots[key] == key:
                self._uphold(key, self._findings[key], self._rulings[key].from_edit)
        for key in sorted(self._findings, key=lambda key: _severity_order(self._findings[key])):
            if roots[key] != key:
                self._merge(key, roots[key])
        for number, finding in enumerate(missed, 1):
            if finding.severity == "critical":
                self._uphold(f"M{number}", finding, None)
        return self._ruled

    def _root(self, key: str) -> str:
        """Where a chain of merges ends. A circle ends at its lowest id, and a merge into nothing where it began."""
        path = [key]
        while (ruling := self._rulings.get(path[-1])) and ruling.ruling in ("merge", "downgrade"):
            if ruling.into in path:
                return min(path[path.index(ruling.into) :])
            if ruling.into not in self._by_id and self._case.plan.finding(ruling.into) is None:
                break
            path.append(ruling.into)
        return path[-1]

    def _uphold(self, key: str, finding: Finding, from_edit: bool | None) -> None:
        ruled = self._ruled
        if finding.unproved:
            ruled.unproved += 1
            if finding.severity == "critical":
                ruled.faults.append(
                    f"{key} turns on code, and has no quote that is in the file named. Give it `proof`, "
                    "set `plan_alone` if it holds whatever the code says, or reject it."
                )
        elif admissible(finding, self._case, from_edit):
            twins = [known for known in ruled.aliases.values() if known.same_point(finding) and _covers(known, finding)]
            if twins:
                self._fold(key, finding, twins[0])
            else:
                finding.rank = len(ruled.upheld)
                ruled.upheld[key] = finding
                ruled.aliases[key] = finding

    def _merge(self, key: str, root: str) -> None:
        finding = self._findings[key]
        aliases = self._ruled.aliases
        target = aliases.get(root)
        if target and _covers(target, finding):
            self._fold(key, finding, target)
        elif finding.severity == "critical":
            self._uphold(key, finding, self._rulings[key].from_edit)
            if key in aliases:
                self._ruled.faults.append(
                    f"{key} is critical, and is merged into {root}, which is not kept as that. If it is no critical, "
                    "reject it, or downgrade it with `into`."
                )
                aliases[root] = aliases[key]  # so that its repeats follow it

    def _fold(self, key: str, finding: Finding, target: Finding) -> None:
        ruled = self._ruled
        ruled.aliases[key] = target
        if not target.id:
            target.roles += [role for role in finding.roles if role not in target.roles]
            _add_evidence(target, finding)
        elif _severity_order(finding) > max(_severity_order(target), OTHER_CRITICAL):
            return
        elif target.status in ("fixed", "gone") and all(each.uid != target.uid for each in ruled.returned):
            back = {"status": "open", "fixed_by": None, "reason": "", "displaced": False, "returns": target.returns + 1}
            place = {"version": finding.version, "anchor": finding.anchor or target.anchor}
            ruled.returned.append(target.model_copy(update=back | place))
            ruled.returned[-1].drop_rewording()
        elif target.open and (standing := ruled.standings.get(target.id)) and standing.state != "open":
            ruled.faults.append(f"{target.id} is called {standing.state}, yet {key} is merged into it as a repeat.")
            quote = finding.anchor.quote if finding.anchor else ""
            ruled.standings[target.id] = Standing(id=target.id, reason="", state="open", quote=quote)


def _covers(target: Finding, finding: Finding) -> bool:
    """Whether the gate loses nothing if the finding is folded into the target."""
    if finding.severity != "critical":
        return True
    quoted = target.anchor is not None or finding.anchor is None or not target.id
    return _severity_order(target) <= _severity_order(finding) and quoted


def _add_evidence(target: Finding, repeat: Finding) -> None:
    """A finding gains the evidence of one that makes the same point."""
    target.anchor = target.anchor or repeat.anchor
    if target.anchor and repeat.anchor and target.anchor.passage != repeat.anchor.passage:
        target.drop_rewording()  # the flaw stands in two places, so rewording one is not the whole fix
    if repeat.unproved:
        return
    if target.unproved or not target.citations:
        target.citations = merged([*repeat.citations, *target.citations])
        target.missing = target.missing or repeat.missing
    target.unproved = target.unproved and not (repeat.citations or repeat.missing)


def admissible(finding: Finding, case: Case, from_edit: bool | None) -> bool:
    """Whether a new finding is kept.

    After an edit it must come from that edit. Only a blocker may be raised late, and not against merged text.
    """
    critical = finding.severity == "critical"
    if case.edit is None or (case.plan.changed_diagrams and from_edit is not False):
        return critical or finding.anchor is not None
    if not critical:
        change = case.recent if case.baseline and case.recent else case.edit
        return finding.anchor is not None and change.touches(finding.anchor) and from_edit is not False
    if from_edit is None:
        from_edit = finding.anchor is None or case.edit.touches(finding.anchor)
    finding.missed_earlier = not from_edit
    return from_edit or (finding.kind == "design" and case.baseline is None)
