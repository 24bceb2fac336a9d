"""The flags of `plan-panel review`."""

from dataclasses import dataclass

from app.commands.review.case import ReviewOptions
from app.commands.review.cli.responses import Responses


@dataclass(frozen=True)
class ReviewFlags:
    options: ReviewOptions
    responses: Responses
    plan: str = ""  # the one that the responses are about, if it was named
    now: bool = False
    dry_run: bool = False
    as_json: bool = False
    for_actions: bool = False
    show_text: bool = False
    fix: bool = False

    @property
    def asked(self) -> bool:
        """Whether a person wants this review whatever config `trigger` and the plan limit say, as with `/panel`."""
        return self.now or self.options.force or self.dry_run or bool(self.responses)
