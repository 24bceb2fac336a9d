"""A repository's own settings and roles. They are inert data, read from its default branch."""

from app.config.errors import ConfigError
from app.config.layouts import PlanFiles
from app.config.model import (
    CONFIG_PATH,
    MAX_CONFIG_BYTES,
    BudgetConfig,
    Gate,
    Inline,
    Mode,
    PathRule,
    Policy,
    RepoConfig,
    StuckConfig,
    Unmatched,
    parse_config,
)
from app.config.path_index import PathIndex
from app.config.roles import (
    MAX_ROLE_BYTES,
    MAX_TEAM_ROLES,
    ROLES_FOLDER,
    Role,
    builtin_roles,
    check_roles,
    parse_role,
    seat,
    with_team_roles,
)

__all__ = [
    "CONFIG_PATH",
    "MAX_CONFIG_BYTES",
    "MAX_ROLE_BYTES",
    "MAX_TEAM_ROLES",
    "ROLES_FOLDER",
    "BudgetConfig",
    "ConfigError",
    "Gate",
    "Inline",
    "Mode",
    "PathIndex",
    "PathRule",
    "PlanFiles",
    "Policy",
    "RepoConfig",
    "Role",
    "StuckConfig",
    "Unmatched",
    "builtin_roles",
    "check_roles",
    "parse_config",
    "parse_role",
    "seat",
    "with_team_roles",
]
