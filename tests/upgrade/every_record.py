"""Makes the service, the terminal and the Action store one of every kind of record."""

import os
import subprocess
from unittest.mock import patch

from app.sandbox.models import Failure
from app.sandbox.server import serving
from app.settings import Settings
from app.web.app import create_app
from tests.support import shop
from tests.support.consulting import BUILT, PLAN, PROJECT, TASK, consult_to_the_end, consults, question, verifies
from tests.support.diagrams import svg
from tests.support.drafting import CODE, accept, argues, asks_first, escalate, objection, revises, writes
from tests.support.fixing import fixes
from tests.support.folders import OPENSPEC, RULE, WRONG_TASK
from tests.support.plans import FIX, FLAW, PATH, REFUNDS, REFUNDS_FIXED, WEAK, variant
from tests.support.quorum import script_quorum
from tests.support.runner import Runner
from tests.support.script import blocker, dilemma, warning
from tests.support.talking import says

PROVIDERS = ("anthropic", "openai")
CONFIG = ".github/plan-panel.yml"
SPEC = "docs/plans/spec.md"
DISMISSAL = "F1 The processor drops duplicates"
ROLE = "---\nsits: card payments\ntier: standard\n---\nA refund goes to the card that paid.\n"
SHARED = {
    "plan-panel.yml": "locked: [gate]\nredact: [Nightjar]\ncentral_records: [{repository: decisions}]\n",
    "plan-panel/roles/cards.md": ROLE,
}
OWN_CONFIG = """
budget: {run: 4}
stuck: {ci: true}
layouts: [{name: pitch, folders: [pitches/*], files: [why.md, how.md]}]
rules: [{paths: [docs/rfc/strict/], gate: strict, roles: [+legal]}]
"""
FILES = PROJECT | CODE | shop.FILES | {SPEC: PLAN, CONFIG: OWN_CONFIG, ".github/plan-panel/roles/legal.md": ROLE}
COMMANDS = (
    "/panel fix F2",
    "/panel dispute F1 The processor drops duplicates",
    "/panel --force",
    "@plan-panel why does this block?",
    "/challenge",
    f"/panel --from-task {TASK}",
    f"/consult {TASK}",
    f"/finalize {SPEC}",
    "/stuck Refunds double",
)
INSTANT_COMMANDS = ("decide D1 A", "dismiss F1 Fine", "reopen F1", "override Fine", "apply", "dismiss")
CONTROLS = ("status", "cancel", "pause", "resume", "help")


def script(models):
    models.points = []
    models.standings = {}
    models.replies = {}
    models.judgment = {}
    models.finds(blocker(FLAW, rewrite=FIX))
    models.finds(warning(WEAK), role="qa")
    consults(models)
    departure = {"what": "No worker", "plan_quote": "Only a worker calls the processor.", "quote": "def send"}
    verifies(models, departures=[departure])
    script_quorum(models)
    writes(models)
    revises(models, (FLAW, FIX), ("two weeks", "a month"), ("a day", "an hour"))
    fixes(models, (FLAW, FIX))
    says(models, "A retry would pay again.")
    argues(models, (objection(FLAW), accept(FLAW, FIX)), (objection(WEAK), escalate(WEAK, rewrite="They are real")))


def _plan(name):
    return {f"docs/rfc/{name}.md": variant(name)}


async def _conversation_and_fixes(repo, models):
    pr = await repo.open_pr({PATH: REFUNDS}, body="Refunds for merchants.")
    await pr.reply(pr.thread("F1"), "Why does this block?")
    await pr.comment("/panel dispute F1 The processor drops duplicates")
    await pr.comment("/panel-feedback F2 noise Too fussy")
    await pr.comment("/panel dismiss F2 Later")
    await pr.comment("/panel reopen F2")
    await pr.comment("/panel fix F1")
    await pr.push({"src/other.py": "pass\n"}, by="second")
    models.confirms_fixed("F1", FIX)
    await pr.push({PATH: REFUNDS_FIXED})
    await pr.enqueue()
    await pr.merge()


async def _decisions(repo, models):
    conflict = {"roles": ["architect", "qa"], "issue": "Whether to retry", "resolution": "Retry once."}
    models.judges(decisions=[dilemma(FLAW, ["N1"], rewrite=FIX)], conflicts=[conflict])
    pr = await repo.open_pr(_plan("decided"))
    await pr.comment("/panel --ultra")
    await pr.tick(pr.board("D1"), "B")
    await pr.comment("/challenge")


async def _several_files(repo, models):
    models.finds(blocker(WRONG_TASK, proof=[shop.proof(RULE, "openspec/changes/add-refunds/design.md")]))
    pr = await repo.open_pr(OPENSPEC)
    await pr.comment("/panel override We accept it")
    await pr.comment("/panel reopen override")
    await pr.comment("/stuck The tasks keep drifting")
    await pr.tick(pr.board("D1"), "A")
    await pr.comment("/panel override We accept it after all")
    await pr.close()


async def _cited_code_and_diagrams(repo, models):
    models.points = []
    models.finds(shop.erased())
    pr = await repo.open_pr({shop.PATH: f"{shop.PLAN}\n![Flow](flow.svg)\n", "docs/plans/flow.svg": svg("Login")})
    mended = "user = old.with_fields(name=form.name)"
    models.confirms_fixed("F1", mended)
    await pr.push({"src/admin/edit.py": f"{mended}\n"})
    await pr.comment("/panel pause")
    await pr.push({"docs/plans/flow.svg": svg("Logout")})


async def _issues(repo, models):
    consulted = await repo.open_issue("Merchants keep asking to undo a payment.")
    await consult_to_the_end(consulted)
    await consulted.comment("/panel apply")
    drafted = await repo.open_issue(TASK)
    models.confirms_fixed("F1", FIX)
    await drafted.comment("/panel --from-task")


async def _waiting_work(repo, models):
    consults(models, left_open=[question("Who may refund?", needs="human decision")])
    lead = models.replies["lead"]
    models.answers("lead", lambda request: lead(request) | {"code": [{"fact": "Edits rebuild it", **shop.proof()}]})
    asks_first(models, "Cards only?")
    pr = await repo.open_pr({"notes.txt": "Refunds\n"})
    await pr.comment(f"/consult {TASK}")
    await pr.comment(f"/panel --ultra --from-task {TASK}")
    await pr.comment(f"/challenge --from-task {TASK}", by="second")


async def _finalize_and_stuck(repo, models):
    pr = await repo.open_pr(BUILT, body=f"Implements {SPEC}")
    await pr.ci("tests", "failure", "paid twice")
    await pr.comment(f"/finalize {SPEC}")
    await pr.comment("/stuck Refunds double")
    await pr.tick(pr.board("D1"), "B")
    await pr.comment("/panel apply")


async def _outage(repo, models):
    models.answers("architect", Failure(500))
    await repo.open_pr(_plan("outage"))


async def _unfinished_runs(stack, repo):
    """Leaves runs of every kind under way, and returns their pull request."""
    pr = await repo.open_pr(_plan("busy") | BUILT)
    other = await repo.open_pr({"idea.txt": REFUNDS})
    stack.models.hold()
    for command in COMMANDS:
        await pr.comment(command)
    await other.comment("/challenge idea.txt")
    stack.github.fail("POST", f"/issues/{other.number}/comments", status=403, times=100, headers={"retry-after": "600"})
    await other.comment("/panel status")  # its answer stays in the outbox
    return pr


def _send_every_request(github, pr):
    for command in (*COMMANDS, "/panel-feedback qa useful", "B"):
        pr.raw.comment(command)
    for command in (*INSTANT_COMMANDS, *CONTROLS):
        pr.raw.comment(f"/panel {command}")
    pr.raw.describe("Implements #1")
    pr.raw.repo.pulls[2].rerun()
    github.repo_names["acme/.github"].commit({"README.md": "Our rules\n"})
    github.repo("other/new", installed=False).install().uninstall()
    pr.raw.ci("tests")
    pr.raw.resolve(pr.thread("F1"))
    pr.raw.edit(pr.thread("F1"), "Spoilt")
    pr.raw.delete(pr.thread("F2"))
    pr.raw.repo.open_pr({"queued.txt": "Soon\n"}).enqueue()
    pr.raw.push({"src/later.py": "pass\n"}, by="second")


async def play_service(stack):
    """Ends with the service stopped, in the middle of its work."""
    stack.github.permissions["contents"] = "write"
    await stack.start(PROVIDERS, PLAN_PANEL_WRITES_PER_MINUTE="10000", PLAN_PANEL_INSTALLATION_RUNS="50")
    stack.repo("acme/.github", SHARED)
    stack.repo("acme/decisions", {"adr/0007.md": "# Keys\n\nEvery refund has one key.\n"})
    repo = stack.repo("acme/shop", FILES)
    stories = (_conversation_and_fixes, _decisions, _several_files, _cited_code_and_diagrams, _issues)
    for story in (*stories, _waiting_work, _finalize_and_stuck, _outage):
        script(stack.models)
        await story(repo, stack.models)
    script(stack.models)
    pr = await _unfinished_runs(stack, repo)
    await stack.stop()
    stack.models.release()
    with patch.dict(os.environ, stack.env()):
        web = create_app(Settings(), stack.connection)
    async with serving(web) as url:  # with no worker, so that the requests stay queued
        stack.github.webhook_urls = [f"{url}/webhook"]
        _send_every_request(stack.github, pr)
        await stack.github.delivered()


async def play_terminal(cli):
    def git(*arguments):
        subprocess.run(["git", "-c", "user.name=A", "-c", "user.email=a@example.com", *arguments], check=True)

    script(cli.models)
    cli.write(PROJECT | CODE | OPENSPEC | {SPEC: PLAN, PATH: REFUNDS} | _plan("mended"))
    git("init", "-qb", "main")
    git("add", ".")
    git("commit", "-qm", "Plan refunds")
    cli.write(BUILT)
    await cli("review", PATH)
    await cli("review", PATH, "--dismiss", DISMISSAL)
    await cli("ask", PATH, "Why is the fake a risk?")
    await cli("review", "openspec/changes/add-refunds")
    await cli("finalize", SPEC)
    await cli("stuck", "Refunds double")
    await cli("consult", TASK)
    await cli("challenge", "docs/rfc/mended.md")
    cli.models.confirms_fixed("F1", FIX)
    await cli("review", "docs/rfc/mended.md", "--fix")
    asks_first(cli.models, "Cards only?")
    await cli("draft", TASK)


def action_pull(github):
    return github.repo(installed=False).open_pr({PATH: REFUNDS})


async def play_action(folder, github, models):
    """Returns the files of its memory."""
    script(models)
    runner = Runner(folder, github, models)
    pr = action_pull(github)
    await runner.run(pr)
    github.clock.advance()
    pr.comment(f"/panel dismiss {DISMISSAL}")
    await runner.run(pr)
    return runner.cache.newest
