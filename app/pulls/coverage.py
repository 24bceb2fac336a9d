"""Whether config covers a pull request, and what to say when it finds no plan there."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from app.config import CONFIG_PATH, RepoConfig
from app.deliberation.setup import Setup
from app.github.client import RepoClient
from app.github.pulls import missing_branches
from app.github.shapes import ChangedFile, Pull
from app.github.trees import GitHubTree

MOST_NAMED = 5
MAIN_BRANCH_NAMES = ("main", "master", "trunk", "default")


@dataclass(frozen=True)
class BranchCoverage:
    left_out: str = ""  # why pull requests into the branch are not reviewed
    mistake: str = ""  # or the slip in `branches` that seems to leave it out, which counts as a broken config


async def check_branch(
    client: RepoClient, config: RepoConfig, branch: str, default_branch: str, *, may_read: bool = True
) -> BranchCoverage:
    """Applies config `branches` to a pull request into `branch`. Without `may_read`, no slip can be found."""
    if config.covers_branch(branch):
        return BranchCoverage()
    missing = await missing_branches(client, config.branch_names, default_branch) if may_read else []
    mistake = misspelt_branch(missing, branch, default_branch)
    if "branches" in config.withheld:
        note = f"Pull requests into `{branch}` are not reviewed (the organisation's config `branches`)."
        return BranchCoverage(mistake=f"{note} That looks like a slip.") if mistake else BranchCoverage(left_out=note)
    if mistake:
        return BranchCoverage(mistake=mistake)
    return BranchCoverage(left_out=_left_out_note(config, branch, missing))


def _left_out_note(config: RepoConfig, branch: str, missing: Sequence[str]) -> str:
    """`missing` are the entries of `branches` that name no branch."""
    listed = ", ".join(f"`{each}`" for each in config.branches)
    absent = "".join(f" There is no branch `{name}`." for name in missing)
    return f"Pull requests into `{branch}` are not reviewed (config `branches`: {listed}).{absent}"


def misspelt_branch(missing: Sequence[str], branch: str, default_branch: str) -> str:
    """The mistake, if an entry of `branches` that names no branch looks meant for this one."""
    for name in missing:
        if _was_meant(name.lower(), branch.lower(), is_default=branch == default_branch):
            return f"{CONFIG_PATH}, `branches`: there is no branch `{name}`. Did you mean `{branch}`?"
    return ""


def _was_meant(typed: str, branch: str, *, is_default: bool) -> bool:
    if typed in ("all", "any") or (is_default and typed in MAIN_BRANCH_NAMES):
        return True
    # `release/1.0` may have been deleted, and is no misspelling of `release/1.1`.
    same_numbers = re.findall(r"\d+", typed) == re.findall(r"\d+", branch)
    return same_numbers and (branch.startswith(typed) or SequenceMatcher(None, typed, branch).ratio() >= 0.75)


def where_plans_are(setup: Setup) -> str:
    mistake = f" The config has a mistake, and no plan is reviewed until it is fixed: {setup.problem}"
    return f"No plan changed in substance.{mistake if setup.problem else ''} Plans are {setup.config.where_it_looks()}."


async def unmatched_note(client: RepoClient, setup: Setup, pull: Pull, files: Sequence[ChangedFile]) -> str:
    """Names the patterns that match no file. The base's tree is read, since pull requests share it in the cache."""
    if setup.problem or not setup.config.patterns:
        return ""
    tree = await GitHubTree.at(client, pull.base)
    if tree.truncated:
        return ""
    unmatched = await asyncio.to_thread(setup.config.unmatched, [*tree.sizes, *(file.path for file in files)])
    others = f" and {len(unmatched) - MOST_NAMED} more" if len(unmatched) > MOST_NAMED else ""
    return f"No file matches {', '.join(map(str, unmatched[:MOST_NAMED]))}{others}. " if unmatched else ""
