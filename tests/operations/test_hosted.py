"""Hosted Redis servers, and what doctor makes of a new or unusual App."""

import asyncio
import ssl
import subprocess
from contextlib import aclosing, asynccontextmanager, suppress

import pytest

from app.llm import ModelSettings
from app.settings import Settings, SettingsError
from app.store.connection import Connection
from app.worker.main import work
from tests.operations.test_doctor import diagnose


@pytest.fixture
async def denying(idle_stack, redis_url):
    """Gives the URL of a Redis user who is denied some commands."""
    redis = idle_stack.connection.redis

    async def url(*commands):
        rules = ["on", ">secret", "~*", "&*", "+@all", *(f"-{command}" for command in commands)]
        await redis.execute_command("ACL", "SETUSER", "hosted", *rules)
        return redis_url.replace("://", "://hosted:secret@")

    yield url
    await idle_stack.stop()
    await redis.execute_command("ACL", "DELUSER", "hosted")


@asynccontextmanager
async def refusing_undeclared_keys(redis_url, tls=None):
    """A server in front of Redis that answers a script without keys as ElastiCache Serverless does."""

    async def serve(reader, writer):
        async with aclosing(Connection(redis_url)) as connection:
            with suppress(OSError):
                while header := await reader.readline():
                    words = [await word(reader) for _ in range(int(header[1:]))]
                    if words[0] == b"EVALSHA" and words[2] == b"0":
                        writer.write(b"-ERR Lua scripts without any input keys are not supported.\r\n")
                    elif words[0] == b"GET":
                        value = await connection.redis.get(words[1])
                        writer.write(b"$%d\r\n%s\r\n" % (len(value), value) if value else b"$-1\r\n")
                    else:
                        writer.write(b"%1\r\n+proto\r\n:3\r\n" if words[0] == b"HELLO" else b"+OK\r\n")
        writer.close()

    async def word(reader):
        return (await reader.readexactly(int((await reader.readline())[1:]) + 2))[:-2]

    async with await asyncio.start_server(serve, "127.0.0.1", 0, ssl=tls) as server:
        yield f"127.0.0.1:{server.sockets[0].getsockname()[1]}"


async def start_worker(stack, url):
    await work(Settings(**stack.github.env()), ModelSettings(), url, asyncio.Event())


async def test_i10_with_info_denied_the_worker_works_and_so_do_doctor_and_purge(operator, idle_stack, denying):
    stack = idle_stack
    stack.redis_url = await denying("info", "config", "bgrewriteaof")
    await stack.start()
    pr = await stack.repo().open_pr({"a.py": "pass\n"})
    assert pr.check.conclusion == "success"

    faults = await diagnose(operator, REDIS_URL=stack.redis_url)
    assert faults.keys() == {"Persistence"} and faults["Persistence"].startswith("warning: Redis denies INFO")
    purged = await operator("runs", "purge", "acme/shop", "--yes", env={"REDIS_URL": stack.redis_url})
    assert (purged.status, await stack.ledger(pr)) == (0, None)


async def test_i10_a_server_that_refuses_undeclared_keys_is_named_at_start(operator, idle_stack, redis_url):
    async with refusing_undeclared_keys(redis_url) as address:
        with pytest.raises(SettingsError, match=r"without any input keys.*do not declare.*ElastiCache Serverless"):
            await start_worker(idle_stack, f"redis://{address}")
        assert "do not declare" in (await diagnose(operator, REDIS_URL=f"redis://{address}"))["Redis"]


@pytest.mark.parametrize("command", ["@scripting", "time", "multi"])
async def test_i10_a_denied_command_is_named_at_start(idle_stack, denying, command):
    with pytest.raises(SettingsError, match="must allow transactions, and Lua scripts"):
        await start_worker(idle_stack, await denying(command))


@pytest.fixture
def tls(tmp_path):
    pem = tmp_path / "server.pem"
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", pem]
    subprocess.run(
        ["openssl", "req", "-x509", *key, "-subj", "/CN=redis", "-out", pem], check=True, capture_output=True
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    return context


async def test_a_self_signed_certificate_is_named_and_not_waited_for(idle_stack, redis_url, tls):
    async with refusing_undeclared_keys(redis_url, tls) as address:
        with pytest.raises(SettingsError, match=r"not trusted.*ssl_cert_reqs=none"):
            await start_worker(idle_stack, f"rediss://{address}")
        async with aclosing(Connection(f"rediss://{address}?ssl_cert_reqs=none")) as connection:
            assert await connection.redis.get("absent") is None


async def test_i9_doctor_is_calm_about_an_early_ping_and_an_enterprise(operator, idle_stack):
    github = idle_stack.github
    github.owner, github.enterprise = "acme-group", True
    github.repo()
    github.ping()
    await github.delivered()
    assert not github.deliveries[0].ok
    assert (await diagnose(operator)).keys().isdisjoint({"Deliveries", "Installation", "Credentials"})


async def test_doctor_says_what_a_free_plan_and_the_optional_permissions_need(operator, idle_stack):
    github = idle_stack.github
    del github.permissions["statuses"]
    repo = github.repo()

    async def told():
        return (await operator("doctor", "acme/shop")).out

    first = await told()
    assert "grant Actions: read" in first and "Commit statuses: write" in first
    github.permissions["actions"] = "read"
    repo.can_have_rules = False
    later = await told()
    assert "are accepted on acme" in later and "GitHub Free cannot require a check" in later
