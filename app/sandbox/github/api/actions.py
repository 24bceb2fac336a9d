"""The logs of jobs in GitHub Actions. A job has the id of its check run."""

from starlette.responses import PlainTextResponse, RedirectResponse, Response

from app.sandbox.github.api.routing import NO_CREDENTIAL, ApiCall, Routes, found
from app.sandbox.github.faults import ApiError

routes = Routes()


@routes.on("GET", "/repo/actions/jobs/{id:int}/logs", "actions=read")
def get_log(call: ApiCall) -> Response:
    if found(call.repo.check_runs.get(call.id)).log is None:
        raise ApiError(410, "Gone")
    storage = call.github.url.replace("127.0.0.1", "localhost")  # another host, as on GitHub
    return RedirectResponse(f"{storage}/storage/{call.repo.id}/logs/{call.id}", 302)


@routes.on("GET", "/storage/{repo:int}/logs/{id:int}", NO_CREDENTIAL)
def download_log(call: ApiCall) -> Response:
    if "authorization" in call.request.headers:
        raise ApiError(401, "Server failed to authenticate the request.")
    repo = found(call.github.repos.get(int(call.params["repo"])))
    return PlainTextResponse("\ufeff" + found(found(repo.check_runs.get(call.id)).log))
