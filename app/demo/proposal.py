"""The plan that the demo's pull request proposes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.resources import files

from app.config.defaults import is_default_plan
from app.plans import Document

FOLDER = "docs/rfcs"
STAGES = ("first", "fix")


@dataclass(frozen=True)
class DemoPlan:
    """The plan under review. `revision` gives the text to push next, and `redact` the names to withhold."""

    path: str
    title: str
    text: str
    revision: Callable[[], str]
    is_sample: bool = False
    redact: Sequence[str] = ()


def sample_text(stage: str) -> str:
    return (files("app.demo") / "sample" / f"{stage}.md").read_text(encoding="utf-8")


def sample() -> DemoPlan:
    path = f"{FOLDER}/0142-refunds-api.md"
    title = "RFC 0142: Refunds API"
    return DemoPlan(path, title, sample_text("first"), lambda: sample_text("fix"), is_sample=True)


def from_file(read: Callable[[], Document], redact: Sequence[str]) -> DemoPlan:
    document = read()
    name = document.path.rpartition("/")[2]
    path = f"{FOLDER}/{name}" if is_default_plan(f"{FOLDER}/{name}".lower()) else f"{FOLDER}/plan.md"
    return DemoPlan(path, document.title or name, document.source.text, lambda: read().source.text, redact=redact)
