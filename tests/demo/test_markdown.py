from datetime import UTC, datetime

import pytest

from app.demo.markdown import as_html, as_text
from app.sandbox.github import SandboxComment


def html(body, suggestion=""):
    return as_html(body, lambda _: None, SandboxComment(7, "author", body, datetime.now(UTC)), suggestion)


@pytest.mark.parametrize(
    ("body", "gone"),
    [
        ("<script>alert(1)</script>", "<script"),
        ('<b onclick="alert(1)" id="gate" style="color:red">x</b>', "="),
        ("[x](javascript:alert(1))", "href"),
        ('<a href="/press/merge">x</a>', "href"),
        ("![x](https://example.com/x.png)", "example.com"),
        ('<form action="/x"><input type="checkbox"><button>x</button></form>', "<input"),
        ("<!-- plan-panel:summary -->\nx", "plan-panel"),
        ("</div></article>x", "</div>"),
        ("<pre lang='\"><svg onload=x>'>x</pre>", "<svg"),
    ],
)
def test_what_github_strips_is_stripped(body, gone):
    assert gone not in html(body)


def test_folds_tables_and_line_breaks_stay_and_open_tags_are_closed():
    shown = html("<details><summary>More</summary>\n\n| a |\n|---|\n| b |\n\none\ntwo")

    assert shown.startswith("<details><summary>More</summary>") and shown.endswith("</details>")
    assert "<td>b</td>" in shown and "one<br>" in shown


def test_a_box_knows_its_line_and_one_in_code_is_no_box():
    shown = html("```\n- [ ] no\n```\n- [ ] A\n- [x] B")

    assert shown.count("<input") == 2
    assert '<label><input type="checkbox" id="box-7-4"> A</label>' in shown
    assert '<label><input type="checkbox" id="box-7-5" checked> B</label>' in shown


def test_a_label_does_not_hold_the_options_under_it():
    assert html("- [ ] A\n  - [ ] B").count("</label><ul>") == 1


def test_only_the_first_suggestion_block_is_replaced():
    shown = html("```suggestion\none\n```\n\nafter\n\n```suggestion\ntwo\n```", "<hr>")

    assert shown == '<hr>\n<p>after</p>\n<pre lang="suggestion"><code>two\n</code></pre>\n'


def test_plain_text_marks_code_and_keeps_its_indents():
    assert as_text("```suggestion\n  if a:\n      b\n```") == "Suggested change:\n| if a:\n|     b"


def test_plain_text_leaves_out_folds_and_small_print():
    body = "**F1** a\\_b\n> quoted\n\n- [ ] A\n\n<details>\n\nfolded\n\n</details>\n\n<sub>small</sub>"

    assert as_text(body) == "F1 a_b\n> quoted\n- [ ] A"
