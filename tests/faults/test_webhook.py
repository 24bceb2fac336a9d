"""D7: deliveries that are not GitHub's."""

import hmac
import tracemalloc

import httpx

MEGABYTE = b"x" * 2**20


def signed(github, body, algorithm="sha256"):
    return f"{algorithm}={hmac.digest(github.webhook_secret.encode(), body, algorithm).hex()}".encode()


async def post(stack, body, signature, event="pull_request"):
    headers = {"X-GitHub-Event": event} | ({"X-Hub-Signature-256": signature} if signature else {})
    async with httpx.AsyncClient(trust_env=False, timeout=30) as client:
        return await client.post(f"{stack.url}/webhook", content=body, headers=headers)


async def megabytes(count):
    for _ in range(count):
        yield MEGABYTE


async def test_d7_a_bad_signature_is_refused(stack, github):
    with github.held() as deliveries:
        github.repo().open_pr({"src/app.py": "pass\n"})
    body = deliveries[0].body
    for signature in (None, signed(github, b"other"), signed(github, body, "sha1"), b"sha256=" + b"\xe9" * 64):
        assert (await post(stack, body, signature)).status_code == 401
    assert await stack.connection.redis.keys("pp:delivery:*") == []
    assert (await post(stack, body, signed(github, body))).status_code == 202


async def test_d7_json_of_the_wrong_shape_is_refused(stack, github):
    deep = b'{"action":"opened","x":' + b"[" * 100_000 + b"]" * 100_000 + b"}"
    for body in (b"", b"\xff", b"[]", b"null", b'{"action":1}', b'{"action":"opened","pull_request":[]}', deep):
        assert (await post(stack, body, signed(github, body))).status_code == 400


async def test_d7_a_huge_body_is_refused_in_bounded_memory(stack, github):
    signature = signed(github, b"")
    await post(stack, b"", signature)
    tracemalloc.start()
    try:
        too_large, forged = [await post(stack, megabytes(size), signature) for size in (100, 25)]
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert (too_large.status_code, forged.status_code) == (413, 401)
    assert "25 MB" in too_large.text
    assert peak < 15 * 2**20


async def test_a_delivery_at_the_limit_is_taken_and_one_byte_more_is_not(stack, github):
    with github.held() as deliveries:
        github.repo().open_pr({"src/app.py": "pass\n"})
    full = deliveries[0].body.ljust(25 * 2**20)
    assert [(await post(stack, body, signed(github, body))).status_code for body in (full, full + b" ")] == [202, 413]


async def test_a_signed_delivery_of_countless_lists_is_refused_unparsed(stack, github):
    body = b'{"action":"opened","x":[' + b"[]," * 8 * 2**20 + b"0]}"
    refusal = await post(stack, body, signed(github, body))
    assert (refusal.status_code, "over 500,000 lists and objects" in refusal.text) == (400, True)
