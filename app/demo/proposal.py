"""The plan that the demo's pull request proposes, and the repository that it is proposed to."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from app.config.defaults import is_default_plan
from app.plans import Document

FOLDER = "docs/rfcs"
SAMPLE = Path(__file__).parent / "sample"
# The two edits that fix the sample's blockers.
HOLD_FIX = (
    "`placeHold`, which keeps it out of the merchant's payouts until",
    "`placeHold`. Holds get a `kind`, and the nightly cleanup will delete only those of payouts, "
    "so this one lasts until",
)
SUM_FIX = ("`submitting` or `succeeded`", "`submitting`, `needs_review` or `succeeded`")


@dataclass(frozen=True)
class DemoPlan:
    """The plan under review. `revise` gives the text to push after a given one, and `redact` the names to withhold."""

    path: str
    title: str
    text: str
    revise: Callable[[str], str]
    is_sample: bool = False
    redact: Sequence[str] = ()
    code: Mapping[str, str] = field(default_factory=dict)  # the default branch's files


def sample_texts() -> dict[str, str]:
    """The sample RFC with neither blocker fixed, either or both, by the names that the recordings use."""
    first = (SAMPLE / "rfc.md").read_text(encoding="utf-8")
    return {
        "first": first,
        "hold fixed": first.replace(*HOLD_FIX),
        "sum fixed": first.replace(*SUM_FIX),
        "both fixed": first.replace(*HOLD_FIX).replace(*SUM_FIX),
    }


def sample() -> DemoPlan:
    texts = sample_texts()
    repository = SAMPLE / "repository"
    files = sorted(filter(Path.is_file, repository.rglob("[!.]*")))
    code = {file.relative_to(repository).as_posix(): file.read_text(encoding="utf-8") for file in files}

    def revise(text: str) -> str:
        """The author's first push leaves the suggestion for the visitor. Any later one fixes all that is left."""
        return texts["hold fixed" if text == texts["first"] else "both fixed"]

    path = f"{FOLDER}/0142-refunds-api.md"
    return DemoPlan(path, "RFC 0142: Refunds API", texts["first"], revise, is_sample=True, code=code)


def from_file(read: Callable[[], Document], redact: Sequence[str]) -> DemoPlan:
    document = read()
    name = document.path.rpartition("/")[2]
    path = f"{FOLDER}/{name}" if is_default_plan(f"{FOLDER}/{name}".lower()) else f"{FOLDER}/plan.md"
    return DemoPlan(path, document.title or name, document.source.text, lambda _: read().source.text, redact=redact)
