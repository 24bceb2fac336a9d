"""Ledgers, changed by compare-and-set, with the indexes and jobs that each change implies."""

import time
from collections.abc import AsyncIterator, Callable, Sequence
from typing import TypeVar
from uuid import uuid4

from app.archive import RunRecord
from app.ledger.ledger import Address, Ledger
from app.ledger.plans import Snapshot
from app.ledger.runs import Run
from app.migration import upgrade
from app.store.connection import ONCE, Connection, receipt
from app.store.encoding import pack, unpack_document
from app.store.expiry import PLANLESS_PULL_SECONDS, seconds_to_keep
from app.store.keys import REPOSITORIES, repo_key
from app.store.queue import ENQUEUE, SLOW, Job, encode
from app.store.runs import Runs
from app.store.snapshots import COMMIT_LENGTH, Snapshots

T = TypeVar("T")
Command = list[str | bytes]
UNFINISHED = "pp:unfinished"

# Lua for a script whose keys start with `pull_keys`. It lists the pull request under its head, and sets how long all
# three keys stay. Several pull requests can share a head, and one with no plan must not make the others' entry expire.
KEEP_FOR = """
local function keep_for(seconds, pull)
  redis.call('SADD', KEYS[3], pull)
  if seconds == '0' then
    for i = 1, 3 do redis.call('PERSIST', KEYS[i]) end
    return
  end
  redis.call('EXPIRE', KEYS[1], seconds)
  redis.call('EXPIRE', KEYS[2], seconds)
  if redis.call('TTL', KEYS[3]) > 0 or redis.call('SCARD', KEYS[3]) == 1 then redis.call('EXPIRE', KEYS[3], seconds) end
end
"""
# A write whose reply was lost knows itself by its receipt, even if another write has followed it.
# From the seventh argument on come further commands, each after the number of its words.
_COMMIT = (
    ENQUEUE
    + KEEP_FOR
    + """
if (redis.call('HGET', KEYS[1], 'revision') or '') ~= ARGV[1] then return redis.call('EXISTS', KEYS[#KEYS]) end
"""
    + ONCE
    + """
redis.call('HSET', KEYS[1], 'revision', ARGV[2], 'ledger', ARGV[3])
keep_for(ARGV[4], ARGV[5])
enqueue(ARGV[6])
local at = 7
while at <= #ARGV do
  redis.call(unpack(ARGV, at + 1, at + ARGV[at]))
  at = at + ARGV[at] + 1
end
return 1
"""
)
# A ledger that is a cache must not expire between a ticket and its use, or later tickets would seem older.
_TICKET = """
local is_cache = redis.call('TTL', KEYS[1]) ~= -1
local ticket = redis.call('HINCRBY', KEYS[1], 'tickets', 1)
if is_cache then redis.call('EXPIRE', KEYS[1], ARGV[1]) end
return ticket
"""
_FINISHED = """
if (redis.call('HGET', KEYS[1], 'revision') or '') == ARGV[1] then redis.call('ZREM', KEYS[2], ARGV[2]) end
"""


def run_job(address: Address, run: Run) -> Job:
    return Job("run", {"address": address.model_dump(), "run": run.id}, SLOW, run.delay, id=f"run:{run.id}")


def refresh_job(address: Address, delay: float = 0) -> Job:
    return Job("refresh", {"address": address.model_dump()}, delay=delay)


def publish_job(address: Address, delay: float = 0) -> Job:
    return Job("publish", {"address": address.model_dump()}, delay=delay)


def _key(repo_id: int, name: str) -> str:
    return repo_key(repo_id, "ledger", name)


def pull_keys(ledger: Ledger) -> list[str]:
    """The keys of its ledger, of its page, and of the set of pull requests at its head."""
    repo_id = ledger.address.repo.id
    name = ledger.address.key
    return [_key(repo_id, name), repo_key(repo_id, "page", name), repo_key(repo_id, "head", ledger.head)]


def read_ledger(stored: bytes) -> Ledger:
    return Ledger.model_validate_json(unpack_document(stored, upgrade.ledger))


def _snapshot_texts(ledger: Ledger) -> dict[str, str]:
    if ledger.address.is_issue:
        # A draft's review goes with its text into a pull request. Whoever filed the issue did not write the draft.
        drafts = [Snapshot(plan=plan, decisions=ledger.decisions_on(plan)) for plan in ledger.shelved.values()]
        return {draft.plan.version: draft.model_dump_json() for draft in drafts}
    return {plan.version: ledger.snapshot(plan).model_dump_json() for plan in ledger.files}


def _plan_keys(ledger: Ledger) -> list[str]:
    """The sets that list it under each of its plans that has a result."""
    plans = [] if ledger.address.queue_commit else ledger.files
    return [_plan_key(ledger.address.repo.id, plan.path) for plan in plans if plan.review or plan.override]


def _plan_key(repo_id: int, path: str) -> str:
    return repo_key(repo_id, "pulls", path)


def _index_commands(ledger: Ledger, earlier_head: str) -> list[Command]:
    address = ledger.address
    repo = address.repo
    commands: list[Command] = [
        ["HSET", REPOSITORIES, str(repo.id), repo.name],
        ["ZADD", UNFINISHED, str(time.time()), f"{repo.id}:{address.key}"],
    ]
    if earlier_head != ledger.head:
        commands.append(["SREM", repo_key(repo.id, "head", earlier_head), address.key])
    for plan in ledger.files:
        if plan.reviewed and plan.baseline is None:
            commands.append(["HSET", repo_key(repo.id, "latest"), plan.path, plan.version])
    for key in _plan_keys(ledger):
        commands.append(["SADD", key, address.key])
    return commands


class Ledgers:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._redis = connection.redis

    async def find(self, repo_id: int, name: str) -> Ledger | None:
        stored = await self._redis.hget(_key(repo_id, name), "ledger")
        return read_ledger(stored) if stored else None

    async def load(self, address: Address) -> Ledger:
        return await self.find(address.repo.id, address.key) or Ledger(address=address)

    async def revision(self, address: Address) -> bytes | None:
        revision: bytes | None = await self._redis.hget(_key(address.repo.id, address.key), "revision")
        return revision

    async def ticket(self, address: Address) -> int:
        """Numbers a read of the pull request before it starts, so that a slow one cannot overwrite a newer one."""
        return int(
            await self._connection.script(_TICKET, [_key(address.repo.id, address.key)], [PLANLESS_PULL_SECONDS])
        )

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
            ledger = read_ledger(stored) if stored else Ledger(address=address)
            earlier_head = ledger.head
            earlier_runs = {run.id for run in ledger.runs}
            earlier_snapshots = _snapshot_texts(ledger)
            result = change(ledger)

            jobs = [run_job(ledger.address, run) for run in ledger.runs if run.id not in earlier_runs]
            jobs += follow_up(ledger) if follow_up else ()
            commands = _index_commands(ledger, earlier_head)
            commands += await self._snapshot_commands(ledger, earlier_snapshots)
            if isinstance(result, RunRecord):
                runs = Runs(self._connection, address.repo.id)
                commands.append(["HSETNX", runs.key, result.id, await runs.encode(result.model_dump_json())])
            if await self._commit(ledger, revision, jobs, commands):
                return ledger, result

    async def _snapshot_commands(self, ledger: Ledger, earlier: dict[str, str]) -> list[Command]:
        commands: list[Command] = []
        for version, text in _snapshot_texts(ledger).items():
            if text != earlier.get(version):
                snapshots = Snapshots(self._connection, ledger.address.repo.id, version)
                commands.append(["HSET", snapshots.key, ledger.address.key, await snapshots.encode(text)])
        return commands

    async def _commit(self, ledger: Ledger, revision: bytes | None, jobs: list[Job], commands: list[Command]) -> bool:
        """False if the ledger has changed since that revision."""
        args: list[str | bytes | float] = [revision or "", uuid4().hex, pack(ledger.model_dump_json())]
        args += [seconds_to_keep(ledger), ledger.address.key, encode(jobs)]
        for command in commands:
            args += [len(command), *command]
        return bool(await self._connection.script(_COMMIT, [*pull_keys(ledger), receipt()], args))

    async def snapshots(self, repo_id: int, version: str) -> dict[str, Snapshot]:
        """What each pull request that carried this text knew of it, by the pull request's key."""
        found = sorted([item async for item in Snapshots(self._connection, repo_id, version).items()])
        return {key: Snapshot.model_validate_json(text) for key, text in found}

    async def pulls_with_version(self, repo_id: int, version: str) -> set[int]:
        """The numbers of the pull requests that have carried this text."""
        return await Snapshots(self._connection, repo_id, version).pull_numbers()

    async def queued_with_version(self, repo_id: int, version: str) -> list[Ledger]:
        """The ledgers of the merge queue's commits that have carried this text."""
        commits = await Snapshots(self._connection, repo_id, version).queue_commits()
        return [ledger for commit in sorted(commits) if (ledger := await self.find(repo_id, commit))]

    async def all_queued(self, repo_id: int) -> list[Ledger]:
        """The ledgers of all the merge queue's commits. It scans Redis, so it is for rare cases."""
        prefix = _key(repo_id, "")
        keys = {key.decode() async for key in self._redis.scan_iter(f"{prefix}{'?' * COMMIT_LENGTH}*", 1000)}
        return [ledger for key in sorted(keys) if (ledger := await self.find(repo_id, key.removeprefix(prefix)))]

    async def pulls_with_plan(self, repo_id: int, paths: Sequence[str]) -> set[int]:
        """The numbers of the pull requests that have had a result for a plan of one of these names."""
        return set(map(int, await self._redis.sunion([_plan_key(repo_id, path) for path in paths])))

    async def list_under_plans(self, ledger: Ledger) -> None:
        """For a ledger of format 1. Any other is listed when it is written."""
        for key in _plan_keys(ledger):
            await self._redis.sadd(key, ledger.address.key)

    async def latest_version(self, repo_id: int, path: str) -> str | None:
        version = await self._redis.hget(repo_key(repo_id, "latest"), path)
        return version.decode() if version else None

    async def reviewed_paths(self, repo_id: int) -> list[str]:
        """The plans that the panel has read whole, in any version."""
        return sorted(path.decode() for path in await self._redis.hkeys(repo_key(repo_id, "latest")))

    async def at_head(self, repo_id: int, head: str) -> list[Ledger]:
        names = sorted(await self._redis.smembers(repo_key(repo_id, "head", head)))
        ledgers = [await self.find(repo_id, name.decode()) for name in names]
        return [ledger for ledger in ledgers if ledger and ledger.head == head and not ledger.address.is_issue]

    async def of_repository(self, repo_id: int) -> AsyncIterator[Ledger]:
        """One at a time, in the order of their keys."""
        prefix = _key(repo_id, "")
        keys = {key.decode() async for key in self._redis.scan_iter(f"{prefix}*", 1000)}
        for key in sorted(keys):
            if ledger := await self.find(repo_id, key.removeprefix(prefix)):
                yield ledger

    async def repositories(self) -> dict[int, str]:
        return {int(key): name.decode() for key, name in (await self._redis.hgetall(REPOSITORIES)).items()}

    async def unfinished(self, idle_seconds: float) -> list[Ledger]:
        """Ledgers that changed and were not seen through to a finished check. Each is handed out once a period."""
        members = await self._redis.zrangebyscore(UNFINISHED, 0, time.time() - idle_seconds, start=0, num=500)
        if members:
            await self._redis.zadd(UNFINISHED, dict.fromkeys(members, time.time()), xx=True)
        ledgers = []
        for member in members:
            repo_id, name = member.decode().split(":")
            if ledger := await self.find(int(repo_id), name):
                ledgers.append(ledger)
            else:  # it has expired
                await self._connection.script(_FINISHED, [_key(int(repo_id), name), UNFINISHED], ["", member])
        return ledgers

    async def finished(self, address: Address, revision: bytes | None) -> None:
        """Take it off the sweeper's list, unless it has changed since that revision."""
        await self._connection.script(
            _FINISHED,
            [_key(address.repo.id, address.key), UNFINISHED],
            [revision or "", f"{address.repo.id}:{address.key}"],
        )
