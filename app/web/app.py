"""The web application."""

from collections import Counter

import structlog
from fastapi import FastAPI
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response

from app.settings import Settings
from app.store.connection import Connection, Unavailable
from app.store.ledgers import Ledgers
from app.store.organisations import Organisations
from app.store.queue import Queue
from app.web.access import may_read_metrics
from app.web.metrics import Metrics
from app.web.pages import page
from app.web.setup import Invitation, SetupPages
from app.web.webhook import Webhook

log = structlog.get_logger()


async def _no_page(request: Request, error: HTTPException) -> Response:
    area = request.url.path.strip("/").partition("/")[0]
    response = page("no_page", error.status_code, area=area)
    response.headers.update(error.headers or {})
    return response


def create_app(settings: Settings, connection: Connection, invitation: Invitation | None = None) -> FastAPI:
    """Builds the web app. It serves /setup only with an `invitation`."""
    queue = Queue(connection)
    answered = Counter[int]()
    webhook = Webhook(settings, queue, Ledgers(connection), Organisations(connection))
    metrics = Metrics(connection, answered)

    async def receive(request: Request) -> Response:
        response = await webhook.receive(request)
        answered[response.status_code] += 1
        if response.status_code >= 400:
            delivery = request.headers.get("x-github-delivery", "")[:64]
            log.warning("refused a delivery", delivery=delivery, status=response.status_code)
        return response

    async def healthy(_: Request) -> Response:
        return PlainTextResponse("ok")

    async def readiness() -> dict[str, bool]:
        try:
            redis = True
            worker = await queue.has_worker()
        except Unavailable:
            redis = worker = False
        return {"set_up": webhook.settings.github_webhook_secret is not None, "redis": redis, "worker": worker}

    async def home(_: Request) -> Response:
        return page("home", state=await readiness())

    async def ready(_: Request) -> Response:
        state = await readiness()
        return JSONResponse(state, 200 if all(state.values()) else 503)

    async def measured(request: Request) -> Response:
        if not may_read_metrics(request, settings.metrics_token):
            return PlainTextResponse("From the internet, this needs PLAN_PANEL_METRICS_TOKEN.", 403)
        return await metrics.serve(request)

    app = FastAPI(openapi_url=None, exception_handlers={404: _no_page, 405: _no_page})
    app.add_route("/", home)
    app.add_route("/webhook", receive, ["POST"])
    app.add_route("/webhook/", receive, ["POST"])  # GitHub would not follow a redirect
    app.add_route("/healthz", healthy)
    app.add_route("/readyz", ready)
    app.add_route("/metrics", measured)
    if invitation:
        app.router.routes += SetupPages(webhook, invitation).routes
    return app
