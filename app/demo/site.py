"""Serves the pull request's page. It can spend the user's money, so it obeys only that page, on loopback."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Annotated

from fastapi import Body, FastAPI, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse, PlainTextResponse
from fastapi.staticfiles import StaticFiles

from app.demo import sheets, view
from app.demo.scene import NotPossible, Scene
from app.plans import Unreadable
from app.sandbox.server import serving
from app.settings import SettingsError

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


@asynccontextmanager
async def serving_page(scene: Scene, port: int = 0) -> AsyncIterator[str]:
    async with AsyncExitStack() as stack:
        try:
            url = await stack.enter_async_context(serving(_create_site(scene), port))
        except OSError as error:
            raise SettingsError(f"Cannot listen on port {port}: {error.strerror}.") from None
        yield url


def _create_site(scene: Scene) -> FastAPI:
    site = FastAPI(openapi_url=None, exception_handlers={NotPossible: _refuse, Unreadable: _refuse})
    site.middleware("http")(_only_our_page)
    site.mount("/static", StaticFiles(packages=[("templates", "demo/static")]))
    # All routes are coroutines, since the stand-in may be touched only from the event loop's thread.
    _add_pages(site, scene)
    _add_actions(site, scene)
    return site


def _add_pages(site: FastAPI, scene: Scene) -> None:
    @site.get("/")
    async def page() -> Response:
        return HTMLResponse(view.page(scene))

    @site.get("/changes")
    async def changes(since: str = "") -> Response:
        return JSONResponse(
            {"revision": scene.revision, "regions": {} if since == scene.revision else view.regions(scene)}
        )

    @site.get("/report")
    async def report() -> Response:
        return HTMLResponse(sheets.report(scene))

    @site.get("/files")
    async def files() -> Response:
        return HTMLResponse(sheets.files(scene))

    @site.get("/blob/{commit}/{path:path}")
    async def code(commit: str, path: str, first: int = 0, last: int = 0) -> Response:
        try:
            return HTMLResponse(sheets.code(scene, commit, path, range(first, max(first, last) + 1)))
        except FileNotFoundError:
            return PlainTextResponse("The repository has no such file.", 404)


def _add_actions(site: FastAPI, scene: Scene) -> None:
    buttons = {"push": scene.push, "rerun": scene.rerun, "merge": scene.merge}

    @site.post("/comment")
    async def comment(body: Annotated[str, Body(min_length=1)], thread: Annotated[int | None, Body()] = None) -> None:
        scene.comment(body, thread)

    @site.post("/commit/{comment}")
    async def commit(comment: int) -> None:
        scene.commit_suggestion(comment)

    @site.post("/tick")
    async def tick(
        comment: Annotated[int, Body()], line: Annotated[int, Body()], ticked: Annotated[bool, Body()]
    ) -> None:
        scene.tick(comment, line, ticked)

    @site.post("/press/{button}")
    async def press(button: str) -> None:
        if button not in buttons:
            raise NotPossible("There is no such button.")
        buttons[button]()


async def _only_our_page(request: Request, proceed: Callable[[Request], Awaitable[Response]]) -> Response:
    host = request.headers.get("host", "")
    # The Host check stops a site whose name resolves to loopback; the Origin check, any other site's requests.
    if host.partition(":")[0] not in ("127.0.0.1", "localhost"):
        return PlainTextResponse("The demo answers only at 127.0.0.1 or localhost.", 403)
    if request.method != "GET" and request.headers.get("origin") != f"http://{host}":
        return PlainTextResponse("The demo takes actions only from its own page.", 403)
    response = await proceed(request)
    response.headers.update(HEADERS)
    return response


async def _refuse(_: Request, error: Exception) -> Response:
    return PlainTextResponse(str(error), 409)
