"""An edit is recognised on another text only if the same sentences change, in the same place."""

import pytest

from app.plans import Document
from app.plans.patches import Patch, sentences_of
from app.privacy import PrivacyFilter


def sentences(text):
    return sentences_of(Document.of("plan.md", text, PrivacyFilter(())))


@pytest.mark.parametrize(
    ("old", "new", "older", "picked", "same"),
    [
        ("A. B. C.", "A. X. C.", "Z. A. B. D.", "Z. A. X. D.", True),
        ("A. B. C.", "A. C.", "Z. A. B. C.", "Z. A. C.", True),
        ("A.\n\nB.", "A.\n\nB.\n\n## New\n\nX.", "A.", "A.\n\n## New\n\nX.", True),
        ("A b.\nC d.", "A b.\nC x.", "Z. A\nb. C\nd.", "Z. A b. C\r\nx.", True),
        ("甲。乙。丙。", "甲。丁。丙。", "戊。甲。乙。丙。", "戊。甲。丁。丙。", True),
        ("```\na\nb\nc\n```", "```\na\nx\nc\n```", "```\nz\na\nb\nc\n```", "```\nz\na\nx\nc\n```", True),
        ("A. We retry once.", "A. We never retry once.", "A. We retry twice.", "A. We never retry twice.", False),
        ("A. B. C. D.", "A. X. B. C. Y. D.", "Z. A. B. C. D.", "Z. A. X. B. C. D.", False),
        ("- A\n- B\n- C", "- A\n- X\n- B\n- C", "- A\n- B\n- C\n- D", "- A\n- B\n- C\n- X\n- D", False),
        ("A. B. C.", "A. C.", "A. B. Z. C.", "A. C.", False),
        ("```\na\nb\n```", "```\na\nx\n```", "```\na\nb\n```", "```\na\n  x\n```", False),
    ],
)
def test_g6_undoing_a_picked_edit_gives_the_older_text(old, new, older, picked, same):
    patch = Patch(sentences(old), sentences(new))
    assert (patch.undo(sentences(picked)) == sentences(older)) == same
    assert patch.undo(sentences(new)) == sentences(old)
    assert patch.undo(sentences(old)) is None
