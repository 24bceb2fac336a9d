"""plan-panel hook. It always exits 0: to Claude Code, status 2 would refuse the plan however often it came."""

import asyncio
import json
from contextlib import chdir

from app.commands.hook import wording
from app.commands.hook.event import PLAN_TOOL, HookEvent, Reply, go_on, send_back
from app.commands.hook.returns import MOST_RETURNS, Returns, ReturnsFile
from app.commands.review.case import ReviewOptions
from app.commands.review.cli.run import run_plan
from app.commands.review.cli.subjects import open_subject
from app.commands.review.use_case import NO_REVIEW, needs_review
from app.deliberation.panel import silently
from app.local.locks import PlanLocks
from app.local.models import models_for
from app.local.project import STANDARD_INPUT, Project
from app.local.results import PlanResult
from app.local.terminal import PASSED, BadInput
from app.settings import Settings, SettingsError

LONGEST_SECONDS = 540  # Claude Code ends a hook after 600, and then says nothing.


async def run(data: bytes) -> int:
    try:
        async with asyncio.timeout(LONGEST_SECONDS):
            reply = await _reply_to(_read_event(data))
    except TimeoutError:
        reply = go_on(wording.not_reviewed(f"The models took over {LONGEST_SECONDS // 60} minutes."))
    except (BadInput, SettingsError, OSError, *NO_REVIEW) as error:
        reply = go_on(wording.not_reviewed(error))
    except Exception as error:  # its message could hold anything, a key included
        reply = go_on(wording.not_reviewed(f"It met a fault of its own ({type(error).__name__})."))
    if reply:
        print(json.dumps(reply))
    return PASSED


def _read_event(data: bytes) -> HookEvent:
    try:
        return HookEvent.model_validate(json.loads(data))
    except ValueError:
        raise BadInput("The input was not a PreToolUse event from Claude Code.") from None


async def _reply_to(event: HookEvent) -> Reply | None:
    if event.tool_name != PLAN_TOOL:
        return None
    if not event.tool_input.plan.strip():
        raise BadInput("The event held no plan.")
    settings = Settings.load()
    with chdir(event.cwd), PlanLocks() as locks:
        result = await _review(event.tool_input.plan, settings, locks)
    if result is None:
        # In plan mode the agent may write no answer, so --via-agent has to wait until the plan is approved.
        return go_on(wording.no_key(), wording.review_it_yourself(event.tool_input.plan_file))
    if result.failure:
        return go_on(wording.not_reviewed(result.failure))
    return _rule(result, ReturnsFile(settings.data_dir, event.session_id or str(event.cwd)))


async def _review(text: str, settings: Settings, locks: PlanLocks) -> PlanResult | None:
    """Reviews the plan as `review -` would, so that either can go on from the other. None for want of a model."""
    project = Project.around()
    document = project.nameless_document(text.encode(errors="replace"), settings.max_plan_kib)
    options = ReviewOptions()
    subject = open_subject(STANDARD_INPUT, str(project.root), project.setup, project, document, options, locks)
    if needs_review(subject.plan, options) and not models_for().vendors:
        return None
    return await run_plan(subject, options, [], silently)


def _rule(result: PlanResult, file: ReturnsFile) -> Reply:
    """Sends the plan back or lets it go on. A return is counted first, so one that cannot be counted is not made."""
    returns = file.load()
    blockers = [finding for finding in result.plan.open_findings if finding.blocker]
    unseen = [finding for finding in blockers if finding.uid not in returns.shown]
    if unseen and returns.count < MOST_RETURNS:
        returns.count += 1
        file.save(returns)
        return send_back(wording.blockers_for_the_agent(result, unseen, returns.count))
    file.save(Returns(shown=returns.shown | {finding.uid for finding in blockers}))
    return go_on(wording.result_for_the_person(result))
