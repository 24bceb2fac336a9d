"""Counts how often a session's plan has been sent back, since Claude Code does not."""

import hashlib
import time
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ValidationError

MOST_RETURNS = 2
KEPT_SECONDS = 30 * 24 * 3600


class Returns(BaseModel):
    count: int = 0  # since a plan last reached the person
    shown: set[str] = set()  # the uids of blockers that the person has been told of, which are theirs to weigh


class ReturnsFile:
    def __init__(self, data_dir: Path, session: str) -> None:
        self._file = data_dir / "hook" / hashlib.sha256(session.encode()).hexdigest()[:32]

    def load(self) -> Returns:
        try:
            return Returns.model_validate_json(self._file.read_bytes())
        except FileNotFoundError:
            return Returns()
        except ValidationError:  # a lost count must not mean more returns
            return Returns(count=MOST_RETURNS)

    def save(self, returns: Returns) -> None:
        folder = self._file.parent
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._file.write_text(returns.model_dump_json(), encoding="utf-8")
        for file in folder.iterdir():
            with suppress(FileNotFoundError):  # another session is clearing up too
                if time.time() - file.stat().st_mtime > KEPT_SECONDS:
                    file.unlink()
