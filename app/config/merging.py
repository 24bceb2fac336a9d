"""Lays a repository's config and roles over its organisation's."""

import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any, get_args

from app.config.audience import Audience
from app.config.fields import Section
from app.config.keys import Mode, PathRule
from app.config.model import Inheritance, RepoConfig
from app.config.organisation import Organisation, SharedConfig
from app.config.roles import Role, builtin_roles

RULE_KEYS = frozenset(PathRule.model_fields) - {"paths"}
# Whatever these hold is posted or sent to a model, so they come only from a file that the repository may see.
ALWAYS_SHOWN = ("label", "language", "drafts", "records")
# A lock on one of these would mean little if a repository could rewrite the judge or a reviewer.
LOCKS_ON_ROLE_FILES = frozenset({"gate", "waivers", "roles"})
LOCKS_ON_COVERAGE = frozenset({"gate", "paths"})
COVERAGE_KEYS = ("paths", "layouts", "exclude", "branches")
PRIVACY_KEYS = ("hide", "redact")
# These decide what a review can find, so under a locked gate a repository can only ask for more by them.
HELD_BY_GATE = ("mode", "roles", "context", "language")

_LANGUAGE_NAME = re.compile(r"[^\s.!:;]{1,20}(?: [^\s.!:;]{1,20})?(?: \([^\s()]{1,20}\))?")


def merge_config(own: RepoConfig, organisation: Organisation, audience: Audience) -> RepoConfig:
    """The config that holds. It is of `own`'s class, so a broken one stays wide."""
    if organisation.config is None:
        return own
    is_open = organisation.is_open_to(audience)
    shared = organisation.config if is_open else _without_text(organisation.config)
    locked = set(shared.locked)
    given = own.model_fields_set - locked
    values: dict[str, Any] = {key: getattr(shared, key) for key in RepoConfig.model_fields if key not in given}
    for key in given & shared.model_fields_set:
        if isinstance(section := getattr(own, key), Section):
            values[key] = getattr(shared, key).model_copy(update=section.model_dump(exclude_unset=True))

    values["rules"] = _rules(own, shared) if "rules" in given else shared.rules
    if "gate" in locked:
        values |= {key: value for key, value in _no_weaker(own, shared).items() if key in given}
    holds_coverage = not locked.isdisjoint(LOCKS_ON_COVERAGE)
    if holds_coverage and "layouts" in given:
        values["layouts"] = (*shared.layouts, *own.layouts)
    values |= _privacy(own, shared, organisation, audience)

    merged = own.model_copy(update=values)
    replaced = given.difference(PRIVACY_KEYS, COVERAGE_KEYS if holds_coverage else ())
    withheld = frozenset(() if is_open else shared.model_fields_set - replaced)
    return merged.inheriting(Inheritance(shared, frozenset(locked), withheld, holds_coverage, own.hide))


def merge_roles(own: Iterable[Role], organisation: Organisation, audience: Audience) -> dict[str, Role]:
    """The built-in roles, under the organisation's, under those of the repository's that no lock forbids."""
    allowed = [role for role in own if not is_locked_out(role.name, organisation)]
    return shared_roles(organisation, audience) | {role.name: role for role in allowed}


def shared_roles(organisation: Organisation, audience: Audience) -> dict[str, Role]:
    """A role's words shape what a model posts, so a repository that may not see them does without."""
    visible = organisation.roles if organisation.is_open_to(audience) else []
    return builtin_roles() | {role.name: role for role in visible}


def is_locked_out(name: str, organisation: Organisation) -> bool:
    """Whether a repository's role file of this name is passed over."""
    locked = set(organisation.config.locked if organisation.config else ())
    replaces = name in builtin_roles() or any(role.name == name for role in organisation.roles)
    return "roles" in locked or (replaces and not locked.isdisjoint(LOCKS_ON_ROLE_FILES))


def without_roles(config: RepoConfig, names: Collection[str]) -> RepoConfig:
    """The config, with no mention of these roles."""

    def kept(specs: Iterable[str]) -> tuple[str, ...]:
        return tuple(spec for spec in specs if spec.lstrip("+-") not in names)

    rules = tuple(rule.model_copy(update={"roles": rule.roles and kept(rule.roles)}) for rule in config.rules)
    return config.model_copy(update={"roles": kept(config.roles), "rules": rules}) if names else config


def _without_text(shared: SharedConfig) -> SharedConfig:
    """The config as it holds in a repository that may not see its words."""
    values = {key: getattr(shared, key) for key in shared.model_fields_set if key not in ALWAYS_SHOWN}
    if "stuck" in values:
        values["stuck"] = shared.stuck.model_copy(update={"notify": ()})
    return type(shared).model_construct(**values)


def _no_weaker(own: RepoConfig, shared: SharedConfig) -> dict[str, object]:
    """The values of `HELD_BY_GATE` under a locked gate."""
    # `language` goes into every brief, where anything but a name would be an instruction.
    is_a_name = _LANGUAGE_NAME.fullmatch(own.language or "")
    return {
        "mode": _deeper(own.mode, shared.mode),
        "roles": (*shared.roles, *_only_adding(own.roles)),
        "context": (*own.context, *shared.context),  # last, so that no `!` undoes them
        "language": own.language if is_a_name else shared.language,
    }


def _rules(own: RepoConfig, shared: SharedConfig) -> tuple[PathRule, ...]:
    """The repository's rules, which set no locked key, and then what the organisation's say of the keys it holds."""
    locked = RULE_KEYS.intersection(shared.locked)
    rules = [rule.model_copy(update=dict.fromkeys(locked)) for rule in own.rules]
    held = locked
    if "gate" in locked:
        rules = [_no_weaker_rule(rule, shared) for rule in rules]
        held = locked | RULE_KEYS.intersection(HELD_BY_GATE)
    for_held_keys = [rule.model_copy(update=dict.fromkeys(RULE_KEYS - held)) for rule in shared.rules]
    return (*rules, *(for_held_keys if held else ()))


def _no_weaker_rule(rule: PathRule, shared: SharedConfig) -> PathRule:
    mode = rule.mode and _deeper(rule.mode, shared.mode)
    roles = None if rule.roles is None else (*shared.roles, *_only_adding(rule.roles))
    return rule.model_copy(update={"mode": mode, "roles": roles})


def _deeper(first: Mode, second: Mode) -> Mode:
    return max(first, second, key=get_args(Mode).index)


def _only_adding(specs: Iterable[str]) -> list[str]:
    """A panel of one harmless role would pass any plan, so under a locked gate a repository unseats nobody."""
    return [f"+{spec.removeprefix('+')}" for spec in specs if not spec.startswith("-")]


def _privacy(
    own: RepoConfig, shared: SharedConfig, organisation: Organisation, audience: Audience
) -> Mapping[str, object]:
    """Nothing that one side keeps from the models is let through by the other, locked or not."""
    of_records = [name for source in organisation.records if source.is_open_to(audience) for name in source.redact]
    values: dict[str, object] = {
        "redact": tuple(dict.fromkeys([*shared.redact, *own.redact, *of_records])),
        "hide": (*shared.hide, *own.hide),
    }
    turned_off = [key for key in ("search", "pictures") if key in own.model_fields_set and not getattr(own, key)]
    return values | dict.fromkeys(turned_off, False)
