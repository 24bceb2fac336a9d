"""Mentions, near misses, ids left to a thread, several choices on a line, and small talk."""

import pytest

from handlers import commands as c
from handlers.mail import own_words
from handlers.markdown import MAX_COMMENT_BYTES
from handlers.mentions import mentions_in
from handlers.parsing import commands_in, parse
from handlers.small_talk import is_small_talk
from tests.support.mail import mailed


def in_thread(body):
    return [each.command for each in commands_in(own_words(body), in_thread=True)]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("review", c.ReviewCommand()),
        ("could you please re-review this?", c.ReviewCommand()),
        ("Review again --lite", c.ReviewCommand(mode="lite")),
        ("review plan.md", c.ReviewCommand(paths=("plan.md",))),
        ("/panel --force", c.ReviewCommand(force=True)),
        ("help!", c.HelpCommand()),
        ("status?", c.StatusCommand()),
        ("cancel", c.CancelCommand()),
        ("dismiss F2 Out of scope", c.DismissCommand(finding="F2", text="Out of scope")),
        ("reopen F2", c.ReopenCommand(finding="F2")),
    ],
)
def test_h5_a_command_may_follow_a_mention(typed, meant):
    assert parse(f"@Acme-Panel {typed}") == [(meant, "acme-panel")]


@pytest.mark.parametrize(
    "typed", ["help me see why", "review the retries: are they safe?", "status of F1?", "dismiss this", "reviewed it"]
)
def test_a_sentence_after_a_mention_is_no_command(typed):
    assert parse(f"@plan-panel {typed}") == []


@pytest.mark.parametrize(
    ("typed", "usage"),
    [
        ("/pannel help", "/panel help"),
        ("/panle dismiss F1 no", "/panel dismiss"),
        ("/PANL", "/panel ["),
        ("/chalenge", "/challenge"),
        ("/chalange a.md", "/challenge"),
        ("/finlize", "/finalize"),
        ("/stuk", "/stuck"),
        ("/conslut refunds", "/consult"),
        ("/planpanel", "/panel ["),
        ("/plan_review", "/panel ["),
        ("/panel-help", "/panel help"),
        ("/dismiss F1 Out of scope", "/panel dismiss"),
        ("/decide D1 B", "/panel decide"),
    ],
)
def test_h5_a_near_miss_gets_the_right_command(typed, usage):
    [(mistake, _)] = parse(typed)
    assert mistake.usage.startswith(usage)


@pytest.mark.parametrize(
    "word",
    "plan cancel label channel change changelog review help stack consul plan-preview final override dismiss".split(),  # noqa: SIM905
)
def test_h5_other_bots_words_are_left_alone(word):
    assert parse(f"/{word}") == parse(f"/{word} this one") == []


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("/panel dismiss Out of scope", c.DismissCommand(finding="", text="Out of scope")),
        ("/panel dismiss: 3 retries are enough", c.DismissCommand(finding="", text="3 retries are enough")),
        ('/panel dismiss "is by design"', c.DismissCommand(finding="", text="is by design")),
        ("/panel dismiss duplicate of F2", c.DismissCommand(finding="", text="duplicate of F2")),
        ("/panel dismiss finding F2 Known", c.DismissCommand(finding="F2", text="Known")),
        ("/panel dispute It is locked", c.DisputeCommand(finding="", text="It is locked")),
        ("/panel reopen", c.ReopenCommand(finding="")),
        ("/panel decide B cheaper", c.DecideCommand(decision="", option="B", text="cheaper")),
        ("/panel decide other Do both", c.DecideCommand(decision="", text="Do both")),
        ("/panel-feedback noise", c.FeedbackCommand(subject="", rating="noise")),
    ],
)
def test_h6_a_thread_may_supply_the_id(typed, meant):
    assert in_thread(typed) == [meant]


@pytest.mark.parametrize(
    "rest",
    [
        "",
        "this",
        "all",
        "#2 Known",
        "for F2 Known",
        "F 2 Known",
        "D1 Known",
        "F1-F3 Known",
        "would be wrong here",
        "why not?",
        "no, fix it",
    ],
)
def test_h6_a_doubtful_dismissal_in_a_thread_is_none(rest):
    assert [each.name for each in in_thread(f"/panel dismiss {rest}")] == ["mistake"]


@pytest.mark.parametrize(
    ("typed", "choices"),
    [
        ("D1 B, D2 A", ["D1 B ", "D2 A "]),
        ("d1 b; d2 a.", ["D1 B ", "D2 A "]),
        ("D1 B D2 A and D3 C", ["D1 B ", "D2 A ", "D3 C "]),
        ("D1 B because it is cheap, D2: A safer", ["D1 B because it is cheap", "D2 A safer"]),
        ("D1 B, D2 other Do both", ["D1 B ", "D2 None Do both"]),
        ("D1 B because D2 A needs it", ["D1 B because D2 A needs it"]),
        ('D1 B "cheap, D2 A too"', ["D1 B cheap, D2 A too"]),
    ],
)
def test_one_line_may_make_several_decisions(typed, choices):
    commands = [each.command for each in parse(f"/panel decide {typed}")]
    assert [f"{each.decision} {each.option} {each.text}" for each in commands] == choices


@pytest.mark.parametrize(
    "typed", ["D1 B, D2 A?", "D1 B, D1 A", "D1 B, D2", "D1 B, D2 A is what Sam would type", "D1 B or D2 A"]
)
def test_a_doubt_about_one_choice_holds_for_its_line(typed):
    assert [each.command.name for each in parse(f"/panel decide {typed}")] == ["mistake"]


@pytest.mark.parametrize(
    "body",
    ["@Plan-Panel why?", "Why, @plan-panel.", "(**@plan-panel[bot]**)", "请问@plan-panel为什么", "`@a` @plan-panel"],
)
def test_a_mention_counts_anywhere_in_prose(body):
    assert mentions_in(own_words(body)) == ("plan-panel",)


@pytest.mark.parametrize(
    "body",
    [
        "> @plan-panel why?",
        "> She asked\n@plan-panel why?",
        "`@plan-panel`",
        "```\n@plan-panel\n```",
        "    @plan-panel",
        "<!-- @plan-panel -->",
        "ops@plan-panel.io",
        "https://example.com/@plan-panel",
        "@plan-panel/maintainers",
        mailed("Fine by me.", "@plan-panel why?"),
    ],
)
def test_what_only_looks_like_a_mention_is_none(body):
    assert mentions_in(own_words(body)) == ()


@pytest.mark.parametrize("filler", [" @a", "<!-- ", ", D1 B", " please", '"'])
def test_a_comment_at_the_limit_is_read(filler):
    body = "@plan-panel /panel decide D1 B"
    own = own_words(body + filler * ((MAX_COMMENT_BYTES - len(body)) // len(filler)))
    assert (mentions_in(own)[0], commands_in(own)[0].mention) == ("plan-panel", "plan-panel")


@pytest.mark.parametrize(
    "text",
    [
        "Thanks!",
        "👍",
        ":+1:",
        "+1",
        "Good catch, fixed in 3f2a9c1",
        "Спасибо, исправил",
        "> Why?\n\ndone",
        "好的，谢谢",
    ],
)
def test_h3_small_talk_needs_no_model(text):
    assert is_small_talk(text)


@pytest.mark.parametrize("text", ["why", "?", "fixed?", "No", "Thanks, but it is locked", "fix it", "Почему", "为什么"])
def test_anything_else_is_listened_to(text):
    assert not is_small_talk(text)
