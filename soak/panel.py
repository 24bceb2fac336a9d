"""The models' side of the soak: scripted answers, each of which can be told from any other."""

import hashlib
import json
import re
import time
from collections import defaultdict

from app.sandbox.models import Failure, Raw
from app.sandbox.models.request import ModelRequest
from soak.chaos import Chaos
from soak.stories import OPEN_QUESTION
from tests.support.plans import FIX, FLAW
from tests.support.script import Script, blocker, dilemma, section
from tests.support.stack import Stack

REVISION = re.compile(r"This is revision \d+ of proposal \d+\.")
PROPOSAL = re.compile(r"of proposal (\d+)\.")
AS_BLANKS = str.maketrans("01", " \t")


class Panel:
    def __init__(self, stack: Stack, chaos: Chaos, repo_ids: list[int]) -> None:
        """`repo_ids` has the repository of each proposal."""
        self._stack, self._chaos, self._repo_ids = stack, chaos, repo_ids
        self._given: defaultdict[bytes, list[str]] = defaultdict(list)
        self.answers = 0
        self.reviewed: set[str] = set()
        self.bought_twice: list[str] = []

    async def __call__(self, request: ModelRequest) -> Raw | Failure:
        self._stack.models.requests.clear()
        if failure := self._chaos.model_failure():
            return failure
        plan = section(request, "plan", "")
        proposal = int(PROPOSAL.findall(request.text)[0])
        earlier = self._given[hashlib.sha256(request.text.encode()).digest()]
        if earlier and not (await self._saved(proposal)).isdisjoint(earlier):
            when = (
                f"after {self._chaos.blows[-2:]}, {time.monotonic() - self._chaos.woken_at:.2f} s since a stall ended"
            )
            self.bought_twice.append(f"{request.schema_title}: proposal {proposal}, {when}")
        if request.schema_title in ("Judgment", "Recheck"):
            self.reviewed.update(REVISION.findall(plan))
        self.answers += 1
        # The serial number is written in white space, where it changes no later prompt.
        answer = "{" + f"{self.answers:b}".translate(AS_BLANKS) + json.dumps(await _script(plan)(request))[1:]
        earlier.append(answer)
        return Raw(answer)

    async def _saved(self, proposal: int) -> set[str]:
        shelf = self._stack.store.archive(self._repo_ids[proposal]).answers
        return {json.loads(saved)["text"] for saved in await shelf.values()}


def _script(plan: str) -> Script:
    script = Script()
    script.finds(blocker(FLAW))
    if FIX in plan:
        script.confirms_fixed("F1", FIX)
    if OPEN_QUESTION in plan:
        script.judges(decisions=[dilemma(FLAW, ["N1"])])
    return script
