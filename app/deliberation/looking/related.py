"""Finds the earlier plans and decisions that share a plan's subject, with no model."""

import math
import re
from collections import Counter
from collections.abc import Collection

from app.deliberation.looking.excerpts import Lines, LookupResult, Passages
from app.deliberation.looking.lookups import Explorer
from app.deliberation.looking.search import matching_lines
from app.plans import Document
from app.plans.parts import UNSPACED
from app.privacy import PLACEHOLDER, Filtered

MOST_TERMS = 16
FEWEST_SHARED = 3
MOST_DOCUMENTS = 4
STEM = 7
OPENING_LINES = 8
BEST_LINES = 6

_TERM = re.compile(rf"[^\W\d_{UNSPACED}]{{5,}}|[\u3040-\u9fff]{{2}}")
_PLAIN = re.compile(
    "about|after|again|against|already|because|before|between|changes?|could|design|every|first|goals|other"
    "|should|still|their|there|these|those|under|until|where|which|while|without|would"
)


def _terms(plan: Document) -> list[str]:
    """Its commonest words, cut to a stem. The title's count as several."""
    words = _TERM.findall(PLACEHOLDER.sub(" ", f"{plan.title}\n" * 4 + plan.text).lower())
    stems = Counter(word[:STEM].removesuffix("s") for word in words if not _PLAIN.fullmatch(word))
    return [stem for stem, _ in stems.most_common(MOST_TERMS)]


async def look_up_related(
    explorer: Explorer, plan: Document, among: Collection[str], room: int, seen: Lines
) -> Filtered:
    """The opening and the closest passages of the few documents that share the most rare words with the plan."""
    repository = explorer.repository
    terms = _terms(plan) if among else []
    weights: dict[str, float] = {}
    shared: dict[str, list[str]] = {}
    for term, paths in zip(terms, await repository.candidates([f"(?i){term}" for term in terms]), strict=True):
        holders = [path for path in paths or () if path in among]
        weights[term] = math.log(1 + len(among) / max(len(holders), 1))
        for path in holders:
            shared.setdefault(path, []).append(term)
    explorer.coverage.searches += bool(terms)
    close = [path for path in sorted(shared) if len(shared[path]) >= FEWEST_SHARED]
    close.sort(key=lambda path: -sum(weights[term] for term in shared[path]))
    results: list[tuple[str, LookupResult]] = []
    for path, document in (await repository.documents(close[:MOST_DOCUMENTS])).items():
        count = document.text.count("\n") + 1
        scores: dict[int, float] = {}
        for term in shared[path]:
            for at in matching_lines(document, f"(?i){term}"):
                scores[at] = scores.get(at, 0) + weights[term]
        best = sorted(scores, key=lambda at: -scores[at])[:BEST_LINES]
        wanted = {
            *range(min(OPENING_LINES, count)),
            *(n for at in best for n in range(at - 1, at + 3) if 0 <= n < count),
        }
        fits_whole = len(document.text) <= room // MOST_DOCUMENTS
        lines = range(count) if fits_whole else sorted(wanted)
        results.append((f"related: {repository.privacy(path)}", Passages([(document, lines)], repository.privacy)))
    return await explorer.show(results, room, seen)
