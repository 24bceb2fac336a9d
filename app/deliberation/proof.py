"""Checks what a model says of the repository's files."""

import asyncio
import textwrap
from collections.abc import Sequence

from app.deliberation.answers import Proof
from app.deliberation.looking.lookups import Explorer
from app.deliberation.looking.quoting import locate
from app.deliberation.looking.retyped import files_meant, locate_retyped
from app.deliberation.repository import is_document
from app.ledger.findings import Citation
from app.plans import Anchor, Document

MOST_CITATIONS = 3
MOST_NAMESAKES = 30
MOST_LINES = 8
LONGEST_LINE = 300


async def cite(explorer: Explorer, proofs: Sequence[Proof]) -> list[Citation]:
    """Those whose quote is in the file, in the file's own words."""
    found = [await _citation(explorer, proof) for proof in proofs[: 2 * MOST_CITATIONS]]
    return merged([citation for citation in found if citation])


def merged(citations: Sequence[Citation]) -> list[Citation]:
    """The first few, with no place twice."""
    kept: list[Citation] = []
    for citation in citations:
        if not any(_overlap(citation, other) for other in kept):
            kept.append(citation)
    return kept[:MOST_CITATIONS]


def _overlap(one: Citation, other: Citation) -> bool:
    lines_meet = one.anchor.line <= other.anchor.end_line and other.anchor.line <= one.anchor.end_line
    return one.path == other.path and lines_meet


async def _locate(document: Document, proof: Proof) -> Anchor | None:
    copied = locate(document, proof.quote, proof.line)
    return copied or await asyncio.to_thread(locate_retyped, document, proof.quote, proof.line)


async def _citation(explorer: Explorer, proof: Proof) -> Citation | None:
    repository = explorer.repository
    named = filter(repository.config.may_quote, repository.named(proof.path) or files_meant(repository, proof.path))
    # A file is no evidence about itself, but one file of a plan may contradict another.
    paths = [path for path in named if [path] != list(explorer.own_paths)][:MOST_NAMESAKES]
    for path, document in (await repository.documents(paths)).items():
        if anchor := await _locate(document, proof):
            lines = document.text.split("\n")[anchor.line - 1 : anchor.end_line]
            laid_out = not is_document(path) and len(lines) <= MOST_LINES and max(map(len, lines)) <= LONGEST_LINE
            code = textwrap.dedent("\n".join(lines)) if laid_out else ""
            if record := repository.records.get(path):
                source = record.source
                return Citation(path=path, anchor=anchor, commit=source.tree.commit, repository=source.repository)
            return Citation(path=path, anchor=anchor, commit=repository.commit, code=code)
    return None
