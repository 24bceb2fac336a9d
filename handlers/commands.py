"""The commands that people can give in a pull request, as values."""

from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from handlers.values import FrozenModel

FREE_TEXT = ("text", "problem")  # the fields that hold what someone typed
THE_OVERRIDE = "override"  # what `reopen` names in place of a finding

Mode = Literal["lite", "ultra"]
StuckTier = Literal["standard", "top", "people"]
Rating = Literal["useful", "wrong", "noise"]


class ReviewCommand(FrozenModel):
    name: Literal["review"] = "review"
    paths: tuple[str, ...] = ()
    mode: Mode | None = None
    roles: tuple[str, ...] = ()  # "a", "+a" or "-a"
    force: bool = False
    text: str = ""


class DraftCommand(FrozenModel):
    name: Literal["draft"] = "draft"
    text: str
    ultra: bool = False


class ChallengeCommand(FrozenModel):
    name: Literal["challenge"] = "challenge"
    path: str | None = None
    text: str = ""  # the task, with --from-task


class ConsultCommand(FrozenModel):
    name: Literal["consult"] = "consult"
    text: str


class StuckCommand(FrozenModel):
    name: Literal["stuck"] = "stuck"
    text: str = ""
    tier: StuckTier | None = None


class FinalizeCommand(FrozenModel):
    name: Literal["finalize"] = "finalize"
    pull: int | None = None
    path: str | None = None


class DecideCommand(FrozenModel):
    name: Literal["decide"] = "decide"
    decision: str  # like each id below, it is empty where the thread supplies it
    option: str | None = None
    text: str = ""  # the reason, or with no option an answer of one's own


class DisputeCommand(FrozenModel):
    name: Literal["dispute"] = "dispute"
    finding: str
    text: str


class DismissCommand(FrozenModel):
    name: Literal["dismiss"] = "dismiss"
    finding: str
    text: str


class ReopenCommand(FrozenModel):
    name: Literal["reopen"] = "reopen"
    finding: str  # or THE_OVERRIDE
    text: str = ""


class OverrideCommand(FrozenModel):
    name: Literal["override"] = "override"
    text: str


class FeedbackCommand(FrozenModel):
    name: Literal["feedback"] = "feedback"
    subject: str  # a finding's id, or a role's name in lower case
    rating: Rating
    text: str = ""


class FixCommand(FrozenModel):
    name: Literal["fix"] = "fix"
    findings: tuple[str, ...] = ()
    everything: bool = False  # they said "all", which holds in a thread too
    text: str = ""  # how they want it fixed


class ApplyCommand(FrozenModel):
    name: Literal["apply"] = "apply"


class StatusCommand(FrozenModel):
    name: Literal["status"] = "status"


class CancelCommand(FrozenModel):
    name: Literal["cancel"] = "cancel"


class PauseCommand(FrozenModel):
    name: Literal["pause"] = "pause"


class ResumeCommand(FrozenModel):
    name: Literal["resume"] = "resume"


class HelpCommand(FrozenModel):
    name: Literal["help"] = "help"


class MistypedCommand(FrozenModel):
    name: Literal["mistake"] = "mistake"
    problem: str  # may quote what was typed
    usage: str


Command = Annotated[
    ReviewCommand
    | DraftCommand
    | ChallengeCommand
    | ConsultCommand
    | StuckCommand
    | FinalizeCommand
    | DecideCommand
    | DisputeCommand
    | DismissCommand
    | ReopenCommand
    | OverrideCommand
    | FeedbackCommand
    | FixCommand
    | ApplyCommand
    | StatusCommand
    | CancelCommand
    | PauseCommand
    | ResumeCommand
    | HelpCommand
    | MistypedCommand,
    Field(discriminator="name"),
]


class ParsedCommand(NamedTuple):
    command: Command
    mention: str | None = None  # the login that it was addressed to


def undoes_an_override(command: Command) -> bool:
    return isinstance(command, ReopenCommand) and command.finding == THE_OVERRIDE
