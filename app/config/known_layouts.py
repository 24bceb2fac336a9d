"""The layouts that need no config. The first folder pattern that takes a file wins."""

from app.config.layouts import Layout

_DATE = "????-??-??"

KNOWN_LAYOUTS = (
    Layout(
        name="OpenSpec",
        folders=("**/openspec/changes/archive/*", "**/openspec/changes/*"),
        files=("proposal.md", "design.md", "specs/**/*.md", "tasks.md"),
        context=("openspec/project.md", "openspec/config.yaml"),
        amends="openspec/specs",
    ),
    Layout(
        name="Kiro",
        folders=("**/.kiro/specs/*", "**/.kiro/specs/*/*"),
        files=("design.md", "requirements.md", "bugfix.md", "tasks.md"),
        context=(".kiro/steering/*.md",),
    ),
    Layout(
        name="spec-kit",
        folders=("**/.specify/specs/*", "**/specs/[0-9]*"),
        files=("plan.md", "spec.md", "data-model.md", "contracts/**", "tasks.md", "research.md", "quickstart.md"),
        context=(".specify/memory/constitution.md", "memory/constitution.md"),
    ),
    Layout(
        name="superpowers",
        folders=("**/docs/superpowers",),
        files=(f"specs/{_DATE}-{{name}}-design.md", f"plans/{_DATE}-{{name}}.md"),
    ),
    Layout(
        name="BMAD",
        folders=("**/_bmad-output/planning-artifacts",),
        files=("architecture.md", "prd.md", "epics.md", "architecture/*.md", "prd/*.md", "epics/*.md", "ux-*.md"),
        context=("_bmad-output/project-context.md",),
    ),
    Layout(
        name="KEP",
        folders=("keps/**/[0-9]*",),
        files=("README.md", "*.md"),
        context=("./kep.yaml",),
    ),
    Layout(
        name="RFD",
        folders=("rfd/[0-9]*", "rfds/[0-9]*"),
        files=("README.adoc", "README.md", "*.adoc", "*.md"),
    ),
)
