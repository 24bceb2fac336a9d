"""Gives a command on an issue what the issue supplies, and hands it to its usual job."""

from app.commands.challenge import job as challenge
from app.commands.consult import job as consult
from app.commands.consult.use_case import LONGEST_TASK, asks_to_continue
from app.commands.draft import job as draft
from app.commands.review.job import main as review
from app.deliberation.task import visible_words
from app.github.trees import GitHubTree
from app.jobs.named_plans import paths_named
from app.jobs.user_action import UserAction
from app.rendering.escape import clip
from app.rendering.render import render
from handlers.commands import ChallengeCommand, Command, ConsultCommand, DraftCommand, ReviewCommand
from handlers.grammar import usage_of

MOST_WORDS_OF_A_POINTER = 60  # a longer issue is a plan itself, and the plans that it names are background


async def review_it(action: UserAction, command: ReviewCommand) -> None:
    if not (command.paths or command.text):
        command = command.model_copy(update={"paths": await _plans_pointed_at(action)})
    if not (command.paths or command.text or action.state.pull.text):
        return await action.reply(render("issues", "no_plan"))
    return await review.ask(action, command)


async def challenge_it(action: UserAction, command: ChallengeCommand) -> None:
    if command.text:
        command = command.model_copy(update={"text": await _take_task(action, command.text)})
    elif not command.path and (paths := await _plans_pointed_at(action)):
        command = command.model_copy(update={"path": paths[0]})
    await challenge.ask(action, command)


async def draft_it(action: UserAction, command: DraftCommand) -> None:
    await draft.ask(action, command.model_copy(update={"text": await _take_task(action, command.text)}))


async def consult_on_it(action: UserAction, command: ConsultCommand) -> None:
    if not asks_to_continue(command.text):
        command = command.model_copy(update={"text": await _take_task(action, command.text)})
    await consult.ask(action, command)


async def decline(action: UserAction, command: Command) -> None:
    typed = usage_of(command.name).split()
    await action.reply(render("issues", "only_on_a_pull", " ".join(typed[:2] if typed[0] == "/panel" else typed[:1])))


async def _plans_pointed_at(action: UserAction) -> tuple[str, ...]:
    issue = action.state.pull
    text = visible_words(f"{issue.title}\n\n{issue.body or ''}", action.state.setup.privacy)
    if len(text.split()) > MOST_WORDS_OF_A_POINTER:
        return ()
    tree = await GitHubTree.at(action.pr.client, issue.head)
    return tuple(await paths_named(action.pr, tree, text))[: action.pr.settings.max_plans]


async def _take_task(action: UserAction, typed: str) -> str:
    """The task with the issue under it. Whoever gives it counts as an author of the plan that comes of it."""
    if not typed.strip():
        return typed
    await action.pr.update(lambda ledger: ledger.requesters.add(action.who.lower()))
    issue = action.state.pull
    about = visible_words(f"{issue.title}\n\n{issue.body or ''}", action.state.setup.privacy)
    opening = f"{typed.strip()}\n\nThe issue: "
    room = LONGEST_TASK - len(opening) - 1
    return opening + clip(about, room) if room > 0 else typed
