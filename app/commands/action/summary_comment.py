"""The Action's one comment. Its first line lets a run that has no memory find it again."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from app.commands.action.memory import Memory
from app.github.client import RepoClient
from app.github.conversation import WrittenComment, own_login
from app.github.writes import Conversation

WORKFLOW_BOT = "github-actions[bot]"
MARKER = re.compile(r"<!-- plan-panel-action F([0-9]{1,6}) ([0-9a-f]{16}) -->")


@dataclass(frozen=True)
class SummaryComment:
    id: int
    body: str
    updated_at: datetime | None
    last_finding: int  # the highest id that it has ever shown
    stamp: str  # names the texts and findings that it shows


async def find_summary(client: RepoClient, comments: Sequence[WrittenComment]) -> SummaryComment | None:
    """The first comment that starts with the marker and was written by this job's account. Anyone can type a marker."""
    marked = [(comment, marker) for comment in comments if (marker := MARKER.match(comment.body))]
    by_others = any(comment.author != WORKFLOW_BOT for comment, _ in marked)
    login = await own_login(client) if by_others else WORKFLOW_BOT  # the job may have been given another token
    for comment, marker in marked:
        if comment.is_by(WORKFLOW_BOT) or comment.is_by(login):
            return SummaryComment(comment.id, comment.body, comment.updated_at, int(marker[1]), marker[2])
    return None


async def post_summary(conversation: Conversation, found: SummaryComment | None, memory: Memory, text: str) -> None:
    """Posts the summary, or edits the one that was found. An unchanged one is left alone."""
    ledger = memory.ledger
    outlines = [ledger.fingerprint, *map(memory.outline, ledger.files)]
    stamp = hashlib.sha256("\n".join(outlines).encode()).hexdigest()[:16]
    body = f"<!-- plan-panel-action F{ledger.last_finding} {stamp} -->\n\n{text}"
    if found is None:
        await conversation.comment(body)
    elif found.body != body:
        await conversation.edit(found.id, body, threaded=False)
    memory.summary_stamp = stamp


def allow_for(summary: SummaryComment, memory: Memory) -> None:
    """Takes account of a summary that was written by a run whose memory is lost, so that no id means two things."""
    ledger = memory.ledger
    if summary.last_finding > ledger.last_finding:
        ledger.last_finding = summary.last_finding
        for plan in ledger.known_files:
            plan.review = None  # a later one found more, so this one may be a pass that no longer holds
    if summary.stamp != memory.summary_stamp:
        memory.forget_showing()
    memory.summary_stamp = summary.stamp
