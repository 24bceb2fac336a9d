"""What a finished run adds to the service's metrics."""

from app.archive import RunRecord
from app.config import builtin_roles
from app.llm import Call
from app.store.counters import Count


def run_counts(run: RunRecord) -> list[Count]:
    counts: list[Count] = [
        ("runs", {"kind": run.kind, "result": run.result}, 1),
        ("run_seconds", {"kind": run.kind}, run.seconds),
    ]
    for call in run.calls:
        if not call.replayed:
            counts += _call_counts(call)
    return counts


def _call_counts(call: Call) -> list[Count]:
    model = {"model": str(call.model)}
    stage = {"stage": call.role if call.role in builtin_roles() else "team"}  # a team's own role names stay out
    return [
        ("model_calls", stage | {"outcome": call.outcome}, 1),
        ("model_seconds", stage, call.seconds),
        ("tokens", model | {"direction": "in"}, call.input_tokens),
        ("tokens", model | {"direction": "out"}, call.output_tokens),
        ("cost_usd", model, call.usd),
    ]
