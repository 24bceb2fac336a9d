"""Which model reads each stored document, and the names that those models use."""

from collections import defaultdict

import pytest
from pydantic import TypeAdapter

from app.archive import Feedback, RunRecord
from app.commands.action.memory import Memory
from app.commands.consult.cli.saved import _SavedConsultation
from app.commands.stuck.sources import EarlierCase
from app.config.fields import STORED
from app.config.organisation import Organisation
from app.deliberation.task import Task
from app.jobs.merges import Merge
from app.ledger.decisions import Decision
from app.ledger.ledger import Ledger
from app.ledger.local_ledger import LocalLedger
from app.ledger.plans import Snapshot
from app.llm import Losses
from app.pulls.setup_sources import SetupSources
from app.store.shown import Page, ShownCheck
from handlers.requests import Request

# By the kind of key, the name of a note, or the name of a file.
MODELS = {
    "ledger": Ledger,
    "version": Snapshot,
    "page": Page,
    "check": ShownCheck,
    "runs": RunRecord,
    "feedback": Feedback,
    "setup": SetupSources,
    "merge": Merge,
    "losses": Losses,
    "stuck-cases": dict[str, EarlierCase],
    "organisation": Organisation,
    "request": Request,
    "state.json": LocalLedger,
    "consultation.json": _SavedConsultation,
    "decision.json": Decision,
    "task.json": Task,
    "memory": Memory,
}
ADAPTERS = {kind: TypeAdapter(model) for kind, model in MODELS.items()}
MADE_OF_OTHERS = ("version", "state.json", "consultation.json", "decision.json", "memory")


def reopened(kind, text):
    """The document as today's code would store it again."""
    adapter = ADAPTERS[kind]
    return adapter.dump_python(adapter.validate_json(text, context=STORED), mode="json")


def lost(stored, opened, place=""):
    """The places at which `opened` lacks what `stored` holds. It may hold more."""
    if isinstance(stored, dict) and isinstance(opened, dict):
        gone = [f"{place}/{key}" for key in stored.keys() - opened.keys()]
        return gone + [at for key in stored.keys() & opened for at in lost(stored[key], opened[key], f"{place}/{key}")]
    if isinstance(stored, list) and isinstance(opened, list) and len(stored) == len(opened):
        if all(isinstance(each, str) for each in stored):  # a set has no order
            return [] if sorted(stored) == sorted(opened) else [place]
        return [at for pair in zip(stored, opened, strict=True) for at in lost(*pair, place)]
    if isinstance(stored, float):  # a sum depends on its order
        return [] if opened == pytest.approx(stored, rel=1e-12) else [place]
    return [] if stored == opened else [place]


def stored_names():
    """The fields of each object, and the values of each fixed set, by its place. No sample can hold them all."""
    found = defaultdict(set)

    def visit(schema, definitions, place):
        schema = definitions[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema
        for value in schema.get("enum", [schema["const"]] if "const" in schema else []):
            found[place].add(value)
        parts = [*schema.get("anyOf", []), *schema.get("oneOf", []), *schema.get("prefixItems", [])]
        for part in [*parts, schema.get("items"), schema.get("additionalProperties")]:
            if isinstance(part, dict):
                visit(part, definitions, place)
        for name, field in schema.get("properties", {}).items():
            found[place].add(name)
            visit(field, definitions, f"{place}.{name}")

    for kind in ADAPTERS.keys() - MADE_OF_OTHERS:
        schema = ADAPTERS[kind].json_schema()
        visit(schema, schema.get("$defs"), kind)
    return {place: sorted(values) for place, values in sorted(found.items())}
