"""The keys of `.github/plan-panel.yml`: their types, defaults and descriptions."""

from typing import Annotated, Literal

from pydantic import Field

from app.config.fields import (
    AnyCase,
    Branches,
    Dollars,
    Folder,
    Globs,
    HiddenGlobs,
    Logins,
    PlanGlobs,
    Redacted,
    RoleSpecs,
    Section,
    Text,
    Waivers,
)
from app.config.layouts import Layout

Mode = Literal["lite", "standard", "ultra"]
Gate = Literal["fail", "advisory", "strict"]
Inline = Literal["findings", "blockers", "none"]


class PathRule(Section):
    """Settings for some of the plans."""

    paths: PlanGlobs = Field(min_length=1, description="The plans that this rule covers, as gitignore patterns.")
    mode: Annotated[Mode | None, AnyCase] = Field(default=None, description="Replaces `mode` for these plans.")
    roles: RoleSpecs | None = Field(default=None, description="Replaces `roles` for these plans.")
    gate: Annotated[Gate | None, AnyCase] = Field(default=None, description="Replaces `gate` for these plans.")
    inline: Annotated[Inline | None, AnyCase] = Field(default=None, description="Replaces `inline` for these plans.")


class BudgetConfig(Section):
    """Limits in US dollars. They can lower the operator's and never raise them."""

    run: Dollars | None = Field(default=None, description="The most for one run on one plan.")
    pr: Dollars | None = Field(default=None, description="The most for one pull request.")
    month: Dollars | None = Field(default=None, description="The most for a month.")

    def lowers(self, scope: Literal["run", "pr", "month"], operators_limit: float) -> float:
        asked: float | None = getattr(self, scope)
        return operators_limit if asked is None else min(asked, operators_limit)


class StuckConfig(Section):
    """When a pull request counts as stuck, and what happens then."""

    auto: bool = Field(default=False, description="Start the quorum unasked, in place of offering it.")
    ci: bool = Field(default=False, description="Count the same CI check failing on three pushes running.")
    idle_minutes: int | None = Field(
        default=None, ge=1, le=525_600, description="Count a red pull request with no progress for this long."
    )
    notify: Logins = Field(default=(), description="Who is asked to step in after the third quorum.")


class ConfigKeys(Section):
    """The top level of the file. `RepoConfig` adds what the values mean."""

    paths: PlanGlobs = Field(
        default=(), description="Where plans are, as gitignore patterns. Replaces the usual RFC, ADR and plan folders."
    )
    layouts: tuple[Layout, ...] = Field(
        default=(), max_length=20, description="Your own kinds of plan that are kept as several files."
    )
    exclude: Globs = Field(default=(), description="Files that are never plans, as gitignore patterns.")
    trigger: Annotated[Literal["auto", "label", "command"], AnyCase] = Field(
        default="auto", description="What starts a review: any push, the label, or only a command."
    )
    label: Text = Field(default="plan-panel", description="The label that starts a review, with `trigger: label`.")
    branches: Branches = Field(
        default=(), description="Base branches to cover; `*` is a wildcard, and `!` leaves out. All, if empty."
    )
    mode: Annotated[Mode, AnyCase] = Field(default="standard", description="How deep a review goes.")
    roles: RoleSpecs = Field(
        default=(), description="Reviewers. Plain names replace the automatic choice; `+name` and `-name` adjust it."
    )
    gate: Annotated[Gate, AnyCase] = Field(
        default="fail", description="`fail` blocks on a blocker, `strict` on NEEDS-WORK too, and `advisory` never."
    )
    inline: Annotated[Inline, AnyCase] = Field(default="findings", description="Which findings get inline comments.")
    rules: tuple[PathRule, ...] = Field(default=(), max_length=100, description="Settings by path. Later rules win.")
    context: Globs = Field(default=(), description="Extra files for reviewers to read, as paths or gitignore patterns.")
    language: Text | None = Field(default=None, description="The language of reviews. The plan's own, if not set.")
    redact: Redacted = Field(default=(), description="Names to withhold from models.")
    search: bool = Field(default=True, description="Whether models may search and read the repository's code.")
    pictures: bool = Field(
        default=False, description="Whether to send the pictures that a plan shows or links. No filter can read them."
    )
    hide: HiddenGlobs = Field(default=(), description="Files that no model may read or find, as gitignore patterns.")
    waivers: Waivers = Field(
        default=(),
        description="Who may waive a blocker: logins, `ORG/TEAM`, `role:NAME` or `codeowners`. Any writer, if empty.",
    )
    conversation: bool = Field(default=True, description="Whether mentions and replies in threads get an answer.")
    finalize: Annotated[Literal["offer", "auto", "command"], AnyCase] = Field(
        default="offer", description="For code that implements a reviewed plan: offer `/finalize`, run it, or wait."
    )
    bots: Logins = Field(default=(), description="Bots that may give commands.")
    budget: BudgetConfig = Field(default=BudgetConfig(), description="Spending limits, in US dollars.")
    stuck: StuckConfig = Field(default=StuckConfig(), description="When to offer or start the `/stuck` quorum.")
    drafts: Folder = Field(default="docs/plans", description="The folder for drafted plans and specs.")
    records: Folder = Field(default="docs/decisions", description="The folder for decision records.")
