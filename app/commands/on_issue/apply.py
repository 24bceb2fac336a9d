"""/panel apply on an issue: puts the proposed files on a branch of their own, and opens its pull request."""

import re

from app.commands.apply.files import CannotApply, check_new_files, decision_records, note_applied, unrecorded_decisions
from app.github import issues
from app.github.errors import Denied, Rejected
from app.github.history import commits_between
from app.github.trees import GitHubTree
from app.github.writes import commit_files
from app.jobs.user_action import UserAction
from app.ledger.decisions import Decision
from app.ledger.ledger import Address, Ledger
from app.plans import Document
from app.rendering.escape import clip
from app.rendering.names import slug
from app.rendering.render import render
from handlers.commands import ApplyCommand

LONGEST_TITLE = 200
_CLOSES = re.compile(r"\b(close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s++(?=[\w./-]*+#\d|GH-\d|https?://)", re.I)
ISSUE_TEXT = "description"  # the path of the plan that is the issue's own text


class _NotOpened(Exception):
    """`why` names the reply's macro in templates/issues.md."""

    def __init__(self, why: str, *details: object) -> None:
        self.reply = render("issues", why, *details)


async def apply(action: UserAction, _: ApplyCommand) -> None:
    pr = action.pr
    async with pr.store.locks.hold(f"apply:{pr.address.repo.id}:{pr.address.key}"):
        ledger = await pr.load()
        if action.id in ledger.applied:
            return None
        decisions = unrecorded_decisions(ledger)
        try:
            number = await _open(action, ledger, decisions)
        except (Denied, Rejected):
            return await action.reply(render("issues", "rejected"))
        except (_NotOpened, CannotApply) as declined:
            return await action.reply(declined.reply)

        def act(ledger: Ledger) -> str:
            note_applied(ledger, decisions)
            ledger.opened_pulls.append(number)
            ledger.log(action.who, f"opened pull request {number}")
            return render("issues", "opened", number)

        return await action.commit(act)


async def _open(action: UserAction, ledger: Ledger, decisions: list[Decision]) -> int:
    """Opens the pull request and returns its number. Each step finds what an interrupted attempt has done."""
    pr = action.pr
    issue = action.state.pull
    await _check_may_open(action, ledger)
    earlier = len(ledger.opened_pulls)
    branch = f"plan-panel-issue-{issue.number}" + (f"-{earlier + 1}" if earlier else "")
    authors = {action.who.lower(), *ledger.requesters}
    texts = {each.path: each.content for each in ledger.proposals.values() if each.content is not None}
    if not (texts or earlier) and (texts := _issue_as_a_file(action, ledger)):
        authors.add(issue.author.lower())

    us = (await pr.service.app.identity()).login
    pull = next((each for each in await issues.pulls_from(pr.client, branch) if each.author == us), None)
    if pull is None:
        files = await _files(action, texts, decisions)
        await _commit(action, branch, files, us)
        title = clip(f"Plan: {_without_closing_words(issue.title)}", LONGEST_TITLE)
        body = render("issues", "description", issue.number, sorted(authors))
        pull = await issues.open_pull(pr.client, branch, issue.base_ref, title, body)
    # The description names them too, but it can be edited before it is first read.
    address = Address(repo=pr.address.repo, number=pull.number)
    await pr.store.ledgers.update(address, lambda opened: opened.requesters.update(authors))
    return pull.number


async def _check_may_open(action: UserAction, ledger: Ledger) -> None:
    pr = action.pr
    if action.state.pull.state != "open":
        raise _NotOpened("closed")
    if ledger.opened_pulls:
        number = ledger.opened_pulls[-1]
        last = await pr.store.ledgers.find(pr.address.repo.id, str(number))
        if not ledger.proposals or (last and last.open):
            raise _NotOpened("opened_already", number, bool(ledger.proposals))
    if not await pr.may_write("contents"):
        raise _NotOpened("no_permission")


def _issue_as_a_file(action: UserAction, ledger: Ledger) -> dict[str, str]:
    """The issue's own text, if that is the plan that was reviewed here."""
    issue = action.state.pull
    setup = action.state.setup
    plan = ledger.plans.get(ISSUE_TEXT)
    if plan is None or plan.review is None:
        return {}
    document = Document.of(ISSUE_TEXT, issue.text, setup.privacy)
    if document.digest != plan.review.version:
        raise _NotOpened("edited")
    name = slug(issue.title, "plan", longest=60)
    return {f"{setup.config.drafts}/{issue.number}-{name}.md": "\n".join(issue.text.splitlines()) + "\n"}


async def _files(action: UserAction, texts: dict[str, str], decisions: list[Decision]) -> dict[str, bytes]:
    """The default branch may have moved since the texts were proposed, so their paths must still be free."""
    texts = texts | await decision_records(action, decisions)
    if not texts:
        raise _NotOpened("nothing")
    await check_new_files(action, texts)
    tree = await GitHubTree.at(action.pr.client, action.state.pull.head)
    for path in texts:
        if await tree.entry(path):
            raise _NotOpened("path_taken", path)
    return {path: text.encode() for path, text in texts.items()}


async def _commit(action: UserAction, branch: str, files: dict[str, bytes], us: str) -> None:
    client = action.pr.client
    issue = action.state.pull
    tip = await issues.start_branch(client, branch, issue.head)
    commits = await commits_between(client, issue.head, tip) if tip != issue.head else []
    if any(us.lower() not in commit.writers for commit in commits):
        raise _NotOpened("branch_taken", branch)
    message = f"Requested by {action.who} in #{issue.number}."
    if await _differs(await GitHubTree.at(client, tip), files):
        target = issue.model_copy(update={"head": tip, "head_ref": branch})
        await commit_files(client, target, files, f"Add the plan for #{issue.number}", message)


async def _differs(tree: GitHubTree, files: dict[str, bytes]) -> bool:
    for path, data in files.items():
        if await tree.entry(path) is None or await tree.read(path) != data:
            return True
    return False


def _without_closing_words(title: str) -> str:
    """Rewords "Fix #9". A title becomes the merge's message, where that would close an issue that is only planned."""
    return _CLOSES.sub(r"\1 issue ", title)
