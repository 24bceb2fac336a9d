"""A repository's own settings and roles. They are inert data, read from its default branch."""

from app.config.errors import ConfigError
from app.config.layouts import PlanFiles
from app.config.model import (
    CONFIG_PATH,
    MAX_CONFIG_BYTES,
    Policy,
    RepoConfig,
    parse_config,
)
from app.config.roles import (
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
    "ROLES_FOLDER",
    "ConfigError",
    "PlanFiles",
    "Policy",
    "RepoConfig",
    "Role",
    "builtin_roles",
    "check_roles",
    "parse_config",
    "parse_role",
    "seat",
    "with_team_roles",
]
