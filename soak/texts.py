"""What the soak's people write. Each text carries a sentence that no other has, by which the audit knows it."""

import re
from dataclasses import dataclass

from tests.support import folders, shop
from tests.support.plans import FLAW, REFUNDS, REFUNDS_FIXED

OPEN_QUESTION = "The team has yet to agree."
NEEDS_NO_FIXER = "The reviewer has a wording for it."
CRITERION = "A refund is stored before it is sent"
CRITERION_MET = "store(refund)"
ASIDE = "I will bring this to the meeting on Tuesday"
CONVINCING = "The code rules that out"
REVISION = re.compile(r"This is revision \d+ of proposal \d+\.")
BUILD = re.compile(r"This is build \d+ of proposal \d+\.")
REMARK = re.compile(r"(question|objection|aside) \d+ of proposal \d+")
PROPOSAL = re.compile(r"of proposal (\d+)")
# It fits a vendor's pattern, so the key scanner loads. Its 45 MB must come at the start, or they would pass for growth.
LIKE_A_KEY = "The manual shows AKIAIOSFODNN7EXAMPLE as a key."
MODULES = 40


@dataclass(frozen=True)
class PlanText:
    """What tells one text of a plan from another. A committed fix changes `flawed` alone."""

    revision: str
    flawed: bool

    @classmethod
    def of(cls, text: str) -> "PlanText":
        return cls("".join(REVISION.findall(text)), FLAW in text)


def code_base(name: str) -> dict[str, str]:
    function = "def step_{0}(order):\n    return order.total * {0}\n\n\n"
    body = "".join(function.format(number) for number in range(30))
    return shop.FILES | {f"src/parts/part_{n}.py": f'"""Part {n} of {name}."""\n\n{body}' for n in range(MODULES)}


def plan_files(proposal: int, revision: int, note: str, *, flawed: bool, folder: bool) -> dict[str, str]:
    """In a folder, the flaw and the revision are in different files."""
    design = REFUNDS if flawed else REFUNDS_FIXED
    design = design.replace("After a timeout", f"After a timeout of proposal {proposal}")  # some roles see only an edit
    rest = f"This is revision {revision} of proposal {proposal}. {note}\n\n## Acceptance criteria\n\n- {CRITERION}\n"
    if not folder:
        return {f"docs/rfc/{proposal}.md": f"{design}\n{rest}"}
    files = {"proposal.md": f"{folders.PROPOSAL}\n{rest}", "design.md": design, "specs/refunds/spec.md": folders.SPEC}
    return folders.inside(f"openspec/changes/proposal-{proposal}", files)


def code_files(proposal: int, build: int) -> dict[str, str]:
    code = f"# This is build {build} of proposal {proposal}.\ndef send(refund):\n    {CRITERION_MET}\n"
    return {f"src/refunds_{proposal}.py": code}


def answer_to(remark: str) -> str:
    return f"This is the reply to {remark}."
