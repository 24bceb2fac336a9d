"""A repository's config and roles, checked against each other."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from app.code.tree import Tree
from app.config import CONFIG_PATH, ConfigError, RepoConfig, Role, check_roles, with_team_roles
from app.config.model import parse_as
from app.config.organisation import RecordSource
from app.config.sharing import SharingCondition
from app.deliberation.panel import Panel, Progress, silently
from app.deliberation.repository import Repository
from app.ledger.reviews import Terms
from app.ledger.strictest import strictest
from app.llm import Asker
from app.privacy import PrivacyFilter


@dataclass(frozen=True)
class Setup:
    config: RepoConfig
    roles: dict[str, Role]
    problem: str = ""
    records: tuple[RecordSource, ...] = ()  # the central ones that this repository may see
    notices: tuple[str, ...] = ()  # which copy of the organisation's config applies, or what of it went unread
    sharing_conditions: frozenset[SharingCondition] = frozenset()  # for its records and shared roles

    @cached_property
    def privacy(self) -> PrivacyFilter:
        return PrivacyFilter(self.config.redact)

    def terms(self, main_file: str, *others: str) -> Terms:
        """The strictest that config asks for any of a plan's files. A file that is only included asks for nothing."""
        paths = [main_file, *filter(self.config.is_plan, others)]
        return strictest([terms_for(self.config, path) for path in paths])

    def panel(
        self, asker: Asker, tree: Tree, limit_usd: float, progress: Progress = silently, lessons: Sequence[str] = ()
    ) -> Panel:
        if self.problem:  # the broken file may hide or redact more than the last valid one
            raise ConfigError(self.problem)
        repository = Repository(tree, self.privacy, self.config)
        return Panel(
            asker.models, asker, self.roles, self.config, self.privacy, repository, limit_usd, lessons, progress
        )


def terms_for(config: RepoConfig, path: str) -> Terms:
    return Terms.model_validate(config.policy(path), from_attributes=True)


def parse_setup(config_file: bytes, role_files: dict[str, bytes], model: type[RepoConfig] = RepoConfig) -> Setup:
    config = parse_as(model, config_file, CONFIG_PATH)
    roles = with_team_roles(role_files)
    check_config_roles(config, roles)
    return Setup(config, roles)


def check_config_roles(config: RepoConfig, roles: Mapping[str, Role], file: str = CONFIG_PATH) -> None:
    try:
        check_roles([*config.roles, *(role for rule in config.rules for role in rule.roles or ())], roles)
    except ConfigError as error:
        raise ConfigError(f"{file}, `roles`: {error}") from None
