"""The operator's settings, from the environment. Model settings are in app.llm."""

import json
import os
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Self

from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

CREDENTIALS_FILE = "credentials.env"
LOG_LEVELS = ("debug", "info", "warning", "error")


class SettingsError(Exception):
    """A variable is missing or wrong. The message names it and never shows its value."""


def explain(error: ValidationError, prefix: str = "PLAN_PANEL_") -> SettingsError:
    problems = []
    for problem in error.errors():
        name = str(problem["loc"][0]) if problem["loc"] else ""
        variable = name if name.isupper() or not name else prefix + name.upper()
        problems.append(f"{variable}: {problem['msg'].removeprefix('Value error, ')}".removeprefix(": "))
    return SettingsError("; ".join(problems))


class Settings(BaseSettings):
    """The operator's settings, from the environment."""

    model_config = SettingsConfigDict(
        env_prefix="PLAN_PANEL_",
        env_ignore_empty=True,
        validate_by_name=True,
        str_strip_whitespace=True,
        extra="ignore",
    )

    github_app_id: str = Field("", validation_alias="GITHUB_APP_ID")
    github_private_key: SecretStr | None = Field(None, validation_alias="GITHUB_PRIVATE_KEY")
    github_private_key_file: Path | None = Field(None, validation_alias="GITHUB_PRIVATE_KEY_FILE")
    github_webhook_secret: SecretStr | None = Field(None, validation_alias="GITHUB_WEBHOOK_SECRET")
    github_api_url: str = Field("https://api.github.com", validation_alias="GITHUB_API_URL")
    redis_url: SecretStr | None = Field(None, validation_alias="REDIS_URL")
    data_dir: Path = Field(default_factory=lambda: Path.home() / ".local/share/plan-panel")
    code_dir: Path | None = None  # for fetched code; by default, `code` in the data folder
    allowed_owners: str = ""
    metrics_token: SecretStr | None = None
    log_level: str = "info"

    max_plan_kib: int = Field(400, gt=0)
    max_plans: int = Field(10, gt=0)
    max_delivery_mb: float = Field(25, gt=0)
    code_mb: float = Field(5000, gt=0)  # of disk, for all fetched code
    run_budget: float = Field(5, ge=0)
    pr_budget: float = Field(15, ge=0)
    month_budget: float = Field(200, ge=0)

    provider_calls: int = Field(128, gt=0)  # at once, across all workers
    installation_runs: int | None = Field(None, gt=0)  # likewise; without it, a share that grows while there is room
    worker_runs: int = Field(500, gt=0)
    writes_per_minute: int = Field(80, gt=0)
    lease_seconds: float = Field(30, gt=0)
    drain_seconds: float = Field(20, ge=0)
    settle_seconds: float = Field(5, ge=0)  # how long a burst of pushes must pause before it is reviewed
    retry_seconds: float = Field(60, gt=0)  # the first wait after a provider's outage
    new_token_seconds: float = Field(15, ge=0)  # how long GitHub may refuse a token that it has just made

    @field_validator("github_api_url")
    @classmethod
    def _without_slash(cls, url: str) -> str:
        if not url.startswith(("https://", "http://")):
            raise ValueError("must start with https://")
        return url.rstrip("/")

    @field_validator("data_dir", "code_dir", "github_private_key_file")
    @classmethod
    def _at_home(cls, path: Path | None) -> Path | None:
        return path and path.expanduser()

    @field_validator("log_level")
    @classmethod
    def _known_level(cls, level: str) -> str:
        if level.lower() not in LOG_LEVELS:
            raise ValueError(f"must be one of {', '.join(LOG_LEVELS)}")
        return level.lower()

    @classmethod
    def load(cls) -> Self:
        """The environment, over what /setup saved in the data folder."""
        try:
            return cls(_env_file=cls().data_dir / CREDENTIALS_FILE)
        except ValidationError as error:
            raise explain(error) from None
        except OSError as error:
            raise SettingsError(f"{error.filename} cannot be read: {error.strerror}.") from None

    def save(self, variables: Mapping[str, str]) -> None:
        """Add to what `load` reads. The file is replaced in one step, and only its owner can read it."""
        file = self.data_dir / CREDENTIALS_FILE
        try:
            self.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            lines = file.read_text(encoding="utf-8").splitlines() if file.exists() else []
            lines += [f"{name}={json.dumps(value)}" for name, value in variables.items()]
            with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=self.data_dir, delete=False) as draft:
                draft.writelines(f"{line}\n" for line in lines)
                draft.flush()
                os.fsync(draft.fileno())
            Path(draft.name).replace(file)
        except OSError as error:
            raise SettingsError(f"PLAN_PANEL_DATA_DIR ({self.data_dir}) cannot be used: {error.strerror}.") from None

    @property
    def code_folder(self) -> Path:
        return self.code_dir or self.data_dir / "code"

    @property
    def missing_credentials(self) -> list[str]:
        given = {
            "GITHUB_APP_ID": self.github_app_id,
            "GITHUB_PRIVATE_KEY": self.github_private_key or self.github_private_key_file,
            "GITHUB_WEBHOOK_SECRET": self.github_webhook_secret,
        }
        return [name for name, value in given.items() if not value]

    def private_key(self) -> str:
        if self.github_private_key:
            # One-line env files hold the key with its line breaks spelled out.
            return self.github_private_key.get_secret_value().replace("\\n", "\n")
        if self.github_private_key_file is None:
            raise SettingsError("Set GITHUB_PRIVATE_KEY or GITHUB_PRIVATE_KEY_FILE.")
        try:
            return self.github_private_key_file.read_text(encoding="utf-8-sig", errors="replace")
        except OSError as error:
            raise SettingsError(f"GITHUB_PRIVATE_KEY_FILE cannot be read: {error.strerror}.") from None

    def serves(self, owner: str, app_owner: str) -> bool:
        allowed = {name.lower() for name in [app_owner, *self.allowed_owners.replace(",", " ").split()]}
        return owner.lower() in allowed or "*" in allowed
