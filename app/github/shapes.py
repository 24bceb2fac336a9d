"""GitHub's replies, cut down to the fields in use. githubkit's own models are slow to load and reject real payloads."""

import re
from datetime import datetime

from pydantic import AliasPath, BaseModel, Field

HUNK = re.compile(r"^@@ -\d+(?:,\d+)? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)


class Identity(BaseModel):
    id: int
    slug: str
    owner: str = Field("", validation_alias=AliasPath("owner", "login"))
    permissions: dict[str, str] = {}
    events: list[str] = []

    @property
    def login(self) -> str:
        return f"{self.slug}[bot]"


class Installation(BaseModel):
    id: int
    updated_at: datetime


class Delivery(BaseModel):
    id: int
    guid: str
    event: str
    action: str | None = None
    delivered_at: datetime
    status_code: int


class Label(BaseModel):
    name: str


class Pull(BaseModel):
    number: int
    state: str
    title: str
    body: str | None = None
    draft: bool = False
    locked: bool = False
    labels: list[Label] = []
    changed_files: int = 0
    updated_at: datetime
    author: str = Field("ghost", validation_alias=AliasPath("user", "login"))
    head: str = Field(validation_alias=AliasPath("head", "sha"))
    head_ref: str = Field(validation_alias=AliasPath("head", "ref"))
    head_repo: int | None = Field(None, validation_alias=AliasPath("head", "repo", "id"))
    base: str = Field(validation_alias=AliasPath("base", "sha"))
    base_ref: str = Field(validation_alias=AliasPath("base", "ref"))
    base_repo: int = Field(validation_alias=AliasPath("base", "repo", "id"))
    repo_name: str = Field(validation_alias=AliasPath("base", "repo", "full_name"))
    repo_url: str = Field(validation_alias=AliasPath("base", "repo", "html_url"))

    @property
    def from_fork(self) -> bool:
        return self.head_repo != self.base_repo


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


class Posted(BaseModel):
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
    title: str | None = Field(None, validation_alias=AliasPath("output", "title"))
    summary: str | None = Field(None, validation_alias=AliasPath("output", "summary"))
    text: str | None = Field(None, validation_alias=AliasPath("output", "text"))
