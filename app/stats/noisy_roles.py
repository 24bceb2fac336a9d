"""Finds the reviewers whose findings are mostly dismissed, and the config line that unseats each."""

import re
from dataclasses import dataclass

from app.config import builtin_roles
from app.config.names import ROLE_NAME
from app.stats.facts import Facts, FindingFact

FEWEST_DISMISSED = 3
FEWEST_IN_ONE_OF_MANY = 5  # among many repositories, three would happen by chance


@dataclass(frozen=True)
class NoisyRole:
    role: str
    repositories: list[str]  # where the line goes; none if it can go in the organisation's config
    raised: int
    dismissed: int  # or withdrawn after a dispute
    fixed_blockers: int  # what unseating it might have missed
    config_line: str


def noisy_roles(facts: Facts) -> list[NoisyRole]:
    """The most dismissed first."""
    findings = list(facts.of(FindingFact))
    roles = sorted(filter(_can_be_unseated, {role for finding in findings for role in finding.roles}))
    found = [_noise_of(role, [finding for finding in findings if role in finding.roles]) for role in roles]
    return sorted(filter(None, found), key=lambda noisy: -noisy.dismissed)


def _can_be_unseated(role: str) -> bool:
    """The `roles` key refuses any other name, and a refused config holds every review."""
    builtin = builtin_roles().get(role)
    return builtin.reviewer if builtin else bool(re.fullmatch(ROLE_NAME, role)) and role == role.lower()


def _noise_of(role: str, findings: list[FindingFact]) -> NoisyRole | None:
    places = Facts(list(findings)).split(lambda fact: fact.repository)
    by_repository = {name: list(places[name].of(FindingFact)) for name in sorted(places)}
    if _mostly_dismissed(findings, FEWEST_DISMISSED):
        # A team's own role may exist only where it has spoken.
        in_the_service = {finding.repository for finding in findings if finding.pull_status != "terminal"}
        everywhere = role in builtin_roles() and len(in_the_service) > 1
        repositories = [] if everywhere else list(by_repository)
    else:
        repositories = [name for name, own in by_repository.items() if _mostly_dismissed(own, FEWEST_IN_ONE_OF_MANY)]
        findings = [finding for name in repositories for finding in by_repository[name]]
    if not findings:
        return None
    fixed_blockers = sum(finding.blocker and finding.fate == "fixed" for finding in findings)
    return NoisyRole(role, repositories, len(findings), _dismissed(findings), fixed_blockers, f'roles: ["-{role}"]')


def _mostly_dismissed(findings: list[FindingFact], fewest: int) -> bool:
    dismissed = _dismissed(findings)
    return dismissed >= fewest and dismissed * 2 > len(findings)


def _dismissed(findings: list[FindingFact]) -> int:
    return sum(finding.fate in ("dismissed", "withdrawn") for finding in findings)
