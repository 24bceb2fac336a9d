"""Takes a consultation as far as people's answers allow, for the App and for a terminal."""

from dataclasses import dataclass

from app.commands.consult.files import PlanText, current_text, files_of
from app.commands.consult.phases import advance
from app.config import RepoConfig
from app.deliberation.panel import Panel, Refused
from app.deliberation.task import visible_words
from app.ledger.consultation import Consultation
from app.ledger.decisions import Decision
from app.ledger.ledger import Ledger
from app.privacy import PrivacyFilter

LONGEST_TASK = 20_000


@dataclass(frozen=True)
class ConsultResult:
    """The consultation after one run, and what people must decide before the next."""

    consultation: Consultation
    decisions: list[Decision]
    config: RepoConfig

    @property
    def artifacts(self) -> dict[str, str]:
        """All that has been written so far, by its path in the project."""
        return files_of(self.consultation, self.config)

    @property
    def draft(self) -> PlanText:
        """The text that people are asked about. A finished consultation has none."""
        return current_text(self.consultation, self.config)

    def record(self, ledger: Ledger) -> list[Decision]:
        """Store the consultation, and make it wait for its new decisions. Returns them with their ids."""
        asked = [ledger.add_decision(decision) for decision in self.decisions]
        ledger.consultation = self.consultation.model_copy(deep=True)
        ledger.consultation.pending += [decision.id for decision in asked]
        return asked


def read_task(text: str, privacy: PrivacyFilter) -> str | None:
    """The task as it may be stored and sent, or None if the text only asks to continue."""
    if len(text) > LONGEST_TASK:
        raise Refused(f"The task has {len(text):,} characters, over the limit of {LONGEST_TASK:,}.")
    task = visible_words(text, privacy)
    if not task:
        raise Refused("The task is empty. Say what is needed.")
    return None if asks_to_continue(task) else task


def asks_to_continue(text: str) -> bool:
    return text.strip().lower().rstrip(".!") == "continue"


async def consult(panel: Panel, before: Consultation) -> ConsultResult:
    """Work until people are needed, or to the end. One that is waiting or finished costs nothing."""
    state = before.model_copy(deep=True)
    decisions = await advance(panel, state) if state.has_work else []
    return ConsultResult(state, decisions, panel.config)
