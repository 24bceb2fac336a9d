"""A repository's run records, by id. A plan that a run read is stored as the name of its version."""

import json
from collections.abc import AsyncIterator

from app.archive import RunRecord
from app.migration import upgrade
from app.migration.steps import Json
from app.store.connection import Connection
from app.store.dictionaries import Dictionaries
from app.store.encoding import is_plain, to_json, unpack_document
from app.store.hashes import StoredHash
from app.store.texts import Texts

ARTIFACTS = "artifacts"


class Runs(StoredHash):
    def __init__(self, connection: Connection, repo_id: int) -> None:
        super().__init__(connection, repo_id, "runs")
        self._texts = Texts(connection, repo_id)
        self._dictionaries = Dictionaries(connection, repo_id)

    async def encode(self, text: str) -> bytes:
        record = json.loads(text)
        artifacts = record.pop(ARTIFACTS)
        for name, content in artifacts.items():
            if version := await self._texts.version_of(content):
                artifacts[name] = {"version": version}
        # The artifacts go first: the next run repeats the report, and a dictionary holds only the start of a record.
        return await self._dictionaries.pack(f"runs:{record.get('number')}", to_json({ARTIFACTS: artifacts, **record}))

    async def decode(self, stored: bytes) -> str | None:
        record = await self._parse(stored)
        return to_json(await self._with_texts(record)) if record else None

    async def of_pull(self, number: int | None) -> AsyncIterator[RunRecord]:
        """With None, those of every pull request."""
        async for _, stored in self.stored_items():
            record = await self._parse(stored)
            if record and number in (None, record.get("number")):
                yield RunRecord.model_validate(await self._with_texts(record))

    async def without_artifacts(self) -> AsyncIterator[RunRecord]:
        async for _, stored in self.stored_items():
            if record := await self._parse(stored):
                yield RunRecord.model_validate(record | {ARTIFACTS: {}})

    async def _parse(self, stored: bytes) -> Json | None:
        if is_plain(stored):
            text: str | None = unpack_document(stored, upgrade.run_record)
        else:
            text = await self._dictionaries.unpack(stored)
        return json.loads(text) if text else None

    async def _with_texts(self, record: Json) -> Json:
        artifacts = record.pop(ARTIFACTS)
        for name, content in artifacts.items():
            if isinstance(content, dict):
                artifacts[name] = await self._texts.get(content["version"]) or ""
        return record | {ARTIFACTS: artifacts}
