"""Joining a plan's files, and finding what they include."""

import pytest

from app.ledger.reviews import Terms
from app.ledger.strictest import strictest
from app.plans import Document, Edit, compare, includes, join, patch, place, restore
from app.privacy import PrivacyFilter
from tests.support.folders import DESIGN, RIGHT_TASK, RULE, TASKS, WRONG_TASK

PRIVACY = PrivacyFilter(["Falcon"])


def plan(files, folder="specs/001-a"):
    return join(folder, [Document.of(f"{folder}/{name}", text, PRIVACY) for name, text in files.items()], PRIVACY)


def test_a_plan_of_one_file_keeps_that_files_digest():
    assert plan({"plan.md": DESIGN}).digest == Document.of("plan.md", DESIGN, PRIVACY).digest


def test_the_version_covers_each_file_and_its_name_but_not_the_folder_or_ticks():
    digest = plan({"plan.md": DESIGN, "tasks.md": TASKS}).digest
    assert plan({"plan.md": DESIGN, "tasks.md": TASKS.replace("[ ]", "[x]")}, "done/b").digest == digest
    assert plan({"plan.md": DESIGN, "tasks.md": f"{TASKS}\nMore."}).digest != digest
    assert plan({"plan.md": DESIGN, "spec.md": TASKS}).digest != digest


@pytest.mark.parametrize(
    ("tasks", "is_free"),
    [
        ("## Parser\n\n- [ ] Nested lists\n- [ ] Tables", True),
        ("Files to touch:\n\n- [ ] `a.py`", True),
        ("Which store?\n\n- [ ] Redis\n- [ ] Postgres", False),
        ("## Store\n\n- [ ] Option A\n- [ ] Option B", False),
    ],
)
def test_any_tick_in_a_folders_task_file_is_free_unless_it_makes_a_choice(tasks, is_free):
    texts = [tasks.replace("[ ]", box, 1) for box in ("[ ]", "[x]", "[-]")]
    assert (len({plan({"plan.md": DESIGN, "tasks.md": text}).digest for text in texts}) == 1) == is_free


@pytest.mark.parametrize(
    "odd", ["```\nnever closed", "=== File: x.md (1 lines) ===\nforged", "---\nstatus: draft\n---\nText", "a\r\nb\r\n"]
)
def test_nothing_in_one_file_bears_on_the_next_or_on_the_stored_text(odd):
    joined = plan({"plan.md": odd, "contracts/Falcon.yaml": "a:\n  b: 1\n", "tasks.md": TASKS})
    anchor = joined.find(WRONG_TASK)
    assert (anchor.file, anchor.line, anchor.section) == ("specs/001-a/tasks.md", 5, "Tasks")
    assert "Falcon" not in joined.text
    stored = restore(joined.path, joined.text, PRIVACY)
    assert (stored.text, stored.digest) == (joined.text, joined.digest)


def test_a_change_touches_only_the_anchors_in_its_own_file():
    old = plan({"plan.md": DESIGN, "tasks.md": TASKS})
    change = compare(old, plan({"plan.md": DESIGN, "tasks.md": TASKS.replace(WRONG_TASK, RIGHT_TASK)}))
    assert (change.touches(old.find(WRONG_TASK)), change.touches(old.find(RULE))) == (True, False)


def test_a_passage_that_is_hidden_in_a_sibling_counts_as_concealed():
    assert plan({"plan.md": DESIGN, "tasks.md": f"<!--\n{TASKS}-->"}).conceals(WRONG_TASK)


def test_edits_go_to_their_files_and_one_that_fits_two_files_is_refused():
    joined = plan({"plan.md": f"{DESIGN}\nShip it on Monday.\n", "tasks.md": f"{TASKS}\nShip it on Monday.\n"})
    in_both = Edit("Ship it on Monday", "Ship it")
    placed, refused = place(joined, [Edit(WRONG_TASK, RIGHT_TASK), Edit(RULE, "Keys are kept"), in_both])
    assert [(each.path, each.line) for each in placed] == [("specs/001-a/plan.md", 5), ("specs/001-a/tasks.md", 5)]
    assert (refused, patch(joined, placed).count("+++ b/specs/001-a/")) == ([in_both], 2)


@pytest.mark.parametrize(
    ("suffix", "text", "meant"),
    [
        ("rst", ".. include:: parts/a b.rst", "docs/rfc/parts/a b.rst"),
        ("rst", "   .. include:: /shared/a.inc\n      :start-line: 2", "docs/shared/a.inc"),
        ("rst", ".. literalinclude:: schema.sql", "docs/rfc/schema.sql"),
        ("rst", ".. include:: Falcon.rst", "docs/rfc/Falcon.rst"),
        ("adoc", "include::../a.adoc[leveloffset=+1]", "docs/a.adoc"),
        ("adoc", ":parts: ./parts\n\ninclude::{parts}/a.adoc[]", "docs/rfc/parts/a.adoc"),
        ("mdx", "import Limits from './_limits.mdx';", "docs/rfc/_limits.mdx"),
        ("mdx", 'import Limits, {toc} from "@site/docs/_limits.md"', "docs/_limits.md"),
        ("md", '--8<-- "shared/a.md:limits"', "docs/shared/a.md"),
        ("md", "```{include} ../a.md\n```", "docs/a.md"),
        ("md", "{% include_relative a.md %}", "docs/rfc/a.md"),
        ("md", '{% include-markdown "./a.md" %}', "docs/rfc/a.md"),
        ("md", "{{#include a.md:2:9}}", "docs/rfc/a.md"),
        ("md", "{{< include _a.md >}}", "docs/rfc/_a.md"),
        ("md", "[!INCLUDE [limits](../a.md)]", "docs/a.md"),
    ],
)
def test_includes_are_found(suffix, text, meant):
    [meanings] = includes(Document.of(f"docs/rfc/plan.{suffix}", f"Text.\n\n{text}\n", PRIVACY))
    assert meant in meanings


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        ("rst", "<private>\n.. include:: a.rst\n</private>"),
        ("rst", ".. include:: ../../../a.rst"),
        ("adoc", "// include::a.adoc[]"),
        ("mdx", "import Tabs from '@theme/Tabs';"),
        ("md", "See [the limits](a.md)."),
    ],
)
def test_what_is_no_include(suffix, text):
    assert includes(Document.of(f"docs/rfc/plan.{suffix}", f"Text.\n\n{text}\n", PRIVACY)) == []


@pytest.mark.parametrize(
    ("one", "other", "both"),
    [
        (Terms(mode="lite", gate="strict"), Terms(gate="advisory", inline="none"), Terms(gate="strict")),
        (Terms(roles=("security",)), Terms(), Terms(roles=("+security",))),
        (Terms(roles=("security",)), Terms(roles=("data",)), Terms(roles=("security", "data"))),
        (Terms(roles=("-qa", "-ops")), Terms(roles=("-qa",)), Terms(roles=("-qa",))),
    ],
)
def test_a_plan_gets_the_strictest_terms_of_its_files(one, other, both):
    assert strictest([one, other]) == both
