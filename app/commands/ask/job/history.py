"""Reads from GitHub what was said before a comment."""

from collections.abc import Sequence

from pydantic import AliasPath, Field

from app.commands.ask.listening import Message
from app.github.shapes import PostedComment
from app.jobs.run_context import RunContext
from app.ledger.runs import AskRequest
from app.plans import Document
from app.privacy import PrivacyFilter
from app.rendering.escape import clip
from app.rendering.reading import without_markup
from handlers.mail import own_words, plain_lines
from handlers.small_talk import unquoted_text

MOST_COMMENTS = 8
LONGEST_COMMENT = 1_500
OUR_NAME = "the panel"


class _PostedInThread(PostedComment):
    author_type: str = Field("User", validation_alias=AliasPath("user", "type"))
    in_reply_to_id: int | None = None
    path: str = ""
    line: int | None = None


async def message_of(context: RunContext, request: AskRequest) -> Message:
    """The comment, with the first and the last few before it. Other bots' comments are left out."""
    pr = context.pr
    setup = await pr.setup()
    ours = (await pr.service.app.identity()).login
    area = "pulls" if request.thread else "issues"
    comments = await pr.client.all(_PostedInThread, f"/{area}/{pr.address.number}/comments")
    if request.thread:
        comments = [each for each in comments if request.thread in (each.id, each.in_reply_to_id)]
    # An answer of ours to the comment before may have come after this one.
    earlier = [each for each in comments if each.author == ours or _is_earlier_person(each, request)]
    start = comments[0] if request.thread and comments else _PostedInThread(id=0)
    if start.path and setup.config.is_hidden(start.path):  # its thread may quote it
        start = _PostedInThread(id=0)
        earlier = []
    return Message(
        who=context.run.sender,
        text=request.text,
        addressed=request.addressed,
        subject=request.subject,
        path=start.path,
        line=start.line,
        earlier=[_as_text(each, ours, setup.privacy) for each in _first_and_last(earlier)],
    )


def _is_earlier_person(comment: _PostedInThread, request: AskRequest) -> bool:
    return comment.author_type != "Bot" and (request.comment is None or comment.id < request.comment)


def _first_and_last(comments: Sequence[_PostedInThread]) -> list[_PostedInThread]:
    latest = comments[1:][-(MOST_COMMENTS - 1) :]
    return [*comments[:1], *latest]


def _as_text(comment: _PostedInThread, ours: str, privacy: PrivacyFilter) -> str:
    visible = Document.of("comment", own_words(comment.body or "").text, privacy).text.strip()
    if comment.author != ours:
        return f"@{comment.author}: {clip(visible, LONGEST_COMMENT)}"
    # What we quoted is left out, since config may have hidden its file by now.
    without_code = "\n".join(plain_lines([line.lstrip() for line in visible.split("\n")]))
    words = without_markup(unquoted_text(without_code))  # a summary's links would take most of the room
    return f"{OUR_NAME}: {clip(words, LONGEST_COMMENT)}"
