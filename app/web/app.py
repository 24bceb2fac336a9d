"""The web application."""

from fastapi import FastAPI
from starlette.requests import Request
from starlette.responses import PlainTextResponse

from app.settings import Settings
from app.store.connection import Connection
from app.store.queue import Queue
from app.web.webhook import Webhook


def create_app(settings: Settings, connection: Connection) -> FastAPI:
    async def healthy(_: Request) -> PlainTextResponse:
        return PlainTextResponse("ok")

    app = FastAPI(openapi_url=None)
    app.add_route("/webhook", Webhook(settings, Queue(connection)).receive, ["POST"])
    app.add_route("/healthz", healthy)
    return app
