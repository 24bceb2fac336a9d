"""Puts into words why a command on a pull request did not count."""

from app.config import RepoConfig
from app.config.names import CODE_OWNERS
from app.ledger.actor import Declined
from app.pulls.waivers import WaiverRight
from app.rendering.render import render

# The macros of templates/replies.md, by what they take.
ABOUT_THE_PERSON = {
    Declined.NEEDS_WRITE_ACCESS: "needs_write",
    Declined.PLAN_CHANGED: "changed",
    Declined.PULL_CLOSED: "closed",
    Declined.REVIEW_RUNNING: "wait_to_override",
    Declined.OVERRIDDEN_SINCE: "overridden_since",
    Declined.UNDONE_SINCE: "undone_since",
}
ABOUT_THE_FINDING = {
    Declined.NO_OPEN_FINDING: "no_such_finding",
    Declined.DISPUTED_ALREADY: "disputed_already",
    Declined.NO_HEARING_LEFT: "no_hearing_left",
    Declined.EDIT_NOT_REVIEWED: "dispute_unreviewed",
    Declined.QUOTE_HIDDEN: "dispute_hidden",
}


def explain_refusal(declined: Declined, who: str, config: RepoConfig, finding_id: str, right: WaiverRight) -> str:
    if declined == Declined.NEEDS_RIGHT_TO_WAIVE:
        return render("waivers", "refused", who, _who_may_waive(config), right)
    if declined == Declined.NOTHING_TO_OVERRIDE:
        return render("replies", "nothing_to_override")
    if declined == Declined.NO_OVERRIDE:
        return render("replies", "no_override")
    if declined in ABOUT_THE_FINDING:
        return explain_for_finding(declined, finding_id)
    return render("replies", ABOUT_THE_PERSON[declined], who)


def _who_may_waive(config: RepoConfig) -> list[str]:
    if config.waivers and "waivers" in config.withheld:
        return ["the people whom the organisation's config names"]
    return ["the plan's code owners" if entry == CODE_OWNERS else entry for entry in config.waivers]


def explain_for_finding(declined: Declined, finding_id: str) -> str:
    return render("replies", ABOUT_THE_FINDING[declined], finding_id)
