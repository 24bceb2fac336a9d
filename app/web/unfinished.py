"""Remembers, across a restart, a set-up that got as far as GitHub's door. It may have left an App behind."""

from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from app.web.choices import SetupChoices


class UnfinishedSetup:
    def __init__(self, data_dir: Path) -> None:
        self._file = data_dir / "unfinished-setup.json"

    def save(self, choices: SetupChoices) -> None:
        self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._file.touch(mode=0o600)  # a relay's URL is a secret
        self._file.write_text(choices.model_dump_json(), encoding="utf-8")

    def load(self) -> SetupChoices | None:
        with suppress(FileNotFoundError, ValidationError):
            choices = SetupChoices.model_validate_json(self._file.read_bytes())
            return None if choices.mistakes else choices
        return None

    def forget(self) -> None:
        self._file.unlink(missing_ok=True)
