"""Reads the files on which reviews rest, to tell whether they have changed. No model is asked."""

import re
from collections.abc import Iterable, Mapping, Sequence

from app.code.tree import LARGEST_FILE, blob_name
from app.deliberation.looking.absence import may_supply, words_of
from app.deliberation.looking.quoting import locate
from app.deliberation.repository import Repository
from app.diagrams.kinds import is_diagram
from app.ledger.cited_files import NO_FILE, CitedFiles
from app.ledger.findings import FileMark
from app.ledger.plans import Plan
from app.plans import Unreadable

MOST_SUPPLIERS = 5
MOST_CANDIDATES = 30
UNREAD = FileMark(substance="unread")


async def read_cited_files(
    repository: Repository,
    plans: Sequence[Plan],
    candidates: Mapping[str, Sequence[str]],
    blobs: Mapping[str, str] | None = None,
) -> CitedFiles:
    """How the repository has the files on which these plans' reviews rest.

    `candidates` are the files that may hold each missing name. With `blobs`, a file seen before is not read again.
    """
    now = CitedFiles()
    for name, paths in candidates.items():
        now.suppliers[name] = await _suppliers(repository, name, paths)
    findings = [finding for plan in plans for finding in plan.findings if finding.watched]
    known = [*(plan.diagrams for plan in plans), *(finding.ruled_on for finding in findings)]
    seen = {(path, mark.blob): mark for marks in known for path, mark in marks.items() if mark.blob}
    wanted = {path for plan in plans for path in plan.watched_paths}.union(*now.suppliers.values())
    for path in sorted(filter(repository.in_view, wanted)):
        now.marks[path] = seen.get((path, (blobs or {}).get(path, ""))) or await mark_of(repository, path)
    for finding in findings:
        for path, quote in finding.quotes:
            unchanged = path not in now.marks or now.marks[path].same_as(finding.ruled_on.get(path))
            if not (unchanged or await _holds(repository, path, quote)):
                now.lost_quotes.add((path, quote))
    return now


async def search_cited_files(repository: Repository, plan: Plan) -> CitedFiles:
    """`read_cited_files`, for a repository that is at hand and can be searched for the missing names."""
    candidates = {}
    for name in missing_names([plan]):
        words = words_of(name)
        found = await repository.candidates([rf"\b{re.escape(word)}\b" for word in words])
        holders = [set(paths or ()) for paths in found]
        candidates[name] = [
            path
            for path in repository.paths
            if all(word in path or path in paths for word, paths in zip(words, holders, strict=True))
        ]
    return await read_cited_files(repository, [plan], candidates)


def missing_names(plans: Iterable[Plan]) -> set[str]:
    return {finding.missing for plan in plans for finding in plan.open_findings if finding.missing}


async def mark_of(repository: Repository, path: str) -> FileMark:
    """Names the file's content. Blank lines and trailing space do not count, nor does a document's wrapping."""
    if not repository.readable(path):
        return NO_FILE
    if repository.sizes[path] > LARGEST_FILE and not is_diagram(path):
        return UNREAD
    try:
        data = await repository.unfiltered(path)
    except Unreadable:
        return UNREAD
    blob = blob_name(data)
    document = await repository.document(path)
    return FileMark(blob=blob, substance=document.substance_digest[:16] if document else blob)


async def _suppliers(repository: Repository, name: str, candidates: Sequence[str]) -> list[str]:
    """The files that hold every word of the name, in their path or their code."""
    words = [re.compile(rf"(?<!\w){re.escape(word)}(?!\w)") for word in words_of(name)]
    shown = [path for path in candidates if repository.readable(path) and repository.config.may_quote(path)]
    suppliers = []
    for path in [path for path in shown if may_supply(path, name)][:MOST_CANDIDATES]:
        document = await repository.document(path)
        text = f"{path}\n{document.text if document else ''}"
        if all(word.search(text) for word in words):
            suppliers.append(path)
    return suppliers[:MOST_SUPPLIERS]


async def _holds(repository: Repository, path: str, quote: str) -> bool:
    document = await repository.document(path)
    return bool(document and locate(document, quote, 1))
