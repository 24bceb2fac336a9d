"""Which comments may be meant for the App, told with no request to GitHub and no model."""

from app.jobs.pull_context import PullContext
from app.ledger.ledger import Ledger
from handlers.commands import (
    THE_OVERRIDE,
    Command,
    DecideCommand,
    DismissCommand,
    DisputeCommand,
    FeedbackCommand,
    FixCommand,
    MistypedCommand,
    ReopenCommand,
)
from handlers.grammar import usage_in_thread, usage_of
from handlers.heads import slash_word
from handlers.mentions import PRODUCT_NAME
from handlers.requests import Replied
from handlers.small_talk import is_only_a_mention, is_small_talk, opens_with_an_address

LONGEST_COMMAND = 3  # words; more may be a sentence that starts with a route, as in "/refunds takes a key"
_TAKE_A_SUBJECT = {"F": ("dismiss", "dispute", "reopen", "fix"), "D": ("decide",)}


async def our_names(pr: PullContext) -> set[str]:
    """Each operator's App has a slug of its own, but people also type the name that they know from the docs."""
    return {PRODUCT_NAME, (await pr.service.app.identity()).slug.lower()}


def subject_of(ledger: Ledger, key: str | None) -> str:
    """The id of the finding or decision whose thread our post `key` began, if it began one."""
    name = (key or "").partition(".")[0]
    return name if ledger.finding(name) or ledger.decision(name) else ""


def may_be_for_us(request: Replied, *, addressed: bool, in_our_thread: bool) -> bool:
    """A bot never is heard, even one that may give commands: two bots could answer each other for ever."""
    if request.sender.bot:
        return False
    if addressed:
        return is_only_a_mention(request.text) or not is_small_talk(request.text)
    text = request.text
    is_for_another_bot = bool(slash_word(text)) and len(text.split()) <= LONGEST_COMMAND
    return in_our_thread and not (is_small_talk(text) or opens_with_an_address(text) or is_for_another_bot)


def short_form(text: str, subject: str) -> MistypedCommand | None:
    """The right form of a command that lacks its `/panel`. In our own thread it cannot be meant for another bot."""
    word = slash_word(text)
    if word not in _TAKE_A_SUBJECT.get(subject[:1], ()):
        return None
    return MistypedCommand(problem=f"There is no command `/{word}`.", usage=usage_of(word, subject))


def with_subject(command: Command, subject: str) -> Command:
    """The command with the id that its thread supplies, if it was typed without one."""
    match command:
        case DecideCommand(decision=""):
            field, letter = "decision", "D"
        case ReopenCommand(finding="") if not subject:
            return command.model_copy(update={"finding": THE_OVERRIDE})
        case DismissCommand(finding="") | DisputeCommand(finding="") | ReopenCommand(finding=""):
            field, letter = "finding", "F"
        case FeedbackCommand(subject=""):
            field, letter = "subject", "F"
        case FixCommand(findings=(), everything=False) if subject.startswith("F"):
            return command.model_copy(update={"findings": (subject,)})
        case MistypedCommand():
            return command.model_copy(update={"usage": usage_in_thread(command.usage, subject)})
        case _:
            return command
    if subject.startswith(letter):
        return command.model_copy(update={field: subject})
    noun = "decision" if letter == "D" else "finding"
    problem = f"This is not a {noun}'s thread, so the id comes first."
    return MistypedCommand(problem=problem, usage=usage_of(command.name))
