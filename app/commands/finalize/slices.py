"""Narrows a plan of several files to the slice of the work that a change claims to implement."""

from collections.abc import Collection

from app.commands.finalize.basis import Basis
from app.commands.finalize.checklist import listed_criteria
from app.plans import Anchor, Document


def narrowed(basis: Basis, named: Collection[str]) -> Basis:
    """A file that was named and lists its own acceptance criteria stands for its plan, as a consultation's spec does.

    What is on record about the plan's other files is left out with them.
    """
    documents = [each for document in basis.documents for each in _slices(document, named) or [document]]
    left_out = set(basis.file_paths) - {path for document in documents for path in document.paths}

    def applies(anchor: Anchor | None) -> bool:
        return anchor is None or anchor.file not in left_out

    plans = [
        plan.model_copy(update={"findings": [f for f in plan.findings if applies(f.anchor)]}) for plan in basis.plans
    ]
    decisions = [decision for decision in basis.decisions if applies(decision.anchor)]
    return Basis(documents, plans, decisions, left_out)


def _slices(document: Document, named: Collection[str]) -> list[Document]:
    files = [file for file in document.files if file.path in named]
    return files if document.path not in named and all(map(listed_criteria, files)) else []
