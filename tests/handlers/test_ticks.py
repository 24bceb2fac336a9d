import pytest
from hypothesis import given
from hypothesis import strategies as st

from handlers.ticks import read_edit
from tests.support.comments import read_reply


def decision(ticked=""):
    options = [f"- [{'x' if letter in ticked else ' '}] **{letter}.** Option {letter}" for letter in "ABCD"]
    return "\n".join(["<!-- plan-panel:D1.0 -->", "### D1: Which store?", "", *options, ""])


def quoted(text):
    return "\n".join(f"> {line}" for line in text.splitlines())


ticks = st.sets(st.sampled_from("ABCD"))


@given(ticks, ticks, st.sampled_from(["\n", "\r\n"]))
def test_an_edit_is_the_difference_that_it_made(before, after, ending):
    change = read_edit(decision(before), decision(after).replace("\n", ending).rstrip())
    assert change == (tuple(sorted(after - before)), tuple(sorted(before - after)), False)


@given(ticks, st.integers(0, len(decision()) - 1), st.text(min_size=1).filter(str.strip))
def test_anything_written_into_the_comment_is_tampering(ticked, at, addition):
    new = decision(ticked)
    assert read_edit(decision(), new[:at] + addition + new[at:]).tampered


def test_a_capital_x_ticks():
    assert read_edit(decision(), decision("B").replace("[x]", "[X]")) == (("B",), (), False)


def test_without_the_old_body_no_tick_is_credited():
    assert read_edit(None, decision("B")) == ((), (), True)


@given(ticks, st.booleans())
def test_a_quote_reply_picks_what_is_ticked_in_it(ticked, with_marker):
    quote = quoted(decision(ticked) if with_marker else decision(ticked).partition("\n")[2])
    assert read_reply(f"{quote}\n\nUnlike D2, this is easy.") == ("D1", tuple(sorted(ticked)))


@pytest.mark.parametrize(
    "body",
    ["B", " b. ", "**B**", "Option B", "В", "Вариант в", "选B。", "- [x] B", "* [X] **B.** Redis", "[х] b - cheaper"],
)
def test_the_ways_to_say_b(body):
    assert read_reply(body) == (None, ("B",))


@pytest.mark.parametrize("body", ["D2 B", "d2: option b.", "For D2:\n- [ ] A\n- [x] B", "- [x] D2 B"])
def test_a_reply_may_name_its_decision(body):
    assert read_reply(body) == ("D2", ("B",))


@pytest.mark.parametrize(
    "body",
    [
        "",
        "B?",
        "k",
        "A good point",
        "Not B",
        "- [ ] B",
        "- [x] A test was added",
        "- [x] a.md is updated",
        "```\n- [x] B\n```",
        "<!--\n- [x] B\n-->",
        "> - [x] B\n\nWhy?",
        "> B",
        "> > - [x] **B.** Redis",
    ],
)
def test_talk_picks_nothing(body):
    assert read_reply(body).letters == ()


@pytest.mark.parametrize("answer", ["C", "- [x] C"])
def test_the_writers_own_answer_beats_a_tick_that_they_quote(answer):
    assert read_reply(f"{quoted(decision('B'))}\n\n{answer}") == ("D1", ("C",))


def test_a_reply_about_two_decisions_names_neither():
    assert read_reply("D1 depends on D2").decision is None
