"""What each role says in the soak. An answer depends on its request alone, as any worker may ask at any time."""

import json

from app.sandbox.models.request import Json, ModelRequest
from soak import texts
from tests.support import shop
from tests.support.consulting import verifies
from tests.support.fixing import fixes
from tests.support.plans import FIX, FLAW
from tests.support.script import Script, blocker, dilemma, section
from tests.support.talking import scouts

SEARCH = shop.search(r"= User\(")  # it finds `shop.REBUILD`
KINDS = {"question": "question", "objection": "objection", "aside": "none"}


def script_for(plan: str) -> Script:
    script = Script()
    rewrite = FIX if texts.NEEDS_NO_FIXER in plan else ""
    script.finds(blocker(FLAW, basis="code", proof=[shop.proof()], rewrite=rewrite))
    if FIX in plan:
        script.confirms_fixed("F1", FIX)
    if texts.OPEN_QUESTION in plan:
        script.judges(decisions=[dilemma(FLAW, ["N1"])])
    script.answers("architect", shop.looks([SEARCH, shop.read("src/models.py")]))
    script.answers("listener", _listen)
    scouts(script, SEARCH)
    script.answers("responder", _respond)
    script.answers("arbiter", _arbitrate)
    script.answers("lister", {"criteria": []})
    fixes(script, (FLAW, FIX))
    verifies(script, {texts.CRITERION: texts.CRITERION_MET})
    return script


def _remark(request: ModelRequest, name: str) -> str:
    remark = texts.REMARK.search(json.dumps(section(request, name)))
    assert remark
    return remark[0]


def _listen(request: ModelRequest) -> Json:
    return {"kind": KINDS[_remark(request, "message").split()[0]]}


def _respond(request: ModelRequest) -> Json:
    return {"answer": texts.answer_to(_remark(request, "message")), "rests_on_code": True, "proof": [shop.proof()]}


def _arbitrate(request: ModelRequest) -> Json:
    return {
        "reason": texts.answer_to(_remark(request, "argument")),
        "rests_on_code": True,
        "proof": [shop.proof()],
        "withdraw": texts.CONVINCING in section(request, "argument"),
    }
