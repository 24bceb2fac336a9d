"""Who counts as an author of a pull request's plans, and so may not waive their findings."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from app.github.errors import Missing
from app.github.history import commits_between, files_between
from app.github.pulls import merge_base, read_pull
from app.github.shapes import Pull
from app.github.trees import GitHubTree
from app.jobs.plan_finder import read_document
from app.jobs.pull_context import PullContext
from app.jobs.pull_state import PullState
from app.ledger.ledger import Ledger
from app.plans import Unreadable

MOST_COMPARED_FILES = 300  # GitHub lists no more


async def is_author(state: PullState, login: str) -> bool:
    """Whether they wrote a plan here, or in an earlier pull request that a waiver would follow the text into.

    This reads commits, so it costs requests.
    """
    pr = state.pr
    if await _wrote_in(state, state.pull, state.known, login):
        return True
    for number in sorted(state.earlier_pulls):
        if ledger := await pr.store.ledgers.find(pr.address.repo.id, str(number)):
            try:
                pull = await read_pull(pr.client, number)
            except Missing:
                continue
            if await _wrote_in(state, pull, ledger, login):
                return True
    return False


async def _wrote_in(state: PullState, pull: Pull, ledger: Ledger, login: str) -> bool:
    login = login.lower()
    if login in {pull.author.lower(), *(ledger.requesters or pull.requesters)}:
        return True
    commits = await commits_between(state.pr.client, pull.base, pull.head)
    if pull.by_bot and commits and login in commits[0].co_authors:
        return True  # an agent begins with an empty commit in the name of whoever asked it
    steps = [(push.before, push.after) for push in ledger.pushes if push.who.lower() == login]
    steps += [(commit.parents[0].sha, commit.sha) for commit in commits if commit.parents and login in commit.writers]
    paths = {*state.file_paths, *(path for plan in ledger.known_files for path in plan.paths)}
    history = _BranchHistory(state.pr, pull.base, paths)
    for before, after in dict.fromkeys(steps):
        try:
            if await history.changes_a_plan(before, after):
                return True
        except Missing:  # a commit that GitHub no longer has may have changed anything
            return True
    return False


@dataclass
class _BranchHistory:
    """A branch's earlier states. `paths` are its plans, wherever config looks for them."""

    pr: PullContext
    base: str
    paths: set[str]

    async def changes_a_plan(self, before: str, after: str) -> bool:
        """Whether the branch proposes something else afterwards. What comes in from its base is not its own."""
        config = (await self.pr.setup()).config
        files = await files_between(self.pr.client, before, after)
        earlier_names = {path: path for path in self.paths} if len(files) >= MOST_COMPARED_FILES else {}
        for file in files:
            if file.status != "removed" and (file.path in self.paths or config.is_plan(file.path)):
                earlier_names[file.path] = file.previous_path or file.path
        for path, earlier_name in earlier_names.items():
            if await self._changes(before, after, [path, earlier_name]):
                return True
        return False

    async def _changes(self, before: str, after: str, names: list[str]) -> bool:
        old = await self._words(before, names)
        new = await self._words(after, names)
        if old == new:
            return False
        old_base = await self._words(await merge_base(self.pr.client, self.base, before), names)
        new_base = await self._words(await merge_base(self.pr.client, self.base, after), names)
        if old_base == new_base:
            return True
        # The base has changed the file too, so it is the branch's own edits that are compared.
        return new != new_base and Counter(new) + Counter(old_base) != Counter(old) + Counter(new_base)

    async def _words(self, commit: str, names: Iterable[str]) -> list[str]:
        tree = GitHubTree(self.pr.client, commit, {}, truncated=True)  # so that only the file's own folders are listed
        for name in names:
            if entry := await tree.entry(name):
                try:
                    return (await read_document(self.pr, tree, name, alone=True)).text.split()
                except Unreadable:
                    return [entry.sha]
        return []
