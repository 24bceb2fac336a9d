"""Reads a pull request's conversation after the fact, for the Action, which gets no deliveries."""

from datetime import datetime

from pydantic import AliasPath, BaseModel, Field

from app.github.client import RepoClient
from app.github.errors import Denied, Rejected

EDITS = """query($id: ID!) { node(id: $id) { ... on IssueComment {
  userContentEdits(first: 100) { totalCount nodes { editor { login } } } } } }"""


class WrittenComment(BaseModel):
    id: int
    node_id: str
    body: str = ""
    url: str = Field(validation_alias="html_url")
    author: str = Field("ghost", validation_alias=AliasPath("user", "login"))
    author_type: str = Field("User", validation_alias=AliasPath("user", "type"))
    created_at: datetime
    updated_at: datetime

    @property
    def by_bot(self) -> bool:
        return self.author_type == "Bot"

    def is_by(self, login: str) -> bool:
        """Whether that account wrote it. GraphQL may leave the suffix off a bot's login."""
        return self.author in (login, f"{login}[bot]")


async def written_comments(client: RepoClient, number: int) -> list[WrittenComment]:
    """Oldest first."""
    return await client.all(WrittenComment, f"/issues/{number}/comments")


async def own_login(client: RepoClient) -> str:
    """Whose token this is, or nothing if GitHub will not say. REST tells only a person."""
    try:
        return str((await client.graphql("query { viewer { login } }"))["viewer"]["login"])
    except (Denied, Rejected):
        return ""


async def is_in_own_words(client: RepoClient, comment: WrittenComment) -> bool:
    """Whether GitHub confirms that only its author has edited it. Any writer can, and it keeps the author's name."""
    try:
        edits = (await client.graphql(EDITS, id=comment.node_id))["node"]["userContentEdits"]
    except (Denied, Rejected):
        return False
    editors = [(edit["editor"] or {}).get("login", "") for edit in edits["nodes"]]
    return len(editors) == edits["totalCount"] and all(map(comment.is_by, editors))
