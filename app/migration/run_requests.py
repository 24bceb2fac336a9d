"""A run held a kind and a dict of arguments, and now holds a typed request. Several runs can now wait for a reply."""

from typing import Any

Json = dict[str, Any]


def type_the_runs(ledger: Json) -> Json:
    if waiting := ledger.pop("waiting", None):
        ledger["waiting_runs"] = [waiting]
    for run in [*ledger.get("runs", []), *ledger.get("waiting_runs", [])]:
        if "request" not in run:
            run["request"] = _request(run.pop("kind"), run.pop("args", {}))
        if run.pop("stage", ""):
            run["judging"] = True
    return ledger


def _request(kind: str, args: Json) -> Json:
    match kind, args:
        case "dispute", _:
            return {"type": kind, "finding": args["finding"], "argument": args["text"], "thread": args.get("thread")}
        case "challenge", {"at": requested_at, **task}:
            return {"type": "challenge_task", "requested_at": requested_at, **task}
        case "challenge", {"version": _}:
            return {"type": "challenge_text", **args}
        case "challenge", _:
            return {"type": "challenge_plans"}
        case "draft", {"estimate": True}:
            return {"type": "estimate", "text": args["text"]}
        case "draft", {"estimate": False, **task}:
            return {"type": kind, **task}
        case "consult", {"answers": [*_, reply]}:
            return {"type": kind, "reply": reply}
        case _:
            return {"type": kind, **args}
