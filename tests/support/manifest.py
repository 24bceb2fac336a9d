"""GitHub's pages for registering an App from a manifest, in front of the GitHub stand-in."""

import json
import secrets
from contextlib import asynccontextmanager
from html import escape
from urllib.parse import parse_qsl, urlencode, urlsplit

from starlette.applications import Starlette
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, RedirectResponse
from starlette.routing import Mount, Route

from app.sandbox.github.api.gateway import Gateway
from app.sandbox.server import serving

PERMISSION_FOR_EVENT = {
    "push": "contents",
    "repository": "metadata",
    "issue_comment": "issues",
    "merge_group": "merge_queues",
    "status": "statuses",
}


def problem_with(manifest):
    if not manifest.get("url") or len(manifest.get("name", "")) > 34:
        return "url or name"
    if urlsplit(manifest["hook_attributes"]["url"]).hostname in ("localhost", "127.0.0.1"):
        return "Hook url is not reachable over the public Internet"
    for event in manifest["default_events"]:
        if event.startswith("installation"):
            return f"Default events unsupported: {event}"
        if PERMISSION_FOR_EVENT.get(event, "pull_requests") not in manifest["default_permissions"]:
            return f"Default events are not supported by permissions: {event}"
    return None


class ManifestPages:
    def __init__(self, github):
        self.github, self.url = github, ""
        self.manifest = self.organisation = self._state = None
        self.codes = set()

    async def _new(self, request):
        manifest = json.loads(dict(parse_qsl((await request.body()).decode()))["manifest"])
        if problem := problem_with(manifest):
            return PlainTextResponse(f"Invalid GitHub App configuration: {problem}", 422)
        self.manifest, self.organisation = manifest, request.path_params.get("organisation")
        self._state = request.query_params["state"]
        return HTMLResponse(
            f"<h1>{escape(manifest['name'])}</h1>"
            '<form method="post" action="/settings/apps"><button>Create GitHub App</button></form>'
        )

    async def _create(self, _):
        self.codes.add(code := secrets.token_hex(20))
        self.github.permissions = self.manifest["default_permissions"]
        query = urlencode({"code": code, "state": self._state})
        return RedirectResponse(f"{self.manifest['redirect_url']}?{query}", 302)

    async def _convert(self, request):
        if request.path_params["code"] not in self.codes:
            return JSONResponse({"message": "Not Found"}, 404)
        self.codes.remove(request.path_params["code"])
        github = self.github
        app = {"id": github.app_id, "name": self.manifest["name"], "html_url": f"{self.url}/apps/{github.slug}"}
        return JSONResponse(app | {"pem": github.private_key, "webhook_secret": github.webhook_secret}, 201)


@asynccontextmanager
async def manifest_pages(github):
    """It is laid out as an Enterprise Server is: pages at the root, and the API under /api/v3."""
    pages = ManifestPages(github)
    routes = [
        Route("/settings/apps/new", pages._new, methods=["POST"]),
        Route("/organizations/{organisation}/settings/apps/new", pages._new, methods=["POST"]),
        Route("/settings/apps", pages._create, methods=["POST"]),
        Route("/api/v3/app-manifests/{code}/conversions", pages._convert, methods=["POST"]),
        Mount("", Gateway(github)),
    ]
    async with serving(Starlette(routes=routes)) as pages.url:
        yield pages
