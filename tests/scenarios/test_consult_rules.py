"""The rules that end a consultation's rounds, and the size of a spec."""

import pytest

from app.commands.consult.answers import MOST_SPEC_ITEMS, OpenQuestion, Slicing
from app.commands.consult.files import files_of
from app.commands.consult.rounds import Round, is_for_people, reason_to_stop
from app.config import RepoConfig
from app.ledger.consultation import Consultation, Slice
from app.llm import InvalidAnswer
from tests.support.consulting import SLICE, question

NEWS, QUIET = Round("answered", changed_draft=True, steady=False), Round("answered", changed_draft=False, steady=True)
UNCLEAR = Round("needs clarification", changed_draft=False, steady=True)
SMALL = {"impact": "low", "reversible": True}


@pytest.mark.parametrize(
    ("rounds", "labels", "stop"),
    [
        ([NEWS], {}, None),
        ([Round("blocked", changed_draft=True, steady=False)], {}, "blocked"),
        ([NEWS], {"decisive": False}, "answered"),
        ([NEWS], {"needs": "human decision"}, "people"),
        ([NEWS], SMALL, "minor"),
        ([NEWS], {"impact": "low"}, None),
        ([QUIET, QUIET], {}, "steady"),
        ([NEWS, QUIET], {}, None),
        ([UNCLEAR, QUIET], {}, None),
        ([QUIET, Round("answered", changed_draft=False, steady=False)], {}, None),
        ([NEWS, NEWS, QUIET], {}, "limit"),
        ([NEWS] * 3, {"impact": "low"}, "limit"),
        ([NEWS] * 4, {}, None),
        ([NEWS] * 5, {}, "limit"),
    ],
)
def test_when_rounds_end(rounds, labels, stop):
    assert reason_to_stop(rounds, [OpenQuestion(**question(**labels))]) == stop


@pytest.mark.parametrize(
    "labels",
    [
        {"impact": "high"},
        {"reversible": False},
        *({"reach": reach} for reach in ("cross-module", "contract", "schema", "process")),
        *({"needs": needs} for needs in ("missing context", "outside facts", "human decision")),
    ],
)
def test_only_a_small_local_reversible_choice_is_frozen(labels):
    assert not is_for_people(OpenQuestion(**question(**SMALL)), [NEWS])
    assert is_for_people(OpenQuestion(**question(**SMALL | labels)), [NEWS])


def test_what_the_consultant_lacked_the_context_for_is_not_frozen():
    assert is_for_people(
        OpenQuestion(**question(**SMALL)), [Round("not enough context", changed_draft=False, steady=False)]
    )


def with_items(count):
    return Slice(**SLICE | {"mode": "explore", "depends_on": [], "steps": ["A\nstep."] * (count - 3)})


@pytest.mark.parametrize("items", [4, MOST_SPEC_ITEMS])
def test_a_spec_has_twenty_to_fifty_lines(items):
    consultation = Consultation(task="", complexity="simple", slices=[with_items(items)])
    [text] = files_of(consultation, RepoConfig()).values()
    assert 20 <= len(text.splitlines()) <= 50


def test_a_longer_spec_is_sent_back():
    with pytest.raises(InvalidAnswer, match="at most 32"):
        Slicing(notes="", lookups=[], code=[], conflicts=[], slices=[with_items(MOST_SPEC_ITEMS + 1)]).check(1)
