"""Takes the ids under which models see new findings (N1, N2…) out of what people read, since people never see those."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from app.deliberation.answers import Judgment
from app.ledger.findings import Finding

TEMPORARY_ID = re.compile(r"(?<![\w`-])N[0-9]+(?![\w`-])", re.ASCII)


@dataclass(frozen=True)
class Titles:
    """Puts each finding's title in place of its temporary id."""

    by_id: Mapping[str, str]

    @classmethod
    def of(cls, findings: Mapping[str, Finding], plan_text: str) -> "Titles":
        """An id that the plan itself uses, as for a node or a non-goal, is left alone."""
        plans_own = set(TEMPORARY_ID.findall(plan_text))
        return cls({key: f"“{finding.title}”" for key, finding in findings.items() if key not in plans_own})

    def in_text(self, text: str) -> str:
        return TEMPORARY_ID.sub(lambda match: self.by_id.get(match[0], match[0]), text)

    def in_judgment(self, judgment: Judgment) -> Judgment:
        named = judgment.model_copy(deep=True)
        named.summary = self.in_text(named.summary)
        named.questions = [self.in_text(each) for each in named.questions]
        named.gaps = [self.in_text(each) for each in named.gaps]
        for standing in named.earlier:
            standing.reason = self.in_text(standing.reason)
        for conflict in named.conflicts:
            conflict.issue = self.in_text(conflict.issue)
            conflict.resolution = self.in_text(conflict.resolution)
        for decision in named.decisions:
            decision.question = self.in_text(decision.question)
            decision.background = self.in_text(decision.background)
            decision.reason = self.in_text(decision.reason)
        return named
