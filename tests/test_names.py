import pytest

from app.rendering.names import slug


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Weekly digest of open blockers and decisions", "weekly-digest-of-open-blockers-and"),
        ("Weekly digest of open blockers and notes", "weekly-digest-of-open-blockers-and-notes"),
        ("退" * 50, "退" * 40),
        ("?!", "work"),
    ],
)
def test_a_name_ends_with_a_whole_word(text, name):
    assert slug(text, "work") == name
