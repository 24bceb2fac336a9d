"""/panel apply: commits proposed text, and a record of each decision, to the pull request's branch."""

from app.commands.apply.files import CannotApply, check_new_files, decision_records, note_applied, unrecorded_decisions
from app.github.errors import Denied, Rejected
from app.github.writes import commit_files
from app.jobs.user_action import UserAction
from app.ledger.decisions import Decision
from app.ledger.ledger import Ledger
from app.ledger.posts import Proposal
from app.plans import by_file, place, revise
from app.rendering.render import render
from handlers.commands import ApplyCommand
from handlers.requests import Push

TRAILER = "Plan-Panel-Request"


async def apply(action: UserAction, _: ApplyCommand) -> None:
    pr = action.pr
    pull = action.state.pull
    ledger = pr.ledger
    if action.id in ledger.applied:
        return None
    unrecorded = unrecorded_decisions(ledger)
    files: dict[str, bytes] = {}
    try:
        _check_branch(action, (await pr.permissions(fresh=True)).get("contents"))
        head = await pr.client.get(f"/commits/{pull.head}", per_page=1)
        if f"{TRAILER}: {action.id}" in head["commit"]["message"]:  # an earlier attempt lost its reply
            parent = head["parents"][0]["sha"]
            commit = pull.head
        else:
            parent = pull.head
            files = await _files(action, ledger, unrecorded)
            message = f"Requested by {action.who}.\n\n{TRAILER}: {action.id}"
            commit = await commit_files(pr.client, pull, files, "Apply the text proposed by Plan Panel", message)
    except (Denied, Rejected):
        return await action.reply(render("offers", "rejected"))
    except CannotApply as declined:
        return await _decline(action, declined)

    # The commit is the App's, so only this shows who changed the plan. A decision's record alone changes none.
    offered_text = any(each.head == parent for each in ledger.proposals.values())

    def act(ledger: Ledger) -> str:
        if offered_text:
            ledger.pushes.append(Push(who=action.who, before=parent, after=commit))
        note_applied(ledger, unrecorded)
        ledger.log(action.who, f"applied the proposed text in {commit[:7]}")
        return render("offers", "applied", commit, list(files))

    return await action.commit(act)


async def _decline(action: UserAction, declined: CannotApply) -> None:
    def act(ledger: Ledger) -> str:
        if declined.why == "stale":  # so that the next try can still record the decisions
            ledger.proposals = {source: each for source, each in ledger.proposals.items() if each.head == ledger.head}
        return declined.reply

    await action.commit(act)


def _check_branch(action: UserAction, contents: str | None) -> None:
    if action.state.pull.state != "open":
        raise CannotApply("closed")
    if action.state.pull.from_fork:
        raise CannotApply("fork")
    if contents != "write":
        raise CannotApply("no_permission")


async def _files(action: UserAction, ledger: Ledger, decisions: list[Decision]) -> dict[str, bytes]:
    """What to commit, by path: new files, decision records and edited plans."""
    wanted = [each for each in ledger.proposals.values() if _is_still_wanted(ledger, each)]
    proposals = [each for each in wanted if each.head == action.state.pull.head]
    proposals.sort(key=lambda each: each.path)
    if wanted and not proposals:
        raise CannotApply("stale")
    new_texts = {each.path: each.content for each in proposals if each.content is not None}
    new_texts |= await decision_records(action, decisions)
    await check_new_files(action, new_texts)
    files = {path: text.encode() for path, text in new_texts.items()} | _edited_plans(action, proposals)
    if not files:
        raise CannotApply("nothing")
    return files


def _is_still_wanted(ledger: Ledger, proposal: Proposal) -> bool:
    """False for the fix of a finding that has since been fixed in another way, or set aside."""
    finding = ledger.finding(proposal.finding)
    return finding is None or finding.open


def _edited_plans(action: UserAction, proposals: list[Proposal]) -> dict[str, bytes]:
    documents = action.state.documents
    files: dict[str, bytes] = {}
    for path in dict.fromkeys(each.path for each in proposals if each.edits):
        if path not in documents:
            raise CannotApply("not_allowed", path)
        edits = [edit for each in proposals if each.path == path for edit in each.edits]
        placed, refused = place(documents[path], edits)
        if refused:
            raise CannotApply("clash", path)
        files |= {file.path: revise(file, edits) for file, edits in by_file(documents[path], placed)}
    return files
