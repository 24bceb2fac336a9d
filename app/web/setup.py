"""/setup registers the App through GitHub's manifest flow, for the one browser that opened the printed link."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from secrets import compare_digest, token_urlsafe

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from app.github.errors import GitHubError
from app.github.manifest import api_of, manifest, site_of
from app.settings import CREDENTIALS_FILE, Settings, SettingsError
from app.web import webhook_url
from app.web.choices import SetupChoices, read_form
from app.web.model_key import missing_model_warning
from app.web.pages import page
from app.web.unfinished import UnfinishedSetup
from app.web.webhook import Webhook

COOKIE = "plan_panel_setup"
CONFIRM = "/setup/confirm"
DONE = "/setup/done"
CODE = re.compile(r"[A-Za-z0-9_-]{1,200}")
Endpoint = Callable[[Request], Awaitable[Response]]


@dataclass
class Invitation:
    token: str = field(default_factory=token_urlsafe, repr=False)
    used: bool = False
    completed: asyncio.Event = field(default_factory=asyncio.Event)


def _same(given: str, secret: str) -> bool:
    return compare_digest(given.encode(), secret.encode())


def _go_to(path: str) -> Response:
    return RedirectResponse(path, 303, {"Cache-Control": "no-store"})


def _model_warning() -> str:
    try:
        return missing_model_warning()
    except SettingsError as error:
        return str(error)


class SetupPages:
    """Every page answers a GET, and what was typed is kept here, so that Back and reload lose nothing."""

    def __init__(self, webhook: Webhook, invitation: Invitation) -> None:
        self._webhook = webhook
        self._invitation = invitation
        self._settings = webhook.settings
        self._session = token_urlsafe()
        self._form_key = token_urlsafe()  # shows that a form came from our own page
        self._site = site_of(self._settings.github_api_url)
        # The environment outranks what is saved here, so then the form cannot offer another GitHub.
        self._site_is_fixed = "github_api_url" in self._settings.model_fields_set
        self._unfinished = UnfinishedSetup(self._settings.data_dir)
        self._before_restart = self._unfinished.load()
        self._choices: SetupChoices | None = None
        self._origin = ""
        self._api_by_state: dict[str, str] = {}
        self._registered: dict[str, str] = {}  # the new App's name and page
        self._one_at_a_time = asyncio.Lock()

    @property
    def routes(self) -> list[Route]:
        return [
            Route("/setup", self._guarded(self._ask), methods=["GET"]),
            Route("/setup", self._guarded(self._take_form), methods=["POST"]),
            Route(CONFIRM, self._guarded(self._confirm), methods=["GET"]),
            Route(DONE, self._guarded(self._finish), methods=["GET"]),
        ]

    def _guarded(self, endpoint: Endpoint) -> Endpoint:
        async def guarded(request: Request) -> Response:
            async with self._one_at_a_time:
                admitted = _same(request.cookies.get(COOKIE, ""), self._session)
                if self._invitation.completed.is_set():
                    return self._afterwards(request, admitted)
                return await endpoint(request) if admitted else self._admit(request)

        return guarded

    def _admit(self, request: Request) -> Response:
        """Trades the link's token for a cookie, once, so that its copies in logs and history are useless."""
        if request.url.path == DONE and "code" in request.query_params:
            return page("orphan", 403, apps_page="", admitted=False)
        if request.method != "GET" or not _same(request.query_params.get("token", ""), self._invitation.token):
            return page("refused", 403, why="restarted" if COOKIE in request.cookies else "token")
        if self._invitation.used:
            return page("refused", 403, why="used")
        self._invitation.used = True
        response = _go_to("/setup")
        secure = request.url.scheme == "https"
        response.set_cookie(COOKIE, self._session, path="/setup", httponly=True, samesite="lax", secure=secure)
        return response

    def _with_fixed_site(self, choices: SetupChoices) -> SetupChoices:
        return choices.model_copy(update={"site": self._site}) if self._site_is_fixed else choices

    async def _ask(self, _: Request) -> Response:
        mistakes = self._choices.mistakes if self._choices else set()
        return page(
            "form",
            422 if mistakes else 200,
            posts_to="'self'",
            choices=self._with_fixed_site(self._choices or self._before_restart or SetupChoices(site=self._site)),
            mistakes=mistakes,
            key=self._form_key,
            site_is_fixed=self._site_is_fixed,
            before_restart=self._before_restart,
        )

    async def _take_form(self, request: Request) -> Response:
        form = read_form(await request.body())
        if not _same(form.get("key", ""), self._form_key):
            return page("refused", 403, why="state")
        self._choices = self._with_fixed_site(SetupChoices.of(form))
        # Behind a proxy, only the browser knows the address that it reached us at.
        self._origin = request.headers.get("origin", str(request.base_url).rstrip("/"))
        return _go_to("/setup" if self._choices.mistakes else CONFIRM)

    async def _confirm(self, _: Request) -> Response:
        choices = self._choices
        if choices is None or choices.mistakes:
            return _go_to("/setup")
        self._unfinished.save(choices)
        state = token_urlsafe()
        self._api_by_state[state] = self._settings.github_api_url if self._site_is_fixed else api_of(choices.site)
        wanted = manifest(
            choices.organisation,
            webhook_url.completed(choices.webhook),
            f"{self._origin}{DONE}",
            commits=choices.commits,
            public=bool(self._settings.allowed_owners),
            site=choices.site,
        )
        relayed = not webhook_url.has_our_path(choices.webhook)
        return page("confirm", posts_to=choices.site, choices=choices, manifest=wanted, state=state, relayed=relayed)

    async def _finish(self, request: Request) -> Response:
        api_url = self._api_by_state.get(request.query_params.get("state", ""))
        code = request.query_params.get("code", "")
        if api_url is None and code and self._before_restart:
            return page("orphan", 403, apps_page=self._before_restart.apps_page, admitted=True)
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
        self._unfinished.forget()
        self._webhook.settings = Settings.load()
        self._registered = {"name": app.name, "url": app.html_url}
        self._invitation.completed.set()
        return _go_to(DONE)

    def _afterwards(self, request: Request, admitted: bool) -> Response:
        """Only the last page is left, and only for the browser that registered the App."""
        if not admitted:
            raise HTTPException(404)
        if request.url.path != DONE:
            return page("no_page", 404, area="setup", last_page=DONE)
        credentials = self._settings.data_dir / CREDENTIALS_FILE
        return page("done", app=self._registered, file=credentials, model_warning=_model_warning())
