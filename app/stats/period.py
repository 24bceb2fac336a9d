"""The period that is counted, read from dates as people type them."""

import calendar
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from typing import Literal
from zoneinfo import ZoneInfo, available_timezones

from app.local.terminal import BadInput

Unit = Literal["day", "week", "month"]
Span = tuple[datetime, datetime]

EXAMPLES = "Write it like 30d, 6w, 2027-01-31, 31 Jan 2027, 2027-01 or last month."
AGO = re.compile(r"(?:(?:last|past) |-|p(?=\d))?(\d{1,6}|an?|one) ?([a-z]+)(?: ago)?")
HOURS = {"h": 1, "hr": 1, "hour": 1, "d": 24, "day": 24, "w": 168, "wk": 168, "week": 168}
MONTHS = {"mo": 1, "mon": 1, "month": 1, "y": 12, "yr": 12, "year": 12}
WEEKDAYS = {name.lower(): day for names in (calendar.day_name, calendar.day_abbr) for day, name in enumerate(names)}
NUMERIC = re.compile(r"(\d{1,2})([./-])(\d{1,2})\2(\d{4}|\d{2})")
DAY_FORMATS = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
MONTH_FORMATS = ("%Y %m", "%m %Y", "%b %Y", "%B %Y")
PRINTED_FORMATS = ("%a %b %d %H:%M:%S %z %Y", "%a %b %d %H:%M:%S %Y %z", "%a, %d %b %Y %H:%M:%S %z")
OFFSET = re.compile(r"(?:utc|gmt)?([+-])(1[0-4]|0?\d)(?::?([0-5]\d))?")
YEARS_TO_A_LEAP_DAY = 8


@dataclass(frozen=True)
class Period:
    """From `since` up to, but not including, `until`. Either end may be open."""

    since: datetime | None = None
    until: datetime | None = None
    zone: tzinfo = UTC

    def holds(self, moment: datetime) -> bool:
        return (self.since is None or self.since <= moment) and (self.until is None or moment < self.until)

    def day_of(self, moment: datetime) -> date:
        return moment.astimezone(self.zone).date()


def read_period(since: str | None, until: str | None, zone_name: str, now: datetime) -> Period:
    """A day, a week or a month at either end is included whole."""
    zone = _zone(zone_name)
    now = now.astimezone(zone)
    start = None if since is None else _span("--since", since, now)[0]
    end = None if until is None else _span("--until", until, now)[1]
    if start and end and start >= end:
        raise BadInput(f"--since {since} is not before --until {until}.")
    return Period(start, end, zone)


def start_of(unit: Unit, day: date) -> date:
    """Weeks start on Monday."""
    if unit == "month":
        return day.replace(day=1)
    return day - timedelta(days=day.weekday()) if unit == "week" else day


def after(unit: Unit, start: date) -> date:
    return _add_months(start, 1) if unit == "month" else start + timedelta(days=7 if unit == "week" else 1)


def _zone(name: str) -> tzinfo:
    wanted = name.strip().lower().replace(" ", "_")
    if wanted in ("utc", "z"):
        return UTC
    if found := OFFSET.fullmatch(wanted):
        offset = timedelta(hours=int(found[2]), minutes=int(found[3] or 0))
        return timezone(offset if found[1] == "+" else -offset)
    for known in available_timezones():
        if known.lower() == wanted:
            return ZoneInfo(known)
    raise BadInput(f"--timezone: no time zone is called {name}. Write it like Europe/Berlin or America/New_York.")


def _span(option: str, typed: str, now: datetime) -> Span:
    text = " ".join(typed.lower().split())
    try:
        span = _relative(text, now) or _named(text, now) or _calendar(text, now) or _timestamp(text, now)
        # In UTC, so that a date at the edge of the calendar fails here.
        if span:
            return span[0].astimezone(UTC), span[1].astimezone(UTC)
    except BadInput as ambiguity:
        raise BadInput(f"{option} {typed}: {ambiguity}") from None
    except (ValueError, OverflowError):
        pass
    raise BadInput(f'{option}: "{typed}" is not a date. {EXAMPLES}')


def _relative(text: str, now: datetime) -> Span | None:
    words = re.sub(r"\.(?=[a-z])", " ", text)  # git takes 2.weeks.ago
    found = AGO.fullmatch(re.sub(r"^past (?=[a-z]+$)", "one ", words.removeprefix("the ")))
    if not found:
        return None
    count = int(found[1]) if found[1].isdigit() else 1
    unit = found[2].removesuffix("s")
    if unit == "m":
        raise BadInput(f"m could be minutes or months. Write {count}mo for months.")
    if unit in HOURS:
        moment = now.astimezone(UTC) - timedelta(hours=count * HOURS[unit])
    elif unit in MONTHS:
        moment = datetime.combine(_add_months(now.date(), -count * MONTHS[unit]), now.timetz())
    else:
        return None
    return moment, moment


def _named(text: str, now: datetime) -> Span | None:
    today = now.date()
    year = today.replace(month=1, day=1)
    match text.replace("-", " ").split():
        case ["now"]:
            return now, now
        case ["today"]:
            return _whole("day", today, now)
        case ["yesterday"]:
            return _whole("day", today - timedelta(days=1), now)
        case ["this" | "last" as which, "week" | "month" as name]:
            unit: Unit = "week" if name == "week" else "month"
            return _whole(unit, today if which == "this" else start_of(unit, today) - timedelta(days=1), now)
        case ["ytd" | "qtd" | "mtd" as name]:
            return _named({"ytd": "this year", "qtd": "this quarter", "mtd": "this month"}[name], now)
        case ["this" | "last" as which, "year"]:
            return _months(year if which == "this" else _add_months(year, -12), 12, now)
        case ["this" | "last" as which, "quarter"]:
            quarter = _add_months(year, (today.month - 1) // 3 * 3)
            return _months(quarter if which == "this" else _add_months(quarter, -3), 3, now)
        case ["q1" | "q2" | "q3" | "q4" as name]:
            quarter = _add_months(year, int(name[1]) * 3 - 3)
            return _months(quarter if quarter <= today else _add_months(quarter, -12), 3, now)
        case [name] if name in WEEKDAYS:
            return _whole("day", _latest(name, today), now)
        case ["last", name] if name in WEEKDAYS:
            return _whole("day", _latest(name, today - timedelta(days=1)), now)
    return None


def _latest(weekday: str, up_to: date) -> date:
    return up_to - timedelta(days=(up_to.weekday() - WEEKDAYS[weekday]) % 7)


def _calendar(text: str, now: datetime) -> Span | None:
    if found := NUMERIC.fullmatch(text):
        return _whole("day", _numeric_date(found), now)
    words = re.sub(r"(?<=\d)(st|nd|rd|th)\b|\bof\b|[,./-]", " ", text)
    words = " ".join(re.sub(r"\bsept\b", "sep", words).split())
    if re.fullmatch(r"(19|20)\d\d", words):
        return _months(date(int(words), 1, 1), 12, now)
    if found := re.fullmatch(r"(\d{4}) ?([qh])([1-4])", re.sub(r"([qh]\d) (\d{4})", r"\2\1", words)):
        length = 3 if found[2] == "q" else 6
        return _months(date(int(found[1]), (int(found[3]) - 1) * length + 1, 1), length, now)
    if found := re.fullmatch(r"(\d{4}) ?w(\d\d?)", words):
        return _whole("week", date.fromisocalendar(int(found[1]), int(found[2]), 1), now)
    if re.fullmatch(r"\d{8}", words):
        return _whole("day", date.fromisoformat(words), now)
    if span := _written(words, now):
        return span
    if re.search("[a-z]", words):  # with no year, the last such date that has begun
        spans = (_written(f"{words} {now.year - back}", now) for back in range(YEARS_TO_A_LEAP_DAY))
        return next((span for span in spans if span and span[0] <= now), None)
    return None


def _numeric_date(found: re.Match[str]) -> date:
    """Dots put the day first. Otherwise the order must be plain from the numbers."""
    first = int(found[1])
    second = int(found[3])
    if len(found[4]) == 2:
        raise BadInput("the year could be at either end. Write it like 2027-01-31.")
    year = int(found[4])
    if found[2] == "." or first > 12 or first == second:
        return date(year, second, first)
    if second > 12:
        return date(year, first, second)
    readings = f"{date(year, first, second)} or {date(year, second, first)}"
    raise BadInput(f"that could be {readings}. Write the one that you mean.")


def _written(words: str, now: datetime) -> Span | None:
    for pattern in (*DAY_FORMATS, *MONTH_FORMATS):
        with suppress(ValueError):
            return _whole("day" if "%d" in pattern else "month", datetime.strptime(words, pattern).date(), now)
    return None


def _timestamp(text: str, now: datetime) -> Span:
    if re.fullmatch(r"@?\d{10}", text):
        moment = datetime.fromtimestamp(int(text.removeprefix("@")), UTC)
    elif text[:3] in WEEKDAYS:
        moment = _as_printed(text)
    else:
        moment = datetime.fromisoformat(re.sub(r" ?(utc|gmt)$", "z", text).upper())
    moment = moment if moment.tzinfo else moment.replace(tzinfo=now.tzinfo)
    return moment, moment


def _as_printed(text: str) -> datetime:
    """Reads what `date`, `git log` and mail headers print. Most zones' abbreviations have several meanings."""
    for pattern in PRINTED_FORMATS:
        with suppress(ValueError):
            return datetime.strptime(re.sub(r"\b(utc|gmt)\b", "+0000", text), pattern)
    raise ValueError(text)


def _whole(unit: Unit, day: date, now: datetime) -> Span:
    start = start_of(unit, day)
    return _midnight(start, now), _midnight(after(unit, start), now)


def _months(start: date, count: int, now: datetime) -> Span:
    return _midnight(start, now), _midnight(_add_months(start, count), now)


def _midnight(day: date, now: datetime) -> datetime:
    return datetime.combine(day, time(), now.tzinfo)


def _add_months(day: date, count: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + count, 12)
    return date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))
