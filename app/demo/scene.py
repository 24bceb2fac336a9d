"""The demo's one pull request, and what a visitor can do to it."""

import json
import re
from dataclasses import dataclass

from app.config import CONFIG_PATH
from app.demo.proposal import DemoPlan, sample_texts
from app.llm.catalog import ANY_KEY
from app.sandbox.github import GitHub, SandboxComment
from app.sandbox.github.suggestions import CannotCommit, files_with_suggestions, suggested_lines

VISITOR = "maintainer"
LONGEST_COMMENT = 65_536
BOX = re.compile(r"([> ]*+(?:[-*+]|[0-9]{1,9}[.)]) ++\[)[ xX](\] )")
SUBJECT = re.compile(r"^(?:\*\*|### )([FD][0-9]+) · ", re.MULTILINE)
NOT_RECORDED = "The demo has no recording for that."
NO_RECORDING = f"{NOT_RECORDED} Set {ANY_KEY}, and start the demo again."


class NotPossible(Exception):
    """The pull request does not allow that now. The message says why."""


@dataclass(frozen=True)
class TimelineEvent:
    """A line of the timeline that is not a comment. Its id places it among the comments."""

    id: int
    text: str


class Scene:
    def __init__(self, github: GitHub, proposal: DemoPlan, *, recorded: bool) -> None:
        self.github = github
        self.proposal = proposal
        self.recorded = recorded
        self.notes: list[TimelineEvent] = []
        self.committed: set[int] = set()  # comments whose suggestion the visitor has committed
        self.unrecorded: set[int] = set()  # the visitor's comments that needed an answer which no recording holds
        self._sample_texts = {text: name for name, text in sample_texts().items()} if proposal.is_sample else {}
        files = dict(proposal.code)
        if proposal.redact:
            files[CONFIG_PATH] = json.dumps({"redact": list(proposal.redact)}, ensure_ascii=False)
        repo = github.repo("acme/payments", files)
        self.pull = repo.open_pr({proposal.path: proposal.text}, title=proposal.title)

    @property
    def text(self) -> str:
        return self.pull.file(self.proposal.path)

    @property
    def sample_text(self) -> str | None:
        """The name of the sample's text that the pull request holds, if it holds one."""
        return self._sample_texts.get(self.text)

    @property
    def threads(self) -> dict[str, SandboxComment]:
        """The first comment of each finding's and decision's thread, by an id such as F1."""
        ours = [each for each in self.pull.review_comments if each.author == self.github.bot and not each.in_reply_to]
        return {named[1]: comment for comment in ours if (named := SUBJECT.search(comment.body))}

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
    def at_rest(self) -> bool:
        """Whether the pull request is open, and its check has a result."""
        return self.conclusion is not None and self.pull.state == "open"

    @property
    def can_push(self) -> bool:
        if not self.proposal.is_sample:
            return self.at_rest
        # The fix answers the first review, and the recordings of its recheck build on that.
        return self.at_rest and bool(self.threads) and self.proposal.revise(self.text) != self.text

    def why_not_commit(self, comment: SandboxComment) -> str:
        """Why the comment's suggestion cannot be committed now. Empty if it can."""
        try:
            files_with_suggestions(self.pull, [comment])
        except CannotCommit as error:
            return f"{error}."
        return "" if self.at_rest else "The panel is reviewing."

    @property
    def suggestions(self) -> list[SandboxComment]:
        return [comment for comment in self.pull.review_comments if suggested_lines(comment) is not None]

    @property
    def revision(self) -> str:
        """A stamp that changes whenever the pull request looks different."""
        return f"{len(self.github.deliveries)}.{len(self.pull.repo.check_log)}.{len(self.notes)}.{len(self.unrecorded)}"

    def note_unrecorded(self) -> None:
        """Notes that the visitor's last comment went beyond the recordings, since the App does not always say so."""
        own = [comment.id for comment in self.pull.discussion.comments.values() if comment.author == VISITOR]
        self.unrecorded.update(own[-1:])

    def comment(self, body: str, thread: int | None = None) -> None:
        """Comments on the pull request, or replies in the thread that the comment `thread` began."""
        if not body.strip() or len(body) > LONGEST_COMMENT:
            raise NotPossible(f"A comment needs between 1 and {LONGEST_COMMENT:,} characters.")
        if thread is None:
            self.pull.comment(body, VISITOR)
        else:
            self.pull.reply(self._review_comment(thread), body, VISITOR)

    def commit_suggestion(self, comment_id: int) -> None:
        comment = self._review_comment(comment_id)
        if reason := self.why_not_commit(comment):
            raise NotPossible(reason)
        sha = self.pull.commit_suggestion(comment, by=VISITOR)
        self.committed.add(comment.id)
        self._note(f"{VISITOR} committed a suggestion as {sha[:7]}")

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
        text = self.proposal.revise(self.text)
        if text == self.text:
            raise NotPossible("The file has not changed. Edit and save it, then push.")
        sha = self.pull.push({self.proposal.path: text})
        self._note(f"{self.pull.author} pushed {sha[:7]}")

    def rerun(self) -> None:
        if self.conclusion is None:
            raise NotPossible("The check is still running.")
        self.pull.rerun(VISITOR)

    def merge(self) -> None:
        if not self.mergeable:
            raise NotPossible("Only an open pull request whose check has passed can be merged.")
        sha = self.pull.merge(VISITOR)
        self._note(f"{VISITOR} merged {sha[:7]} into {self.pull.base}")

    def _note(self, text: str) -> None:
        self.notes.append(TimelineEvent(self.github.next_id(), text))

    def _review_comment(self, comment_id: int) -> SandboxComment:
        comment = self.pull.discussion.comments.get(comment_id)
        if comment is None or not comment.path:
            raise NotPossible("That thread is no longer there.")
        return comment


def box_lines(comment: SandboxComment) -> list[int]:
    return [number for number, line in enumerate(comment.body.split("\n"), 1) if BOX.match(line)]
