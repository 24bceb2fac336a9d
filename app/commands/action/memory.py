"""What the Action remembers of a pull request between runs. All text in it has passed the privacy filter."""

import hashlib
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel, ValidationError

from app.github.shapes import Pull
from app.ledger.ledger import Address, Ledger
from app.ledger.plans import Plan
from app.migration import FORMAT
from handlers.requests import Repo

FILE_NAME = "memory"  # a line with the digest of the rest, which is JSON


class Memory(BaseModel):
    format: int
    ledger: Ledger  # here a plan's `seen_at` is when its present text and findings were first shown
    texts: dict[str, dict[str, str]] = {}  # by plan and version
    answers: dict[str, str] = {}  # the models', until the review that they belong to has ended
    spent_usd: float = 0
    shown: dict[str, str] = {}  # what each plan had at its `seen_at`: see `outline`
    shown_at: datetime | None = None  # when the ledger's fingerprint was first shown
    fingerprint: str = ""  # that fingerprint
    summary_stamp: str = ""  # of the summary comment, as the last run left it

    @classmethod
    def blank(cls, pull: Pull) -> "Memory":
        repo = Repo(id=pull.base_repo, name=pull.repo_name, installation=0, default_branch=pull.default_branch)
        # With `edited`, a command from the very second in which a result was shown does not count.
        return cls(format=FORMAT, ledger=Ledger(address=Address(repo=repo, number=pull.number), edited=True))

    def outline(self, plan: Plan) -> str:
        """Names all that a command could be an answer to: the text, and which finding or decision has which id."""
        named = [f"{each.id}={each.uid}" for each in plan.findings]
        named += [f"{each.id}={each.uid}" for each in self.ledger.decisions_on(plan)]
        return " ".join([plan.version, *named])

    def note_shown(self, at: datetime) -> None:
        """Starts the clock for whatever people can now see for the first time."""
        for plan in self.ledger.files:
            if plan.seen_at is None or self.shown.get(plan.path) != self.outline(plan):
                plan.seen_at = at
        self.shown = {plan.path: self.outline(plan) for plan in self.ledger.files}
        if self.shown_at is None or self.fingerprint != self.ledger.fingerprint:
            self.shown_at = at
        self.fingerprint = self.ledger.fingerprint

    def forget_showing(self) -> None:
        """Leaves nothing that a waiver could be an answer to, until a result is shown again."""
        self.shown_at = None
        for plan in self.ledger.files:
            plan.seen_at = None

    def forget_unshown(self) -> None:
        """Does the same for a plan whose run was cut off between its review and showing it."""
        for plan in self.ledger.files:
            if self.shown.get(plan.path) != self.outline(plan):
                plan.seen_at = None


def _digest(content: bytes) -> bytes:
    return hashlib.sha256(content).hexdigest().encode()


def recall(folder: Path, pull: Pull) -> Memory | None:
    """The pull request's memory, unless it is missing, damaged, in another format or another pull request's."""
    with suppress(OSError, ValidationError):
        digest, _, content = (folder / FILE_NAME).read_bytes().partition(b"\n")
        if digest != _digest(content):
            return None  # it might still parse, with a finding missing
        memory = Memory.model_validate_json(content)
        address = memory.ledger.address
        if (memory.format, address.repo.id, address.number) == (FORMAT, pull.base_repo, pull.number):
            memory.forget_unshown()
            return memory
    return None


class MemoryFile:
    """Writes the memory to its folder, if it has one. It also saves each answer, since a push may cancel the job."""

    def __init__(self, memory: Memory, folder: Path | None) -> None:
        self.memory = memory
        self._folder = folder

    def save(self) -> None:
        if self._folder:
            self._folder.mkdir(parents=True, exist_ok=True)
            unfinished = self._folder / f"{FILE_NAME}.new"
            content = self.memory.model_dump_json().encode()
            unfinished.write_bytes(_digest(content) + b"\n" + content)
            unfinished.replace(self._folder / FILE_NAME)

    async def get(self, key: str) -> str | None:
        return self.memory.answers.get(key)

    async def put(self, key: str, value: str) -> None:
        self.memory.answers[key] = value
        self.save()
