"""A challenge's decisions: what it is told of earlier ones, and how its own join the ledger."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

from app.commands.challenge.defence import Exchange
from app.commands.challenge.result import ChallengeResult
from app.deliberation.evidence import teams_word
from app.deliberation.panel import Sections
from app.deliberation.writing import unplaced
from app.ledger.decisions import ChallengedText, Decision, Option
from app.ledger.ledger import Ledger
from app.plans import Document, Edit

ORIGIN = "challenge"
UID_LENGTH = 24


def decision_sections(ledger: Ledger, document: Document) -> Sections:
    """What people have settled or been asked about this plan, as sections of a prompt.

    The questions of an earlier challenge of this very text are left out. A repeat then sends the same prompt, and is
    answered from the saved answers.
    """
    decisions = [each for each in _decisions_about(ledger, document.path) if not _raised_on(each, document)]
    plan = ledger.plans.get(document.path)
    return teams_word(decisions, plan.precedents if plan else ())


def with_decisions(document: Document, exchanges: Sequence[Exchange]) -> list[Exchange]:
    """The exchanges, with a decision for each one that was escalated."""
    accepted = [edit for exchange in exchanges for edit in exchange.edits]
    return [
        replace(each, decision=_new_decision(document, each, accepted)) if each.response.outcome == "escalate" else each
        for each in exchanges
    ]


def record_decisions(ledger: Ledger, result: ChallengeResult, path: str | None) -> ChallengeResult:
    """Add the decisions that the ledger lacks, and return the result with the ledger's decisions in it.

    They belong to the plan at `path`. With no `path` they never hold the merge, and their edits are made by hand.
    """
    document = result.document
    about = ledger.decisions_on(ledger.plans[path]) if path else _decisions_about(ledger, document.path)
    known = [decision for decision in about if not decision.lapsed]
    by_question = {decision.question: decision for decision in known}

    def recorded(new: Decision) -> Decision:
        if new.question not in by_question:
            by_question[new.question] = _reworded(new, known, document) or _add_decision(ledger, new, path)
        return by_question[new.question]

    exchanges = [replace(each, decision=each.decision and recorded(each.decision)) for each in result.exchanges]
    raised = {each.decision.id for each in exchanges if each.decision}
    earlier = [decision for decision in known if decision.open and decision.id not in raised]
    return replace(result, exchanges=exchanges, earlier_decisions=earlier)


def chosen_edits(ledger: Ledger, document: Document) -> list[Edit]:
    """The edits of the options that people chose on this text. Those chosen on an earlier text may be in it already."""
    edits = []
    for decision in ledger.decisions_on(ledger.plans[document.path]):
        if decision.choice and decision.chosen_edit and decision.choice.act.version == document.digest:
            edits.append(decision.chosen_edit)
    return edits


def _decisions_about(ledger: Ledger, path: str) -> list[Decision]:
    """The plan's decisions. For a text that is no plan file, also those that a challenge of it raised."""
    plan = ledger.plans.get(path)
    own = ledger.decisions_on(plan) if plan else []
    if plan and plan.is_file:
        return own
    unattached = [decision for decision in ledger.decisions if decision.path is None]
    return own + [each for each in unattached if each.challenged and each.challenged.path in (path, None)]


def _raised_on(decision: Decision, document: Document) -> bool:
    """Whether a challenge of this very text raised the decision."""
    return decision.challenged is not None and document.digest.startswith(decision.challenged.version)


def _reworded(new: Decision, known: Sequence[Decision], document: Document) -> Decision | None:
    """The decision that an earlier challenge of this very text raised about the same passage, if there is one."""
    for old in known:
        if _raised_on(old, document) and old.anchor and new.anchor and old.anchor.quote == new.anchor.quote:
            return old
    return None


def _add_decision(ledger: Ledger, decision: Decision, path: str | None) -> Decision:
    added = ledger.add_decision(decision)
    added.path = path
    if path is None:
        for option in added.options:
            _spell_out_edit(option)
    return added


def _new_decision(document: Document, exchange: Exchange, accepted: Sequence[Edit]) -> Decision:
    [dilemma] = exchange.response.decision
    decision = dilemma.decision(document, ORIGIN, exchange.point.priority)
    decision.anchor = decision.anchor or exchange.anchor
    decision.challenged = ChallengedText(path=document.path, version=document.digest)
    # Made from the content, so that pull requests with the same text and question share one decision.
    content = "\n".join([document.digest, document.path, dilemma.model_dump_json()])
    decision.uid = hashlib.sha256(content.encode()).hexdigest()[:UID_LENGTH]
    for option in decision.options:
        # One edit that overlaps an accepted one would keep all of them from being applied.
        if option.edit and option.edit in unplaced(document, [*accepted, option.edit]):
            _spell_out_edit(option)
    return decision


def _spell_out_edit(option: Option) -> None:
    """Turn the option's edit into wording that people copy by hand."""
    if option.edit:
        option.details["Wording"] = option.edit.replacement
        option.edit = None
