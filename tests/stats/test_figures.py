"""Spreads, noisy roles, and names that are hostile."""

from datetime import UTC, datetime

from app.cli.runs.stats_tables import print_summary
from app.stats.facts import Facts, FindingFact
from app.stats.figures import Spread
from app.stats.noisy_roles import noisy_roles
from app.stats.page import render_page
from app.stats.period import Period
from app.stats.summary import PeriodSummary
from bench.month import HOSTILE
from tests.support.pages import Parsed

NOW = datetime(2027, 1, 2, tzinfo=UTC)


def findings(count, role, fate, repository="acme/shop", **fields):
    usual = {"blocker": True, "title": "", "plan": "", "number": 1, "pull_status": "open", "url": "", "closed_at": None}
    return [FindingFact(repository=repository, at=NOW, roles=(role,), fate=fate, **usual | fields)] * count


def test_one_long_wait_moves_the_mean_and_not_the_median():
    assert Spread.of([*range(1, 10), 955, None]) == Spread(count=10, median=5.5, mean=100, p90=9, longest=955)


def test_a_role_is_quieted_only_where_it_is_noisy_and_where_the_line_is_valid():
    facts = [
        *findings(6, "data", "dismissed"),
        *findings(9, "data", "fixed", "acme/bank"),
        *findings(2, "ops", "dismissed"),
        *findings(3, "ops", "withdrawn", "acme/bank"),
        *findings(2, "pci", "dismissed"),
        *findings(2, "pci", "dismissed", "acme/bank"),
        *findings(4, "qa", "dismissed"),
        *findings(4, "qa", "open"),
        *findings(2, "security", "dismissed"),
        *findings(5, "challenger", "dismissed"),
        *findings(5, "privacy filter", "dismissed"),
    ]
    found = [(noisy.role, noisy.repositories, noisy.dismissed, noisy.raised) for noisy in noisy_roles(Facts(facts))]
    assert found == [("data", ["acme/shop"], 6, 6), ("ops", [], 5, 5), ("pci", ["acme/bank", "acme/shop"], 4, 4)]


def test_hostile_names_stay_text_on_the_page_and_in_the_terminal(capsys):
    def summary_of(names):
        facts = []
        for name in names:
            facts += findings(1, name, "fixed", name, title=name, plan=name, url="javascript:alert(1)")
            facts += findings(3, "pci", "dismissed", name)
        return PeriodSummary(Facts(facts), Period(), NOW)

    hostile = summary_of(HOSTILE)
    page = Parsed(render_page(hostile))
    assert page.tags == Parsed(render_page(summary_of("abcde"))).tags
    assert page.links == []
    assert all(name in page.text for name in HOSTILE[:3])
    for by in ("repo", "role"):
        print_summary(hostile, by)
    printed = capsys.readouterr().out
    assert "gnp.exe [bold red]" in printed
    assert not {"\x1b", "\u202e"} & {*printed, *page.text}
