"""Money: reserved before each call, across workers, against a pull request's and an installation's limits."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime

from app.ledger.ledger import Address
from app.store.connection import ONCE, Connection, receipt
from app.store.keys import repo_key
from app.store.worker import JOB_PREFIX

# A run writes its whole outstanding amount, so that repeating the write after a lost reply changes nothing.
# What a run without a job still holds was left by a crash.
_RESERVE = """
local pull, month = tonumber(redis.call('HGET', KEYS[2], 'all') or 0), tonumber(redis.call('GET', KEYS[3]) or 0)
local wanted, own = tonumber(ARGV[3]), ARGV[1] .. ARGV[2]
if pull + wanted > tonumber(ARGV[4]) then return 'pull' end
local held = redis.call('HGETALL', KEYS[1])
for i = 1, #held, 2 do
  if redis.call('EXISTS', ARGV[6] .. string.match(held[i], '[^:]*$')) == 0 then
    redis.call('HDEL', KEYS[1], held[i])
  elseif held[i] ~= own then
    month = month + held[i + 1]
    if string.sub(held[i], 1, #ARGV[1]) == ARGV[1] then pull = pull + held[i + 1] end
  end
end
if pull + wanted > tonumber(ARGV[4]) or month + wanted > tonumber(ARGV[5]) then
  return tonumber(redis.call('GET', KEYS[3]) or 0) + wanted > tonumber(ARGV[5]) and 'month' or 'busy'
end
redis.call('HSET', KEYS[1], own, ARGV[3])
return ''
"""
_SETTLE = (
    ONCE
    + """
redis.call('HSET', KEYS[1], ARGV[1], ARGV[2])
redis.call('HINCRBYFLOAT', KEYS[2], 'all', ARGV[3])
redis.call('HINCRBYFLOAT', KEYS[2], ARGV[4], ARGV[3])
redis.call('INCRBYFLOAT', KEYS[3], ARGV[3])
"""
)


@dataclass(frozen=True)
class Balance:
    pull: float
    month: float


def seconds_to_next_month() -> float:
    now = datetime.now(UTC)
    first = datetime(now.year + now.month // 12, now.month % 12 + 1, 1, tzinfo=UTC)
    return math.ceil((first - now).total_seconds())


class Spending:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._redis = connection.redis

    def _keys(self, address: Address) -> list[str]:
        installation = address.repo.installation
        return [
            f"pp:reserved:{installation}",
            repo_key(address.repo.id, "spent", address.number),
            f"pp:spent:{installation}:{datetime.now(UTC):%Y-%m}",
        ]

    def _pull(self, address: Address) -> str:
        return f"{address.repo.id}:{address.number}:"

    async def reserve(self, address: Address, run: str, outstanding: float, limits: Balance) -> str:
        """Empty if granted. Otherwise "pull" or "month" for the limit met, or "busy" if other runs hold the rest."""
        args: list[str | float] = [self._pull(address), run, outstanding, limits.pull, limits.month]
        args.append(f"{JOB_PREFIX}run:")
        refusal: bytes = await self._connection.script(_RESERVE, self._keys(address), args)
        return refusal.decode()

    async def settle(self, address: Address, run: str, outstanding: float, spent: float) -> None:
        await self._connection.script(
            _SETTLE, [*self._keys(address), receipt()], [self._pull(address) + run, outstanding, f"{spent:.9f}", run]
        )

    async def release(self, address: Address, run: str) -> None:
        await self._redis.hdel(self._keys(address)[0], self._pull(address) + run)

    async def spent(self, address: Address, run: str = "all") -> Balance:
        """On the pull request, or on one of its runs; and by the installation this month."""
        _, pull_key, month_key = self._keys(address)
        pull = await self._redis.hget(pull_key, run)
        month = await self._redis.get(month_key)
        return Balance(float(pull or 0), float(month or 0))
