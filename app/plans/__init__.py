"""A document's sections, hidden text, quotes and edits."""

from app.plans.alignment import differences
from app.plans.changes import Change, compare
from app.plans.document import Anchor, Document, Unreadable, check_file_size, max_file_bytes
from app.plans.edits import Edit, Placed, by_file, changes_words, patch, place, revise
from app.plans.includes import includes
from app.plans.joined import join, restore, without_files
from app.plans.links import References, references
from app.plans.suggestions import Suggestion, can_suggest, suggest

__all__ = [
    "Anchor",
    "Change",
    "Document",
    "Edit",
    "Placed",
    "References",
    "Suggestion",
    "Unreadable",
    "by_file",
    "can_suggest",
    "changes_words",
    "check_file_size",
    "compare",
    "differences",
    "includes",
    "join",
    "max_file_bytes",
    "patch",
    "place",
    "references",
    "restore",
    "revise",
    "suggest",
    "without_files",
]
