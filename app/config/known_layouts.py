"""The layouts that need no config. The first folder pattern that takes a file wins."""

from functools import lru_cache

from app.config.layouts import Layout, LooseLayout

GENERAL_FOLDER = "docs/plans"  # superpowers once wrote here, but so does everyone
_BMAD = "**/_bmad-output/planning-artifacts"
_MAIN_FILES = ("plan.md", "proposal.md", "design.md", "requirements.md", "spec.md")
_SPEC_KIT_PARTS = ("architecture.md", "data-model.md", "contracts/**", "tasks.md", "research.md", "quickstart.md")
_ANY_PLAN = (*_MAIN_FILES, "README.md", "specs/**/*.md", *_SPEC_KIT_PARTS)
_OTHER_DOCUMENTS = ("*.md", "tasks/**/*.md")
_CONSTITUTION = (".specify/memory/constitution.md", "memory/constitution.md")
_PAIRS = (("spec.md", "plan.md"), *((main, "tasks.md") for main in _MAIN_FILES))
_PARENTS = ("plans", "rfc", "rfcs", "proposals", "design", "designs", "features", "changes", "tracks")
_PLAN_ENDINGS = ("-implementation-plan", "-implementation", "-plan", "")


def _dated(folder: str, *endings: str) -> tuple[str, ...]:
    return tuple(f"{folder}20??-??-??-{{name}}{ending}.md" for ending in endings)


def _whole_or_split(document: str) -> tuple[str, ...]:
    return f"{document}.md", f"{document}/index.md", f"{document}/*.md"


KNOWN_LAYOUTS = (
    Layout(
        name="OpenSpec",
        folders=("**/openspec/changes/archive/*", "**/openspec/changes/*"),
        files=("proposal.md", "design.md", "specs/**/*.md", "tasks.md", *_OTHER_DOCUMENTS),
        context=("openspec/project.md", "openspec/config.yaml"),
        amends="openspec/specs",
    ),
    Layout(
        name="Kiro",
        folders=("**/.kiro/specs/*", "**/.kiro/specs/*/*"),
        files=("design.md", "requirements.md", "bugfix.md", "tasks.md", *_OTHER_DOCUMENTS),
        context=(".kiro/steering/*.md",),
    ),
    Layout(
        name="spec-kit",
        folders=("**/.specify/specs/*", "**/specs/[0-9]*-*"),
        files=("plan.md", "spec.md", *_SPEC_KIT_PARTS, *_OTHER_DOCUMENTS),
        context=_CONSTITUTION,
    ),
    Layout(
        name="superpowers",
        folders=("**/docs/superpowers",),
        files=(*_dated("specs/", "-design", ""), *_dated("plans/", *_PLAN_ENDINGS)),
    ),
    Layout(name="superpowers", folders=(GENERAL_FOLDER,), files=_dated("", "-design", *_PLAN_ENDINGS)),
    Layout(
        name="BMAD",
        folders=(f"{_BMAD}/prds/*", f"{_BMAD}/architecture/*"),
        files=("ARCHITECTURE-SPINE.md", "prd.md", "addendum.md"),
        context=("_bmad-output/project-context.md",),
    ),
    Layout(
        name="BMAD",
        folders=(_BMAD,),
        files=(*_whole_or_split("architecture"), *_whole_or_split("prd"), *_whole_or_split("epics")),
        context=("_bmad-output/project-context.md",),
    ),
    Layout(
        name="BMAD",
        folders=("**/_bmad-output/specs/*",),
        files=("SPEC.md", "*.md"),
        context=("_bmad-output/project-context.md",),
    ),
    Layout(
        name="KEP",
        folders=("keps/**/[0-9]*-*", "beps/[0-9]*-*"),
        files=("README.md", "*.md", "**/*.md"),
        context=("./kep.yaml",),
    ),
    Layout(
        name="RFD",
        folders=("rfd/[0-9]*", "rfds/[0-9]*"),
        files=("README.adoc", "README.md", "*.adoc", "*.md"),
    ),
)

LOOSE_LAYOUTS = (
    LooseLayout(
        name="spec folder",
        folders=("**/specs/*", "**/specs/*/*", "**/specs/*/*/*"),
        files=(*_ANY_PLAN, *_OTHER_DOCUMENTS),
        context=_CONSTITUTION,
        signs=(*_PAIRS, ("requirements.md", "design.md")),
    ),
    LooseLayout(
        name="BMAD",
        folders=("docs",),
        files=(*_whole_or_split("architecture"), *_whole_or_split("prd")),
        signs=(("prd.md", "architecture.md"), ("prd/index.md", "prd/epic-*.md")),
    ),
    LooseLayout(
        name="plan folder",
        folders=(*(f"**/{parent}/*" for parent in _PARENTS), "**/plans/*/*"),
        files=(*_ANY_PLAN, *_OTHER_DOCUMENTS),
        signs=(*_PAIRS, ("README.md", "tasks.md")),
        joins_only=True,
    ),
)


@lru_cache(maxsize=64)
def consult_layout(drafts: str) -> Layout:
    """The folders that /consult writes, under config `drafts`."""
    files = ("design.md", "requirements.md", "spec-[0-9]*.md", "dispatch.md")
    return Layout(name="/consult", folders=(f"{drafts}/*",), files=files)
