"""Why a question went unanswered."""

from collections.abc import Sequence
from typing import Literal

Kind = Literal["no_model", "credentials", "credit", "access", "rejected", "outage", "invalid", "budget", "limit"]
# Parts of a request that a model may refuse, and that it can do without.
Option = Literal["cache", "effort", "schema", "usage", "max_tokens", "thinking_room", "long_answer"]
Reason = Literal[
    "outage",
    "rate_limit",
    "daily_quota",
    "credentials",
    "no_permission",
    "signed_out",
    "account_disabled",
    "country",
    "network",
    "api_disabled",
    "wrong_address",
    "needs_profile",
    "wrong_region",
    "no_deployment",
    "no_credit",
    "spend_cap",
    "retention",
    "free_tier",
    "gated",
    "certificate",
    "no_extra",
    "no_region",
    "too_long",
    "rate_too_low",
    "unknown_model",
    "filtered",
    "rejected",
]
KINDS: dict[Kind, tuple[Reason, ...]] = {
    "outage": ("outage", "rate_limit", "daily_quota"),
    "credentials": ("credentials",),
    "credit": ("no_credit", "spend_cap"),
    "access": (
        "no_permission",
        "signed_out",
        "account_disabled",
        "country",
        "network",
        "api_disabled",
        "wrong_address",
        "needs_profile",
        "wrong_region",
        "no_deployment",
        "retention",
        "free_tier",
        "gated",
        "certificate",
        "no_extra",
        "no_region",
    ),
    "limit": ("too_long", "rate_too_low"),
    "rejected": ("unknown_model", "filtered", "rejected"),
}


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

    def __init__(self, read: int, sent: int) -> None:
        super().__init__("the server cut the prompt")
        self.read = read
        self.sent = sent


class InvalidAnswer(Exception):
    """An answer that cannot be used. The model is told the reason and asked once more."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason


class ProviderError(Exception):
    """A failed call. Of the provider's reply it keeps only codes and ids: the rest can echo a key or the prompt."""

    def __init__(
        self, facts: str, reason: Reason = "outage", retry_after: float = 0, options: Sequence[Option] = ()
    ) -> None:
        super().__init__(facts)
        self.reason = reason
        self.retry_after = retry_after
        self.options = options  # Those that the provider may be objecting to.
        self.billed = False  # Money went on the question, and no answer came of it.

    @classmethod
    def dropped(cls) -> "ProviderError":
        return cls("the connection failed or the reply broke off")

    @classmethod
    def signed_out(cls, error: Exception) -> "ProviderError":
        """A cloud's library could not get credentials."""
        passing = getattr(error, "retryable", False)
        return cls(type(error).__name__, "outage" if passing else "signed_out")

    def hide(self, keys: Sequence[str]) -> None:
        """Takes the keys out of the message, in case a server echoed one as a code or an id."""
        for key in keys:
            self.args = (str(self).replace(key, "…"),)

    @property
    def kind(self) -> Kind:
        return next(kind for kind, reasons in KINDS.items() if self.reason in reasons)

    @property
    def model_is_closed(self) -> bool:
        """Whether the account may not use this model, though it may use others."""
        return self.reason in ("retention", "free_tier", "gated", "unknown_model", "wrong_region", "no_deployment")


class TimedOut(ProviderError):
    """A call that ran out of time. It may be billed, even if nothing arrived."""
