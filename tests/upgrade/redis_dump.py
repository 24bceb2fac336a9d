"""All of a Redis, byte for byte, as lines of JSON."""

from base64 import b64decode, b64encode

QUEUES = ("pp:queue:quick", "pp:queue:slow")


def _as_json(value):
    try:
        return value.decode()
    except UnicodeDecodeError:
        return {"base64": b64encode(value).decode()}


def _as_bytes(value):
    return value.encode() if isinstance(value, str) else b64decode(value["base64"])


async def _write_command(redis, key):
    """The command that writes this key again."""
    match await redis.type(key):
        case b"string":
            return [b"SET", key, await redis.get(key)]
        case b"hash":
            return [b"HSET", key, *(part for item in (await redis.hgetall(key)).items() for part in item)]
        case b"set":
            return [b"SADD", key, *await redis.smembers(key)]
        case b"zset":
            scores = await redis.zrange(key, 0, -1, withscores=True)
            return [b"ZADD", key, *(part for member, score in scores for part in (str(score).encode(), member))]


async def dump_keys(redis):
    lines = []
    for key in sorted(await redis.keys()):
        if command := await _write_command(redis, key):  # it may just have expired
            lines.append({"redis": list(map(_as_json, command)), "milliseconds": await redis.pttl(key)})
    return lines


async def load_key(redis, line):
    command = list(map(_as_bytes, line["redis"]))
    key = command[1]
    await redis.execute_command(*command)
    if line["milliseconds"] > 0:
        await redis.pexpire(key, line["milliseconds"])
    if key.decode() in QUEUES:  # due now, whatever this machine's clock says
        await redis.zadd(key, dict.fromkeys(await redis.zrange(key, 0, -1), 1))
