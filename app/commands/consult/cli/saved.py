"""A consultation in run folders. Each run leaves the whole of it in its folder, and the next starts from there."""

from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, ValidationError

from app.ledger.consultation import Consultation
from app.ledger.decisions import Decision
from app.ledger.ledger import Ledger
from app.ledger.local_ledger import NOWHERE
from app.local import folders
from app.local.terminal import BadInput

FILE_NAME = "consultation.json"


class _SavedConsultation(BaseModel):
    consultation: Consultation
    decisions: list[Decision] = []
    cost_usd: float = 0
    answered_by: str | None = None


@dataclass
class LocalConsultation:
    ledger: Ledger
    cost_usd: float = 0  # of all its runs
    folder: Path | None = None  # of its last run
    answered_by: str | None = None  # in the last run that asked anything

    @classmethod
    def start(cls, task: str) -> "LocalConsultation":
        return cls(Ledger(address=NOWHERE, consultation=Consultation(task=task)))

    @classmethod
    def load(cls, folder: Path) -> "LocalConsultation":
        file = folder / FILE_NAME
        try:
            saved = _SavedConsultation.model_validate_json(folders.read_text(file))
        except OSError as error:
            raise BadInput(f"{file}: {error.strerror}.") from None
        except (ValidationError, UnicodeDecodeError):
            raise BadInput(f"{file} is damaged. Continue from an earlier folder with --resume.") from None
        ledger = Ledger(address=NOWHERE, consultation=saved.consultation, decisions=saved.decisions)
        return cls(ledger, saved.cost_usd, folder, saved.answered_by)

    @property
    def state(self) -> Consultation:
        assert self.ledger.consultation is not None
        return self.ledger.consultation

    @property
    def awaited(self) -> list[Decision]:
        return self.state.awaited(self.ledger.decisions)

    @property
    def unanswered(self) -> list[Decision]:
        return self.state.unanswered(self.ledger.decisions)

    @property
    def artifact(self) -> dict[str, str]:
        saved = _SavedConsultation(
            consultation=self.state,
            decisions=self.ledger.decisions,
            cost_usd=self.cost_usd,
            answered_by=self.answered_by,
        )
        return {FILE_NAME: saved.model_dump_json(indent=2)}


def newest_folder() -> Path | None:
    files = folders.RUNS_FOLDER.glob(f"*/{FILE_NAME}")
    return max(files, key=lambda file: file.stat().st_mtime_ns).parent if files else None
