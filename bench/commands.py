"""Every command through a webhook and through the CLI, with models that answer at once."""

import tempfile
import time
from pathlib import Path

from app.local.project import Project
from bench.local import hook_event
from bench.rig import Row, rigged
from bench.service import GITHUB_LATENCY
from tests.support import consulting, drafting, fixing
from tests.support.plans import FIX, FLAW, PATH
from tests.support.quorum import script_quorum
from tests.support.script import section
from tests.support.talking import says

VENDORS = ("anthropic", "openai", "gemini")
ENDING = f"\n\n{FLAW.capitalize()}, in the end.\n\n## Acceptance criteria\n\n- {consulting.KEYED}\n"
LAST_FLAW = f"{FLAW.capitalize()}, in the end."
TASK = consulting.TASK
COMMANDS = {
    "review": ("/panel --force", ["review", PATH]),
    "fix": ("/panel fix", ["review", PATH, "--fix"]),
    "challenge": ("/challenge", ["challenge", PATH]),
    "draft": (f"/panel --from-task {TASK}", ["draft", TASK]),
    "consult, first phase": (f"/consult {TASK}", ["consult", TASK]),
    "finalize": (f"/finalize {PATH}", ["finalize", PATH, "--base", "HEAD~1"]),
    "stuck": ("/stuck Refunds are still paid twice", ["stuck", "Refunds are still paid twice"]),
}


def _script(models):
    drafting.writes(models)
    drafting.revises(models, (FLAW, FIX))
    drafting.argues(models, (drafting.objection(LAST_FLAW), drafting.accept(LAST_FLAW, FIX)))
    fixing.fixes(models, (LAST_FLAW, FIX))
    consulting.consults(models, rounds=2)
    consulting.verifies(models)
    script_quorum(models)


def _checkout(rig, files):
    project = Project(Path(tempfile.mkdtemp(dir=rig.folder)))
    project.git("init", "-q")
    for batch in (consulting.PROJECT, files):
        for path, text in batch.items():
            (project.root / path).parent.mkdir(parents=True, exist_ok=True)
            (project.root / path).write_text(text)
        project.git("add", ".")
        project.git("-c", "user.name=Bench", "-c", "user.email=bench@example.com", "commit", "-qm", "Work")
    return project.root


async def _said(pr, words):
    started = time.perf_counter()
    await pr.comment(words)
    return time.perf_counter() - started


async def measure(plans):
    async with rigged() as rig:
        _script(rig.models)
        await rig.start()
        rig.github.latency, requests = GITHUB_LATENCY, rig.models.requests
        for name, (comment, args) in COMMANDS.items():
            for label, text in plans.items():
                files = {PATH: text + ENDING} | consulting.BUILT
                repo = rig.stack.repo(f"team{len(rig.github.repos)}/shop", consulting.PROJECT)
                pr, before = await repo.open_pr(files), len(requests)
                seconds, calls = await _said(pr, comment), requests[before:]
                assert calls and "did not finish" not in pr.last_word, pr.last_word
                in_a_terminal, status = await rig.cli(*args, cwd=_checkout(rig, files))
                assert status != 2 and len(requests) > before + len(calls)
                tokens = sum(call.usage.input + call.usage.output for call in calls)
                note = f"CLI {in_a_terminal:.2f} s; {len(calls)} calls, {tokens:,} tokens"
                yield Row(f"{name}, {label}: comment to last post", seconds, "s", note=note)
        for comment in ("status", "dispute F1 It is derived", "dismiss F2 Out of scope", "override Agreed", "apply"):
            yield Row(f"/panel {comment.split()[0]}, {label}", await _said(pr, f"/panel {comment}"), "s")


async def measure_terminal_only(plans):
    """The commands that have no comment of their own on a pull request."""
    async with rigged() as rig:
        says(rig.models, "It is derived from the refund's id.", quote=FLAW)
        requests = rig.models.requests
        for args in (["ask", PATH, "Where does the key come from?"], ["hook"], ["pre-commit", PATH]):
            for label, text in plans.items():
                folder, before = _checkout(rig, consulting.BUILT), len(requests)
                (folder / PATH).parent.mkdir(parents=True, exist_ok=True)
                (folder / PATH).write_text(text + ENDING)
                seconds, status = await rig.cli(*args, cwd=folder, stdin=hook_event(folder, text + ENDING))
                calls = requests[before:]
                assert status in (0, 1) and calls
                tokens = sum(call.usage.input + call.usage.output for call in calls)
                yield Row(f"{args[0]}, {label}: CLI", seconds, "s", note=f"{len(calls)} calls, {tokens:,} tokens")


async def measure_shapes(_plans):
    async with rigged() as rig:
        _script(rig.models)
        await rig.start(**rig.models.server.env(*VENDORS))
        pr = await rig.stack.repo(files=consulting.PROJECT).open_pr(consulting.BUILT)
        consulting.consults(rig.models, "complex", rounds=5)
        await pr.comment(f"/consult {TASK}")
        rounds = [each.usage.input for each in rig.models.asked("consultant") if section(each, "phase") != "design"]
        yield Row("A consultation's fifth round", rounds[4] / rounds[1], "× its second", at_most=2)

        rig.models.server.latency, stamps = 1, []
        for role in ("pathfinder", "synthesist"):
            reply = rig.models.replies[role]

            def stamped(request, reply=reply):
                stamps.append(time.perf_counter())
                return reply(request) if callable(reply) else reply

            rig.models.answers(role, stamped)
        await pr.comment("/stuck Refunds are still paid twice")
        note = f"{len(stamps) - 1} members at 1 s each"
        yield Row("The quorum, first question to synthesis", stamps[-1] - stamps[0], "s", at_most=1.5, note=note)
