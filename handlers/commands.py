"""The commands that people can give in a pull request, as values."""

from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from handlers.values import Value

FREE_TEXT = ("text", "problem")  # the fields that hold what someone typed

Mode = Literal["lite", "ultra"]
Tier = Literal["standard", "top", "people"]
Rating = Literal["useful", "wrong", "noise"]


class ReviewCommand(Value):
    name: Literal["review"] = "review"
    paths: tuple[str, ...] = ()
    mode: Mode | None = None
    roles: tuple[str, ...] = ()  # "a", "+a" or "-a"
    force: bool = False
    text: str = ""


class DraftCommand(Value):
    name: Literal["draft"] = "draft"
    text: str
    ultra: bool = False


class ChallengeCommand(Value):
    name: Literal["challenge"] = "challenge"
    path: str | None = None
    text: str = ""  # the task, with --from-task


class ConsultCommand(Value):
    name: Literal["consult"] = "consult"
    text: str


class StuckCommand(Value):
    name: Literal["stuck"] = "stuck"
    text: str = ""
    tier: Tier | None = None


class FinalizeCommand(Value):
    name: Literal["finalize"] = "finalize"
    pull: int | None = None
    path: str | None = None


class DecideCommand(Value):
    name: Literal["decide"] = "decide"
    decision: str
    option: str | None = None
    text: str = ""  # the reason, or with no option an answer of one's own


class DisputeCommand(Value):
    name: Literal["dispute"] = "dispute"
    finding: str
    text: str


class DismissCommand(Value):
    name: Literal["dismiss"] = "dismiss"
    finding: str
    text: str


class OverrideCommand(Value):
    name: Literal["override"] = "override"
    text: str


class FeedbackCommand(Value):
    name: Literal["feedback"] = "feedback"
    subject: str  # a finding's id, or a role's name in lower case
    rating: Rating
    text: str = ""


class ApplyCommand(Value):
    name: Literal["apply"] = "apply"


class StatusCommand(Value):
    name: Literal["status"] = "status"


class CancelCommand(Value):
    name: Literal["cancel"] = "cancel"


class PauseCommand(Value):
    name: Literal["pause"] = "pause"


class ResumeCommand(Value):
    name: Literal["resume"] = "resume"


class HelpCommand(Value):
    name: Literal["help"] = "help"


class MistypedCommand(Value):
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
    | OverrideCommand
    | FeedbackCommand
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
    mention: str | None = None  # the login that a phrase was addressed to
