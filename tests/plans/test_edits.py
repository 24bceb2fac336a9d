import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.plans import Document, Edit, patch, place, revise
from app.privacy import PrivacyFilter

ADDRESS = "dana@" + "shop.io"
PLAN = f"""\
# Café refunds
Ask {ADDRESS} about limits.
Retries use a **fresh key** and stop after 5 tries.

Keep the log. <!-- hidden note -->
Then wait. Then wait.
The end is here."""


def read(data, path="plan.md"):
    return Document.read(path, data, PrivacyFilter())


def git_apply(folder, plan, placed, *options):
    file = folder / plan.path
    file.write_bytes(revise(plan, []))
    subprocess.run(["git", "apply", *options], input=patch(plan, placed).encode(), cwd=folder, check=True)
    return file.read_bytes()


def test_two_edits_on_one_line_share_one_suggestion():
    edits = [Edit("use a fresh key", "reuse the key"), Edit("5 tries", "3 tries")]

    placed, refused = place(read(PLAN.encode()), edits)

    assert refused == []
    assert [item.edit for item in placed] == edits
    assert {(item.line, item.end_line, item.new_lines) for item in placed} == {
        (3, 3, "Retries reuse the key and stop after 3 tries.")
    }


@pytest.mark.parametrize(
    "edit",
    [
        Edit("not in the plan", "x"),
        Edit("Then wait", "x"),
        Edit("after 5 tries", "overlaps"),
        Edit("The end", "Ask [withheld-email-3f9a]"),
        Edit("about limits", "x"),
        Edit("Keep the log", "x"),
        Edit("use a fresh", "leaves bold open"),
        Edit("The end", "終"),
    ],
)
def test_an_unsafe_edit_is_refused(edit):
    placed, refused = place(read(PLAN.encode("cp1252")), [Edit("5 tries", "3 tries"), edit])

    assert (len(placed), refused) == (1, [edit])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_revised_file_keeps_its_encoding_endings_and_hidden_text(encoding):
    text = PLAN.replace("\n", "\r\n", 3)
    plan = read(text.encode(encoding))

    placed, _ = place(plan, [Edit("Café refunds", "Café\nrefunds"), Edit("is here", "is near")])

    assert revise(plan, placed) == text.replace("Café ", "Café\r\n").replace("is here", "is near").encode(encoding)


@pytest.mark.parametrize("path", ["plan.md", "my 计划.md", 'a"b.md'])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_git_takes_the_patch_and_it_shows_nothing_hidden(tmp_path, path, newline):
    plan = read(PLAN.replace("\n", newline).encode(), path)
    placed, _ = place(plan, [Edit("5 tries.", "3 tries.\nThen alert."), Edit("is here", "is near")])

    assert git_apply(tmp_path, plan, placed) == revise(plan, placed)
    assert ADDRESS not in patch(plan, placed)
    assert "hidden" not in patch(plan, placed)


@given(
    st.lists(st.tuples(st.sampled_from([" ", "\n", "\r\n", "\n\n", "\n<!-- hidden -->\n"]), st.booleans()), min_size=1),
    st.sampled_from(["new", "new words", ""]),
)
def test_any_edits_change_their_own_words_and_no_others(tmp_path_factory, layout, replacement):
    def text(edited):
        return "".join(
            f"a {replacement if edited and chosen else f'word{number}'} z{gap}"
            for number, (gap, chosen) in enumerate(layout)
        )

    plan = read(text(edited=False).encode())
    edits = [Edit(f"word{number}", replacement) for number, (_, chosen) in enumerate(layout) if chosen]

    placed, refused = place(plan, edits)

    assert refused == []
    assert revise(plan, placed) == text(edited=True).encode()
    assert "hidden" not in patch(plan, placed)
    if placed:
        assert git_apply(tmp_path_factory.mktemp("repo"), plan, placed, "--unidiff-zero") == revise(plan, placed)
