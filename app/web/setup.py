"""/setup registers the App through GitHub's manifest flow, for the one browser that opened the printed link."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from secrets import compare_digest, token_urlsafe

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from app.github.errors import GitHubError
from app.github.manifest import api_of, manifest, site_of
from app.settings import CREDENTIALS_FILE, Settings
from app.web.choices import SetupChoices
from app.web.pages import page
from app.web.webhook import Webhook

COOKIE = "plan_panel_setup"
CODE = re.compile(r"[A-Za-z0-9_-]{1,200}")
Endpoint = Callable[[Request], Awaitable[Response]]


@dataclass
class Invitation:
    token: str = field(default_factory=token_urlsafe, repr=False)
    used: bool = False
    completed: asyncio.Event = field(default_factory=asyncio.Event)


def _same(given: str, secret: str) -> bool:
    return compare_digest(given.encode(), secret.encode())


class SetupPages:
    def __init__(self, webhook: Webhook, invitation: Invitation) -> None:
        self._webhook = webhook
        self._invitation = invitation
        self._settings = webhook.settings
        self._session = token_urlsafe()
        self._form_key = token_urlsafe()
        self._site = site_of(self._settings.github_api_url)
        # The environment outranks what is saved here, so then the form cannot offer another GitHub.
        self._site_is_fixed = "github_api_url" in self._settings.model_fields_set
        self._api_by_state: dict[str, str] = {}
        self._one_at_a_time = asyncio.Lock()

    @property
    def routes(self) -> list[Route]:
        return [
            Route("/setup", self._guarded(self._ask), methods=["GET"]),
            Route("/setup", self._guarded(self._confirm), methods=["POST"]),
            Route("/setup/done", self._guarded(self._finish), methods=["GET"]),
        ]

    def _guarded(self, endpoint: Endpoint) -> Endpoint:
        async def guarded(request: Request) -> Response:
            async with self._one_at_a_time:
                if self._invitation.completed.is_set():
                    raise HTTPException(404)
                if _same(request.cookies.get(COOKIE, ""), self._session):
                    return await endpoint(request)
                return self._admit(request)

        return guarded

    def _admit(self, request: Request) -> Response:
        """Trades the link's token for a cookie, once, so that its copies in logs and history are useless."""
        if request.method != "GET" or not _same(request.query_params.get("token", ""), self._invitation.token):
            return page("refused", 403, why="token")
        if self._invitation.used:
            return page("refused", 403, why="used")
        self._invitation.used = True
        response = RedirectResponse("/setup", 303, {"Cache-Control": "no-store"})
        secure = request.url.scheme == "https"
        response.set_cookie(COOKIE, self._session, path="/setup", httponly=True, samesite="lax", secure=secure)
        return response

    def _form(self, choices: SetupChoices, mistakes: set[str]) -> Response:
        values = {"choices": choices, "mistakes": mistakes, "site_is_fixed": self._site_is_fixed}
        return page("form", 422 if mistakes else 200, posts_to="'self'", **values)

    async def _ask(self, _: Request) -> Response:
        return self._form(SetupChoices(self._site, key=self._form_key), set())

    async def _confirm(self, request: Request) -> Response:
        choices = SetupChoices.read(await request.body())
        if not _same(choices.key, self._form_key):
            return page("refused", 403, why="state")
        if self._site_is_fixed:
            choices = replace(choices, site=self._site)
        if choices.mistakes:
            return self._form(choices, choices.mistakes)
        state = token_urlsafe()
        self._api_by_state[state] = self._settings.github_api_url if self._site_is_fixed else api_of(choices.site)
        # Behind a proxy, only the browser knows the address that it reached us at.
        here = request.headers.get("origin", str(request.base_url).rstrip("/"))
        wanted = manifest(
            choices.organisation,
            choices.webhook_url,
            f"{here}/setup/done",
            commits=choices.commits,
            public=bool(self._settings.allowed_owners),
        )
        return page("confirm", posts_to=choices.site, choices=choices, manifest=wanted, state=state)

    async def _finish(self, request: Request) -> Response:
        api_url = self._api_by_state.get(request.query_params.get("state", ""))
        code = request.query_params.get("code", "")
        if api_url is None or not CODE.fullmatch(code):
            return page("refused", 403, why="state")
        from app.github.conversion import convert  # githubkit would slow every start for this one request

        try:
            app = await convert(api_url, code)
        except GitHubError as error:
            return page("refused", 502, why="github", problem=str(error))
        self._settings.save(
            {
                "GITHUB_API_URL": api_url,
                "GITHUB_APP_ID": str(app.id),
                "GITHUB_PRIVATE_KEY": app.pem,
                "GITHUB_WEBHOOK_SECRET": app.webhook_secret,
            }
        )
        self._webhook.settings = Settings.load()
        self._invitation.completed.set()
        return page("done", name=app.name, url=app.html_url, file=self._settings.data_dir / CREDENTIALS_FILE)
