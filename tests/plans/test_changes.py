from app.plans import Document, compare
from app.privacy import PrivacyFilter

LONG = " ".join(f"Sentence number {number} stands here." for number in range(40))
PLAN = (
    f"# Refunds\n\nRetries reuse the key.\n\nThe ledger is append only.\n\nAudits run nightly.\n\n## Detail\n\n{LONG}\n"
)


def doc(text):
    return Document.of("plan.md", text, PrivacyFilter())


def test_a_rewrap_is_no_change():
    change = compare(doc(PLAN), doc(PLAN.replace(". ", ".\n")))

    assert (change.share, change.words, change.diff) == (0, 0, "")
    assert not change.touches(doc(PLAN).find("Retries reuse the key"))


def test_one_word_in_a_long_paragraph_shows_only_the_sentences_around_it():
    old, new = doc(PLAN), doc(PLAN.replace("20 stands", "20 falls"))
    change = compare(old, new)

    assert change.words == 1
    assert 0 < change.share < 0.01
    assert change.diff == (
        "Section: Detail\n"
        "Before:\n… Sentence number 19 stands here. Sentence number 20 stands here. Sentence number 21 stands here. …\n"
        "After:\n… Sentence number 19 stands here. Sentence number 20 falls here. Sentence number 21 stands here. …"
    )
    assert change.touches(old.find("number 3 stands"))
    assert change.touches(new.find("number 20 falls"))
    assert not change.touches(new.find("Audits run nightly"))


def test_a_deletion_touches_its_neighbours_and_an_insertion_does_not():
    full, cut = doc(PLAN), doc(PLAN.replace("The ledger is append only.\n\n", ""))

    assert compare(full, cut).touches(cut.find("Retries reuse the key"))
    assert compare(full, cut).touches(full.find("Audits run nightly"))
    assert not compare(full, cut).touches(full.find("number 3 stands"))
    assert not compare(cut, full).touches(cut.find("Retries reuse the key"))


def test_nesting_a_list_item_is_a_change():
    assert compare(doc("- one\n- two"), doc("- one\n  - two")).words == 1


def test_a_rewrite_changes_everything():
    assert compare(doc("Retries reuse the key."), doc("Nothing is ever sent twice!")).share == 1


def test_scattered_edits_in_a_huge_paragraph_are_counted_exactly():
    words = [f"w{number}" for number in range(20_000)]
    edited = ["new"] * 500 + [word + "x" * (number % 1000 == 999) for number, word in enumerate(words)]

    assert compare(doc(" ".join(words)), doc(" ".join(edited))).words == 520
