"""The requests and answers of one piece of work, such as the review of one plan, from its first round to its last."""

import os
import shutil
from pathlib import Path
from typing import Any

from app.llm import InvalidAnswer, NoAnswer, Question
from app.llm.question import T
from app.llm.saved import key_of
from app.local.agent.requests import RequestFiles, read_answer
from app.local.terminal import BadInput
from app.rendering.names import slug

MOST_BAD_ANSWERS = 3


class AnswersNeeded(BaseException):
    """The work stops until the agent has answered. Like a cancellation, it is no failure for a use case to handle."""


class AgentExchange:
    """Answers each question from the agent's file, or else writes the request for it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.waiting: dict[RequestFiles, str] = {}  # each with the reason that its last answer was not accepted, if any
        self.given_up: set[RequestFiles] = set()
        self._asked: set[Path] = set()

    def answer(self, question: Question[T]) -> tuple[T, str]:
        """Raises AnswersNeeded, or NoAnswer after too many bad ones."""
        # An edit to the plan, the code or a brief gives another name, so no stale answer is ever found.
        request = RequestFiles(self.folder / f"{slug(question.role, 'role')}-{key_of(question, salt='')[:12]}")
        self._asked.add(request.folder)
        try:
            self._make_folder()
            if request.is_answered:
                try:
                    return read_answer(question, request.answer)
                except InvalidAnswer:
                    request.reject_answer()
            self._ask(question, request)
        except OSError as error:
            raise BadInput(f"{error.filename} cannot be used: {error.strerror}.") from None
        raise AnswersNeeded

    def _make_folder(self) -> None:
        every_exchange = self.folder.parent
        if every_exchange.is_symlink() or self.folder.is_symlink():  # it could lead anywhere, and is emptied later
            raise BadInput(f"{every_exchange} is or holds a symbolic link. Remove it.")
        every_exchange.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.folder.mkdir(mode=0o700, exist_ok=True)
        ignore = self.folder / ".gitignore"
        if not os.path.lexists(ignore):
            ignore.write_text("*\n")

    def _ask(self, question: Question[Any], request: RequestFiles) -> None:
        rejection = _last_rejection(question, request)
        if len(request.rejected) >= MOST_BAD_ANSWERS:
            self.given_up.add(request)
            problem = f"The agent's {MOST_BAD_ANSWERS} answers as the {question.role} could not be used"
            raise NoAnswer("invalid", f"{problem} ({rejection}). Run the command again for another try.", question.role)
        request.write(question, rejection)
        self.waiting[request] = rejection

    def remove_stale(self) -> None:
        """Removes the requests that this round no longer made."""
        for folder in set(self.folder.glob("*/")) - self._asked if self._asked else ():
            shutil.rmtree(folder, ignore_errors=True)

    def remove_given_up(self) -> None:
        for request in self.given_up:
            shutil.rmtree(request.folder, ignore_errors=True)


def _last_rejection(question: Question[Any], request: RequestFiles) -> str:
    try:
        for file in request.rejected[-1:]:
            read_answer(question, file)
    except InvalidAnswer as error:
        return error.reason
    return ""
