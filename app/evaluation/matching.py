"""A model says which findings name a planted flaw or a decoy, without knowing whose they are."""

from collections.abc import Sequence

from pydantic import BaseModel, Field

from app.deliberation.panel import Panel
from app.evaluation.keys import KeyedCase
from app.evaluation.results import ShownFinding, Trial
from app.llm import InvalidAnswer
from app.plans import compare


class Match(BaseModel):
    id: str
    reason: str = Field(description="One short sentence.")
    same_as: list[str] = Field(description="Ids of the planted flaws or decoys that it names. Often empty.")


class Matches(BaseModel):
    matches: list[Match] = Field(description="One for each finding.")


async def match_findings(panel: Panel, case: KeyedCase, trials: Sequence[Trial]) -> None:
    """Fills in each finding's `matches`."""
    alike: dict[tuple[str, ...], list[ShownFinding]] = {}
    for trial in trials:
        for finding in trial.findings:
            version = "flawed" if trial.stage == "flawed" else "mended"
            alike.setdefault((finding.title, finding.failure, finding.quote, version), []).append(finding)
    # In alphabetical order, with no role or severity, so that nothing tells of the arm.
    numbered = {f"N{number}": words for number, words in enumerate(sorted(alike), 1)}
    if not numbered:
        return
    flaws = {flaw.id: {"quote": flaw.quote, "what": flaw.what} for flaw in case.key.flaws}
    known = {*flaws, *case.key.named_decoys}

    def check(answer: Matches) -> None:
        if sorted(match.id for match in answer.matches) != sorted(numbered):
            raise InvalidAnswer(f"Give exactly one entry for each of N1 to N{len(numbered)}.")
        if not {name for match in answer.matches for name in match.same_as} <= known:
            raise InvalidAnswer("`same_as` may hold only ids from `planted-flaws` and `decoys`.")

    fields = ("title", "failure", "quote", "version")
    sections = {
        "planted-flaws": flaws,
        "decoys": case.key.named_decoys,
        "findings": {key: dict(zip(fields, words, strict=True)) for key, words in numbered.items()},
    }
    mending = compare(case.flawed, case.sound).diff if case.sound else None
    material = panel.compose({"plan": case.flawed.text, "mending": mending})
    for match in (await panel.ask("matcher", Matches, material, sections, check=check)).matches:
        for finding in alike[numbered[match.id]]:
            finding.matches = match.same_as
            finding.match_reason = match.reason
