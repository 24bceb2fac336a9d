import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter

from handlers import commands as c
from handlers.markdown import MAX_COMMENT_BYTES
from handlers.parsing import parse
from handlers.values import Malformed


def commands(body):
    return [parsed.command for parsed in parse(body)]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("/panel", c.ReviewCommand()),
        ("/Plan-Review.", c.ReviewCommand()),
        ("/plan–panel please", c.ReviewCommand()),
        ("／panel\u3000—lite", c.ReviewCommand(mode="lite")),
        ("\u00a0/PANEL\u00a0--Ultra –force.", c.ReviewCommand(mode="ultra", force=True)),
        ("/panel—lite", c.ReviewCommand(mode="lite")),
        ("/panel ./docs/A.md, /rfc/b.md.", c.ReviewCommand(paths=("docs/A.md", "rfc/b.md"))),
        ("/panel “docs/my plan.md” `rfc/计划.md`.", c.ReviewCommand(paths=("docs/my plan.md", "rfc/计划.md"))),
        ('/panel "a.md","b c.md"', c.ReviewCommand(paths=("a.md", "b c.md"))),
        ("/panel docs\\rfc\\a.md", c.ReviewCommand(paths=("docs/rfc/a.md",))),
        ("/panel --roles QA, security a.md", c.ReviewCommand(roles=("qa", "security"), paths=("a.md",))),
        ("/panel --roles=qa —lite", c.ReviewCommand(roles=("qa",), mode="lite")),
        ("/panel --roles -qa,+data-model", c.ReviewCommand(roles=("-qa", "+data-model"))),
        ('/panel --roles "qa, –ops"', c.ReviewCommand(roles=("qa", "-ops"))),
        ("/panel\r\n\r\n# Plan\r\nShip it.", c.ReviewCommand(text="# Plan\nShip it.")),
        ("/panel —from-task “Add refunds”", c.DraftCommand(text="Add refunds")),
        ("/panel --ultra --from-task\nAdd refunds", c.DraftCommand(text="Add refunds", ultra=True)),
        ("/panel --from-task Add refunds --ultra", c.DraftCommand(text="Add refunds", ultra=True)),
        ("/panel --from-task Add an --ultra flag", c.DraftCommand(text="Add an --ultra flag")),
        ("/challenge", c.ChallengeCommand()),
        ("/panel challenge docs/a.md", c.ChallengeCommand(path="docs/a.md")),
        ("/challenge --from-task=Add refunds", c.ChallengeCommand(text="Add refunds")),
        ("/su-plan Refunds\nfor everyone", c.ConsultCommand(text="Refunds\nfor everyone")),
        ("/consult：退款", c.ConsultCommand(text="退款")),
        ("/stuck", c.StuckCommand()),
        ("/stuck --tier Top CI is red", c.StuckCommand(tier="top", text="CI is red")),
        ("/stuck CI is red —tier=people", c.StuckCommand(tier="people", text="CI is red")),
        ("/finalize #12.", c.FinalizeCommand(pull=12)),
        ("/finalise docs/a.md", c.FinalizeCommand(path="docs/a.md")),
        ("/panel decide d1 b.", c.DecideCommand(decision="D1", option="B")),
        ("/panel decide D1: option В — cheaper", c.DecideCommand(decision="D1", option="B", text="cheaper")),
        ("/panel decide D1 a because it's safe", c.DecideCommand(decision="D1", option="A", text="because it's safe")),
        ("/panel decide D2 Other: do both", c.DecideCommand(decision="D2", text="do both")),
        ("/panel dispute f3 It's\nidempotent.", c.DisputeCommand(finding="F3", text="It's\nidempotent.")),
        ("/panel dismiss `F03`: out of scope", c.DismissCommand(finding="F3", text="out of scope")),
        ("/panel override: hotfix", c.OverrideCommand(text="hotfix")),
        ("/panel-feedback f3 Wrong, see above", c.FeedbackCommand(subject="F3", rating="wrong", text="see above")),
        ("/panel feedback QA noise.", c.FeedbackCommand(subject="qa", rating="noise")),
        ("/panel apply please", c.ApplyCommand()),
        ("/panel status?", c.StatusCommand()),
        ("/panel cancel", c.CancelCommand()),
        ("/panel pause until Monday", c.PauseCommand()),
        ("/panel Resume!", c.ResumeCommand()),
        ("/panel help", c.HelpCommand()),
        ("/stuck --help", c.HelpCommand()),
    ],
)
def test_commands_are_read_as_people_type_them(typed, meant):
    assert parse(typed) == [(meant, None)]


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
        ("/panel dismiss F1, F2 out of scope", "one finding", "F1"),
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
    assert parse(body) == []


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("@Plan-Panel, please review this plan when you can.", c.ReviewCommand()),
        ("@plan-panel[bot] review the plan docs/a.md --lite", c.ReviewCommand(paths=("docs/a.md",), mode="lite")),
        ("@plan-panel plan and verify: refunds", c.DraftCommand(text="refunds")),
        ("@plan-panel Проверь план!", c.ReviewCommand()),
        ("@plan-panel собери панель", c.ReviewCommand()),
        ("@plan-panel спланируй и проверь возвраты", c.DraftCommand(text="возвраты")),
        ("@plan-panel请挑战这个计划。", c.ChallengeCommand()),
        ("@plan-panel 规划并验证退款", c.DraftCommand(text="退款")),
    ],
)
def test_a_set_phrase_after_a_mention_is_a_command(typed, meant):
    assert parse(typed) == [(meant, "plan-panel")]


def test_a_reason_runs_on_to_the_next_command():
    body = "Thanks!\n/panel dismiss F1 see\n```\n/panel\n```\n/panel status"
    assert commands(body) == [c.DismissCommand(finding="F1", text="see\n```\n/panel\n```"), c.StatusCommand()]


def test_only_the_first_ten_commands_count():
    assert commands("".join(f"/panel override {n}\n" for n in range(12))) == [
        c.OverrideCommand(text=str(n)) for n in range(10)
    ]


@pytest.mark.parametrize("filler", ["\n/panel", " “a.md", " ", "-", "\n> ", "<a ", "["])
def test_a_comment_at_the_limit_is_read(filler):
    body = "/panel status\n\n/panel a.md"
    body += filler * ((MAX_COMMENT_BYTES - len(body)) // len(filler.encode()))
    assert commands(body)[0] == c.StatusCommand()


def test_a_comment_past_the_limit_is_refused():
    with pytest.raises(Malformed, match="262,144 bytes"):
        parse("я" * (MAX_COMMENT_BYTES // 2 + 1))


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
    assert parse("\n".join(prefix + line for line in "\n".join(typed).splitlines())) == []


@given(st.lists(lines, max_size=4))
def test_nothing_fenced_is_a_command_and_the_line_after_the_fence_is(typed):
    fence = "~" * 40
    assert commands("\n".join([fence, *typed, fence, "/panel status"])) == [c.StatusCommand()]
