"""Which single files are plans when config does not say. Everything here works on lower-case paths.

A plan that is missed passes unread, while a wrong match costs one small call. So a path is ruled out only when it is
plainly something else.
"""

import re

from app.config.paths import SUFFIXES

# Names that mean plans wherever they stand.
FOLDERS_ANYWHERE = frozenset(
    {"adr", "adrs", "rfcs", "rfds"}
    | {"design-docs", "design-proposals", "decision-records", "architecture-decisions", "exec-plans"}
)
# Names that mean plans at the root, or below a folder of documents.
SERIES = frozenset({"keps", "peps", "beps", "teps", "eips", "ercs", "bips"})
PROPOSAL_FOLDERS = SERIES | FOLDERS_ANYWHERE | {"rfc", "rfd", "decisions", "proposals", "enhancements"}
FOLDERS = PROPOSAL_FOLDERS | {"plans", "design", "designs", "designdocs", "blueprints"}
DOCUMENT_FOLDERS = frozenset({"doc", "docs", "documentation", "architecture", "thoughts"})

SUMMARY = (
    "documents in folders such as `rfcs`, `adr`, `proposals`, `design` or `plans`, files named `plan.md`, and the "
    "folders of spec-kit, OpenSpec, Kiro, superpowers and BMAD"
)

_PLAN_NAME = re.compile(r"(?:.*\.|implementation[-_])?plan\.md")
_NUMBERED_FILE = re.compile(
    r"text/[0-9]{4}-[^/]*\.md"
    r"|[a-z]{1,3}[ie]p-[0-9]{4}\.(?:md|rst|mediawiki)"  # a repository of improvement proposals
    r"|(?:.*/)?(?:adr-[0-9]+|rfc-0[0-9]+)(?:-[^/]*)?\.md"
    r"|(?:docs?/(?:.*/)?)?specs/[0-9]{4}-[0-9]{2}-[0-9]{2}-[^/]*\.md"
    r"|docs/prd\.md"
    r"|(?:.*/)?_bmad-output/(?:.*/)?tech-spec[^/]*\.md"
    r"|(?:.*/)?\.planning/.*-plan\.md"
)
_NUMBER = re.compile(r"(?:[a-z]{1,5}[-_]?)?[0-9]{2}|[0-9]+[-_]")

_NEVER_PLANS = frozenset({"testdata", "test-data", "fixtures", "__fixtures__", "__snapshots__", "node-modules"})
_NOT_OUR_OWN = _NEVER_PLANS | {
    *("test", "tests", "__tests__", "test-fixtures", "example", "examples", "samples", "template", "templates"),
    *("vendor", "vendored", "third-party", "thirdparty", "site-packages", ".venv"),
}
_PROMPT_FOLDERS = frozenset(
    {"command", "commands", "prompt", "prompts", "agent", "agents", "skill", "skills", "rules", "workflows"}
    | {"chatmodes", "modes", "instructions", "steering", "output-styles", "issue-template"}
)
_MANUAL_FOLDERS = frozenset({"resources", "data-sources", "reference", "references", "cli", "man", "r", "d"})
_PROMPT_NAME = re.compile(r"speckit\..*|.*\.(?:prompt|agent|chatmode|instructions|template|tmpl)")
_HOUSEKEEPING = frozenset(
    {"faq", "contributing", "changelog", "license", "code_of_conduct", "code-of-conduct", "owners", "glossary"}
    | {"contents", "toc", "_sidebar", "claude", "skill"}
)
_NOT_PROSE = re.compile(r"(?:.*[-_])?(?:requirements|constraints|cmakelists|robots|llms)(?:[-_.].*)?\.txt|rfc\d+\.txt")
_TEMPLATE_WORD = re.compile(
    r"templates?|[0-9]*|n+|x+|y+|mm|dd|yyyymmdd|rfc|rfd|m?adr|[a-z]{1,2}[ei]p|plan|spec|design|doc|proposal"
    r"|decision|record|enhancement|bare|minimal|short|full"
)
_INDEXES = ("readme", "index", "_index", "summary")


def default_reason(path: str) -> str:
    """Why the defaults take this file for a plan, or "" if they do not."""
    if not path.endswith((*SUFFIXES, ".mediawiki")):
        return ""
    *folders, name = path.split("/")
    folders = _hyphenated(folders)
    places = _plan_folders(folders) if name.endswith(SUFFIXES) else []
    if places:
        reason = f"in a folder named {plan_folder(path).rpartition('/')[2]}"
        is_other = _is_foreign(folders[: places[0]]) or _is_supplement(folders[places[-1] :], name)
    elif _NUMBERED_FILE.fullmatch(path):
        reason = "named like a proposal"
        is_other = _is_foreign(folders)
    elif _PLAN_NAME.fullmatch(name):
        reason = "named like a plan"
        is_other = _is_foreign(folders) or _is_prompt_or_manual(folders)
    else:
        return ""
    return "" if is_other or _is_other_text(folders, name) else reason


def is_default_plan(path: str) -> bool:
    return bool(default_reason(path))


def plan_folder(path: str) -> str:
    """The outermost folder of plans that it lies in, or "". The path may be in any letter case."""
    places = _plan_folders(_hyphenated(path.lower().split("/")[:-1]))
    return "/".join(path.split("/")[: places[0] + 1]) if places else ""


def is_foreign(path: str) -> bool:
    """Whether it lies among fixtures, examples, vendored code or an agent's prompts."""
    return _is_foreign(_hyphenated(path.split("/")[:-1]))


def is_numbered_or_proposed(path: str) -> bool:
    """Whether the path is strong evidence: `design` and `plans` also hold style guides and price lists."""
    segments = path.split("/")
    is_agents = path.endswith(".plan.md") or (segments[0].startswith(".") and "plans" in segments)
    return is_agents or not PROPOSAL_FOLDERS.isdisjoint(segments) or any(map(_NUMBER.match, segments[-2:]))


def _hyphenated(folders: list[str]) -> list[str]:
    """`design_docs` and `design-docs` are one name."""
    return [folder if folder.startswith("_") else folder.replace("_", "-") for folder in folders]


def _plan_folders(folders: list[str]) -> list[int]:
    positions = []
    for position, folder in enumerate(folders):
        above = folders[:position]
        in_usual_place = not above or not DOCUMENT_FOLDERS.isdisjoint(above) or above[-1].startswith(".")
        if folder in FOLDERS_ANYWHERE or (folder in FOLDERS and in_usual_place):
            positions.append(position)
    return positions


def _is_foreign(folders: list[str]) -> bool:
    in_a_tools_folder = False
    for folder in folders:
        if folder in _NOT_OUR_OWN or (in_a_tools_folder and folder in _PROMPT_FOLDERS):
            return True
        in_a_tools_folder = in_a_tools_folder or folder.startswith((".", "_bmad"))
    return False


def _is_prompt_or_manual(folders: list[str]) -> bool:
    """Whether a `plan.md` here is about a command or a resource called "plan"."""
    beside = folders[-1] if folders else ""
    in_a_set = not {"commands", "prompts", "skills"}.isdisjoint(folders)
    return in_a_set or beside in _PROMPT_FOLDERS or beside in _MANUAL_FOLDERS or is_template(beside)


def _is_supplement(folders: list[str], name: str) -> bool:
    """Whether it only accompanies the plans. `folders` start at the plan folder."""
    stem = name.rpartition(".")[0]
    home, *below = folders
    if "templates" in below or any(map(is_template, below)):
        return True
    if home in SERIES and below and not any(map(_NUMBER.match, [*below, stem])):
        return below[0] == "docs" or (len(below) == 1 and stem in _INDEXES)
    return not below and stem.partition(".")[0] in _INDEXES


def _is_other_text(folders: list[str], name: str) -> bool:
    stem = name.rpartition(".")[0]
    if stem in _HOUSEKEEPING or _NOT_PROSE.fullmatch(name) or not _NEVER_PLANS.isdisjoint(folders):
        return True
    return bool(_PROMPT_NAME.fullmatch(stem)) or is_template(stem)


def is_template(stem: str) -> bool:
    """`0000-rfc-template` is one. `0007-email-template` is a plan about one."""
    words = re.split(r"[-_ .]|(?<=[0-9])(?=template)", stem)
    return "template" in words and all(map(_TEMPLATE_WORD.fullmatch, words))
