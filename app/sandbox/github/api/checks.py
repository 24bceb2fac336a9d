"""Check runs, their annotations, and commit statuses."""

from dataclasses import replace

from app.sandbox.github import payloads
from app.sandbox.github.api.fields import Fields, invalid
from app.sandbox.github.api.routing import ApiCall, Routes, found
from app.sandbox.github.faults import ApiError
from app.sandbox.github.records import Json, SandboxCheckRun

routes = Routes()

_STATUSES = ("queued", "in_progress", "completed")
_CONCLUSIONS = ("action_required", "cancelled", "failure", "neutral", "skipped", "success", "timed_out")
_BUTTON_LIMITS = {"label": 20, "description": 40, "identifier": 20}
_MAX_OUTPUT_BYTES = 65_535


def _commit(call: ApiCall, ref: str) -> str:
    if not (sha := call.repo.resolve(ref)):
        raise ApiError(422, f"No commit found for SHA: {ref}")
    return sha


@routes.on("POST", "/repo/check-runs", "checks=write", 201)
def create_run(call: ApiCall) -> Json:
    github = call.github
    name = call.body.required("name", str)
    sha = _commit(call, call.body.required("head_sha", str))
    return _save(
        call, SandboxCheckRun(github.next_id(), github.app_id, name, sha, github.now, details_url=github.homepage)
    )


@routes.on("PATCH", "/repo/check-runs/{id:int}", "checks=write")
def update_run(call: ApiCall) -> Json:
    run = found(call.repo.check_runs.get(call.id))
    if run.app_id != call.github.app_id:
        raise ApiError(403, "Invalid app_id: this check run belongs to another app")
    return _save(call, run)


def _save(call: ApiCall, run: SandboxCheckRun) -> Json:
    body = call.body
    changes: Json = {name: body.required(name, str) for name in ("name", "external_id", "details_url") if name in body}
    changes |= _progress(call, run)
    if "output" in body:
        changes |= _output(body.child("output"), run)
    if "actions" in body:
        changes["actions"] = [
            {name: button.text(name, limit) for name, limit in _BUTTON_LIMITS.items()}
            for button in body.children("actions", limit=3)
        ]
    saved = replace(run, **changes)
    call.repo.save_check(saved, call.github.bot)
    return payloads.check_run(call.repo, saved)


def _progress(call: ApiCall, run: SandboxCheckRun) -> Json:
    status = call.body.choice("status", _STATUSES)
    conclusion = call.body.choice("conclusion", _CONCLUSIONS)
    if conclusion:
        return {"status": "completed", "conclusion": conclusion, "completed_at": call.github.now}
    if status == "completed" or "completed_at" in call.body:
        raise invalid('"conclusion" wasn\'t supplied.')
    # Reopening a completed run is unreliable on GitHub, so here it never works.
    return {"status": status} if status and not run.conclusion else {}


def _output(output: Fields, run: SandboxCheckRun) -> Json:
    return {
        "title": output.required("title", str),
        "summary": output.text("summary", _MAX_OUTPUT_BYTES, in_bytes=True),
        "text": output.text("text", _MAX_OUTPUT_BYTES, in_bytes=True) if "text" in output else run.text,
        "annotations": [*run.annotations, *map(_annotation, output.children("annotations", limit=50))],
    }


def _annotation(given: Fields) -> Json:
    start = given.required("start_line", int)
    end = given.required("end_line", int)
    columns = {name: given.optional(name, int) for name in ("start_column", "end_column")}
    if end < start or (end > start and any(columns.values())):
        raise invalid("An annotation ends at or after its start, and has columns only on a single line.")
    level = given.choice("annotation_level", ("notice", "warning", "failure"))
    return columns | {
        "path": given.required("path", str),
        "start_line": start,
        "end_line": end,
        "annotation_level": level or given.required("annotation_level", str),
        "message": given.text("message", 65_536, in_bytes=True),
        "title": given.text("title", 255) if "title" in given else None,
        "raw_details": given.text("raw_details", 65_536, in_bytes=True) if "raw_details" in given else None,
    }


@routes.on("GET", "/repo/check-runs/{id:int}", "checks=read")
def get_run(call: ApiCall) -> Json:
    return payloads.check_run(call.repo, found(call.repo.check_runs.get(call.id)))


@routes.on("GET", "/repo/check-runs/{id:int}/annotations", "checks=read")
def list_annotations(call: ApiCall) -> list[Json]:
    run = found(call.repo.check_runs.get(call.id))
    blobs = f"{call.github.web_url}/{call.repo.full_name}/blob/{run.head_sha}"
    return [each | {"blob_href": f"{blobs}/{each['path']}"} for each in call.page(run.annotations)]


@routes.on("GET", "/repo/commits/{ref:path}/check-runs", "checks=read")
def list_runs(call: ApiCall) -> Json:
    runs = call.repo.checks(_commit(call, call.params["ref"]))
    if call.query("filter") != "all":
        runs = list({(run.app_id, run.name): run for run in runs}.values())
    runs = [
        run
        for run in sorted(runs, key=lambda run: -run.id)
        if call.query("check_name") in (run.name, "")
        and call.query("status") in (run.status, "")
        and call.number("app_id", run.app_id) == run.app_id
    ]
    return {"total_count": len(runs), "check_runs": [payloads.check_run(call.repo, run) for run in call.page(runs)]}


@routes.on("GET", "/repo/commits/{ref:path}/status", "statuses=read")
def combined_status(call: ApiCall) -> Json:
    sha = _commit(call, call.params["ref"])
    statuses = list(call.repo.statuses.get(sha, {}).values())
    states = {each["state"] for each in statuses}
    state = "failure" if states & {"error", "failure"} else "success" if states == {"success"} else "pending"
    return {"state": state, "sha": sha, "total_count": len(statuses), "statuses": call.page(statuses)}
