"""Doctor's list of a repository's settings: each value that holds, and where it came from."""

import json

from app.cli.doctor.results import DoctorResult
from app.config import RepoConfig, builtin_roles
from app.config.merging import ALWAYS_SHOWN, RULE_KEYS
from app.deliberation.setup import Setup
from app.pulls.setup_sources import SetupSources

OWN = "this repository"


def list_values(sources: SetupSources, setup: Setup) -> list[DoctorResult]:
    values = setup.config.model_dump(mode="json", include=set(RepoConfig.model_fields), exclude_none=True)
    keys = [_key(key, values.get(key), sources, setup) for key in RepoConfig.model_fields]
    return [*keys, *_roles(sources, setup)]


def _key(key: str, value: object, sources: SetupSources, setup: Setup) -> DoctorResult:
    organisation = sources.organisation
    shared = organisation.config
    is_locked = shared is not None and key in shared.locked
    origin = _origin(key, sources, setup)
    written = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    detail = f"{key}: {written} (from {origin}{', locked by the organisation' if is_locked else ''})"
    if is_locked and _is_overruled(key, sources.config, setup.config):
        return DoctorResult("Value", "warning", detail, f"Remove `{key}` from this repository's config: it is ignored.")
    if shared and "gate" in shared.locked and _asks_for_less(key, sources.config, setup.config):
        fix = f"The lock on `gate` keeps this repository's `{key}` from weakening a review. Remove what it ignores."
        return DoctorResult("Value", "warning", detail, fix)
    return DoctorResult("Value", "ok", detail)


def _asks_for_less(key: str, own: RepoConfig, merged: RepoConfig) -> bool:
    if key == "roles":
        specs = [*own.roles, *(spec for rule in own.rules for spec in rule.roles or ())]
        return any(spec.startswith("-") for spec in specs)
    if key == "mode" and any(mine.mode != held.mode for mine, held in zip(own.rules, merged.rules, strict=False)):
        return True
    return key in ("mode", "language") and key in own.model_fields_set and getattr(own, key) != getattr(merged, key)


def _origin(key: str, sources: SetupSources, setup: Setup) -> str:
    organisation = sources.organisation
    shared = organisation.config or RepoConfig()
    value = getattr(setup.config, key)
    set_here = key in sources.config.model_fields_set
    is_left_out = key in ALWAYS_SHOWN and not organisation.is_open_to(sources.audience)
    set_there = key in shared.model_fields_set and not is_left_out
    is_locked = organisation.config is not None and key in organisation.config.locked
    if set_here and value == getattr(sources.config, key) and not (is_locked and value == getattr(shared, key)):
        return OWN
    if set_here and value != getattr(shared, key):
        return f"{OWN} and {organisation.repository}"
    if set_there:
        return organisation.repository
    return "the defaults" if value == getattr(RepoConfig(), key) else "the central records' own config"


def _is_overruled(key: str, own: RepoConfig, merged: RepoConfig) -> bool:
    if key in RULE_KEYS and any(getattr(rule, key) is not None for rule in own.rules):
        return True
    return key in own.model_fields_set - {"hide", "redact"} and getattr(own, key) != getattr(merged, key)


def _roles(sources: SetupSources, setup: Setup) -> list[DoctorResult]:
    own = {role.name: role for role in sources.team_roles}
    shared = sources.organisation.repository
    results = [
        DoctorResult("Role", "ok", f"{name} (from {OWN if own.get(name) == role else shared})")
        for name, role in setup.roles.items()
        if role != builtin_roles().get(name)
    ]
    for name in [name for name, role in own.items() if setup.roles.get(name) != role]:
        detail = f"This repository's {name}.md is ignored, because of what {shared} locks."
        results.append(DoctorResult("Role", "warning", detail, "Remove it, or propose it there."))
    return results
