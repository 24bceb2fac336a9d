"""Works out which plan a path belongs to, from the layouts and a repository's config."""

from collections.abc import Iterator
from dataclasses import dataclass

from app.config.known_layouts import KNOWN_LAYOUTS
from app.config.layouts import Home, Layout, PlanFiles
from app.config.path_index import PathIndex
from app.config.paths import is_configured_plan, is_default_plan, matches


@dataclass(frozen=True)
class PlanRules:
    """The keys of a config that say where plans are."""

    paths: tuple[str, ...]
    exclude: tuple[str, ...]
    layouts: tuple[Layout, ...]

    def takes(self, path: str) -> bool:
        """Whether the path alone says that this file is a plan, or part of one."""
        return self._takes_alone(path) or any(self._is_part(home, path) for home in self._homes(path))

    def plan_of(self, path: str, index: PathIndex) -> PlanFiles | None:
        for home in self._homes(f"{path}/"):
            is_whole = home.folder == path and not home.layout.shares_folder
            if (is_whole or self._is_part(home, path)) and (files := self._files(home, path, index)):
                name = files[0] if home.layout.shares_folder else home.folder
                return PlanFiles(name, files, home.context(files, index), home.layout.name)
        return PlanFiles(path, (path,)) if self._takes_alone(path) and path in index else None

    def _takes_alone(self, path: str) -> bool:
        path = path.lower()
        found = is_configured_plan(self.paths, path) if self.paths else is_default_plan(path)
        return found and not self._leaves_out(path)

    def _leaves_out(self, path: str) -> bool:
        path = path.lower()
        is_settings = path.startswith((".github/plan-panel/", ".github/plan-panel.yml"))
        return is_settings or matches(self.exclude, path)

    def _homes(self, path: str) -> Iterator[Home]:
        for layout in self.layouts:
            yield from layout.homes(path)
        for layout in KNOWN_LAYOUTS:
            yield from filter(self._covers, layout.homes(path))

    def _covers(self, home: Home) -> bool:
        """Whether a known layout applies. `paths` replaces the defaults, so it must name one of the folder's files."""
        return not self.paths or home.layout.shares_folder or any(map(self._takes_alone, home.named_files()))

    def _is_part(self, home: Home, path: str) -> bool:
        if home.place(path) is None:
            # What `paths` names in a plan's folder is reviewed with that plan.
            return bool(self.paths) and not home.layout.shares_folder and self._takes_alone(path)
        if self.paths and home.layout.shares_folder and home.layout not in self.layouts:
            return self._takes_alone(path)
        return not self._leaves_out(path)

    def _files(self, home: Home, path: str, index: PathIndex) -> tuple[str, ...]:
        """The files of the plan in this folder, or none if it holds no plan."""
        parts = [each for each in index.inside(home.folder) if self._is_part(home, each)]
        if home.layout.shares_folder:
            return home.in_order(_namesakes(home, path, parts))
        named = {each.lower() for each in home.named_files()}
        has_named_file = any(each.lower() in named for each in parts)
        return home.in_order(parts) if has_named_file or home.layout in self.layouts else ()


def _namesakes(home: Home, path: str, parts: list[str]) -> list[str]:
    """The files with the same `{name}` as `path`. If a name was used twice, nothing says which belong together."""
    places = {each: place for each in (path, *parts) if (place := home.place(each))}
    same = [each for each in parts if places[each][1] == places[path][1]]
    is_ambiguous = len({places[each] for each in same}) < len(same)
    return [each for each in same if each == path] if is_ambiguous else same
