"""The demo's one pull request, and what a visitor can do to it."""

import json
import re
from dataclasses import dataclass

from app.config import CONFIG_PATH
from app.demo.proposal import DemoPlan
from app.sandbox.github import GitHub, SandboxComment

VISITOR = "maintainer"
LONGEST_COMMENT = 65_536
BOX = re.compile(r"([> ]*+(?:[-*+]|[0-9]{1,9}[.)]) ++\[)[ xX](\] )")


class NotPossible(Exception):
    """The pull request does not allow that now. The message says why."""


@dataclass(frozen=True)
class TimelineEvent:
    """A line of the timeline that is not a comment. Its id places it among the comments."""

    id: int
    text: str
    is_warning: bool = False


class Scene:
    def __init__(self, github: GitHub, proposal: DemoPlan, *, recorded: bool) -> None:
        self.github = github
        self.proposal = proposal
        self.recorded = recorded
        self.notes: list[TimelineEvent] = []
        config = {CONFIG_PATH: json.dumps({"redact": list(proposal.redact)}, ensure_ascii=False)}
        repo = github.repo("acme/payments", config if proposal.redact else None)
        self.pull = repo.open_pr({proposal.path: proposal.text}, title=proposal.title)
        self._warned_at: int | None = None

    @property
    def text(self) -> str:
        return self.pull.file(self.proposal.path)

    @property
    def conclusion(self) -> str | None:
        return self.pull.check.conclusion if self.pull.check else None

    @property
    def passed(self) -> bool:
        return self.conclusion in ("success", "neutral")

    @property
    def mergeable(self) -> bool:
        return self.passed and self.pull.state == "open"

    @property
    def check_line(self) -> str:
        if not (self.pull.check and self.conclusion):
            return "Check: reviewing"
        return f"Check: {self.pull.check.title}. The merge is {'allowed' if self.passed else 'blocked'}."

    @property
    def can_push(self) -> bool:
        fixed = self.proposal.is_sample and self.text != self.proposal.text
        return self.conclusion is not None and self.pull.state == "open" and not fixed

    @property
    def revision(self) -> str:
        """A stamp that changes whenever the pull request looks different."""
        return f"{len(self.github.deliveries)}.{len(self.pull.repo.check_log)}.{len(self.notes)}"

    def warn(self, text: str) -> None:
        """Adds a warning to the timeline, at most once for each comment of the visitor's."""
        asked = sum(comment.author == VISITOR for comment in self.pull.discussion.comments.values())
        if asked != self._warned_at:
            self._warned_at = asked
            self.notes.append(TimelineEvent(self.github.next_id(), text, is_warning=True))

    def comment(self, body: str) -> None:
        if not body.strip() or len(body) > LONGEST_COMMENT:
            raise NotPossible(f"A comment needs between 1 and {LONGEST_COMMENT:,} characters.")
        self.pull.comment(body, VISITOR)

    def tick(self, comment_id: int, line: int, ticked: bool) -> None:
        """Edits the comment, as a click on GitHub does."""
        comment = self.pull.discussion.comments.get(comment_id)
        if comment is None or line not in box_lines(comment):
            raise NotPossible("That box is no longer there.")
        lines = comment.body.split("\n")
        lines[line - 1] = BOX.sub(r"\1x\2" if ticked else r"\1 \2", lines[line - 1], count=1)
        self.pull.edit(comment, "\n".join(lines), VISITOR)

    def push(self) -> None:
        if not self.can_push:
            raise NotPossible("There is nothing to push now.")
        text = self.proposal.revision()
        if text == self.text:
            raise NotPossible("The file has not changed. Edit and save it, then push.")
        sha = self.pull.push({self.proposal.path: text})
        self.notes.append(TimelineEvent(self.github.next_id(), f"{self.pull.author} pushed {sha[:7]}"))

    def rerun(self) -> None:
        if self.conclusion is None:
            raise NotPossible("The check is still running.")
        self.pull.rerun(VISITOR)

    def merge(self) -> None:
        if not self.mergeable:
            raise NotPossible("Only an open pull request whose check has passed can be merged.")
        sha = self.pull.merge(VISITOR)
        self.notes.append(TimelineEvent(self.github.next_id(), f"{VISITOR} merged {sha[:7]} into {self.pull.base}"))


def box_lines(comment: SandboxComment) -> list[int]:
    return [number for number, line in enumerate(comment.body.split("\n"), 1) if BOX.match(line)]
