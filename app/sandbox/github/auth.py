"""Who is calling: the App by its JWT, an installation by its token, or a person by theirs."""

import re
import secrets
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from http import HTTPStatus

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from app.sandbox.github.faults import ApiError, TokenLag
from app.sandbox.github.installation import SandboxInstallation
from app.sandbox.github.repo import SandboxRepo

_LEVELS = {"read": 1, "write": 2}
_MAX_JWT_SECONDS = 600


@cache
def _key() -> rsa.RSAPrivateKey:
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


def private_key_pem() -> str:
    form = serialization.PrivateFormat.TraditionalOpenSSL
    return _key().private_bytes(serialization.Encoding.PEM, form, serialization.NoEncryption()).decode()


def check_jwt(encoded: str, app_id: int) -> None:
    try:
        claims = jwt.decode(encoded, _key().public_key(), ["RS256"], {"require": ["exp", "iat", "iss"]})
    except jwt.InvalidTokenError as error:
        raise ApiError(401, f"A JSON web token could not be decoded: {error}") from error
    if str(claims["iss"]) != str(app_id):
        raise ApiError(401, "'Issuer' claim ('iss') is not this App")
    if claims["exp"] > time.time() + _MAX_JWT_SECONDS:
        raise ApiError(401, "'Expiration time' claim ('exp') is too far in the future")


def grants(permissions: Mapping[str, str], name: str, level: str) -> bool:
    return level in _LEVELS and _LEVELS.get(permissions.get(name, ""), 0) >= _LEVELS[level]


@dataclass
class IssuedToken:
    """An installation's token or, without an installation, a person's or a job's. Those see public repositories too."""

    value: str
    permissions: dict[str, str]
    installation: SandboxInstallation | None = None
    repository_ids: set[int] | None = None
    expires_at: float = field(default_factory=lambda: time.time() + 3600)
    login: str = "reader"  # of the person
    lag: TokenLag | None = None

    @classmethod
    def personal(cls, permissions: Mapping[str, str]) -> "IssuedToken":
        return cls("ghp_" + secrets.token_hex(18), dict.fromkeys(permissions, "read"), expires_at=float("inf"))

    def check_live(self) -> None:
        installation = self.installation
        if time.time() >= self.expires_at or (
            installation and installation.id not in installation.github.installations
        ):
            raise ApiError(401, "Bad credentials")
        if installation and installation.suspended_at:
            raise ApiError(403, "This installation has been suspended")

    def check_replicated(self, path: str) -> None:
        if self.lag and self.lag.requests and re.search(self.lag.path_regex, path):
            self.lag.requests -= 1
            raise ApiError(self.lag.status, HTTPStatus(self.lag.status).phrase)

    def sees(self, repo: SandboxRepo) -> bool:
        in_scope = self.repository_ids is None or repo.id in self.repository_ids
        if self.installation is None:
            return in_scope or repo.visibility == "public"
        return repo.installation is self.installation and in_scope

    def require(self, needs: str) -> None:
        """Refuses unless the token has one of the `needs`, written as `issues=write;pull_requests=write`."""
        current = self.installation.permissions if self.installation else self.permissions
        for need in needs.split(";"):
            name, level = need.split("=")
            if grants(self.permissions, name, level) and grants(current, name, level):
                return
        holder = "integration" if self.installation else "personal access token"
        raise ApiError(403, f"Resource not accessible by {holder}", {"x-accepted-github-permissions": needs})
