"""What is under review, and how far the review should go."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from app.config import RepoConfig
from app.deliberation.credentials import FILTER_ROLE
from app.deliberation.evidence import brief, teams_word, to_recheck
from app.ledger.decisions import Decision
from app.ledger.plans import Plan
from app.ledger.reviews import Mode
from app.plans import Change, Document, compare, without_files
from app.privacy import PrivacyFilter

DRIFT_FOR_A_FULL_REVIEW = 1 / 3
SAME_TEXT = "None to the plan's text. Only files that it or its findings rest on have changed."
DIAGRAMS_CHANGED = "These have changed since the last review. Treat what they now show as part of the edit."


@dataclass(frozen=True)
class ReviewOptions:
    """What a person asked for, on top of the config."""

    mode: Mode | None = None
    roles: tuple[str, ...] = ()
    force: bool = False
    may_override: bool = False

    @property
    def fresh_look(self) -> bool:
        return self.force or bool(self.mode or self.roles)


@dataclass(frozen=True)
class Case:
    document: Document
    plan: Plan
    decisions: Sequence[Decision] = ()
    options: ReviewOptions = ReviewOptions()
    baseline: Document | None = None  # the merged text that this one edits
    previous: Document | None = None  # the text of the last review
    last_whole: Document | None = None  # the text that the whole panel last read

    def without_hidden_files(self, config: RepoConfig, privacy: PrivacyFilter) -> "Case":
        """Takes them out of the earlier texts. The edit would otherwise show one that has just left the plan."""

        def visible(earlier: Document | None) -> Document | None:
            return earlier and without_files(earlier, config.is_hidden, privacy)

        return replace(
            self, baseline=visible(self.baseline), previous=visible(self.previous), last_whole=visible(self.last_whole)
        )

    @property
    def mode(self) -> Mode:
        return self.options.mode or self.plan.terms.mode

    @cached_property
    def recent(self) -> Change | None:
        """What changed since anyone last reviewed it."""
        return self._since(self.previous or self.baseline)

    @cached_property
    def edit(self) -> Change | None:
        """What the author answers for. None when the whole text is in question."""
        if self.options.force:
            return None
        if self.baseline:
            return self._since(self.baseline) if self.previous else self.recent
        if self.options.fresh_look or (self.plan.review and self.plan.review.uncertain):
            return None
        return self.drift if self.drifted else self.recent

    @cached_property
    def drift(self) -> Change | None:
        return self._since(self.last_whole or self.baseline)

    @property
    def drifted(self) -> bool:
        return self.drift is None or self.drift.share >= DRIFT_FOR_A_FULL_REVIEW

    @property
    def needs_whole_panel(self) -> bool:
        uncertain = self.plan.review is not None and self.plan.review.uncertain
        first_ultra = self.mode == "ultra" and self.previous is None
        return self.options.fresh_look or self.edit is None or self.drifted or uncertain or first_ultra

    @property
    def only_files_changed(self) -> bool:
        """Whether the text is as it was reviewed, and what has changed is a diagram or a finding's evidence."""
        earlier = self.previous or self.baseline
        same_text = earlier is not None and earlier.digest == self.document.digest
        return same_text and not self.needs_whole_panel

    @property
    def focus(self) -> str | None:
        """The edit, if only that is to be held against the code."""
        if self.only_files_changed:
            return "\n".join(finding.title for finding in to_recheck(self.plan)) or self.document.title
        as_if_new = self.needs_whole_panel and self.baseline is None and self.drifted
        return self.edit.diff if self.edit and not as_if_new else None

    @property
    def changes_since_merge(self) -> str | None:
        """The edit to a merged plan, if that is what is proposed."""
        return self.edit.diff if self.baseline and self.edit else None

    def _since(self, earlier: Document | None) -> Change | None:
        return compare(earlier, self.document) if earlier else None

    @cached_property
    def moved_decisions(self) -> list[Decision]:
        """Settled decisions whose passage has changed in substance."""
        moved = []
        for decision in self.decisions:
            if decision.choice and decision.anchor:
                found = self.document.find_again(decision.anchor)
                if found is None or found.passage != decision.anchor.passage:
                    moved.append(decision)
        return moved

    def record(self, config: RepoConfig) -> dict[str, object]:
        """What earlier reviews and people have established, as sections of a prompt."""
        recheck = {finding.id for finding in to_recheck(self.plan)}
        known = {
            f.id: {"status": f.status, "severity": f.severity, "title": f.title, "failure": f.failure}
            | ({"because": f.waiver.why} if f.waiver else {})
            for f in self.plan.findings
            if f.id not in recheck and f.roles != [FILTER_ROLE]
        }
        return {
            "findings-to-recheck": {finding.id: brief(finding, config) for finding in to_recheck(self.plan)},
            "findings-on-record": known,
            **self.binding(),
        }

    def binding(self) -> dict[str, object]:
        redrawn = list(self.plan.changed_diagrams) if self.edit else []
        return teams_word(self.decisions, self.plan.precedents) | {
            "edit": SAME_TEXT if self.only_files_changed else self.edit and self.edit.diff,
            "changed-diagrams": redrawn and {"paths": redrawn, "note": DIAGRAMS_CHANGED},
        }
