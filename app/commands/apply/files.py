"""The new files that /panel apply writes, on a pull request or from an issue."""

from app.github.trees import GitHubTree
from app.jobs.plan_finder import record_note
from app.jobs.user_action import UserAction
from app.ledger.decisions import Decision
from app.ledger.ledger import Ledger
from app.plans import Document
from app.privacy import has_placeholder, without_placeholders
from app.rendering.names import slug
from app.rendering.render import render


class CannotApply(Exception):
    """`why` names the reply's macro in templates/offers.md."""

    def __init__(self, why: str, *details: object) -> None:
        self.why = why
        self.reply = render("offers", why, *details)


def unrecorded_decisions(ledger: Ledger) -> list[Decision]:
    return [decision for decision in ledger.decisions if _lacks_record(decision)]


def _lacks_record(decision: Decision) -> bool:
    choice = decision.choice
    return decision.needs_record and choice is not None and decision.recorded != choice.act.id


def note_applied(ledger: Ledger, recorded: list[Decision]) -> None:
    """Takes the proposals off offer, and notes which choices now have a record."""
    ledger.proposals = {}
    acts = {decision.uid: choice.act.id for decision in recorded if (choice := decision.choice)}
    for decision in ledger.decisions:
        decision.recorded = acts.get(decision.uid, decision.recorded)


async def decision_records(action: UserAction, decisions: list[Decision]) -> dict[str, str]:
    """Each decision's record, by path. Each is noted as ours, so that it is not then reviewed as a plan."""
    setup = action.state.setup
    number = action.state.pull.number
    is_issue = action.pr.address.is_issue
    prefix = "issue" if is_issue else "pr"
    records = {}
    for decision in decisions:
        name = slug(without_placeholders(decision.question), "decision", longest=60)
        path = f"{setup.config.records}/{prefix}{number}-{decision.id.lower()}-{name}.md"
        text = without_placeholders(render("decisions", "record", decision, number, is_issue))
        records[path] = f"{text}\n"
        version = Document.of(path, records[path], setup.privacy).digest
        await action.pr.archive.notes.put(record_note(version), path)
    return records


async def check_new_files(action: UserAction, texts: dict[str, str]) -> None:
    """Whole files may be written only under `drafts` and `records`, and never through a link."""
    config = action.state.setup.config
    tree = await GitHubTree.at(action.pr.client, action.state.pull.head)
    for path, text in texts.items():
        entry = await tree.entry(path)
        in_our_folders = path.startswith((f"{config.drafts}/", f"{config.records}/")) and ".." not in path.split("/")
        if not in_our_folders or has_placeholder(text) or (entry and not entry.regular):
            raise CannotApply("not_allowed", path)
