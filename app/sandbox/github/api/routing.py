"""What a route is, and what its handler is given."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from starlette.requests import Request
from starlette.routing import compile_path

from app.sandbox.github.api.fields import Fields
from app.sandbox.github.auth import IssuedToken
from app.sandbox.github.faults import ApiError
from app.sandbox.github.issue import SandboxIssue
from app.sandbox.github.pull import SandboxPull
from app.sandbox.github.repo import SandboxRepo
from app.sandbox.github.site import Site

T = TypeVar("T")

APP_JWT = "the App's JWT"
ANY_TOKEN = "any token"
NO_CREDENTIAL = "no credential"


def found(thing: T | None) -> T:
    if thing is None:
        raise ApiError(404, "Not Found")
    return thing


@dataclass
class ApiCall:
    github: Site
    request: Request
    body: Fields = field(default_factory=lambda: Fields({}))
    params: Mapping[str, str] = field(default_factory=dict)
    reply_headers: dict[str, str] = field(default_factory=dict)
    token: IssuedToken = field(init=False)  # set unless the route takes the App's JWT
    repo: SandboxRepo = field(init=False)  # set on routes below a repository

    @property
    def id(self) -> int:
        return int(self.params["id"])

    @property
    def pull(self) -> SandboxPull:
        return found(self.repo.pulls.get(self.number_in_path))

    def issue(self, number: int, level: str) -> SandboxIssue:
        """An issue or a pull request. They share routes, but the permission for pull requests opens no issue."""
        if number in self.repo.issues:
            self.token.require(f"issues={level}")
        return found(self.repo.issues.get(number) or self.repo.pulls.get(number))

    @property
    def number_in_path(self) -> int:
        return int(self.params["number"])

    @property
    def per_page(self) -> int:
        return min(self.number("per_page", 30), 100)

    @property
    def actor(self) -> str:
        return self.github.bot if self.token.installation else self.token.login

    def require_write_access(self, repo: SandboxRepo) -> None:
        """A person's token can do no more than they can. GitHub hides the refusal behind a 404."""
        if not self.token.installation and repo.collaborators.get(self.actor, "read") in ("none", "read", "triage"):
            raise ApiError(404, "Not Found")

    def query(self, name: str, default: str = "") -> str:
        return self.request.query_params.get(name, default)

    def number(self, name: str, default: int) -> int:
        return int(value) if re.fullmatch(r"[1-9][0-9]{0,17}", value := self.query(name)) else default

    def link(self, name: str, **targets: int) -> None:
        url = self.request.url
        links = (f'<{url.include_query_params(**{name: to})}>; rel="{rel}"' for rel, to in targets.items())
        self.reply_headers["link"] = ", ".join(links)

    def page(self, items: Sequence[T]) -> Sequence[T]:
        page = self.number("page", 1)
        size = self.per_page
        last = math.ceil(len(items) / size)
        earlier = {"prev": page - 1, "first": 1} if page > 1 else {}
        later = {"next": page + 1, "last": last} if page < last else {}
        if earlier or later:
            self.link("page", **later, **earlier)
        return items[(page - 1) * size : page * size]


Handler = Callable[[ApiCall], Any]


@dataclass(frozen=True)
class Route:
    method: str
    pattern: re.Pattern[str]
    needs: str
    status: int
    handler: Handler


class Routes(list[Route]):
    def on(self, method: str, path: str, needs: str, status: int = 200) -> Callable[[Handler], Handler]:
        """Registers a route. A path that starts with `/repo` stands for both forms of a repository's address."""

        def register(handler: Handler) -> Handler:
            self.append(Route(method, compile_path(path)[0], needs, status, handler))
            return handler

        return register


def match(routes: Iterable[Route], method: str, path: str) -> tuple[Route, Mapping[str, str]]:
    for route in routes:
        if route.method == method and (matched := route.pattern.match(path)):
            return route, matched.groupdict()
    raise ApiError(404, "Not Found")
