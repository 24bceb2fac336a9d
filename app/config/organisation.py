"""What an organisation's `.github` repository gives to all of its repositories."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, PlainSerializer, model_validator

from app.config import lists
from app.config.audience import PUBLIC, Audience, read_repository, read_share_with
from app.config.errors import nearest, shown
from app.config.fields import Globs, Section
from app.config.model import RepoConfig
from app.config.roles import Role

SHARED_REPOSITORY = ".github"
MOST_RECORD_SOURCES = 5

# A key that was left out is inherited, and one that was set to its default is not. So a stored config keeps them apart.
AsWritten = PlainSerializer(lambda config: config.model_dump(mode="json", exclude_unset=True))
ShareWith = Annotated[tuple[str, ...], BeforeValidator(read_share_with, json_schema_input_type=list[str] | str)]
SHARE_WITH = "Where its text may be shown, if it is not public: `private`, `internal`, or repositories' names."


def _read_locked(value: object) -> list[str]:
    keys = [word.lower() for word in lists.words(value)]
    for key in keys:
        section = key.partition(".")[0]
        if section != key and section in RepoConfig.model_fields:
            raise ValueError(f"a part of a key cannot be locked. Lock all of `{section}`")
        if key not in RepoConfig.model_fields:
            raise ValueError(f"there is no key {shown(key)} to lock. {nearest(key, RepoConfig.model_fields)[:-1]}")
    return keys


def _read_sources(value: object) -> object:
    if isinstance(value, str):
        return lists.words(value)
    return [value] if isinstance(value, dict) else value


class CentralRecords(Section):
    """A repository of decision records that reviewers search from every other."""

    repository: Annotated[str, BeforeValidator(read_repository)] = Field(description="One of the owner's repositories.")
    paths: Globs = Field(default=(), description="Its records, as gitignore patterns. Every document, if empty.")
    share_with: ShareWith = Field(default=(), description=SHARE_WITH)

    @model_validator(mode="before")
    @classmethod
    def _name_alone(cls, data: Any) -> Any:
        return {"repository": data} if isinstance(data, str) else data


RecordSources = Annotated[
    tuple[CentralRecords, ...],
    BeforeValidator(_read_sources, json_schema_input_type=list[CentralRecords | str] | CentralRecords | str),
]


class SharedConfig(RepoConfig):
    """The organisation's `plan-panel.yml`: any key of a repository's, and three more."""

    locked: Annotated[tuple[str, ...], BeforeValidator(_read_locked, json_schema_input_type=list[str] | str)] = Field(
        default=(), description="Only in the organisation's config: the keys that no repository can change."
    )
    share_with: ShareWith = Field(default=(), description=f"Only in the organisation's config. {SHARE_WITH}")
    central_records: RecordSources = Field(
        default=(),
        max_length=MOST_RECORD_SOURCES,
        description="Only in the organisation's config: repositories of decision records for reviewers to search.",
    )


class RecordSource(BaseModel):
    """An entry of `central_records`, as GitHub had it when the config was read."""

    repository: str  # owner/repo
    paths: tuple[str, ...] = ()
    share_with: tuple[str, ...] = ()
    visibility: str = ""
    commit: str = ""
    hide: tuple[str, ...] = ()  # by that repository's own config, like `redact`
    redact: tuple[str, ...] = ()
    problem: str = ""  # why it cannot be searched

    def is_open_to(self, audience: Audience) -> bool:
        return not self.problem and audience.may_see(self.repository, self.visibility, self.share_with)


class Organisation(BaseModel):
    """The last valid shared config and roles, and what is wrong with the files that have replaced them."""

    repository: str  # owner/.github
    visibility: str = ""
    pushed_at: str = ""  # as GitHub had it just before the files were read
    config: Annotated[SharedConfig, AsWritten] | None = None  # None if it shares nothing
    roles: list[Role] = []
    records: list[RecordSource] = []
    problem: str = ""  # it may quote the files, so it is for the operator
    never_valid: bool = False  # `config` is then only what the broken file may have meant
    broken_file: str = ""  # while it has never been valid, to tell which files it may take for plans
    reachable: bool = True  # whether the repository exists, and the token could see it

    def is_open_to(self, audience: Audience) -> bool:
        return audience.may_see(self.repository, self.visibility, self.config.share_with if self.config else ())

    @property
    def shares_closed_text(self) -> bool:
        """Whether what a repository gets turns on its visibility."""
        return bool(self.config and self.config.share_with) or any(source.share_with for source in self.records)

    @property
    def problem_for_anyone(self) -> str:
        """What a pull request is told."""
        if self.visibility == PUBLIC:
            return f"The organisation's config in `{self.repository}` cannot be used: {self.problem}"
        return f"The organisation's config in `{self.repository}` cannot be used. `plan-panel doctor` says why."


def shared_repository_of(name: str) -> str:
    return f"{name.partition('/')[0]}/{SHARED_REPOSITORY}"


def is_shared_repository(name: str) -> bool:
    return name.partition("/")[2].lower() == SHARED_REPOSITORY
