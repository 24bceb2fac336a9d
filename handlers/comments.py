"""What a comment asks for, wherever in a pull request it stands."""

from pydantic import AwareDatetime

from handlers.commands import MistypedCommand
from handlers.mail import own_words
from handlers.mentions import mentions_in
from handlers.parsing import commands_in
from handlers.payloads import CommentPayload, Id, RepoEvent, UserPayload
from handlers.requests import Commanded, Comment, Deleted, Edited, Place, Replied, Repo, Request, Sender
from handlers.ticks import is_unclear_pick, read_edit, read_reply
from handlers.values import FrozenModel

_TAKE_NO_TEXT = ("status", "help", "cancel", "pause", "resume", "apply")
_UNCLEAR_PICK = "That letter chose nothing, because the words under it may take it back."


class _Comment(CommentPayload):
    created_at: AwareDatetime
    updated_at: AwareDatetime
    in_reply_to_id: Id | None = None


class _CommentChanges(FrozenModel):
    body: dict[str, str | None] | None = None


class CommentEvent(RepoEvent):
    sender: UserPayload
    comment: _Comment
    changes: _CommentChanges | None = None


def read_comment(event: CommentEvent, number: int, place: Place) -> list[Request]:
    post = event.comment
    sender = event.sender.as_sender()
    old_body = event.changes.body.get("from") if event.changes and event.changes.body else None
    marked = post.is_marked(old_body)
    if marked and post.user == event.sender:
        return []
    comment = Comment(
        id=post.id,
        place=place,
        thread=(post.in_reply_to_id or post.id) if place == "thread" else None,
        at=post.created_at if event.action == "created" else post.updated_at,
    )
    if event.action == "created":
        return read_new(post.body or "", event.repo, number, sender, comment)
    if not marked:
        return []
    if event.action == "deleted":
        return [Deleted(repo=event.repo, number=number, sender=sender, comment=comment)]
    change = read_edit(old_body, post.body or "")
    if not any(change):
        return []
    text_before = old_body if old_body and change.tampered else ""
    return [
        Edited(
            repo=event.repo, number=number, sender=sender, comment=comment, text_before=text_before, **change._asdict()
        )
    ]


def read_new(body: str, repo: Repo, number: int, sender: Sender, comment: Comment) -> list[Request]:
    own = own_words(body)
    commands = commands_in(own, in_thread=comment.place == "thread")
    addressed = {each.mention for each in commands}
    mentions = tuple(login for login in mentions_in(own) if login not in addressed)
    requests: list[Request] = [
        Commanded(repo=repo, number=number, sender=sender, comment=comment, command=command, mention=mention)
        for command, mention in commands
    ]
    reply = Replied(repo=repo, number=number, sender=sender, comment=comment, text=own.text, mentions=mentions)
    if commands:
        # A mention beside them is a question of its own, unless it may be part of a command's text.
        may_be_text = any(each.mention is None and each.command.name not in _TAKE_NO_TEXT for each in commands)
        return [*requests, reply] if mentions and not may_be_text else requests
    decision, letters = read_reply(own)
    if not letters and is_unclear_pick(own):
        mistake = MistypedCommand(problem=_UNCLEAR_PICK, usage=f"/panel decide {decision or 'D1'} LETTER")
        requests.append(Commanded(repo=repo, number=number, sender=sender, comment=comment, command=mistake))
    if comment.place == "review" and not (letters or mentions):
        return requests
    return [*requests, reply.model_copy(update={"decision": decision, "letters": letters})]
