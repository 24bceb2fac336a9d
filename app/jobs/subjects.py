"""What a command is about: the pull request's plans, other files, or a text."""

from app.github.trees import GitHubTree
from app.jobs.plan_finder import read_document
from app.jobs.user_action import UserAction
from app.ledger import lineage
from app.ledger.ledger import Ledger
from app.ledger.plans import Plan, list_files
from app.plans import Document, Unreadable


async def loose_texts(action: UserAction, paths: tuple[str, ...], text: str = "") -> list[Document]:
    """Reads what was asked for and is not one of the pull request's plans. Raises Unreadable."""
    state = action.state
    pr = action.pr
    body = text or state.pull.text
    plans = {name for found in state.found for name in (found.path, *found.paths)}
    if missing := [path for path in paths if path not in plans]:
        tree = await GitHubTree.at(pr.client, state.pull.head)
        read = [await read_document(pr, tree, path) for path in missing]
        documents = list({each.path: each for each in read if each.path not in plans}.values())
    elif plans or not body.strip():
        documents = []
    else:
        documents = [Document.of("comment" if text else "description", body, state.setup.privacy)]
        if documents[0].problem:
            raise Unreadable(f"The {documents[0].path} {documents[0].problem}")
    for document in documents:
        await pr.keep_text(document)
    return documents


def chosen_plans(action: UserAction, ledger: Ledger, paths: tuple[str, ...], loose: list[Document]) -> list[Plan]:
    """The plans that a command is about. Loose texts join the ledger, outside the gate."""
    for document in loose:
        terms = action.state.setup.terms(*document.paths)
        blank = Plan(path=document.path, is_file=False, version=document.digest, terms=terms)
        plan = ledger.plans.setdefault(document.path, blank)
        if not plan.is_file:
            plan.files = list_files(document)
        lineage.follow(ledger, plan, document)
        plan.seen_at = plan.seen_at or action.at
    own = [each for each in action.state.documents.values() if not paths or any(map(each.is_named, paths))]
    return [ledger.plans[each.path] for each in (*own, *loose) if each.path in ledger.plans]
