"""Figures, dates and roles in plain words, the same in the terminal and on the page."""

from datetime import date

from app.stats.facts import Fate

UNKNOWN = "–"
FATE_NAMES: dict[Fate, str] = {
    "fixed": "fixed before merge",
    "dismissed": "dismissed",
    "overridden": "overridden",
    "withdrawn": "withdrawn after a dispute",
    "settled": "settled by a decision",
    "removed": "removed with their text",
    "merged_open": "merged while open",
    "closed_fixed": "fixed in a pull request that was closed unmerged",
    "closed_open": "left in a closed pull request",
    "open": "still open",
}
ROLE_NAMES = {
    "architect": "Architecture",
    "qa": "Testing",
    "ops": "Operations",
    "challenger": "Challenges",
    "outsider": "Second opinions",
    "scoper": "Choosing reviewers",
    "judge": "Weighing findings",
    "quoter": "Correcting quotes",
    "rechecker": "Checking edits",
    "assessor": "Weighing second opinions",
    "meta-judge": "Last ruling of ultra reviews",
    "arbiter": "Hearing disputes",
    "listener": "Reading replies",
    "scout": "Finding code for answers",
    "responder": "Answering questions",
    "fixer": "Writing fixes",
    "author": "Answering challenges",
    "planner": "Drafting plans",
    "reviser": "Revising drafts",
    "lead": "Leading consultations",
    "consultant": "Advising consultations",
    "analyst": "Research for consultations",
    "slicer": "Cutting work into steps",
    "lister": "Listing requirements",
    "verifier": "Checking code against plans",
    "diagnostician": "Describing stuck work",
    "pathfinder": "Ideas for stuck work",
    "synthesist": "Choosing among ideas",
}


def role_name(role: str) -> str:
    return ROLE_NAMES.get(role) or role[:1].upper() + role[1:].replace("-", " ").replace("_", " ")


def dollars(amount: float | None) -> str:
    if amount is None:
        return UNKNOWN
    return f"${amount:,.3f}" if 0 < amount < 0.01 else f"${amount:,.2f}"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return UNKNOWN
    if seconds < 100:
        return f"{seconds:.0f} s" if seconds >= 1 else "under 1 s"
    if seconds < 100 * 60:
        return f"{seconds / 60:.0f} min"
    hours = seconds / 3600
    return f"{hours:.1f} h" if hours < 48 else f"{hours / 24:.1f} days"


def plural(count: int, noun: str, nouns: str = "") -> str:
    return f"{count:,} {noun if count == 1 else nouns or noun + 's'}"


def short_day(day: date) -> str:
    return f"{day.day} {day:%b}"


def long_day(day: date) -> str:
    return f"{short_day(day)} {day.year}"


def day_range(days: tuple[date, date]) -> str:
    first, last = days
    if first == last:
        return long_day(last)
    return f"{short_day(first) if first.year == last.year else long_day(first)} to {long_day(last)}"
