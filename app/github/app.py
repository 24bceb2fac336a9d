"""The App itself: its identity, its installations, its tokens, its deliveries and the code that it has fetched."""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator
from datetime import datetime
from functools import partial
from typing import Any

from cryptography.hazmat.primitives.serialization import load_pem_private_key
from githubkit.auth.app import AppAuth

from app.code.copies import Copies
from app.github.client import NEW_TOKEN_REFUSALS, REQUESTS_AT_ONCE, RepoClient, clock_of, pages
from app.github.errors import Denied, Missing, Rejected, Unauthorized
from app.github.object_cache import ObjectCache
from app.github.shapes import Identity, Installation, WebhookDelivery
from app.github.tokens import Token
from app.github.transport import Transport
from app.settings import Settings, SettingsError
from handlers.requests import Repo

TOKEN_SECONDS = 50 * 60
IDENTITY_SECONDS = 3600  # the App can be renamed or given to another owner


class App:
    def __init__(self, settings: Settings) -> None:
        key = settings.private_key()
        try:
            load_pem_private_key(key.encode(), None, unsafe_skip_rsa_key_validation=True)
        except (ValueError, TypeError):
            raise SettingsError("GITHUB_PRIVATE_KEY is not the PEM file that GitHub gave you for the App.") from None
        self.transport = Transport(settings.github_api_url, write_within=settings.lease_seconds / 4)
        self.copies = Copies(settings.code_folder, settings.code_mb)
        self._auth = AppAuth(self.transport.client, settings.github_app_id, key)
        self._new_token_seconds = settings.new_token_seconds
        self._cache = ObjectCache()
        self._identity: Identity | None = None
        self._identity_expires = 0.0
        self._slots: dict[int, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(REQUESTS_AT_ONCE))
        # Tokens stay in this process: never in Redis, never in a log.
        self._tokens: dict[tuple[int, int | str | None], Token] = {}
        self._minting: dict[tuple[int, int | str | None], asyncio.Lock] = {}

    async def get(self, path: str, **params: object) -> Any:
        """A read as the App, not as one of its installations."""
        return (await self.transport.send("GET", path, self._auth.get_jwt(), params=params)).json()

    async def identity(self, *, fresh: bool = False) -> Identity:
        if self._identity is None or fresh or self._identity_expires < time.time():
            self._identity = Identity.model_validate(await self.get("/app"))
            self._identity_expires = time.time() + IDENTITY_SECONDS
        return self._identity

    async def token(self, installation: int, repo: int | str | None, *, fresh: bool = False) -> Token:
        """An installation's token for one repository. By name it can only read it, and with none only list them."""
        key = installation, repo
        stale = self._tokens.get(key) if fresh else None
        async with self._minting.setdefault(key, asyncio.Lock()):
            token = self._tokens.get(key)
            if token is None or token is stale or token.expires < time.time():
                self._tokens[key] = token = await self._mint(installation, repo)
            return token

    async def _mint(self, installation: int, repo: int | str | None) -> Token:
        scope: dict[str, object] = {"repository_ids": [repo]} if repo else {"permissions": {"metadata": "read"}}
        if isinstance(repo, str):
            scope = {"repositories": [repo.partition("/")[2]], "permissions": {"metadata": "read", "contents": "read"}}
        path = f"/app/installations/{installation}/access_tokens"
        try:
            minted = (await self.transport.send("POST", path, self._auth.get_jwt(), json=scope)).json()
        except (Missing, Rejected):
            raise Denied("The App is not installed on this repository.") from None
        now = time.time()
        return Token(minted["token"], minted.get("permissions", {}), now + TOKEN_SECONDS, now + self._new_token_seconds)

    def client(self, repo: Repo) -> RepoClient:
        async def credentials(fresh: bool) -> Token:
            return await self.token(repo.installation, repo.id, fresh=fresh)

        return RepoClient(self.transport, repo.name, credentials, self._cache, repo.id, self._slots[repo.installation])

    def reader(self, installation: int, name: str) -> RepoClient:
        """A client that can only read another of the installation's repositories."""

        async def credentials(fresh: bool) -> Token:
            return await self.token(installation, name, fresh=fresh)

        return RepoClient(self.transport, name, credentials, self._cache, name, self._slots[installation])

    async def can_read(self, installation: int, name: str) -> bool:
        """Whether the repository exists, and the installation has it. A no costs none of the installation's quota."""
        try:
            found = await self.get(f"/repos/{name}/installation")
            return found["id"] == installation and bool(await self.token(installation, name))
        except Unauthorized:
            raise
        except (Missing, Denied):
            return False

    async def installation(self, installation: int) -> Installation:
        response = await self.transport.send("GET", f"/app/installations/{installation}", self._auth.get_jwt())
        return Installation.model_validate(response.json() | {"read_at": clock_of(response.headers)})

    async def repositories(self, installation: int) -> AsyncIterator[Repo]:
        token = await self.token(installation, None)

        async def fetch(path: str, params: dict[str, Any] | None) -> Any:
            send = partial(self.transport.send, "GET", path, token.value, params=params)
            return await token.retry_while_new(send, NEW_TOKEN_REFUSALS)

        async for page in pages(fetch, "/installation/repositories", {}):
            for each in page["repositories"]:
                yield Repo(
                    id=each["id"],
                    name=each["full_name"],
                    installation=installation,
                    default_branch=each["default_branch"],
                )

    async def deliveries(self, since: datetime) -> AsyncIterator[WebhookDelivery]:
        """Lists all deliveries since a time, newest first. GitHub's own filter for failures misses timeouts."""

        async def fetch(path: str, params: dict[str, Any] | None) -> Any:
            return await self.transport.send("GET", path, self._auth.get_jwt(), params=params)

        async for page in pages(fetch, "/app/hook/deliveries", {}):
            recent = [each for each in map(WebhookDelivery.model_validate, page) if each.delivered_at >= since]
            for delivery in recent:
                yield delivery
            if len(recent) < len(page):
                break

    async def redeliver(self, delivery: WebhookDelivery) -> None:
        await self.transport.send("POST", f"/app/hook/deliveries/{delivery.id}/attempts", self._auth.get_jwt())
