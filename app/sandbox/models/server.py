"""Serves wire formats from one port, with a responder in the model's place."""

import asyncio
import inspect
import json
import logging
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Any, Self, TypeVar

from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.routing import Route, Router
from starlette.types import Receive, Scope, Send

from app.sandbox.models.cache import PromptCache
from app.sandbox.models.chat import Chat
from app.sandbox.models.replies import Completion, Failure, Responder
from app.sandbox.models.request import BilledTokens, Json, ModelRequest, count_tokens
from app.sandbox.models.schemas import broken_limits
from app.sandbox.models.wire import REQUEST_ID, RequestRejected, Wire, require
from app.sandbox.server import serving

# A responder that takes longer is holding its call on purpose: the stream opens without it, as a real one would.
RESPONDER_GRACE_SECONDS = 0.05

T = TypeVar("T")
log = logging.getLogger(__name__)


class ModelServer:
    """Answers as a local model server would. `errors` lists malformed requests, and responders that broke."""

    wires: tuple[Wire, ...] = (Chat(),)

    def __init__(self, responder: Responder) -> None:
        self.responder = responder
        self.url = ""
        self.latency = 0.0
        self.first_token: float | None = None  # A tenth of the latency, unless set.
        self.down: set[str] = set()
        self.context_length: int | None = None  # A longer prompt is cut without a word.
        self.thinking_tokens = 0  # Spent before each answer, out of its limit.
        self.ping_seconds: float | None = None  # Between signs of life in an open stream.
        self.unsupported: dict[str, set[str]] = {}  # By model: the options that it refuses.
        self.most_output: int | None = None  # A higher limit is refused.
        self.requests: list[ModelRequest] = []
        self.errors: list[str] = []
        self.in_flight: Counter[str] = Counter()
        self.peak: Counter[str] = Counter()
        self._cache = PromptCache()

    @classmethod
    @asynccontextmanager
    async def running(cls, responder: Responder, port: int = 0) -> AsyncIterator[Self]:
        server = cls(responder)
        routes = [Route(wire.path, _Endpoint(server, wire), methods=["POST"]) for wire in cls.wires]
        async with serving(Router(routes), port) as server.url:
            yield server

    def env(self, *providers: str) -> dict[str, str]:
        """The variables that point a client at these providers, or else at the first one."""
        by_provider = {wire.provider: wire for wire in self.wires}
        wires = [by_provider[provider] for provider in providers] or [self.wires[0]]
        return {name: value for wire in wires for name, value in wire.env(self.url).items()}

    async def serve(self, wire: Wire, http: Request, send: Send) -> None:
        try:
            request = await self._admit(wire, http)
            with self._counted(wire.provider):
                await self._answer(wire, request, http, send)
        except RequestRejected as rejected:
            headers = rejected.headers | {wire.request_id_header: REQUEST_ID}
            response = JSONResponse(wire.error_body(rejected), wire.status(rejected), headers)
            await response(http.scope, http.receive, send)

    async def _admit(self, wire: Wire, http: Request) -> ModelRequest:
        wire.authenticate(http)
        try:
            request = wire.parse(http, await http.json())
            require(request.blocks, "The prompt is empty")
            problem = next(broken_limits(wire.rules, request.schema), None)
            require(problem is None, f"Invalid schema {request.schema_title}: {problem}")
        except (RequestRejected, ValueError, LookupError, TypeError, AttributeError) as error:
            raise self._mistake(f"malformed {wire.provider} request: {error!r}") from error
        request.rules = wire.rules
        request.price_list = wire.price_list
        request.schema = request.schema or _schema_in(request.system)
        request.thinking_tokens = min(self.thinking_tokens, request.max_tokens or self.thinking_tokens)
        self.requests.append(request)
        if wire.provider in self.down:
            raise RequestRejected(503, "The service is unavailable")
        if wire.models is not None and request.model not in wire.models:
            raise RequestRejected(404, f"The model {request.model} does not exist or has been retired")
        for option in sorted(request.options & self.unsupported.get(request.model, set())):
            raise RequestRejected(400, wire.refusals[option])
        if self.most_output and (request.max_tokens or 0) > self.most_output:
            raise RequestRejected(400, f"max_tokens is too large: this model supports at most {self.most_output}")
        return request

    async def _answer(self, wire: Wire, request: ModelRequest, http: Request, send: Send) -> None:
        clock = asyncio.get_running_loop().time
        opens = clock() + (self.latency / 10 if self.first_token is None else self.first_token)
        ends = clock() + self.latency
        usage = self._cache.usage(request)
        if self.context_length and usage.input > self.context_length:
            usage = BilledTokens(request.tokens_kept(self.context_length))
        with _running(asyncio.create_task(self._complete(request))) as thinking:
            await asyncio.wait([thinking], timeout=max(opens - clock(), RESPONDER_GRACE_SECONDS))
            await asyncio.sleep(opens - clock())
            if (
                thinking.done()
                and isinstance(early := thinking.result(), RequestRejected)
                and not early.failure.in_stream
            ):
                raise early
            request.usage = usage
            self._cache.store(request)
            if request.streamed:
                await self._stream_until(thinking, wire, request, send)
            result = await thinking
        await asyncio.sleep(ends - clock())
        if isinstance(result, Completion):
            usage.output = count_tokens(result.text) + request.thinking_tokens
            request.completed = True
        if request.streamed:
            rest = wire.error_event(result) if isinstance(result, RequestRejected) else wire.closing(request, result)
            await send({"type": "http.response.body", "body": wire.encode(rest)})
        elif isinstance(result, RequestRejected):
            raise result
        else:
            await JSONResponse(wire.whole(request, result))(http.scope, http.receive, send)

    async def _stream_until(self, answer: asyncio.Future[Any], wire: Wire, request: ModelRequest, send: Send) -> None:
        """Opens the stream, and keeps it alive until the answer is known."""
        headers = [
            (b"content-type", wire.content_type.encode()),
            (wire.request_id_header.encode(), REQUEST_ID.encode()),
        ]
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        events = wire.opening(request)
        while True:
            await send({"type": "http.response.body", "body": wire.encode(events), "more_body": True})
            await asyncio.wait([answer], timeout=self.ping_seconds)
            if answer.done():
                return
            events = wire.ping

    async def _complete(self, request: ModelRequest) -> Completion | RequestRejected:
        try:
            pending = self.responder(request)
            reply = await pending if inspect.isawaitable(pending) else pending
            if isinstance(reply, Failure):
                return RequestRejected(reply.status, "The responder failed this call", reply)
            return Completion.of(reply, request)
        except Exception as error:  # A broken script must show as itself, and never pass for an outage.
            return self._mistake(f"responder for {request.schema_title}: {error!r}")

    def _mistake(self, message: str) -> RequestRejected:
        log.exception(message)
        self.errors.append(message)
        return RequestRejected(400, message)

    @contextmanager
    def _counted(self, provider: str) -> Iterator[None]:
        self.in_flight[provider] += 1
        self.peak[provider] = max(self.peak[provider], self.in_flight[provider])
        try:
            yield
        finally:
            self.in_flight[provider] -= 1


def _schema_in(system: str) -> Json:
    """The schema on the system prompt's last line, which a model follows as best it can."""
    last_line = system.rpartition("\n")[2]
    schema: Json = json.loads(last_line) if last_line.startswith('{"') else {}
    return schema


class _Endpoint:
    """Stops work on a call when its client hangs up, as the providers do."""

    def __init__(self, server: ModelServer, wire: Wire) -> None:
        self._server = server
        self._wire = wire

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        http = Request(scope, receive)
        try:
            await http.body()
            with (
                _running(asyncio.create_task(self._server.serve(self._wire, http, send))) as work,
                _running(asyncio.ensure_future(receive())) as hang_up,
            ):
                either: list[asyncio.Future[Any]] = [work, hang_up]
                await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
                if work.done():
                    work.result()
        except (ClientDisconnect, asyncio.CancelledError):  # uvicorn would log a shutdown as a crash.
            return


@contextmanager
def _running(task: asyncio.Future[T]) -> Iterator[asyncio.Future[T]]:
    try:
        yield task
    finally:
        task.cancel()
