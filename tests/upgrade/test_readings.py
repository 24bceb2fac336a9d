"""When two releases' readings of one file count as the same text."""

import pytest

from app.ledger.versions import shows_nothing_new
from app.plans import Document
from app.privacy import PrivacyFilter

VALUE = "[withheld-credential-1a2b]"


@pytest.mark.parametrize(
    ("stored", "today", "same"),
    [
        (f"Set token: {VALUE} once.", "Set token: page_token2 once.", True),
        ("Set password: hunter22 once.", f"Set password: {VALUE} once.", True),
        ("Run ssh admin@[withheld-private-1a2b]", "Run ssh admin@<host> and pay twice.", False),
        ("Draft", f"Draft: pay twice with {VALUE}", False),
        (f"Use {VALUE}", "Use a key, and after a timeout use a fresh one each time.", False),
        ("Pay once. Never twice.", "Pay once.", False),
    ],
)
def test_only_withheld_values_may_differ(stored, today, same):
    assert shows_nothing_new(*(Document.of("a.md", text, PrivacyFilter()) for text in (stored, today))) is same
