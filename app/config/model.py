"""What a repository's config says of a path, a branch or a person."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Self, TypeVar

from pydantic import PrivateAttr

from app.config.defaults import SUMMARY
from app.config.errors import ConfigError
from app.config.keys import ConfigKeys, Gate, Inline, Mode
from app.config.layouts import PlanFiles
from app.config.loading import load
from app.config.names import CODE_OWNERS
from app.config.path_index import PathIndex
from app.config.paths import SUFFIXES, is_configured_plan, matches
from app.config.patterns import covers
from app.config.plan_rules import PlanRules
from app.diagrams.kinds import is_diagram

CONFIG_PATH = ".github/plan-panel.yml"
MAX_CONFIG_BYTES = 64 * 1024

_Config = TypeVar("_Config", bound="RepoConfig")
_RANKS = ("read", "triage", "write", "maintain", "admin")


@dataclass(frozen=True)
class Policy:
    """How one plan is reviewed."""

    mode: Mode
    roles: tuple[str, ...]
    gate: Gate
    inline: Inline


@dataclass(frozen=True)
class Inheritance:
    """What a config that was merged with its organisation's must still know of the two."""

    shared: "RepoConfig"
    locked: frozenset[str]
    withheld: frozenset[str]  # keys with values that hold here, but that no pull request may be shown
    holds_coverage: bool  # whatever the organisation would review is reviewed
    own_hide: tuple[str, ...]


class Unmatched(NamedTuple):
    """A pattern that matches no file, and the key that holds it."""

    key: str
    pattern: str

    def __str__(self) -> str:
        return f"`{self.pattern}` in `{self.key}`"


class RepoConfig(ConfigKeys):
    """Plan Panel's settings for one repository. Every key is optional."""

    _inheritance: Inheritance | None = PrivateAttr(default=None)

    def inheriting(self, inheritance: Inheritance) -> Self:
        config = self.model_copy()
        config._inheritance = inheritance
        return config

    @property
    def withheld(self) -> frozenset[str]:
        """The keys whose values come from a repository that this one's readers may not see."""
        return self._inheritance.withheld if self._inheritance else frozenset()

    @property
    def _required(self) -> "RepoConfig | None":
        """The organisation's config, if this one may not review less."""
        inheritance = self._inheritance
        return inheritance.shared if inheritance and inheritance.holds_coverage else None

    def is_plan(self, path: str) -> bool:
        """Whether this file is a plan or part of one, as far as its path alone can tell."""
        return self._plan_rules.takes(path)

    def may_be_plan(self, path: str) -> bool:
        """Whether it is one, or the files beside it could make it part of one. If not, `plan_of` finds none for it."""
        return self._plan_rules.may_take(path)

    def may_have_siblings(self, path: str) -> bool:
        """Whether a layout takes this file. If not, it stands alone, and no list of the tree's paths is needed."""
        return self._plan_rules.in_a_layout(path)

    def is_plans_place(self, folder: str) -> bool:
        """Whether a layout expects a plan's folder at this path."""
        return self._plan_rules.is_plans_place(folder)

    def plan_of(self, path: str, paths: Collection[str]) -> PlanFiles | None:
        """The plan that a file, a deleted file or a folder belongs to, unless nothing of it is left among `paths`.

        To ask many times about one tree, pass a `PathIndex`.
        """
        return self._plan_rules.plan_of(path.rstrip("/"), PathIndex.of(paths))

    def plans_in(self, paths: Collection[str]) -> list[PlanFiles]:
        """Every plan of a tree."""
        index = PathIndex.of(paths)
        plans = []
        taken: set[str] = set()
        for path in filter(self.may_be_plan, index):
            if path not in taken and (plan := self.plan_of(path, index)):
                plans.append(plan)
                taken.update(plan.files)
        return plans

    def why_plan(self, plan: PlanFiles) -> str:
        return self._plan_rules.reason(plan)

    def is_guessed_plan(self, path: str) -> bool:
        """Whether only the defaults take this file for a plan: no config names it, and it is in no layout's folder."""
        has_a_rule = any(matches(rule.paths, path.lower()) for rule in self.rules)
        return self._plan_rules.only_guesses(path) and not has_a_rule

    @property
    def _plan_rules(self) -> PlanRules:
        required = self._required
        return PlanRules(
            self.paths, self.exclude, self.layouts, self.drafts, required._plan_rules if required else None
        )

    def where_it_looks(self) -> str:
        """A phrase to follow "Plans are", with patterns as inline code."""
        if not self.withheld.isdisjoint(("paths", "layouts", "exclude")):
            return "the files that this repository's config and the organisation's name"
        places = f"files matching {_listing(self.paths)}" if self.paths else SUMMARY
        if self.layouts:
            folders = tuple(folder for layout in self.layouts for folder in layout.folders)
            places = f"folders matching {_listing(folders)}, and {places}"
        if self.exclude:
            places = f"{places}, except {_listing(self.exclude)}"
        required = self._required.where_it_looks() if self._required else places
        return places if required == places else f"{places}; and, as the organisation requires, {required}"

    def covers_branch(self, name: str) -> bool:
        required = self._required
        return covers(self.branches, name) or (required is not None and required.covers_branch(name))

    @property
    def branch_names(self) -> list[str]:
        """The entries of `branches` that name one branch to cover."""
        return [branch for branch in self.branches if set(branch).isdisjoint("!*?[")]

    @property
    def patterns(self) -> dict[str, tuple[str, ...]]:
        """The patterns that choose files, by key. A `!` pattern chooses none.

        The organisation's are left out: they are written for many repositories, and may not be this one's to see.
        """
        of_rules = tuple(glob for rule in self.rules for glob in rule.paths)
        by_key = {
            "paths": self.paths,
            "layouts.folders": tuple(f"/{folder}/" for layout in self.layouts for folder in layout.folders),
            "exclude": self.exclude,
            "rules.paths": of_rules,
            "context": self.context,
            "hide": self.hide,
        }
        shared = self._inheritance.shared.patterns if self._inheritance else {}
        own = {
            key: tuple(glob for glob in globs if glob[0] != "!" and glob not in shared.get(key, ()))
            for key, globs in by_key.items()
        }
        return {key: globs for key, globs in own.items() if globs}

    def unmatched(self, paths: Collection[str], keys: Collection[str] | None = None) -> list[Unmatched]:
        """The patterns that match none of `paths`: those of every key, or only of `keys`."""
        wanted = {key: globs for key, globs in self.patterns.items() if keys is None or key in keys}
        lowered = [path.lower() for path in paths] if wanted else []
        return [
            Unmatched(key, glob)
            for key, globs in wanted.items()
            for glob in dict.fromkeys(globs)
            if not any(map(partial(is_configured_plan if key == "paths" else matches, (glob,)), lowered))
        ]

    def policy(self, path: str) -> Policy:
        """A rule covers a plan's folder if it matches the folder, or a file that its layout names."""
        names = [path, *self._plan_rules.usual_files(path)]
        settings = self.model_dump(include={"mode", "roles", "gate", "inline"})
        for rule in self.rules:
            if any(matches(rule.paths, name.lower()) for name in names):
                settings |= rule.model_dump(exclude={"paths"}, exclude_none=True)
        return Policy(**settings)

    def is_context(self, path: str) -> bool:
        inheritance = self._inheritance
        if inheritance and "search" in inheritance.locked and not (self.search or path.lower().endswith(SUFFIXES)):
            return inheritance.shared.is_context(path)  # or a wide `context` would send the code after all
        return matches(self.context, path.lower())

    def is_hidden(self, path: str) -> bool:
        if inheritance := self._inheritance:  # each list alone, so that a `!` in one undoes nothing in the other
            return inheritance.shared.is_hidden(path) or matches(inheritance.own_hide, path.lower())
        return matches(self.hide, path.lower())

    def is_set_aside(self, path: str) -> bool:
        """Whether a file that a plan includes is both hidden and excluded, and so no part of it."""
        return self.is_hidden(path) and matches((self._required or self).exclude, path.lower())

    def may_quote(self, path: str) -> bool:
        """Whether a model may be shown lines of this file."""
        no_code = path.lower().endswith(SUFFIXES) or is_diagram(path)
        return not self.is_hidden(path) and (self.search or no_code or self.is_context(path))

    def allows_bot(self, login: str) -> bool:
        return login.lower().removesuffix("[bot]") in {bot.lower().removesuffix("[bot]") for bot in self.bots}

    def may_waive(self, login: str, role_name: str, permission: str) -> bool:
        """Whether `waivers` admits this person by login or role. A built-in role includes the ones below it."""
        if self._is_bot_locked_out(login):
            return False
        held = {role_name.lower(), permission.lower()}
        rank = max((index for index, name in enumerate(_RANKS) if name in held), default=-1)
        names = {login.lower(), *(f"role:{name}" for name in (*held, *_RANKS[: rank + 1]))}
        return not self.waivers or not (names - {CODE_OWNERS}).isdisjoint(self.waivers)

    def _is_bot_locked_out(self, login: str) -> bool:
        """Under a lock only the organisation's bots waive, or a repository's workflow could override every plan."""
        inheritance = self._inheritance
        if inheritance is None or inheritance.locked.isdisjoint(("gate", "waivers")) or not login.endswith("[bot]"):
            return False
        return not (inheritance.shared.allows_bot(login) or login.lower() in inheritance.shared.waivers)


def parse_config(data: bytes) -> RepoConfig:
    return parse_as(RepoConfig, data, CONFIG_PATH)


def parse_as(model: type[_Config], data: bytes, file: str) -> _Config:
    if len(data) > MAX_CONFIG_BYTES:
        raise ConfigError(f"{file}: the file is over the limit of {MAX_CONFIG_BYTES // 1024} KiB.")
    return load(model, data, file)


def _listing(items: tuple[str, ...]) -> str:
    *others, last = (f"`{item}`" for item in items)
    return f"{', '.join(others)} or {last}" if others else last
