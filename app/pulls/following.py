"""Follows a plan that a push has moved or regrouped, so that its record stays with it."""

from collections.abc import Collection, Sequence
from pathlib import PurePosixPath

from app.config import RepoConfig
from app.config.layouts import PlanFiles
from app.config.paths import SUFFIXES
from app.github.shapes import ChangedFile
from app.ledger import gate, regrouping
from app.ledger.ledger import Ledger
from app.ledger.plans import Plan
from app.ledger.voiding import void_waivers
from app.plans import Document, compare
from app.pulls.changed_plans import ChangedPlan, PlanReader
from app.pulls.waivers import loses_waivers

MOVE_CANDIDATES = 20
SAME_DOCUMENT = 0.5  # less than this share of its words changed
MOSTLY_KEPT = 0.75
TEXT_SUFFIXES = (*SUFFIXES, "")


def likeliest_moves(plan: Plan, files: Sequence[ChangedFile]) -> list[ChangedFile]:
    """The few files that could be the plan under another path: first the same bytes, then the same name."""
    name = PurePosixPath(plan.main_file).stem
    blob = plan.files[0].blob if plan.files else ""
    texts = [file for file in files if file.sha == blob or PurePosixPath(file.path).suffix.lower() in TEXT_SUFFIXES]
    texts.sort(key=lambda file: (file.sha != blob, PurePosixPath(file.path).stem != name))
    return texts[:MOVE_CANDIDATES]


async def read_moved(reader: PlanReader, plan: Plan, file: ChangedFile) -> ChangedPlan:
    """Reads the file as the plan that moved there would be: with its folder, if it had one."""
    folder = file.path.rpartition("/")[0] if plan.path != plan.main_file else ""
    in_folder = await (await reader.head()).plan_at(folder) if folder else None
    return await reader.read(in_folder or PlanFiles(file.path, (file.path,)))


def is_same_document(old: Document | None, new: Document | None) -> bool:
    """Whether the new one is a light edit of the old, or holds most of it.

    A move can change the order of a folder's files, or put a file among others.
    """
    if old is None or new is None:
        return False
    return _share_kept(old, new) > MOSTLY_KEPT or compare(old, new).share < SAME_DOCUMENT


def _share_kept(old: Document, new: Document) -> float:
    """How much of the old text stands in the new one, in any order."""
    now = {block.substance for block in new.blocks}
    earlier = [block.substance for block in old.blocks]
    kept = sum(len(text) for text in earlier if text in now)
    return kept / max(sum(map(len, earlier)), 1)


def follows_anywhere(ledger: Ledger, plan: Plan, config: RepoConfig) -> bool:
    """Whether it is followed out of the plan paths: its review holds the merge, and config has not let go of it."""
    failing = plan.blockers or gate.plan_conclusion(ledger, plan) == "failure" or gate.held_by_decision(ledger, plan)
    return bool(failing) and (plan.followed or any(map(config.may_be_plan, plan.paths)))


def plans_before(ledger: Ledger, changed: ChangedPlan, moved_from: str, present: Collection[str]) -> list[Plan]:
    """The ledger's plans for these files, before any move, deletion or regrouping. `present` names today's plans."""
    same_name = [plan for plan in ledger.known_files if plan.path == (moved_from or changed.path)]
    return [*same_name[:1], *regrouping.forerunners(ledger, changed.paths, {*present, moved_from})]


def take_up(ledger: Ledger, changed: ChangedPlan, before: Sequence[Plan], config: RepoConfig) -> Plan:
    """Joins those plans into the ledger's one for these files. With none, it starts a new one."""
    path = changed.path
    for each in before:
        ledger.shelved.pop(each.path, None)
        snapshot = ledger.snapshot(each)
        if loses_waivers(snapshot, path, config):
            void_waivers(snapshot)
    plan, *others = before or [Plan(path=path, version=changed.version)]
    regrouping.rename(ledger, plan, path)
    for other in others:
        regrouping.absorb(ledger, plan, other)
    ledger.plans[path] = plan
    return plan
