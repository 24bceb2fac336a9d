"""GitHub's replies, cut down to the fields in use. githubkit's own models are slow to load and reject real payloads."""

import re
from datetime import datetime

from pydantic import AliasChoices, AliasPath, BaseModel, Field

from app.code.tree import blob_name

HUNK = re.compile(r"^@@ -\d+(?:,\d+)? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
REQUESTER = re.compile(r"\b(?:(?:requested|started|triggered|initiated) by|on behalf of)[\s:*\[]{1,8}@([\w-]+)", re.I)
ACCOUNT_NAME = AliasChoices(AliasPath("account", "login"), AliasPath("account", "slug"))  # an enterprise has a slug


class Identity(BaseModel):
    id: int
    slug: str
    owner: str = Field("", validation_alias=AliasPath("owner", "login"))
    enterprise: str = Field("", validation_alias=AliasPath("owner", "slug"))  # in place of `owner`, if one owns it
    permissions: dict[str, str] = {}
    events: list[str] = []

    @property
    def login(self) -> str:
        return f"{self.slug}[bot]"


class Installation(BaseModel):
    id: int
    owner: str = Field("", validation_alias=ACCOUNT_NAME)
    repository_selection: str = "selected"
    updated_at: datetime
    read_at: datetime  # on GitHub's clock


class WebhookDelivery(BaseModel):
    id: int
    guid: str
    event: str
    action: str | None = None
    delivered_at: datetime
    status_code: int
    redelivery: bool = False


class Label(BaseModel):
    name: str


class Assignee(BaseModel):
    login: str


class Pull(BaseModel):
    number: int
    state: str
    title: str
    body: str | None = None
    draft: bool = False
    locked: bool = False
    merged: bool = False
    labels: list[Label] = []
    changed_files: int = 0
    updated_at: datetime
    merged_at: datetime | None = None
    author: str = Field("ghost", validation_alias=AliasPath("user", "login"))
    author_type: str = Field("User", validation_alias=AliasPath("user", "type"))
    assignees: list[Assignee] | None = None
    head: str = Field(validation_alias=AliasPath("head", "sha"))
    head_ref: str = Field(validation_alias=AliasPath("head", "ref"))
    head_repo: int | None = Field(None, validation_alias=AliasPath("head", "repo", "id"))
    base: str = Field(validation_alias=AliasPath("base", "sha"))
    base_ref: str = Field(validation_alias=AliasPath("base", "ref"))
    stack_base_ref: str | None = Field(None, validation_alias=AliasPath("stack", "base", "ref"))
    base_repo: int = Field(validation_alias=AliasPath("base", "repo", "id"))
    repo_name: str = Field(validation_alias=AliasPath("base", "repo", "full_name"))
    repo_url: str = Field(validation_alias=AliasPath("base", "repo", "html_url"))
    default_branch: str = Field(validation_alias=AliasPath("base", "repo", "default_branch"))
    visibility: str = Field("", validation_alias=AliasPath("base", "repo", "visibility"))

    @property
    def text(self) -> str:
        """What is reviewed where there is no plan file."""
        return self.body or ""

    @property
    def from_fork(self) -> bool:
        return self.head_repo != self.base_repo

    @property
    def trunk(self) -> str:
        """The branch where it will land. Each layer of a stack is held to the rules of the stack's base."""
        return self.stack_base_ref or self.base_ref

    @property
    def by_bot(self) -> bool:
        return self.author_type == "Bot" or self.author == "Copilot"

    @property
    def requesters(self) -> set[str]:
        """Whom a coding agent opened it for, in lower case. Copilot assigns it to them, and others name them."""
        if not self.by_bot:
            return set()
        named = [*(user.login for user in self.assignees or ()), *REQUESTER.findall(self.body or "")]
        return {login.lower() for login in named} - {self.author.lower()}


class ChangedFile(BaseModel):
    path: str = Field(validation_alias="filename")
    status: str
    sha: str | None = None
    previous_path: str | None = Field(None, validation_alias="previous_filename")
    patch: str | None = None

    @property
    def merged_path(self) -> str | None:
        """Where the base branch has this file, if it does."""
        return None if self.status in ("added", "copied") else self.previous_path or self.path

    @property
    def added_bytes(self) -> bytes | None:
        """All of a new file, taken from its patch. None unless that gives the very bytes that `sha` names."""
        if self.status != "added" or not self.patch:
            return None
        text = "\n".join(line[1:] for line in self.patch.split("\n") if line.startswith("+"))
        readings = (f"{text}{ending}".encode(errors="replace") for ending in ("\n", ""))
        return next((data for data in readings if blob_name(data) == self.sha), None)

    @property
    def hunks(self) -> list[tuple[int, int]]:
        """The ranges of lines that can take an inline comment."""
        spans = [(int(start), int(count or 1)) for start, count in HUNK.findall(self.patch or "")]
        return [(start, start + count - 1) for start, count in spans if count]


class Access(BaseModel):
    permission: str = "none"
    role_name: str = ""

    @property
    def writes(self) -> bool:
        return self.permission in ("admin", "write")


class PostedComment(BaseModel):
    """A comment or a review."""

    id: int
    body: str | None = None
    url: str = Field("", validation_alias="html_url")
    author: str = Field("ghost", validation_alias=AliasPath("user", "login"))


class CheckRun(BaseModel):
    id: int
    name: str
    external_id: str | None = None
    conclusion: str | None = None
    app: int | None = Field(None, validation_alias=AliasPath("app", "id"))
    app_slug: str | None = Field(None, validation_alias=AliasPath("app", "slug"))
    title: str | None = Field(None, validation_alias=AliasPath("output", "title"))
    summary: str | None = Field(None, validation_alias=AliasPath("output", "summary"))
    text: str | None = Field(None, validation_alias=AliasPath("output", "text"))
