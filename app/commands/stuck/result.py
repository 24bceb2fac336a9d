"""What a quorum came to."""

import json
from dataclasses import dataclass, field
from typing import Literal

from app.commands.stuck.history import StuckHistory
from app.commands.stuck.statement import Statement
from app.commands.stuck.synthesis import Idea, Synthesis
from app.ledger.code_facts import CodeFact
from app.ledger.decisions import Decision
from app.ledger.ledger import Ledger
from app.ledger.reviews import CodeCheck
from app.rendering.render import render


@dataclass(frozen=True)
class StuckResult:
    """Three options in `decision`. With none, the statement holds a question for people and no quorum sat."""

    history: StuckHistory
    statement: Statement
    facts: list[CodeFact]
    code: CodeCheck
    answers: dict[str, list[Idea]] = field(default_factory=dict)  # by model
    vendors: int = 0  # how many those models come from
    silent: list[str] = field(default_factory=list)
    unaffordable: list[str] = field(default_factory=list)
    synthesis: Synthesis | None = None
    decision: Decision | None = None

    @property
    def kind(self) -> Literal["options", "question"]:
        return "options" if self.decision else "question"

    def record(self, ledger: Ledger) -> Decision | None:
        """Put the options to people, in place of any earlier quorum's. Returns the decision with its id."""
        ledger.stuck.noticed = True
        if self.decision is None:
            return None
        for earlier in ledger.open_decisions:
            if earlier.id in ledger.stuck.quorums:
                earlier.lapsed = True
        decision = ledger.add_decision(self.decision)
        ledger.stuck.quorums.append(decision.id)
        return decision

    def artifacts(self) -> dict[str, str]:
        data: dict[str, object] = {
            "record.json": {key: entry.model_dump() for key, entry in self.history.record.items()},
            "statement.json": self.statement.model_dump(),
        }
        if self.synthesis:
            data["answers.json"] = {name: [each.model_dump() for each in ideas] for name, ideas in self.answers.items()}
            data["synthesis.json"] = self.synthesis.model_dump()
        files = {name: json.dumps(value, indent=2, ensure_ascii=False) for name, value in data.items()}
        return {"statement.md": str(render("stuck", "statement", self)), **files}
