"""A finished plan that is put away costs nothing, in the App and the Action alike. New text cannot travel with it."""

import pytest

from app.config import CONFIG_PATH
from app.plans import Document
from app.privacy import PrivacyFilter
from app.pulls.amended_specs import follows_from
from app.sandbox.github import GitHub, Symlink
from tests.support.folders import CHANGE, OPENSPEC, TASKS
from tests.support.plans import FLAW, PATH, REFUNDS, REFUNDS_FIXED
from tests.support.script import blocker

ARCHIVED = "docs/rfc/archive/refunds.md"
OUTSIDE = "archive/refunds.md"
DONE = "openspec/changes/archive/2027-01-02-add-refunds"
SPEC = "openspec/specs/refunds/spec.md"


def requirement(name, text):
    return f"### Requirement: {name}\n{text}\n\n#### Scenario: Usual\n- **WHEN** asked\n- **THEN** it is so\n\n"


SPEED = requirement("Speed", "A refund SHALL arrive in nine days.")
FASTER = SPEED.replace("nine", "five")
FAX = requirement("Fax", "A refund SHALL be confirmed by fax.")
LIMIT = requirement("Limit", "Refunds SHALL NOT exceed the capture.")
AUDIT = requirement("Audit", "Each refund SHALL be logged.")
TRAIL = AUDIT.replace("Audit", "Audit trail")
HEAD = "# refunds Specification\n\n## Purpose\nPaying back.\n\n## Requirements\n"
NEW_HEAD = HEAD.replace("Paying back.", "TBD - created by archiving change add-refunds. Update Purpose after archive.")
BEFORE = HEAD + SPEED + FAX + AUDIT
AFTER = HEAD + FASTER + TRAIL + LIMIT
DELTA = (
    f"## ADDED Requirements\n{LIMIT}## MODIFIED Requirements\n{FASTER}"
    "## REMOVED Requirements\n### Requirement: Fax\n**Reason**: Nobody has one.\n\n"
    "## RENAMED Requirements\n- FROM: `### Requirement: Audit`\n- TO: `### Requirement: Audit trail`\n"
)
PROPOSED = OPENSPEC | {f"{CHANGE}/specs/refunds/spec.md": DELTA}
MERGED = PROPOSED | {PATH: REFUNDS, SPEC: BEFORE, "notes/idea.md": REFUNDS_FIXED}
PUT_AWAY = dict.fromkeys(PROPOSED) | {path.replace(CHANGE, DONE): text for path, text in PROPOSED.items()}
PUT_AWAY |= {f"{DONE}/tasks.md": TASKS.replace("[ ]", "[x]"), SPEC: AFTER}
FILE_LINKS = {path: Symlink("../" * path.count("/") + path.replace(CHANGE, DONE)) for path in PROPOSED}
ALL_OF_OPENSPEC = "paths: [openspec/, docs/rfc/]\n"
LAX_ARCHIVE = "rules: [{paths: [docs/rfc/archive/], gate: advisory}]\n"

FREE = {
    "a change": ("", PUT_AWAY),
    "a change whose specs are plans": (ALL_OF_OPENSPEC, PUT_AWAY),
    "an archive that is no plan": (ALL_OF_OPENSPEC + "exclude: [openspec/changes/archive/]\n", PUT_AWAY),
    "links to a change's files": ("", PUT_AWAY | FILE_LINKS),
    "a plan": ("", {PATH: None, ARCHIVED: REFUNDS}),
    "a plan that is wrapped anew": ("", {PATH: None, ARCHIVED: REFUNDS.replace(",\n", ", ").replace(". ", ".\n")}),
    "a link": ("", {PATH: Symlink("archive/refunds.md"), ARCHIVED: REFUNDS}),
    "a link out of the plan paths": ("", {PATH: Symlink(f"../../{OUTSIDE}"), OUTSIDE: REFUNDS}),
}
UNREAD = {
    "other merged text": ("", {PATH: Symlink("../../notes/idea.md")}),
    "an edit": ("", {PATH: Symlink(f"../../{OUTSIDE}"), OUTSIDE: REFUNDS_FIXED}),
    "a new name": ("", {"docs/rfc/idea.md": Symlink("../../notes/idea.md")}),
    "laxer terms": (LAX_ARCHIVE, {PATH: Symlink("archive/refunds.md"), ARCHIVED: REFUNDS_FIXED}),
    "a circle": ("", {PATH: Symlink("refunds.md")}),
    "outside the repository": ("", {PATH: Symlink(f"../../../{ARCHIVED}"), ARCHIVED: REFUNDS}),
}


def merged(config):
    return MERGED | ({CONFIG_PATH: config} if config else {})


async def test_g7_putting_a_plan_away_is_free(stack, models):
    for number, (case, (config, files)) in enumerate(FREE.items()):
        pr = await stack.repo(f"acme/shop{number}", merged(config)).open_pr(files)
        assert (pr.check.conclusion, pr.posts, models.requests) == ("success", [], []), case


async def test_g7_a_link_to_unreviewed_text_is_refused(stack):
    for number, (case, (config, files)) in enumerate(UNREAD.items()):
        pr = await stack.repo(f"acme/shop{number}", merged(config)).open_pr(files)
        assert (pr.check.conclusion, "symbolic link" in pr.check.summary) == ("action_required", True), case


async def test_g7_the_action_agrees(cli):
    cases = [(FREE["a link"], 0), (FREE["a change whose specs are plans"], 0), (UNREAD["an edit"], 3)]
    async with GitHub.running() as github:
        env = {"GITHUB_API_URL": github.url, "GITHUB_TOKEN": github.personal_token}
        for number, ((config, files), status) in enumerate(cases):
            github.repo(f"acme/shop{number}", merged(config)).open_pr(files)
            result = await cli("review", f"https://github.com/acme/shop{number}/pull/1", env=env)
            assert (result.status, cli.models.requests) == (status, [])


async def test_g7_a_plan_that_is_edited_behind_its_link_is_reviewed_as_an_edit(stack, models):
    models.finds(blocker(FLAW))
    repo = stack.repo(files={PATH: REFUNDS_FIXED})
    pr = await repo.open_pr({PATH: Symlink("archive/refunds.md"), ARCHIVED: REFUNDS})
    assert (pr.check.conclusion, pr.thread("F1").path) == ("failure", ARCHIVED)
    assert "rechecker" in models.roles_asked()


async def test_g7_a_blocker_follows_its_plan_behind_a_link(repo, models):
    models.finds(blocker(FLAW))
    pr = await repo.open_pr({PATH: REFUNDS})
    await pr.push({PATH: Symlink("archive/refunds.md"), ARCHIVED: REFUNDS.replace("twenty", "thirty")})
    assert (pr.check.conclusion, len(pr.review_comments), len(models.asked("architect"))) == ("failure", 1, 1)


async def test_g7_a_spec_that_gains_more_than_its_change_says_is_reviewed(stack, models):
    models.finds(blocker("in ninety days"))
    repo = stack.repo(files=merged(ALL_OF_OPENSPEC))
    pr = await repo.open_pr(PUT_AWAY | {SPEC: AFTER.replace("five", "ninety")})
    assert (pr.check.conclusion, pr.thread("F1").path) == ("failure", SPEC)


@pytest.mark.parametrize(
    ("before", "after", "follows"),
    [
        (BEFORE, AFTER, True),
        (BEFORE, AFTER.replace("\n", "\r\n"), True),
        (None, NEW_HEAD + LIMIT, True),
        (None, HEAD + LIMIT, False),
        (BEFORE, AFTER.replace("Paying back", "Keeping it"), False),
        (BEFORE, AFTER.replace(TRAIL, ""), False),
        (BEFORE, AFTER.replace("logged", "hidden"), False),
        (BEFORE, AFTER + "Except on Sundays.\n", False),
        (BEFORE, AFTER + "## Exceptions\n\nSundays.\n", False),
        (BEFORE, AFTER + requirement("Fees", "We SHALL keep a tenth."), False),
        (BEFORE, HEAD + LIMIT.replace(" NOT", "") + FASTER + TRAIL + LIMIT, False),
    ],
)
def test_g7_a_spec_follows_from_a_change_only_word_for_word(before, after, follows):
    old, new, delta = (text and Document.of(SPEC, text, PrivacyFilter(())) for text in (before, after, DELTA))
    assert follows_from(new, old, [delta]) == follows
