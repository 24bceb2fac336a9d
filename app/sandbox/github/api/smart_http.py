"""Git's smart HTTP, version 2, as far as a fetch of depth 1 needs it. Nothing can be pushed."""

import base64
import gzip
import math
import re
from collections.abc import Iterator

from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response

from app.sandbox.github.faults import ApiError, GitRequest
from app.sandbox.github.packs import objects_to_send, pack
from app.sandbox.github.repo import SandboxRepo
from app.sandbox.github.site import Site

ADDRESS = re.compile(r"/(?P<name>[^/]+/[^/]+)\.git/(?P<rest>info/refs|git-upload-pack)")
_FLUSH = b"0000"
_DELIMITER = b"0001"
_LARGEST_PACKET = 65515
_CAPABILITIES = ("version 2", "agent=git/github", "ls-refs", "fetch=shallow filter", "object-format=sha1")


def answer(github: Site, request: Request, content: bytes, record: GitRequest) -> Response:
    address = ADDRESS.fullmatch(record.path)
    assert address is not None
    try:
        repo = _admit(github, request, address["name"], record)
        if address["name"].lower() != repo.full_name.lower():
            return RedirectResponse(f"{github.url}/{repo.full_name}.git/{address['rest']}?{record.query}", 301)
        if "version=2" not in request.headers.get("git-protocol", ""):
            raise ApiError(400, "Only version 2 of the protocol is served.")
        if (request.method, address["rest"], record.query) == ("GET", "info/refs", "service=git-upload-pack"):
            body = _lines("# service=git-upload-pack") + _FLUSH + _lines(*_CAPABILITIES) + _FLUSH
            return Response(body, media_type="application/x-git-upload-pack-advertisement")
        if (request.method, address["rest"]) != ("POST", "git-upload-pack"):
            raise ApiError(403, "Only fetching is served.")
        content = gzip.decompress(content) if request.headers.get("content-encoding") == "gzip" else content
        return Response(
            _command(repo, list(_parse(content)), record), media_type="application/x-git-upload-pack-result"
        )
    except ApiError as refusal:
        challenge = {"www-authenticate": 'Basic realm="GitHub"'} if refusal.status == 401 else {}
        return PlainTextResponse(str(refusal), refusal.status, challenge)


def _admit(github: Site, request: Request, name: str, record: GitRequest) -> SandboxRepo:
    """Checks the token and returns the repository. GitHub takes it only as a password here, not as `Bearer`."""
    scheme, _, login = request.headers.get("authorization", "").partition(" ")
    try:
        password = base64.b64decode(login).decode().partition(":")[2] if scheme.lower() == "basic" else ""
    except ValueError:
        password = ""
    if not (token := github.tokens.get(password)):
        raise ApiError(401, "Invalid username or token.")
    record.installation = token.installation.id if token.installation else None
    token.check_live()
    repo = github.repo_names.get(name.lower())
    if repo is None or not token.sees(repo):
        raise ApiError(404, "Repository not found.")
    token.require("contents=read")
    return repo


def _command(repo: SandboxRepo, lines: list[str], record: GitRequest) -> bytes:
    if "command=ls-refs" in lines:
        return _lines(*(f"{sha} refs/heads/{branch}" for branch, sha in repo.branches.items())) + _FLUSH
    if "command=fetch" not in lines or "deepen 1" not in lines:
        return _lines("ERR only fetches of depth 1 are served")

    def given(prefix: str) -> list[str]:
        return [line.removeprefix(prefix) for line in lines if line.startswith(prefix)]

    objects = repo.objects
    wants = given("want ")
    if unknown := [sha for sha in wants if sha not in objects.commits]:
        return _lines(f"ERR upload-pack: not our ref {unknown[0]}")
    haves = [sha for sha in given("have ") if sha in objects.commits]
    reply = b""
    if "done" not in lines:
        if not haves:
            return _lines("acknowledgments", "NAK") + _FLUSH
        reply = _lines("acknowledgments", *(f"ACK {sha}" for sha in haves), "ready") + _DELIMITER
    reply += _lines("shallow-info", *(f"shallow {sha}" for sha in wants)) + _DELIMITER
    blob_limit = min(map(int, given("filter blob:limit=")), default=math.inf)
    record.objects_sent = objects_to_send(objects, wants, haves, blob_limit)
    data = pack(objects, record.objects_sent)
    band = (_packet(b"\x01" + data[start : start + _LARGEST_PACKET]) for start in range(0, len(data), _LARGEST_PACKET))
    return b"".join([reply, _lines("packfile"), *band, _FLUSH])


def _packet(data: bytes) -> bytes:
    return b"%04x%b" % (len(data) + 4, data)


def _lines(*lines: str) -> bytes:
    return b"".join(_packet(f"{line}\n".encode()) for line in lines)


def _parse(content: bytes) -> Iterator[str]:
    start = 0
    while start < len(content):
        try:
            length = max(4, int(content[start : start + 4], 16))
            yield content[start + 4 : start + length].decode().rstrip("\n")
        except ValueError:
            raise ApiError(400, "The request is not in git's packet format.") from None
        start += length
