"""Takes each request through logging, faults, authentication and rate limits to its route."""

import asyncio
import json
import re
from email.utils import format_datetime
from typing import Literal
from urllib.parse import quote

from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import Receive, Scope, Send

from app.sandbox.github.api import actions, apps, checks, code, comments, graphql, people, repos, smart_http
from app.sandbox.github.api.fields import Fields
from app.sandbox.github.api.routing import ANY_TOKEN, APP_JWT, NO_CREDENTIAL, ApiCall, Route, found, match
from app.sandbox.github.auth import check_jwt
from app.sandbox.github.faults import ApiError, GitRequest, RequestRecord
from app.sandbox.github.site import Site

_ROUTES = [route for area in (checks, comments, repos, code, apps, people, actions, graphql) for route in area.routes]
_IN_REPO = re.compile(r"/(?:repos/(?P<name>[^/]+/[^/]+)|repositories/(?P<id>[0-9]+))(?P<rest>/.*)?", re.DOTALL)
_ENTERPRISE_PREFIX = "/api/v3"
_POSTS = re.compile(r"/(?:comments|reviews|replies)$")


class Gateway:
    def __init__(self, github: Site) -> None:
        self._github = github

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        github = self._github
        request = Request(scope, receive)
        try:
            content = await request.body()
        except ClientDisconnect:
            return
        if smart_http.ADDRESS.fullmatch(scope["path"]):
            response = await self._answer_git(request, content)
            await response(scope, receive, send)
            return
        path = scope["path"].removeprefix(_ENTERPRISE_PREFIX)
        record = RequestRecord(request.method, path, scope["query_string"].decode())
        github.requests.append(record)
        call = ApiCall(github, request)
        try:
            response = await self._answer(call, record, content)
        except ApiError as refusal:
            response = refusal.response()
        record.status = response.status_code
        for name, value in {"date": format_datetime(github.now, usegmt=True), **call.reply_headers}.items():
            response.headers.setdefault(name, value)
        await response(scope, receive, send)

    async def _answer_git(self, request: Request, content: bytes) -> Response:
        record = GitRequest(request.method, request.scope["path"], request.url.query)
        self._github.git_requests.append(record)
        if self._github.latency:
            await asyncio.sleep(self._github.latency)
        response = await self._interfere(record, "before")
        if response is None:
            response = smart_http.answer(self._github, request, content, record)
            response = await self._interfere(record, "after") or response
        record.status = response.status_code
        record.bytes_sent = len(response.body)
        return response

    async def _answer(self, call: ApiCall, record: RequestRecord, content: bytes) -> Response:
        token = self._github.tokens.get(_credential(call))
        record.installation = token.installation.id if token and token.installation else None
        if content:
            call.body = _parse(content)
            record.body = call.body.raw
        if self._github.latency:
            await asyncio.sleep(self._github.latency)
        if injected := await self._interfere(record, "before"):
            return injected
        try:
            response = _handle(call, record.path)
        except ApiError as refusal:
            response = refusal.response()
        record.status = response.status_code
        return await self._interfere(record, "after") or response

    async def _interfere(self, record: RequestRecord, phase: Literal["before", "after"]) -> Response | None:
        if self._github.intercept and (response := await self._github.intercept(record, phase)):
            return response
        fault = next((fault for fault in self._github.faults if fault.strikes(record, phase == "after")), None)
        return fault.error.response() if fault else None


def _credential(call: ApiCall) -> str:
    scheme, _, value = call.request.headers.get("authorization", "").partition(" ")
    return value if scheme.lower() in ("bearer", "token") else ""


def _parse(content: bytes) -> Fields:
    try:
        return Fields(json.loads(content))
    except ValueError as error:
        raise ApiError(400, "Problems parsing JSON") from error


def _check_version(call: ApiCall) -> None:
    known = call.github.api_versions
    asked = call.request.headers.get("x-github-api-version", known[0])
    if asked < known[0]:
        raise ApiError(410, f"API version {asked} is no longer supported.")
    if asked not in known:
        reason = f'The version you specified in the "X-GitHub-API-Version" request header, "{asked}", is not supported.'
        raise ApiError(400, "Bad Request", errors=reason)


def _handle(call: ApiCall, path: str) -> Response:
    _check_version(call)
    address = _IN_REPO.fullmatch(path)
    route, call.params = match(_ROUTES, call.request.method, f"/repo{address['rest'] or ''}" if address else path)
    if route.needs == APP_JWT:
        check_jwt(_credential(call), call.github.app_id)
    elif route.needs != NO_CREDENTIAL:
        _admit_token(call, path)
    if address:
        _enter_repo(call, route, address)
    elif path.startswith("/repo"):
        raise ApiError(404, "Not Found")
    result = route.handler(call)
    return result if isinstance(result, Response) else JSONResponse(result, route.status)


def _admit_token(call: ApiCall, path: str) -> None:
    if not (token := call.github.tokens.get(_credential(call))):
        raise ApiError(401, "Bad credentials")
    token.check_live()
    token.check_replicated(path)
    call.token = token
    if token.installation:
        try:
            token.installation.charge(write=call.request.method != "GET" and not path.endswith("/graphql"))
        finally:
            call.reply_headers |= token.installation.primary.headers
        if call.request.method == "POST" and _POSTS.search(path) and not token.installation.posting.take():
            raise ApiError(422, "Validation Failed", errors=[{"resource": "PullRequestReview", "code": "abuse"}])


def _enter_repo(call: ApiCall, route: Route, address: re.Match[str]) -> None:
    github = call.github
    name = address["name"]
    repo = call.repo = found(github.repo_names.get(name.lower()) if name else github.repos.get(int(address["id"])))
    if route.needs != APP_JWT and not call.token.sees(repo):
        raise ApiError(404, "Not Found")
    if name and name.lower() != repo.full_name.lower():
        prefix = _ENTERPRISE_PREFIX if call.request.scope["path"].startswith(_ENTERPRISE_PREFIX) else ""
        query = call.request.scope["query_string"].decode()
        url = f"{github.url}{prefix}/repositories/{repo.id}{quote(address['rest'] or '')}{query and '?'}{query}"
        raise ApiError(301 if route.method == "GET" else 307, "Moved Permanently", {"location": url}, url=url)
    if route.needs not in (APP_JWT, ANY_TOKEN):
        call.token.require(route.needs)
