"""The models' side of the soak: scripted answers, each of which can be told from any other."""

import hashlib
import json
import math
import time
from collections import defaultdict

from app.sandbox.models import Failure, Raw
from app.sandbox.models.request import ModelRequest
from app.store.connection import NOW
from app.store.encoding import unpack
from app.store.expiry import ANSWER_SECONDS
from app.store.keys import repo_key
from soak import texts
from soak.chaos import Chaos
from soak.roles import script_for
from tests.support import shop
from tests.support.script import section
from tests.support.stack import Stack

AS_BLANKS = str.maketrans("01", " \t")
_VALUE_AND_EXPIRY = NOW + "return {redis.call('GET', KEYS[1]), now + redis.call('PTTL', KEYS[1])}"


class Panel:
    def __init__(self, stack: Stack, chaos: Chaos, repo_ids: list[int]) -> None:
        """`repo_ids` has the repository of each proposal."""
        self._stack, self._chaos, self._repo_ids = stack, chaos, repo_ids
        self._given: defaultdict[bytes, list[str]] = defaultdict(list)
        self.answers = 0
        self.searches = 0
        self.ruled_on: set[texts.PlanText | str] = set()  # plans, and builds of their code
        self.searches_in_vain: list[str] = []
        self.bought_twice: list[str] = []

    async def __call__(self, request: ModelRequest) -> Raw | Failure:
        arrived = time.time()
        self._stack.models.requests.clear()
        if failure := self._chaos.model_failure():
            return failure
        plan = section(request, "plan", "")
        proposal = int(texts.PROPOSAL.findall(request.text)[0])
        earlier = self._given[hashlib.sha256(request.text.encode()).digest()]
        if earlier and (lead := arrived - await self._saved_at(proposal, list(earlier))) > 0:
            when = f"saved {lead:.3f} s earlier, after {self._chaos.blows[-2:]}"
            self.bought_twice.append(f"{request.schema_title}: proposal {proposal}, {when}")
        if request.schema_title in ("Judgment", "Recheck"):
            self.ruled_on.add(texts.PlanText.of(plan))
        if request.schema_title == "Verification":
            self.ruled_on.update(texts.BUILD.findall(section(request, "diff")))
        if found := section(request, "lookups"):
            self.searches += 1
            if shop.REBUILD not in str(found):
                self.searches_in_vain.append(f"{request.schema_title}: proposal {proposal}")
        self.answers += 1
        # The serial number is written in white space, where it changes no later prompt.
        answer = "{" + f"{self.answers:b}".translate(AS_BLANKS) + json.dumps(await script_for(plan)(request))[1:]
        earlier.append(answer)
        return Raw(answer)

    async def _saved_at(self, proposal: int, answers: list[str]) -> float:
        """When the first of these answers was saved, if ever. The scan takes long, so the key's expiry must tell."""
        redis = self._stack.connection.redis
        times = [math.inf]
        async for key in redis.scan_iter(repo_key(self._repo_ids[proposal], "answer", "*"), 1000):
            stored, expiry_ms = await self._stack.connection.script(_VALUE_AND_EXPIRY, [key])
            if json.loads(unpack(stored))["text"] in answers:
                times.append(expiry_ms / 1000 - ANSWER_SECONDS)
        return min(times)
