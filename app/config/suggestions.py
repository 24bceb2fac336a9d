"""What `init` suggests for a tree: patterns for the plans that the defaults find, and for those that they miss."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import takewhile
from pathlib import PurePosixPath

from app.config.defaults import DOCUMENT_FOLDERS, is_default_plan, is_foreign, plan_folder
from app.config.known_layouts import KNOWN_LAYOUTS, LOOSE_LAYOUTS
from app.config.layouts import Home, PlanFiles
from app.config.model import RepoConfig
from app.config.paths import SUFFIXES, is_configured_plan
from app.config.patterns import read_plan_globs

MOST_PATTERNS = 30  # of each kind, since `paths` takes 100

# These hold plans in some repositories and not in others, so a person has to agree.
_GENERAL_FOLDERS = frozenset(
    {"specs", "specifications", "architecture", "visions", "prd", "prds", "prps", "planning", "tech-specs"}
    | {"accepted", "approved", "proposed", "implemented", "active", "final", "drafts", "in-progress"}
)
_NESTED_FOLDERS = frozenset({"rfc", "proposals", "decisions", "enhancements", "designs", "plans"})
_NOT_PLANS = re.compile(
    r"(?:^|/)(?:openspec|_?posts|blog|news|change(?:log|set)[^/]*|release[^/]*|migrations|[^/]*templates)/"
)
_PARTS = ("plan.md", "design.md", "proposal.md", "spec.md", "requirements.md", "tasks.md")


@dataclass(frozen=True)
class Suggestions:
    """Each pattern comes with the number of plans that it stands for."""

    found: list[tuple[str, int]]
    missed: list[tuple[str, int]]
    left_out: list[str]  # `!` patterns, for what those take that is no plan
    folders: list[tuple[str, int]]  # each of which is one plan, in no known layout


def suggest(paths: Collection[str]) -> Suggestions:
    plans = RepoConfig().plans_in(paths)
    in_layouts = {path for plan in plans if plan.layout for path in (*plan.files, *plan.context)}
    documents = [path for path in paths if path not in in_layouts and _could_be_a_plan(path.lower())]
    folders = _folders_of_parts(documents)
    known = {path for plan in plans for path in plan.files}
    taken = folders | {plan.path for plan in plans}
    others = [path for path in documents if path not in known and taken.isdisjoint(_parents(path))]
    homes = {path: home for path in others if (home := _likely_home(path))}
    missed = {path: _below(home) for path, home in homes.items() if is_default_plan(f"rfcs{path[len(home) :]}".lower())}

    found_patterns = _most_common(_patterns_for(plans))
    missed_patterns = _most_common(missed.values())
    globs = tuple(pattern for pattern, _ in found_patterns + missed_patterns)
    extra = (path for path in paths if path not in known and path not in missed)
    left_out = [f"!/{_escaped(path)}" for path in extra if is_configured_plan(globs, path.lower())]
    return Suggestions(
        found_patterns,
        missed_patterns,
        list(filter(_is_valid, left_out))[:MOST_PATTERNS],
        _most_common(f"{_escaped(folder.rpartition('/')[0])}/*" for folder in folders),
    )


def _could_be_a_plan(path: str) -> bool:
    is_prose = path.endswith(SUFFIXES) and not path.endswith(".txt")
    return is_prose and not is_foreign(path) and not _NOT_PLANS.search(path)


def _folders_of_parts(documents: list[str]) -> set[str]:
    """Folders such as `features/login`, with a spec, a plan and tasks. Each is one of several in the folder above."""
    parts = Counter(path.rpartition("/")[0] for path in documents if path.rpartition("/")[2].lower() in _PARTS)
    return {folder for folder, count in parts.items() if count > 1 and "/" in folder}


def _likely_home(path: str) -> str:
    """The folder of a file that the defaults miss, if it looks like a home of plans."""
    *folders, name = path.lower().split("/")
    for position, folder in enumerate(folders):
        in_usual_place = position == 0 or folders[position - 1] in DOCUMENT_FOLDERS
        if folder in _NESTED_FOLDERS or (folder in _GENERAL_FOLDERS and in_usual_place):
            return "/".join(path.split("/")[: position + 1])
    if not folders:
        return ""
    series = re.escape(folders[-1].removesuffix("s"))
    is_numbered = re.match(rf"{series}[-_]?[0-9]{{2}}|0[0-9]{{3}}-[a-z]", name)
    return path.rpartition("/")[0] if is_numbered else ""


def _patterns_for(plans: list[PlanFiles]) -> list[str]:
    """A pattern for each plan. Those of one layout in one project get the same one."""
    patterns = []
    main_files: dict[str, list[str]] = defaultdict(list)
    for plan in plans:
        home = _home_of(plan.files[0])
        if loose := _loose_home_of(plan):
            main_file = _escaped(plan.files[0].removeprefix(f"{plan.path}/"))
            folder = plan_folder(plan.files[0])
            patterns.append(_below(folder) if folder else f"{_folders_like(loose)}/{main_file}")
        elif home and home.layout.shares_folder:
            patterns.append(_below(home.folder))
        elif home and plan.layout:
            main_files[_folders_like(home)].append(plan.files[0].removeprefix(f"{plan.path}/"))
        else:
            patterns.append(_pattern_for_file(plan.path))
    # Naming one file of a layout takes its whole folder, and none of the notes beside it.
    for folders, names in main_files.items():
        usual, _ = Counter(names).most_common(1)[0]
        patterns += [f"{folders}/{_escaped(usual)}"] * len(names)
    return patterns


def _home_of(path: str) -> Home | None:
    return next((home for layout in KNOWN_LAYOUTS for home in layout.homes(path) if home.place(path)), None)


def _loose_home_of(plan: PlanFiles) -> Home | None:
    homes = (home for layout in LOOSE_LAYOUTS if layout.name == plan.layout for home in layout.homes(plan.files[0]))
    return next((home for home in homes if home.folder == plan.path), None)


def _folders_like(home: Home) -> str:
    segments = home.pattern.removeprefix("**/").split("/")
    fixed = list(takewhile(lambda segment: "*" not in segment and segment != "archive", segments))
    if fixed == segments:
        return _escaped(home.folder)
    last = [] if segments[-1] == "*" else segments[-1:]
    return _escaped(home.project) + "/".join([*fixed, "**", *last])


def _pattern_for_file(path: str) -> str:
    if folder := plan_folder(path):
        return _below(folder)
    file = PurePosixPath(path)
    name = file.name.lower()
    if name.endswith("plan.md") and not path.startswith("text/"):
        like = "plan.md" if name == "plan.md" else f"*{name[-len('.plan.md') :]}"
        return f"{_escaped(file.parts[0])}/**/{like}" if len(file.parts) > 1 else f"/{like}"
    series = "".join(takewhile(str.isalpha, file.name))
    folder = _escaped(path.rpartition("/")[0])
    return f"{folder}/{series}*{file.suffix}"


def _parents(path: str) -> list[str]:
    return [str(parent) for parent in PurePosixPath(path).parents]


def _below(folder: str) -> str:
    return f"{_escaped(folder)}/**"


def _escaped(path: str) -> str:
    """`?` stands in for each character that means something in a pattern or a list."""
    return re.sub(r"[^\w./ -]", "?", path)


def _most_common(patterns: Iterable[str]) -> list[tuple[str, int]]:
    counted = Counter(patterns).most_common()
    return [(pattern, count) for pattern, count in counted if _is_valid(pattern)][:MOST_PATTERNS]


def _is_valid(pattern: str) -> bool:
    try:
        return read_plan_globs(["*.md", pattern]) == ["*.md", pattern]
    except ValueError:
        return False
