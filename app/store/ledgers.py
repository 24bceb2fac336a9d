"""Ledgers, changed by compare-and-set, with the indexes and jobs that each change implies."""

import json
import time
from collections.abc import Callable, Sequence
from typing import TypeVar
from uuid import uuid4

from app.archive import RunRecord
from app.ledger.ledger import Address, Ledger
from app.ledger.plans import Snapshot
from app.ledger.runs import Run
from app.migration import upgrade
from app.store.connection import ONCE, Connection, receipt, repo_key
from app.store.encoding import decode
from app.store.queue import ENQUEUE, SLOW, Job, encode

T = TypeVar("T")
UNFINISHED = "pp:unfinished"

# A write whose reply was lost knows itself by its receipt, even if another write has followed it.
_COMMIT = (
    ENQUEUE
    + """
if (redis.call('HGET', KEYS[1], 'revision') or '') ~= ARGV[1] then return redis.call('EXISTS', KEYS[2]) end
"""
    + ONCE
    + """
redis.call('HSET', KEYS[1], 'revision', ARGV[2], 'ledger', ARGV[3])
for _, command in ipairs(cjson.decode(ARGV[4])) do redis.call(unpack(command)) end
enqueue(ARGV[5])
return 1
"""
)
_FINISHED = """
if (redis.call('HGET', KEYS[1], 'revision') or '') == ARGV[1] then redis.call('ZREM', KEYS[2], ARGV[2]) end
"""


def run_job(address: Address, run: Run) -> Job:
    return Job("run", {"address": address.model_dump(), "run": run.id}, SLOW, run.delay, id=f"run:{run.id}")


def refresh_job(address: Address, delay: float = 0) -> Job:
    return Job("refresh", {"address": address.model_dump()}, delay=delay)


def tend_job(address: Address, delay: float = 0) -> Job:
    return Job("tend", {"address": address.model_dump()}, delay=delay)


def _key(repo_id: int, name: str) -> str:
    return repo_key(repo_id, "ledger", name)


class Ledgers:
    def __init__(self, connection: Connection) -> None:
        self._connection, self._redis = connection, connection.redis

    async def find(self, repo_id: int, name: str) -> Ledger | None:
        stored = await self._redis.hget(_key(repo_id, name), "ledger")
        return decode(Ledger, stored, upgrade.ledger) if stored else None

    async def load(self, address: Address) -> Ledger:
        return await self.find(address.repo.id, address.key) or Ledger(address=address)

    async def revision(self, address: Address) -> bytes | None:
        revision: bytes | None = await self._redis.hget(_key(address.repo.id, address.key), "revision")
        return revision

    async def ticket(self, address: Address) -> int:
        """Taken before reading a pull request, so that a slow, older read cannot overwrite a newer one."""
        return int(await self._redis.hincrby(_key(address.repo.id, address.key), "tickets"))

    async def update(
        self,
        address: Address,
        change: Callable[[Ledger], T],
        follow_up: Callable[[Ledger], Sequence[Job]] | None = None,
    ) -> tuple[Ledger, T]:
        """Apply `change` to the current ledger, again if someone else got in first.

        The same write queues the new runs and, if `change` returns the record of a run that it ended, archives that.
        """
        key = _key(address.repo.id, address.key)
        while True:
            revision, stored = await self._redis.hmget(key, "revision", "ledger")
            ledger = decode(Ledger, stored, upgrade.ledger) if stored else Ledger(address=address)
            runs, snapshots = {run.id for run in ledger.runs}, self._snapshots(ledger)
            result = change(ledger)
            jobs = [run_job(ledger.address, run) for run in ledger.runs if run.id not in runs]
            jobs += follow_up(ledger) if follow_up else ()
            args = [
                revision or "",
                uuid4().hex,
                ledger.model_dump_json(),
                self._indexes(ledger, snapshots, result if isinstance(result, RunRecord) else None),
                encode(jobs),
            ]
            if await self._connection.script(_COMMIT, [key, receipt()], args):
                return ledger, result

    def _snapshots(self, ledger: Ledger) -> dict[str, str]:
        return {plan.version: ledger.snapshot(plan).model_dump_json() for plan in ledger.files}

    def _indexes(self, ledger: Ledger, before: dict[str, str], ended: RunRecord | None) -> str:
        address, repo = ledger.address, ledger.address.repo
        commands = [
            ["SADD", repo_key(repo.id, "head", ledger.head), address.key],
            ["HSET", "pp:repos", str(repo.id), repo.name],
            ["ZADD", UNFINISHED, str(time.time()), f"{repo.id}:{address.key}"],
        ]
        for version, snapshot in self._snapshots(ledger).items():
            if snapshot != before.get(version):
                commands.append(["HSET", repo_key(repo.id, "version", version), address.key, snapshot])
        for plan in ledger.files:
            if plan.reviewed and plan.baseline is None:
                commands.append(["HSET", repo_key(repo.id, "latest"), plan.path, plan.version])
        if ended:
            commands.append(["HSETNX", repo_key(repo.id, "runs"), ended.id, ended.model_dump_json()])
        return json.dumps(commands, ensure_ascii=False)

    async def snapshots(self, repo_id: int, version: str) -> dict[str, Snapshot]:
        """What each pull request that carried this text knew of it, by the pull request's key."""
        stored = await self._redis.hgetall(repo_key(repo_id, "version", version))
        return {key.decode(): decode(Snapshot, value, upgrade.snapshot) for key, value in sorted(stored.items())}

    async def latest_version(self, repo_id: int, path: str) -> str | None:
        version = await self._redis.hget(repo_key(repo_id, "latest"), path)
        return version.decode() if version else None

    async def at_head(self, repo_id: int, head: str) -> list[Ledger]:
        names = sorted(await self._redis.smembers(repo_key(repo_id, "head", head)))
        ledgers = [await self.find(repo_id, name.decode()) for name in names]
        return [ledger for ledger in ledgers if ledger and ledger.head == head]

    async def of_repository(self, repo_id: int) -> list[Ledger]:
        prefix = _key(repo_id, "")
        names = sorted([key.decode().removeprefix(prefix) async for key in self._redis.scan_iter(f"{prefix}*", 1000)])
        return [ledger for name in names if (ledger := await self.find(repo_id, name))]

    async def repositories(self) -> dict[int, str]:
        return {int(key): name.decode() for key, name in (await self._redis.hgetall("pp:repos")).items()}

    async def unfinished(self, idle_seconds: float) -> list[Ledger]:
        """Ledgers that changed and were not seen through to a finished check. Each is handed out once a period."""
        members = await self._redis.zrangebyscore(UNFINISHED, 0, time.time() - idle_seconds, start=0, num=500)
        if members:
            await self._redis.zadd(UNFINISHED, dict.fromkeys(members, time.time()), xx=True)
        found = [await self.find(int(repo), name) for repo, name in (each.decode().split(":") for each in members)]
        return [ledger for ledger in found if ledger]

    async def finished(self, address: Address, revision: bytes | None) -> None:
        """Take it off the sweeper's list, unless it has changed since that revision."""
        await self._connection.script(
            _FINISHED,
            [_key(address.repo.id, address.key), UNFINISHED],
            [revision or "", f"{address.repo.id}:{address.key}"],
        )
