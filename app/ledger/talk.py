"""How much talk one thread has had."""

from pydantic import BaseModel

MOST_ANSWERS = 8
MOST_HEARD = 30  # comments that a small model reads, whether or not they get an answer


class ThreadTalk(BaseModel):
    """The counts of one thread, or of the pull request's main conversation. They start again when a plan changes."""

    fingerprint: str = ""  # the ledger's, when counting began
    heard: int = 0
    answered: int = 0
    closed: bool = False  # people have been told that it is at its limit

    @property
    def may_listen(self) -> bool:
        return not self.closed and self.heard < MOST_HEARD

    @property
    def may_answer(self) -> bool:
        return self.answered < MOST_ANSWERS
