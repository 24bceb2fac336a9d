"""Which edits need a review, and which are free."""

import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.plans import Document, compare
from app.privacy import PrivacyFilter

TABLE = "=====  ====  =====\nRole   Read  Write\n=====  ====  =====\n{}\n=====  ====  =====\n"
READS, WRITES = "guest  yes", "guest        yes"
TODOS = "---\nname: Refunds\ntodos:\n  - id: api\n    status: {}\n---\n# Plan"


def doc(text, path):
    return Document.of(path, text, PrivacyFilter())


def boxes(lead, items, ticks):
    return "\n".join([lead, "", *(f"- [{tick}] {item}" for tick, item in zip(ticks, items, strict=True))])


@pytest.mark.parametrize(
    ("path", "one", "other"),
    [
        *((path, TABLE.format(READS), TABLE.format(WRITES)) for path in ("a.rst", "a.txt", "a.md")),
        ("a.txt", f"Role   Read  Write\n{READS}", f"Role   Read  Write\n{WRITES}"),
        ("a.md", f"Role   Read  Write\n{READS}", f"Role   Read  Write\n{WRITES}"),
        ("a.md", "Role\tRead\tWrite\nguest\tyes", "Role\tRead\tWrite\nguest\t\tyes"),
        ("a.md", "|a|b|\n|-|-|\n|yes||", "|a|b|\n|-|-|\n||yes|"),
        ("a.md", "|a|b|\n|-|-|\n|1|2|may|", "|a|b|\n|-|-|\n|1|2|must|"),
        ("a.txt", "Role\tRead\tWrite\nguest\tyes", "Role\tRead\tWrite\nguest\t\tyes"),
        ("a.txt", "if paid:\n    log()\n    refund()", "if paid:\n    log()\nrefund()"),
        ("a.txt", "if paid:\n\trefund()", "if paid:\nrefund()"),
        ("a.txt", "if paid:\n  log()\n\n  refund()", "if paid:\n  log()\n\nrefund()"),
        ("a.txt", "1. if paid:\n     log()\n     refund()", "1. if paid:\n     log()\n   refund()"),
        ("a.txt", "if paid:\n  # log it\n  refund()", "if paid:\n  # log it\nrefund()"),
        ("a.md", "<pre>\nif paid:\n  refund()\n</pre>", "<pre>\nif paid:\nrefund()\n</pre>"),
        ("a.rst", ".. csv-table::\n\n   a,b\n   c", ".. csv-table::\n\n   a,b c"),
        ("a.adoc", "[source]\nif paid:\n  refund()", "[source]\nif paid:\nrefund()"),
    ],
)
def test_e10_columns_and_the_indents_of_code_are_substance(path, one, other):
    assert compare(doc(one, path), doc(other, path)).words > 0


@pytest.mark.parametrize("path", ["a.md", "a.txt", "a.rst", "a.adoc"])
@pytest.mark.parametrize(
    ("lead", "items", "before", "after"),
    [
        ("Storage", ["Postgres", "Redis"], "x ", " x"),
        ("Хранилище", ["Postgres", "Redis", "S3"], " x ", "  x"),
        ("Pick any:", ["Email", "SMS", "Push"], "xx ", "x x"),
        ("Tasks", ["Option A: add a lock", "Option B: add a queue"], "  ", "x "),
        ("### Phase 2 storage", ["Encrypted", "Plain"], "x ", " x"),
        ("## Rollout\n\nOn failure we will:", ["Run the rollback", "Delete the rows"], "x ", " x"),
        ("## On failure", ["Run the rollback", "Delete the rows"], "x ", " x"),
        ("Data stored:", ["Names", "Orders", "Card numbers"], "xx ", "xxx"),
        ("## Who may run tasks", ["Admins", "Guests"], "x ", "xx"),
        ("## Rollout strategy", ["1. Canary", "2. All at once"], "x ", " x"),
        ("## Instance size", ["t3.small", "t3.large"], "x ", " x"),
        ("## Security", ["Encrypted at rest", "Sign-in required"], "xx", " x"),
        ("Is it a breaking change?", ["It is", "It is not"], "x ", " x"),
    ],
)
def test_e10_a_tick_that_chooses_is_substance(path, lead, items, before, after):
    change = compare(doc(boxes(lead, items, before), path), doc(boxes(lead, items, after), path))

    assert "[x]" in change.diff


@pytest.mark.parametrize(
    ("lead", "items"),
    [
        ("## Tasks", ["Schema", "API", "Docs"]),
        ("## Rollout", ["Add the flag", "Deploy it", "Remove the flag"]),
        ("## Select a library", ["**Step 1: Try one**", "**Step 2: Try two**", "**Step 3: Commit**"]),
        ("## Phase 3: User Story 1", ["T001 [P] Model", "T002 Service", "T003 Endpoint"]),
        ("## 1. Storage", ["1.1 Schema", "1.2 `Refund` model", "1.3 Index"]),
        ("# Implementation Plan", ["1. Project layout", "2. Models", "3. Routes"]),
        ("## Tasks\n\n### Backend", ["Add the table", "Write the job", "Metrics"]),
        ("## Phase 1: Setup", ["Create the table", "Add the flag", "Dashboards"]),
        ("**Next steps:**", ["Schema", "API", "Docs"]),
        ("## Acceptance criteria", ["No refund is paid twice", "It is fast", "It is logged"]),
    ],
)
def test_ticking_off_tasks_in_any_order_is_free(lead, items):
    assert len({doc(boxes(lead, items, ticks), "a.md").digest for ticks in ("   ", " x ", "x x", "xxx")}) == 1


@pytest.mark.parametrize(
    ("path", "one", "other"),
    [
        ("a.md", "---\nstatus: pending\n---\n# Plan", "---\nstatus: completed\n---\n# Plan"),
        ("a.md", "# Plan", '---\nStatus: "In progress"\n---\n# Plan'),
        ("a.md", TODOS.format("pending"), TODOS.format("in_progress")),
        ("a.md", '+++\nid = 1\nstatus = "draft"\n+++\n', '+++\nid = 1\nstatus = "done"\n+++\n'),
    ],
)
def test_e10_a_status_in_front_matter_is_free(path, one, other):
    assert doc(one, path).digest == doc(other, path).digest


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("---\nretries: few\n---\n", "---\nretries: many\n---\n"),
        ("---\nstatus: done\n---\n", "---\nstatus: done but retries use a fresh key\n---\n"),
        ("---\nstatus: 200\n---\n", "---\nstatus: 500\n---\n"),
        ("```yaml\nstatus: pending\n```", "```yaml\nstatus: paid\n```"),
    ],
)
def test_any_other_field_is_substance(one, other):
    assert doc(one, "a.md").digest != doc(other, "a.md").digest


def test_ticking_an_optional_subtask_is_free():
    tasks = "- [ ] 2. Build the models\n  - [ ] 2.1 Refund\n    - _Requirements: 1.2_\n  - [ ]* 2.2 Unit tests"

    assert doc(tasks, "a.md").digest == doc(tasks.replace("[ ]", "[x]"), "a.md").digest


@pytest.mark.parametrize(
    "table",
    ["|a|b|\n|-|-:|\n|1\\|2||", "a | b\n--|--:\n1\\|2 |", "| a | b\n|---|---:\n| 1\\|2"],
)
def test_e10_padding_a_pipe_table_is_free(table):
    padded = "| a    |   b |\n| ---- | --: |\n| 1\\|2 |     |"

    assert doc(table, "a.md").digest == doc(padded, "a.md").digest


def test_widening_a_table_is_free():
    wider = "=======  ======  =====\nRole     Read    Write\n=======  ======  =====\n{}\n=======  ======  =====\n"

    assert doc(TABLE.format(READS), "a.rst").digest == doc(wider.format("guest    yes"), "a.rst").digest


words = st.lists(st.sampled_from(["retry", "the", "key:", "(never)", "well-known", "5s. "]), min_size=1, max_size=60)
indents = st.sampled_from([("", ""), ("- ", "  "), ("- ", ""), ("1. ", "   ")])


@given(st.lists(st.tuples(indents, words)), st.integers(50, 100), st.sampled_from(["a.txt", "a.rst", "a.adoc"]))
def test_a_rewrap_is_free_in_every_format(paragraphs, width, path):
    def wrapped(width):
        return "\n\n".join(
            textwrap.fill(" ".join(body), width, initial_indent=first, subsequent_indent=rest)
            for (first, rest), body in paragraphs
        )

    assert doc(wrapped(width), path).digest == doc(wrapped(10_000), path).digest


def test_accents_saved_apart_from_their_letters_make_no_difference():
    apart = doc("The cafe\u0301 retries\xa0twice.", "a.md")

    assert apart.digest == doc("The café retries twice.", "a.md").digest
    assert apart.find("The café retries").line == 1
