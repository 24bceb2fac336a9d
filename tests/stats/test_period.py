"""Dates as people type them."""

from datetime import UTC, datetime

import pytest

from app.local.terminal import BadInput
from app.stats.period import read_period

NOW = datetime(2027, 3, 31, 15, 30, tzinfo=UTC)  # a Wednesday
SPANS = {
    ("2027-03-01 15:30", "2027-03-01 15:30"): [
        "30d",
        " 30D ",
        "30 days",
        "30 days ago",
        "last 30 days",
        "-30d",
        "P30D",
    ],
    ("2027-03-17 15:30", "2027-03-17 15:30"): ["2w", "2 weeks ago", "2.weeks.ago", "336h"],
    ("2027-02-28 15:30", "2027-02-28 15:30"): ["1mo", "a month ago", "the past month"],
    ("2027-03-30", "2027-03-31"): ["yesterday", "Tuesday", "last tue"],
    ("2027-03-24", "2027-03-25"): ["last Wednesday"],
    ("2027-01-01", "2027-04-01"): ["this quarter", "Q1", "QTD"],
    ("2027-01-01", "2028-01-01"): ["ytd"],
    ("2026-07-01", "2027-01-01"): ["H2 2026", "2026-H2"],
    ("2027-03-22", "2027-03-29"): ["last week", "2027-W12"],
    ("2027-02-01", "2027-03-01"): ["last month", "last-month", "2027-02", "2/2027", "Feb 2027", "february"],
    ("2026-12-01", "2027-01-01"): ["December"],
    ("2026-09-01", "2026-10-01"): ["Sept. 2026"],
    ("2026-01-01", "2027-01-01"): ["2026", "last year"],
    ("2026-10-01", "2027-01-01"): ["2026-Q4", "Q4 2026", "Q4", "last quarter"],
    ("2027-01-31", "2027-02-01"): [
        *("2027-01-31", "2027/1/31", "20270131", "31/01/2027", "1/31/2027", "31.1.2027", "31-Jan-2027"),
        *("31 January 2027", "Jan 31, 2027", "31st of January", "January 31st"),
    ],
    ("2027-02-01", "2027-02-02"): ["01.02.2027"],
    ("2027-01-31 09:00", "2027-01-31 09:00"): [
        *("2027-01-31 09:00", "2027-01-31T10:00+01:00", "2027-01-31 09:00 UTC", "@1801386000"),
        *("Sun Jan 31 09:00:00 UTC 2027", "Sun Jan 31 10:00:00 2027 +0100", "Sun, 31 Jan 2027 09:00:00 GMT"),
    ],
}


@pytest.mark.parametrize(("typed", "span"), [(typed, span) for span, ways in SPANS.items() for typed in ways])
def test_since_takes_the_start_and_until_the_end(typed, span):
    found = read_period(typed, None, "UTC", NOW).since, read_period(None, typed, "UTC", NOW).until
    assert found == tuple(datetime.fromisoformat(end).replace(tzinfo=UTC) for end in span)


def test_a_day_is_the_time_zones_own_when_its_clocks_change():
    period = read_period("2027-03-28", "2027-03-28", "europe/berlin", NOW)
    assert period.since == datetime(2027, 3, 27, 23, tzinfo=UTC)
    assert period.until == datetime(2027, 3, 28, 22, tzinfo=UTC)
    assert (period.holds(period.since), period.holds(period.until)) == (True, False)


@pytest.mark.parametrize(
    ("since", "until", "zone", "message"),
    [
        ("01/02/2027", None, "UTC", "could be 2027-01-02 or 2027-02-01"),
        ("13/01/27", None, "UTC", "the year could be at either end"),
        ("3m", None, "UTC", "Write 3mo"),
        ("Sun Jan 31 09:00:00 IST 2027", None, "UTC", "is not a date"),
        ("2026-H3", None, "UTC", "is not a date"),
        ("30", None, "UTC", "is not a date"),
        ("", None, "UTC", "is not a date"),
        ("999999y", None, "UTC", "is not a date"),
        (None, "2027-02-30", "UTC", '--until: "2027-02-30" is not a date'),
        ("7d", "30d", "UTC", "is not before"),
        (None, None, "../Mars", "no time zone is called"),
    ],
)
def test_what_is_unclear_is_refused_with_its_cause(since, until, zone, message):
    with pytest.raises(BadInput, match=message):
        read_period(since, until, zone, NOW)


@pytest.mark.parametrize(("zone", "start"), [("+02:00", "22:00"), ("UTC+5:30", "18:30"), ("GMT+1", "23:00")])
def test_a_time_zone_may_be_an_offset(zone, start):
    assert read_period("2027-03-02", None, zone, NOW).since == datetime.fromisoformat(f"2027-03-01 {start}Z")
