"""The App itself: installations, tokens and webhook deliveries."""

import secrets
from copy import copy
from dataclasses import replace
from datetime import UTC, datetime

from app.sandbox.github import payloads
from app.sandbox.github.api.routing import ANY_TOKEN, APP_JWT, ApiCall, Routes, found
from app.sandbox.github.auth import IssuedToken, grants
from app.sandbox.github.clock import stamp
from app.sandbox.github.faults import ApiError
from app.sandbox.github.installation import SandboxInstallation
from app.sandbox.github.records import Json
from app.sandbox.github.webhooks import SandboxDelivery

routes = Routes()


@routes.on("GET", "/app", APP_JWT)
def get_app(call: ApiCall) -> Json:
    return payloads.app(call.github, call.github.app_id) | {"installations_count": len(call.github.installations)}


@routes.on("GET", "/app/hook/config", APP_JWT)
def get_hook_config(call: ApiCall) -> Json:
    url = next(iter(call.github.webhook_urls), "")
    return {"url": url, "content_type": "json", "secret": "********", "insecure_ssl": "0"}


@routes.on("GET", "/app/installations", APP_JWT)
def list_installations(call: ApiCall) -> list[Json]:
    return [payloads.installation(each) for each in call.page(list(call.github.installations.values()))]


@routes.on("GET", "/app/installations/{id:int}", APP_JWT)
def get_installation(call: ApiCall) -> Json:
    return payloads.installation(found(call.github.installations.get(call.id)))


@routes.on("GET", "/repo/installation", APP_JWT)
def get_repo_installation(call: ApiCall) -> Json:
    return payloads.installation(found(call.repo.installation))


@routes.on("POST", "/app/installations/{id:int}/access_tokens", APP_JWT, 201)
def create_token(call: ApiCall) -> Json:
    installation = found(call.github.installations.get(call.id))
    permissions = call.body.optional("permissions", dict) or installation.permissions
    if not all(grants(installation.permissions, name, str(level)) for name, level in permissions.items()):
        raise ApiError(422, "The permissions requested are not granted to this installation.")
    value = f"ghs_{call.github.app_id}_{secrets.token_urlsafe(90)}"
    token = IssuedToken(value, {"metadata": "read", **permissions}, installation, _chosen_repos(call, installation))
    token.check_live()
    token.lag = copy(call.github.token_lag)
    call.github.tokens[value] = token
    expires_at = stamp(datetime.fromtimestamp(token.expires_at, UTC))
    return {
        "token": value,
        "expires_at": expires_at,
        "permissions": token.permissions,
        "repository_selection": "selected",
    }


def _chosen_repos(call: ApiCall, installation: SandboxInstallation) -> set[int] | None:
    wanted = [*(call.body.optional("repository_ids", list) or []), *(call.body.optional("repositories", list) or [])]
    names = {str(each).lower() for each in wanted}
    chosen = {repo.id for repo in installation.repos if repo.id in wanted or repo.name.lower() in names}
    if len(chosen) < len(wanted):
        raise ApiError(422, "There is at least one repository that does not exist or is not accessible.")
    return chosen or None


@routes.on("GET", "/installation/repositories", ANY_TOKEN)
def list_repositories(call: ApiCall) -> Json:
    if not call.token.installation:
        raise ApiError(403, "You must authenticate with an installation access token.")
    repos = [repo for repo in call.github.repos.values() if call.token.sees(repo)]
    return {"total_count": len(repos), "repositories": [payloads.repository(repo) for repo in call.page(repos)]}


@routes.on("GET", "/app/hook/deliveries", APP_JWT)
def list_deliveries(call: ApiCall) -> list[Json]:
    log = call.github.deliveries
    # "failure" leaves out the attempts that got no answer at all.
    codes = {"success": range(200, 400), "failure": range(400, 600)}.get(call.query("status"), range(600))
    newest_first = [each for each in reversed(log[: call.number("cursor", len(log))]) if each.status in codes]
    if len(newest_first) > call.per_page:
        call.link("cursor", next=newest_first[call.per_page].id)
    return [_attempt(each) for each in newest_first[: call.per_page]]


@routes.on("GET", "/app/hook/deliveries/{id:int}", APP_JWT)
def get_delivery(call: ApiCall) -> Json:
    delivery = found(next((each for each in call.github.deliveries if each.id == call.id), None))
    request = {"headers": delivery.headers, "payload": delivery.payload}
    return _attempt(delivery) | {"request": request, "response": {"headers": {}, "payload": ""}}


def _attempt(delivery: SandboxDelivery) -> Json:
    failure = f"Invalid HTTP Response: {delivery.status}" if delivery.status else "failed to connect to host"
    return {
        "id": delivery.id,
        "guid": delivery.guid,
        "delivered_at": stamp(delivery.delivered_at),
        "redelivery": delivery.redelivery,
        "duration": round(delivery.ack_seconds, 2),
        "status": "OK" if delivery.ok else failure,
        "status_code": delivery.status,
        "event": delivery.event,
        "action": delivery.action or None,
        "installation_id": delivery.installation_id,
        "repository_id": delivery.repository_id,
        "throttled_at": None,
    }


@routes.on("POST", "/app/hook/deliveries/{id:int}/attempts", APP_JWT, 202)
def redeliver(call: ApiCall) -> Json:
    delivery = found(next((each for each in call.github.deliveries if each.id == call.id), None))
    call.github.post_later(replace(delivery, redelivery=True))
    return {}
