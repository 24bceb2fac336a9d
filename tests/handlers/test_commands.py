import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter

from handlers import Malformed
from handlers import commands as c
from handlers.markdown import MAX_COMMENT_BYTES


def commands(body):
    return [parsed.command for parsed in c.parse(body)]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("/panel", c.Review()),
        ("/Plan-Review.", c.Review()),
        ("/plan–panel please", c.Review()),
        ("／panel\u3000—lite", c.Review(mode="lite")),
        ("\u00a0/PANEL\u00a0--Ultra –force.", c.Review(mode="ultra", force=True)),
        ("/panel—lite", c.Review(mode="lite")),
        ("/panel ./docs/A.md, /rfc/b.md.", c.Review(paths=("docs/A.md", "rfc/b.md"))),
        ("/panel “docs/my plan.md” `rfc/计划.md`.", c.Review(paths=("docs/my plan.md", "rfc/计划.md"))),
        ('/panel "a.md","b c.md"', c.Review(paths=("a.md", "b c.md"))),
        ("/panel docs\\rfc\\a.md", c.Review(paths=("docs/rfc/a.md",))),
        ("/panel --roles QA, security a.md", c.Review(roles=("qa", "security"), paths=("a.md",))),
        ("/panel --roles=qa —lite", c.Review(roles=("qa",), mode="lite")),
        ("/panel --roles -qa,+data-model", c.Review(roles=("-qa", "+data-model"))),
        ('/panel --roles "qa, –ops"', c.Review(roles=("qa", "-ops"))),
        ("/panel\r\n\r\n# Plan\r\nShip it.", c.Review(text="# Plan\nShip it.")),
        ("/panel —from-task “Add refunds”", c.Draft(text="Add refunds")),
        ("/panel --ultra --from-task\nAdd refunds", c.Draft(text="Add refunds", ultra=True)),
        ("/panel --from-task Add refunds --ultra", c.Draft(text="Add refunds", ultra=True)),
        ("/panel --from-task Add an --ultra flag", c.Draft(text="Add an --ultra flag")),
        ("/challenge", c.Challenge()),
        ("/panel challenge docs/a.md", c.Challenge(path="docs/a.md")),
        ("/challenge --from-task=Add refunds", c.Challenge(text="Add refunds")),
        ("/su-plan Refunds\nfor everyone", c.Consult(text="Refunds\nfor everyone")),
        ("/consult：退款", c.Consult(text="退款")),
        ("/stuck", c.Stuck()),
        ("/stuck --tier Top CI is red", c.Stuck(tier="top", text="CI is red")),
        ("/stuck CI is red —tier=people", c.Stuck(tier="people", text="CI is red")),
        ("/finalize #12.", c.Finalize(pull=12)),
        ("/finalise docs/a.md", c.Finalize(path="docs/a.md")),
        ("/panel decide d1 b.", c.Decide(decision="D1", option="B")),
        ("/panel decide D1: option В — cheaper", c.Decide(decision="D1", option="B", text="cheaper")),
        ("/panel decide D1 a because it's safe", c.Decide(decision="D1", option="A", text="because it's safe")),
        ("/panel decide D2 Other: do both", c.Decide(decision="D2", text="do both")),
        ("/panel dispute f3 It's\nidempotent.", c.Dispute(finding="F3", text="It's\nidempotent.")),
        ("/panel dismiss `F03`: out of scope", c.Dismiss(finding="F3", text="out of scope")),
        ("/panel override: hotfix", c.Override(text="hotfix")),
        ("/panel-feedback f3 Wrong, see above", c.Feedback(subject="F3", rating="wrong", text="see above")),
        ("/panel feedback QA noise.", c.Feedback(subject="qa", rating="noise")),
        ("/panel apply please", c.Apply()),
        ("/panel status?", c.Status()),
        ("/panel cancel", c.Cancel()),
        ("/panel pause until Monday", c.Pause()),
        ("/panel Resume!", c.Resume()),
        ("/panel help", c.Help()),
        ("/stuck --help", c.Help()),
    ],
)
def test_commands_are_read_as_people_type_them(typed, meant):
    assert c.parse(typed) == [(meant, None)]


@pytest.mark.parametrize(
    ("typed", "problem", "usage"),
    [
        ("/panel overide hotfix", "Did you mean `override`?", "/panel override REASON"),
        ("/panel --ulta", "Did you mean `--ultra`?", "--lite"),
        ("/panel is a handy command", "`is` is neither", "[PATH…]"),
        ("/panel --lite --ultra", "not both", "--lite"),
        ("/panel --roles --force", "at least one role", "--roles"),
        ("/panel --roles @all", "not a role's name", "--roles"),
        ("/panel ../other/plan.md", "not a path inside", "PATH"),
        ("/panel https://example.com/plan.md", "not a path inside", "PATH"),
        ("/panel --lite --from-task x", "`--ultra` only", "/panel"),
        ("/panel --from-task", "task is missing", "--from-task TEXT"),
        ("/panel override.", "reason is missing", "REASON"),
        ("/panel dismiss F3", "reason is missing", "REASON"),
        ("/panel dismiss F1, F2 out of scope", "one finding", "F3"),
        ("/panel dispute it is fine", "`F1`", "F3"),
        ("/panel decide D1", "option's letter", "D1"),
        ("/panel decide D1 a queue would do", "start of a sentence", "other"),
        ("/panel-feedback qa great", "`useful`", "ROLE"),
        ("/panel apply D1", "nothing after it", "/panel apply"),
        ("/challenge a.md b.md", "one plan", "/challenge"),
        ("/stuck --tier best", "`standard`", "--tier"),
        ("/consult", "missing", "TEXT"),
    ],
)
def test_a_mistake_is_named_with_the_right_form(typed, problem, usage):
    [mistake] = commands(typed)
    assert problem in mistake.problem
    assert usage in mistake.usage


@pytest.mark.parametrize(
    "body",
    [
        "Try /panel here",
        "> /panel",
        "> She wrote\n/panel override x",
        "```\n/panel\n```",
        "~~~\n/panel",
        "    /panel",
        "`/panel`",
        "`a\n/panel\nb`",
        "- /panel",
        "<!--\n/panel\n-->",
        "a <!--\n/panel\n-->",
        "<div>\n/panel\n</div>",
        "<details>\n\n/panel\n\n</details>",
        "<BLOCKQUOTE>\n\n/panel\n\n</BLOCKQUOTE>",
        "> <!-- </blockquote> -->\n> a\n/panel",
        "![a\n/panel\n](b)",
        "/lgtm",
        "/panels",
        "/panel/index.ts is broken",
        "/panel.js is broken",
        "/ſtuck",
        "@plan-panel thanks",
        "@plan-panel review this planet",
    ],
)
def test_what_only_looks_like_a_command_is_left_alone(body):
    assert c.parse(body) == []


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("@Plan-Panel, please review this plan when you can.", c.Review()),
        ("@plan-panel[bot] review the plan docs/a.md --lite", c.Review(paths=("docs/a.md",), mode="lite")),
        ("@plan-panel plan and verify: refunds", c.Draft(text="refunds")),
        ("@plan-panel Проверь план!", c.Review()),
        ("@plan-panel собери панель", c.Review()),
        ("@plan-panel спланируй и проверь возвраты", c.Draft(text="возвраты")),
        ("@plan-panel请挑战这个计划。", c.Challenge()),
        ("@plan-panel 规划并验证退款", c.Draft(text="退款")),
    ],
)
def test_a_set_phrase_after_a_mention_is_a_command(typed, meant):
    assert c.parse(typed) == [(meant, "plan-panel")]


def test_a_reason_runs_on_to_the_next_command():
    body = "Thanks!\n/panel dismiss F1 see\n```\n/panel\n```\n/panel status"
    assert commands(body) == [c.Dismiss(finding="F1", text="see\n```\n/panel\n```"), c.Status()]


def test_only_the_first_ten_commands_count():
    assert commands("".join(f"/panel override {n}\n" for n in range(12))) == [
        c.Override(text=str(n)) for n in range(10)
    ]


@pytest.mark.parametrize("filler", ["\n/panel", " “a.md", " ", "-", "\n> ", "<a ", "["])
def test_a_comment_at_the_limit_is_read(filler):
    body = "/panel status\n\n/panel a.md"
    body += filler * ((MAX_COMMENT_BYTES - len(body)) // len(filler.encode()))
    assert commands(body)[0] == c.Status()


def test_a_comment_past_the_limit_is_refused():
    with pytest.raises(Malformed, match="262,144 bytes"):
        c.parse("я" * (MAX_COMMENT_BYTES // 2 + 1))


HEADS = ["/panel", "/challenge", "/consult", "/stuck", "/finalize", "/panel-feedback", "@app plan and verify"]
PIECES = [
    *["decide", "dismiss", "dispute", "override", "apply", "draft", "other", "option", "useful", "top"],
    *["--roles", "--from-task", "—lite", "--ultra", "--tier", "F1", "D1", "a.md", "../", "#1"],
    *"aB/\"“”'`,.:=-+<>İıſ٣\x00",
]
words = st.lists(st.sampled_from([*PIECES, " ", "\u00a0"]) | st.text(max_size=3), max_size=8)
lines = st.builds(
    lambda head, gap, rest: f"{head} {gap.join(rest)}", st.sampled_from(HEADS), st.sampled_from([" ", ""]), words
)
COMMAND = TypeAdapter(c.Command)


@given(lines)
def test_a_line_that_starts_with_our_word_always_gets_an_answer_that_survives_the_queue(line):
    found = commands(line)
    assert found
    for command in found:
        assert COMMAND.validate_json(COMMAND.dump_json(command)) == command
        for path in [*getattr(command, "paths", ()), *filter(None, [getattr(command, "path", None)])]:
            assert not {"", ".", ".."} & set(path.split("/"))


@given(st.lists(lines, max_size=4), st.sampled_from(["> ", "    ", "\t"]))
def test_nothing_quoted_or_indented_is_a_command(typed, prefix):
    assert c.parse("\n".join(prefix + line for line in "\n".join(typed).splitlines())) == []


@given(st.lists(lines, max_size=4))
def test_nothing_fenced_is_a_command_and_the_line_after_the_fence_is(typed):
    fence = "~" * 40
    assert commands("\n".join([fence, *typed, fence, "/panel status"])) == [c.Status()]
