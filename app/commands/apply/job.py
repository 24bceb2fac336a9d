"""/panel apply: commits proposed text, and a record of each decision, to the pull request's branch."""

from app.github.errors import Denied, Rejected
from app.github.trees import GitHubTree
from app.github.writes import commit_files
from app.jobs.plan_finder import record_note
from app.jobs.user_action import UserAction
from app.ledger.decisions import Decision
from app.ledger.ledger import Ledger
from app.ledger.posts import Proposal
from app.plans import Document, by_file, place, revise
from app.privacy import has_placeholder, without_placeholders
from app.rendering.names import slug
from app.rendering.render import render
from handlers.commands import ApplyCommand

TRAILER = "Plan-Panel-Request"


class _CannotApply(Exception):
    """`why` names the reply's macro in templates/offers.md."""

    def __init__(self, why: str, *details: object) -> None:
        self.why = why
        self.reply = render("offers", why, *details)


async def apply(action: UserAction, _: ApplyCommand) -> None:
    pr = action.pr
    pull = action.state.pull
    ledger = pr.ledger
    if action.id in ledger.applied:
        return None
    unrecorded = {decision.uid: decision for decision in ledger.decisions if _lacks_record(decision)}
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
    except _CannotApply as declined:
        return await _decline(action, declined)

    def act(ledger: Ledger) -> str:
        ledger.proposals = {}
        for decision in ledger.decisions:
            if decision.uid in unrecorded and (choice := unrecorded[decision.uid].choice):
                decision.recorded = choice.act.id
        ledger.log(action.who, f"applied the proposed text in {commit[:7]}")
        return render("offers", "applied", commit, list(files))

    return await action.commit(act)


def _lacks_record(decision: Decision) -> bool:
    choice = decision.choice
    return decision.needs_record and choice is not None and decision.recorded != choice.act.id


async def _decline(action: UserAction, declined: _CannotApply) -> None:
    def act(ledger: Ledger) -> str:
        if declined.why == "stale":  # so that the next try can still record the decisions
            ledger.proposals = {source: each for source, each in ledger.proposals.items() if each.head == ledger.head}
        return declined.reply

    await action.commit(act)


def _check_branch(action: UserAction, contents: str | None) -> None:
    if action.state.pull.state != "open":
        raise _CannotApply("stale")
    if action.state.pull.from_fork:
        raise _CannotApply("fork")
    if contents != "write":
        raise _CannotApply("no_permission")


async def _files(action: UserAction, ledger: Ledger, decisions: list[Decision]) -> dict[str, bytes]:
    """What to commit, by path: new files, decision records and edited plans."""
    wanted = [each for each in ledger.proposals.values() if _is_still_wanted(ledger, each)]
    proposals = [each for each in wanted if each.head == action.state.pull.head]
    proposals.sort(key=lambda each: each.path)
    if wanted and not proposals:
        raise _CannotApply("stale")
    new_texts = {each.path: each.content for each in proposals if each.content is not None}
    new_texts |= await _decision_records(action, decisions)
    await _check_new_files(action, new_texts)
    files = {path: text.encode() for path, text in new_texts.items()} | _edited_plans(action, proposals)
    if not files:
        raise _CannotApply("nothing")
    return files


def _is_still_wanted(ledger: Ledger, proposal: Proposal) -> bool:
    """A fix is not, once its finding has been fixed in another way or set aside."""
    finding = ledger.finding(proposal.finding)
    return finding is None or finding.open


async def _decision_records(action: UserAction, decisions: list[Decision]) -> dict[str, str]:
    """Each decision's record, by path. Each is noted as ours, so that it is not then reviewed as a plan."""
    setup = action.state.setup
    number = action.state.pull.number
    records = {}
    for decision in decisions:
        name = slug(without_placeholders(decision.question), "decision", longest=60)
        path = f"{setup.config.records}/pr{number}-{decision.id.lower()}-{name}.md"
        text = without_placeholders(render("decisions", "record", decision, number))
        records[path] = f"{text}\n"
        version = Document.of(path, records[path], setup.privacy).digest
        await action.pr.archive.notes.put(record_note(version), path)
    return records


async def _check_new_files(action: UserAction, texts: dict[str, str]) -> None:
    """Whole files may be written only under `drafts` and `records`, and never through a link."""
    config = action.state.setup.config
    tree = await GitHubTree.at(action.pr.client, action.state.pull.head)
    for path, text in texts.items():
        entry = await tree.entry(path)
        in_our_folders = path.startswith((f"{config.drafts}/", f"{config.records}/")) and ".." not in path.split("/")
        if not in_our_folders or has_placeholder(text) or (entry and not entry.regular):
            raise _CannotApply("not_allowed", path)


def _edited_plans(action: UserAction, proposals: list[Proposal]) -> dict[str, bytes]:
    documents = action.state.documents
    files: dict[str, bytes] = {}
    for path in dict.fromkeys(each.path for each in proposals if each.edits):
        if path not in documents:
            raise _CannotApply("not_allowed", path)
        edits = [edit for each in proposals if each.path == path for edit in each.edits]
        placed, refused = place(documents[path], edits)
        if refused:
            raise _CannotApply("clash", path)
        files |= {file.path: revise(file, edits) for file, edits in by_file(documents[path], placed)}
    return files
