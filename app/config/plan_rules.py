"""Works out which plan a path belongs to, from the layouts and a repository's config."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from app.config.defaults import default_reason, is_default_plan, is_foreign, is_template
from app.config.known_layouts import GENERAL_FOLDER, KNOWN_LAYOUTS, LOOSE_LAYOUTS, consult_layout
from app.config.layouts import Home, Layout, LooseLayout, PlanFiles, is_text
from app.config.path_index import PathIndex
from app.config.paths import compiled, is_configured_plan, matches


@dataclass(frozen=True)
class PlanRules:
    """The keys of a config that say where plans are."""

    paths: tuple[str, ...]
    exclude: tuple[str, ...]
    layouts: tuple[Layout, ...]
    drafts: str
    required: "PlanRules | None" = None  # the organisation's, from which these take nothing away

    def takes(self, path: str) -> bool:
        """Whether the path alone says that this file is a plan, or part of one."""
        return self._takes_alone(path) or bool(self._certain_folders(path))

    def may_take(self, path: str) -> bool:
        """Whether it does, or the files beside it could make it part of a plan."""
        return self._takes_alone(path) or self.in_a_layout(path)

    def in_a_layout(self, path: str) -> bool:
        """Whether a layout may take this file. For a loose one, that depends on the files beside it."""
        return any(self._is_part(home, path) for home in self._homes(path))

    def usual_files(self, folder: str) -> list[str]:
        """The files that a layout spells out for this folder, whether or not they exist."""
        if is_text(folder):
            return []
        return [path for home in self._homes(f"{folder}/") if home.folder == folder for path in home.named_files()]

    def is_plans_place(self, folder: str) -> bool:
        """Whether a folder of this name would be a plan, with nothing in it but its main file."""
        return any(map(self._certain_folders, self.usual_files(folder)))

    def only_guesses(self, path: str) -> bool:
        """Whether nothing but the defaults for single files speaks for it."""
        if self.required and self.required.takes(path):
            alone = replace(self, required=None)
            return self.required.only_guesses(path) and (alone.only_guesses(path) or not alone.takes(path))
        if self.paths or not self._takes_alone(path):
            return False
        return all(folder.lower() == GENERAL_FOLDER for folder in self._certain_folders(path))

    def _certain_folders(self, path: str) -> list[str]:
        return [home.folder for home in self._homes(path) if not home.is_loose and self._is_part(home, path)]

    def reason(self, plan: PlanFiles) -> str:
        """Why it counts as a plan."""
        if self.required and not replace(self, required=None).takes(plan.files[0]):
            return f"the organisation requires it: {self.required.reason(plan)}"
        if any(layout.name == plan.layout for layout in self.layouts):
            return f"config `layouts`: {plan.layout}"
        named = (glob for glob in self.paths for path in plan.files if is_configured_plan((glob,), path.lower()))
        causes = [f"config `paths`: {next(named, '')}"] if self.paths else []
        if plan.layout:
            causes.append(f"{plan.layout} layout")
        return ", ".join(causes) or default_reason(plan.path.lower())

    def plan_of(self, path: str, index: PathIndex) -> PlanFiles | None:
        passed: list[Home] = []
        for home in self._homes(f"{path}/"):
            is_whole = home.folder == path and not home.layout.shares_folder
            if not (is_whole or self._is_part(home, path)):
                passed.append(home)
            elif (files := self._files(home, path, index)) and not self._is_taken(home, passed, index):
                if len(files) == 1 and self._only_pairs(home, files[0]):
                    return PlanFiles(files[0], files)
                name = files[0] if home.layout.shares_folder else home.folder
                return PlanFiles(name, files, home.context(files, index), home.layout.name)
        return PlanFiles(path, (path,)) if self._takes_alone(path) and path in index else None

    def _is_taken(self, home: Home, earlier: list[Home], index: PathIndex) -> bool:
        """Whether an earlier layout has a plan in this folder. Two plans cannot have the folder's name."""
        rivals = (each for each in earlier if each.folder == home.folder and not each.layout.shares_folder)
        return not home.layout.shares_folder and any(self._files(each, each.folder, index) for each in rivals)

    def _only_pairs(self, home: Home, path: str) -> bool:
        """Whether a known layout only joins this file to its namesakes, since it is a plan anyway."""
        return home.layout.shares_folder and home.layout not in self.layouts and self._takes_alone(path)

    def _takes_alone(self, path: str) -> bool:
        if self.required and self.required._takes_alone(path):
            return True
        path = path.lower()
        found = is_configured_plan(self.paths, path) if self.paths else is_default_plan(path)
        return found and not self._leaves_out(path)

    def _leaves_out(self, path: str) -> bool:
        path = path.lower()
        is_settings = path.startswith((".github/plan-panel/", ".github/plan-panel.yml"))
        return is_settings or matches(self.exclude, path)

    def _homes(self, path: str) -> Iterator[Home]:
        if self.required:
            yield from self.required._homes(path)
        for layout in self.layouts:
            yield from layout.homes(path)
        folder = path[: path.rfind("/") + 1]
        yield from filter(self._covers, _known_homes(folder))
        # What /consult writes is one plan only where its files are plans anyway.
        yield from filter(self._takes_a_named_file, consult_layout(self.drafts).homes(path))

    def _takes_a_named_file(self, home: Home) -> bool:
        return any(map(self._takes_alone, home.named_files()))

    def _covers(self, home: Home) -> bool:
        """Whether a known layout applies. `paths` replaces the defaults, so it must name one of the folder's files."""
        if not self.paths:
            return not is_foreign(home.project.lower()) and not is_template(home.folder.lower().rpartition("/")[2])
        return home.layout.shares_folder or self._takes_a_named_file(home)

    def _is_part(self, home: Home, path: str) -> bool:
        if self.required and home in self.required._homes(path) and self.required._is_part(home, path):
            return True
        if home.place(path) is None:
            # What `paths` names in a plan's folder is reviewed with that plan.
            is_its_own = not (home.layout.shares_folder or home.is_loose)
            return bool(self.paths) and is_its_own and self._takes_alone(path)
        if self.paths and home.layout.shares_folder and home.layout not in self.layouts:
            return self._takes_alone(path)
        is_negated = compiled(self.paths).check_file(path.lower()).include is False
        return not (is_negated or self._leaves_out(path))

    def _files(self, home: Home, path: str, index: PathIndex) -> tuple[str, ...]:
        """The files of the plan in this folder, or none if it holds no plan."""
        if home.layout.shares_folder:
            return home.in_order(each for each in _namesakes(home, path, index) if self._is_part(home, each))
        if isinstance(home.layout, LooseLayout):
            return self._loose_files(home, home.layout, index)
        # Some document or other does not make a plan of a folder, but a file that the layout knows does.
        known = (pattern for pattern in home.layout.files if not pattern.startswith("*"))
        if not (home.layout in self.layouts or any(home.has(pattern, index) for pattern in known)):
            return ()
        return self._parts(home, index)

    def _loose_files(self, home: Home, layout: LooseLayout, index: PathIndex) -> tuple[str, ...]:
        if not any(all(home.has(name, index) for name in sign) for sign in layout.signs):
            return ()
        files = self._parts(home, index)
        needs_a_plan = layout.joins_only or self.paths
        return () if needs_a_plan and not any(map(self._takes_alone, files)) else files

    def _parts(self, home: Home, index: PathIndex) -> tuple[str, ...]:
        return home.in_order(each for each in index.inside(home.folder) if self._is_part(home, each))


@lru_cache(maxsize=256)
def _known_homes(folder: str) -> tuple[Home, ...]:
    """The known layouts' folders around a folder. A tree's files are asked about in turn, and neighbours share them."""
    return tuple(home for layout in (*KNOWN_LAYOUTS, *LOOSE_LAYOUTS) for home in layout.homes(folder))


def _namesakes(home: Home, path: str, index: PathIndex) -> list[str]:
    """The files with the same `{name}` as `path`. If a name was used twice, nothing says which belong together."""
    _, name = home.place(path) or (0, "")
    places = {each: place for each in index.inside(home.folder) if name in each.lower() and (place := home.place(each))}
    same = [each for each, (_, its_name) in places.items() if its_name == name]
    is_ambiguous = len({places[each] for each in same}) < len(same)
    return [each for each in same if each == path] if is_ambiguous else same
