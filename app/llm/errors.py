"""Why a question went unanswered."""

from typing import Literal

Kind = Literal["no_model", "credentials", "rejected", "outage", "invalid", "budget", "limit"]


class NoAnswer(Exception):
    """No model gave a usable answer. The message is one sentence for users, with the cause and the fix."""

    def __init__(self, kind: Kind, message: str, role: str = "") -> None:
        super().__init__(message)
        self.kind = kind
        self.role = role


class OverBudget(NoAnswer):
    def __init__(self, message: str) -> None:
        super().__init__("budget", message)


class KeptBreaking(NoAnswer):
    """An outage that probes do not show. Only the costly call could tell its end, so a person must ask again."""

    def __init__(self, message: str, role: str) -> None:
        super().__init__("outage", message, role)


class PromptCut(Exception):
    """The server answered after reading only part of the prompt. The sizes are in tokens."""

    def __init__(self, read: int, sent: int, answer_room: int) -> None:
        super().__init__("the server cut the prompt")
        self.read = read
        self.sent = sent
        self.answer_room = answer_room


class InvalidAnswer(Exception):
    """An answer that cannot be used. The model is told the reason and asked once more."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason


class ProviderError(Exception):
    """A failed call. It keeps nothing of the provider's reply, which can echo a key or the prompt."""

    def __init__(self, cause: str, status: int | None = None, retry_after: float = 0) -> None:
        super().__init__(cause)
        self.status = status
        self.retry_after = retry_after
        self.billed = False  # Money went on the question, and no answer came of it.

    @classmethod
    def from_status(cls, status: int, retry_after: str = "") -> "ProviderError":
        if status < 300:  # An error event inside a stream that had opened well.
            return cls.dropped()
        return cls(f"HTTP {status}", status, float(retry_after) if retry_after.isdecimal() else 0)

    @classmethod
    def dropped(cls) -> "ProviderError":
        return cls("the connection failed or the reply broke off")

    @property
    def kind(self) -> Kind:
        if self.status is None or self.status in (408, 409, 429) or self.status >= 500:
            return "outage"
        return "credentials" if self.status in (401, 402, 403) else "rejected"


class TimedOut(ProviderError):
    """A call that ran out of time. It may be billed, even if nothing arrived."""
