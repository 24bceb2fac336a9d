"""/panel apply: commits proposed text, and a record of each decision, to the pull request's branch."""

from itertools import groupby

from app.github.errors import Denied, Rejected
from app.github.trees import GitHubTree
from app.github.writes import commit_files
from app.jobs.plan_finder import record_note
from app.jobs.user_action import UserAction
from app.ledger.decisions import Decision
from app.ledger.ledger import Ledger
from app.plans import Document, place, revise
from app.privacy import has_placeholder, without_placeholders
from app.rendering.names import slug
from app.rendering.render import render
from handlers.commands import ApplyCommand

TRAILER = "Plan-Panel-Request"


class _Declined(Exception):
    def __init__(self, why: str, *details: object) -> None:
        self.why, self.reply = why, render("offers", why, *details)


async def apply(action: UserAction, _: ApplyCommand) -> None:
    pr, pull, ledger = action.pr, action.reading.pull, action.pr.ledger
    if action.id in ledger.applied:
        return None
    unrecorded = {d.uid: d for d in ledger.decisions if d.needs_record and d.choice and d.recorded != d.choice.act.id}
    files: dict[str, bytes] = {}
    try:
        _check_branch(action, (await pr.permissions(fresh=True)).get("contents"))
        head = await pr.client.get(f"/commits/{pull.head}", per_page=1)
        commit = pull.head
        # An earlier attempt may have committed and then lost its reply.
        if f"{TRAILER}: {action.id}" not in head["commit"]["message"]:
            files = await _files(action, ledger, list(unrecorded.values()))
            message = f"Requested by {action.who}.\n\n{TRAILER}: {action.id}"
            commit = await commit_files(pr.client, pull, files, "Apply the text proposed by Plan Panel", message)
    except (Denied, Rejected):
        return await action.reply(render("offers", "rejected"))
    except _Declined as declined:
        return await _decline(action, declined)

    def act(ledger: Ledger) -> str:
        ledger.proposals = {}
        for decision in ledger.decisions:
            if decision.uid in unrecorded and (choice := unrecorded[decision.uid].choice):
                decision.recorded = choice.act.id
        ledger.log(action.who, f"applied the proposed text in {commit[:7]}")
        return render("offers", "applied", commit, list(files))

    return await action.commit(act)


async def _decline(action: UserAction, declined: _Declined) -> None:
    def act(ledger: Ledger) -> str:
        if declined.why == "stale":  # so that the next try can still record the decisions
            ledger.proposals = {source: each for source, each in ledger.proposals.items() if each.head == ledger.head}
        return declined.reply

    await action.commit(act)


def _check_branch(action: UserAction, contents: str | None) -> None:
    if action.reading.pull.state != "open":
        raise _Declined("stale")
    if action.reading.pull.from_fork:
        raise _Declined("fork")
    if contents != "write":
        raise _Declined("no_permission")


async def _files(action: UserAction, ledger: Ledger, decisions: list[Decision]) -> dict[str, bytes]:
    config, pull, documents = action.reading.setup.config, action.reading.pull, action.reading.documents
    proposals = sorted(
        (each for each in ledger.proposals.values() if each.head == pull.head), key=lambda each: each.path
    )
    if ledger.proposals and not proposals:
        raise _Declined("stale")
    texts = {each.path: each.content for each in proposals if each.content is not None}
    for decision in decisions:
        name = slug(without_placeholders(decision.question), "decision", longest=60)
        record = without_placeholders(render("decisions", "record", decision, pull.number))
        path = f"{config.records}/pr{pull.number}-{decision.id.lower()}-{name}.md"
        texts[path] = f"{record}\n"
        version = Document.of(path, texts[path], action.reading.setup.privacy).digest
        await action.pr.archive.notes.put(record_note(version), path)

    tree, files = await GitHubTree.at(action.pr.client, pull.head), {}
    for path, text in texts.items():
        entry, in_our_folders = await tree.entry(path), path.startswith((f"{config.drafts}/", f"{config.records}/"))
        if not in_our_folders or ".." in path.split("/") or has_placeholder(text) or (entry and not entry.regular):
            raise _Declined("not_allowed", path)
        files[path] = text.encode()
    for path, group in groupby((each for each in proposals if each.edits), key=lambda each: each.path):
        if path not in documents:
            raise _Declined("not_allowed", path)
        placed, refused = place(documents[path], [edit for proposal in group for edit in proposal.edits])
        if refused:
            raise _Declined("clash", path)
        files[path] = revise(documents[path], placed)
    if not files:
        raise _Declined("nothing")
    return files
