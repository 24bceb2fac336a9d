"""Who counts as an author of a pull request's plans, and so may not waive their findings."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

from app.config.layouts import PlanFiles
from app.deliberation.setup import Setup
from app.github.client import RepoClient
from app.github.errors import Missing
from app.github.history import commits_between, files_between
from app.github.pulls import merge_base
from app.github.shapes import Pull
from app.github.trees import GitHubTree
from app.ledger.ledger import Ledger
from app.plans import Unreadable
from app.pulls.plan_tree import PlanTree

MOST_COMPARED_FILES = 300  # GitHub lists no more


@dataclass
class BranchHistory:
    """A branch's earlier states. `paths` are its plans, wherever config looks for them."""

    client: RepoClient
    setup: Setup
    max_kib: int
    base: str
    paths: set[str]

    async def changes_a_plan(self, before: str, after: str) -> bool:
        """Whether the branch proposes something else afterwards. What comes in from its base is not its own."""
        config = self.setup.config
        files = await files_between(self.client, before, after)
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
        old_base = await self._words(await merge_base(self.client, self.base, before), names)
        new_base = await self._words(await merge_base(self.client, self.base, after), names)
        if old_base == new_base:
            return True
        # The base has changed the file too, so it is the branch's own edits that are compared.
        return new != new_base and Counter(new) + Counter(old_base) != Counter(old) + Counter(new_base)

    async def _words(self, commit: str, names: Iterable[str]) -> list[str]:
        tree = GitHubTree(self.client, commit, {}, truncated=True)  # so that only the file's own folders are listed
        for name in names:
            if entry := await tree.entry(name):
                try:
                    document = await PlanTree(tree, self.setup, self.max_kib).read(PlanFiles(name, (name,)))
                    return document.files[0].text.split()
                except Unreadable:
                    return [entry.sha]
        return []


async def wrote_in(pull: Pull, ledger: Ledger, login: str, history: BranchHistory) -> bool:
    """Whether they opened the pull request, had it opened, or wrote or pushed a change to its plans."""
    login = login.lower()
    if login in {pull.author.lower(), *(ledger.requesters or pull.requesters)}:
        return True
    commits = await commits_between(history.client, pull.base, pull.head)
    if pull.by_bot and commits and login in commits[0].co_authors:
        return True  # an agent begins with an empty commit in the name of whoever asked it
    steps = [(push.before, push.after) for push in ledger.pushes if push.who.lower() == login]
    steps += [(commit.parents[0].sha, commit.sha) for commit in commits if commit.parents and login in commit.writers]
    history = replace(history, paths={*history.paths, *(path for plan in ledger.known_files for path in plan.paths)})
    for before, after in dict.fromkeys(steps):
        try:
            if await history.changes_a_plan(before, after):
                return True
        except Missing:  # a commit that GitHub no longer has may have changed anything
            return True
    return False
