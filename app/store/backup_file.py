"""A backup: gzipped JSON lines, which any later release and any Redis can take back. Every value is plain text."""

import gzip
import zlib
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, model_validator

from app.ledger.ledger import Ledger
from app.migration import FORMAT
from app.migration.upgrade import UNREADABLE
from app.store import counters
from app.store.connection import NewerFormat
from app.store.encoding import pack
from app.store.keys import EVERY_REPOSITORY, REPOSITORIES
from app.store.ledgers import UNFINISHED, read_ledger

# Queues, locks and rate limits are left out: the sweeper queues unfinished runs again.
RECORD = (EVERY_REPOSITORY, REPOSITORIES, "pp:spent:*", counters.KEY, UNFINISHED)


class Damaged(Exception):
    def __init__(self, file: Path) -> None:
        super().__init__(f"{file} is damaged, cut short or not a Plan Panel backup. Nothing was changed.")


class Header(BaseModel):
    backup_of: Literal["plan-panel"]
    format: int


class BackupLine(BaseModel):
    """A key, or part of a large one. A string has one item with no name, and a set's items have no value."""

    key: str
    type: Literal["string", "hash", "set", "zset", "ledger"]
    items: dict[str, str]
    upgraded: bool = False  # whether its documents are in format 2. A store may be backed up while it is upgraded.

    @model_validator(mode="after")
    def _belongs_to_the_record(self) -> Self:
        if not (self.items and any(fnmatchcase(self.key, pattern) for pattern in RECORD)):
            raise ValueError("not part of the record")
        if self.type == "ledger" and not self.items.keys() >= {"ledger", "revision"}:
            raise ValueError("half a ledger")
        return self

    def stored(self, name: str) -> bytes:
        """An item, written as the store's readers expect it in its format."""
        return pack(self.items[name]) if self.upgraded else self.items[name].encode()

    def ledger(self) -> Ledger:
        return read_ledger(self.stored("ledger"))


def read_lines(file: Path) -> Iterator[BackupLine]:
    with gzip.open(file) as lines:
        header = Header.model_validate_json(lines.readline(1000))
        if header.format > FORMAT:
            raise NewerFormat(header.format)
        yield from map(BackupLine.model_validate_json, lines)


def verify(file: Path) -> None:
    """Reads it to the end, so that a bad file is refused before anything is written."""
    try:
        for line in read_lines(file):
            if line.type == "ledger":
                line.ledger()
    except (*UNREADABLE, EOFError, gzip.BadGzipFile, zlib.error):
        raise Damaged(file) from None
