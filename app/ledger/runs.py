"""Runs, which are the work that needs a model, and the typed request that says what each one is to do."""

from datetime import datetime
from typing import Annotated, ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from app.ledger.findings import new_uid
from app.ledger.reviews import Mode
from app.ledger.stuck import Trigger

RunKind = Literal["review", "dispute", "challenge", "draft", "consult", "finalize", "stuck", "ask", "fix"]
LONGEST_MESSAGE = 8_000  # characters of a question or an objection


class _Request(BaseModel):
    model_config = ConfigDict(frozen=True)

    kind: ClassVar[RunKind]  # the command, as run records and metrics name it
    noun: ClassVar[str]  # for the trail: "started a ..."

    thread: int | None = None  # the review thread that the command was typed in, where the answer goes

    def is_same_work(self, other: "_Request") -> bool:
        """Whether the two may not run at once."""
        return self.kind == other.kind


class ReviewRequest(_Request):
    kind = "review"
    noun = "review"

    type: Literal["review"] = "review"
    mode: Mode | None = None
    roles: tuple[str, ...] = ()
    force: bool = False
    may_override: bool = False


class DisputeRequest(_Request):
    kind = "dispute"
    noun = "dispute"

    type: Literal["dispute"] = "dispute"
    finding: str
    argument: str
    in_conversation: bool = False  # it was a reply or a mention, not a command
    earlier: list[str] = []  # what people said before it, in the same thread

    def is_same_work(self, other: _Request) -> bool:
        return isinstance(other, DisputeRequest) and other.finding == self.finding


class FixRequest(_Request):
    kind = "fix"
    noun = "fix"

    type: Literal["fix"] = "fix"
    findings: list[str]
    wishes: str = ""  # how the person wants them fixed

    def is_same_work(self, other: _Request) -> bool:
        return isinstance(other, FixRequest) and not set(other.findings).isdisjoint(self.findings)


class AskRequest(_Request):
    """Reads a comment that may be meant for the App, and answers it if it is."""

    kind = "ask"
    noun = "conversation"

    type: Literal["ask"] = "ask"
    text: str
    comment: int | None  # its id; a review's is of another series, and is left out
    subject: str = ""  # the id of the finding or decision in whose thread it stands
    addressed: bool = False  # it mentions the App
    expects_answer: bool = False  # plainly enough to be told why there is none


class TaskRequest(_Request):
    """A task to write a plan from, with the questions and answers about it so far."""

    text: str
    asked: list[str] = []
    answers: list[str] = []

    def with_reply(self, reply: str) -> Self:
        return self.model_copy(update={"answers": [*self.answers, reply]})


class ChallengePlansRequest(_Request):
    """Challenges the plans that the run lists."""

    kind = "challenge"
    noun = "challenge"

    type: Literal["challenge_plans"] = "challenge_plans"


class ChallengeTextRequest(_Request):
    """Challenges a text that is not one of the pull request's plans."""

    kind = "challenge"
    noun = "challenge"

    type: Literal["challenge_text"] = "challenge_text"
    path: str | None  # with none, the text is the description
    version: str


class ChallengeTaskRequest(TaskRequest):
    """Writes a plan from the task, and challenges it."""

    kind = "challenge"
    noun = "challenge"

    type: Literal["challenge_task"] = "challenge_task"
    requested_at: datetime


class EstimateRequest(_Request):
    """Prices an ultra draft of the task, and asks whether to go ahead."""

    kind = "draft"
    noun = "draft"

    type: Literal["estimate"] = "estimate"
    text: str


class DraftRequest(TaskRequest):
    kind = "draft"
    noun = "draft"

    type: Literal["draft"] = "draft"
    ultra: bool = False


class ConsultRequest(_Request):
    """Takes the ledger's consultation on to its next pause."""

    kind = "consult"
    noun = "consultation"

    type: Literal["consult"] = "consult"
    reply: str | None = None  # says which changes a tick asked for

    def with_reply(self, reply: str) -> Self:
        return self.model_copy(update={"reply": reply})


class FinalizeRequest(_Request):
    kind = "finalize"
    noun = "check of the code against the plan"

    type: Literal["finalize"] = "finalize"


class StuckRequest(_Request):
    kind = "stuck"
    noun = "quorum"

    type: Literal["stuck"] = "stuck"
    text: str = ""
    tier: Literal["standard", "top", "people"] | None = None
    trigger: Trigger = Trigger()


# The requests that can stop to ask a person, and go on with the reply.
ResumableRequest = ChallengeTaskRequest | DraftRequest | ConsultRequest
RunRequest = (
    ReviewRequest
    | DisputeRequest
    | FixRequest
    | AskRequest
    | ChallengePlansRequest
    | ChallengeTextRequest
    | EstimateRequest
    | FinalizeRequest
    | StuckRequest
    | ResumableRequest
)


class Run(BaseModel):
    """Work that needs a model. It is live for as long as the ledger lists it. `Ledger.start_run` makes one."""

    id: str = Field(default_factory=new_uid)
    request: Annotated[RunRequest, Field(discriminator="type")]
    sender: str = ""  # empty for an automatic run
    plans: dict[str, str] = {}  # path and version; a plan that changes is dropped, and the run with its last plan
    queued_at: float = 0  # Unix time
    delay: float = 0  # seconds before it starts, so that a burst of pushes can end
    judging: bool = False  # a slow review has got as far as the judge

    @property
    def kind(self) -> RunKind:
        return self.request.kind


class WaitingRun(BaseModel):
    """A run that stopped to ask `sender`. Their next reply starts it again."""

    request: Annotated[ResumableRequest, Field(discriminator="type")]
    sender: str

    @property
    def kind(self) -> RunKind:
        return self.request.kind
