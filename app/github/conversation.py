"""Reads a pull request's conversation after the fact, for the Action, which gets no deliveries."""

from datetime import datetime

from pydantic import AliasChoices, AliasPath, BaseModel, Field, ValidationError

from app.github.client import RepoClient
from app.github.errors import Denied, Rejected

# Comment is the interface of both a conversation's comments and reviews.
EDITS = """query($id: ID!) { node(id: $id) { ... on Comment {
  userContentEdits(first: 100) { totalCount nodes { editor { login } } } } } }"""


class WrittenComment(BaseModel):
    id: int
    node_id: str
    body: str = ""
    url: str = Field(validation_alias="html_url")
    author: str = Field("ghost", validation_alias=AliasPath("user", "login"))
    author_type: str = Field("User", validation_alias=AliasPath("user", "type"))
    created_at: datetime = Field(validation_alias=AliasChoices("created_at", "submitted_at"))
    updated_at: datetime | None = None  # REST does not say when a review was edited

    @property
    def may_be_edited(self) -> bool:
        return self.updated_at != self.created_at

    @property
    def by_bot(self) -> bool:
        return self.author_type == "Bot"

    def is_by(self, login: str) -> bool:
        """Whether that account wrote it. GraphQL may leave the suffix off a bot's login."""
        return self.author in (login, f"{login}[bot]")


class _ListedReview(BaseModel, extra="allow"):
    body: str | None = None
    submitted_at: datetime | None = None  # a pending one has none


class _Edit(BaseModel):
    editor: str = Field("", validation_alias=AliasPath("editor", "login"))


class _Edits(BaseModel):
    """GitHub's schema lets the node, its edits and each of them be null. Then this does not validate."""

    total: int = Field(validation_alias=AliasPath("node", "userContentEdits", "totalCount"))
    edits: list[_Edit] = Field(validation_alias=AliasPath("node", "userContentEdits", "nodes"))


async def written_comments(client: RepoClient, number: int) -> list[WrittenComment]:
    """Oldest first."""
    return await client.all(WrittenComment, f"/issues/{number}/comments")


async def written_reviews(client: RepoClient, number: int) -> list[WrittenComment]:
    """The words with which people submitted their reviews."""
    reviews = await client.all(_ListedReview, f"/pulls/{number}/reviews")
    return [WrittenComment.model_validate(each.model_dump()) for each in reviews if each.body and each.submitted_at]


async def own_login(client: RepoClient) -> str:
    """Whose token this is, or nothing if GitHub will not say. REST tells only a person."""
    try:
        return str((await client.graphql("query { viewer { login } }"))["viewer"]["login"])
    except (Denied, Rejected):
        return ""


async def is_in_own_words(client: RepoClient, comment: WrittenComment) -> bool:
    """Whether GitHub confirms that only its author has edited it. Any writer can, and it keeps the author's name."""
    try:
        history = _Edits.model_validate(await client.graphql(EDITS, id=comment.node_id))
    except (Denied, Rejected, ValidationError):
        return False
    return len(history.edits) == history.total and all(comment.is_by(edit.editor) for edit in history.edits)
