"""What a role says of the code outside a finding. Only what has a checked quote is passed on."""

from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, TypeVar

from pydantic import Field

from app.deliberation.answers import Proof
from app.deliberation.looking.lookups import Explorer
from app.deliberation.looking.turns import Inquiry, Looking
from app.deliberation.panel import Sections
from app.deliberation.proof import cite
from app.ledger.code_facts import CodeFact
from app.ledger.findings import Citation
from app.privacy import Filtered

MOST_FACTS = 5
UNQUOTED = "Its reason rests on code that it could not quote."

L = TypeVar("L", bound=Looking)


class Claim(Proof):
    fact: str = Field(description="What these lines show, in one sentence.")


Claims = Annotated[
    list[Claim], Field(description=f"The facts about today's code on which your answer rests, at most {MOST_FACTS}.")
]


async def checked_facts(explorer: Explorer, claims: Sequence[Claim]) -> list[CodeFact]:
    """The claims whose quote is in its file. The others are counted as unproved."""
    facts = []
    for claim in claims[:MOST_FACTS]:
        if citations := await cite(explorer, [claim]):
            facts.append(CodeFact(text=claim.fact, citation=citations[0]))
        else:
            explorer.coverage.unproved += 1
    return facts


def quoted(citation: Citation) -> str:
    """A citation as a model is shown it."""
    return f"{citation.place}: {citation.anchor.quote}"


def briefly(facts: Sequence[CodeFact]) -> list[dict[str, str]]:
    """Facts as a model is shown them."""
    return [{"fact": fact.text, "proof": quoted(fact.citation)} for fact in facts]


async def ask_with_proof(
    inquiry: Inquiry,
    role: str,
    answer: type[L],
    material: Filtered,
    sections: Sections,
    *,
    check: Callable[[L], None],
    proofs: Callable[[L], Mapping[str, Sequence[Proof]]],
) -> tuple[L, dict[str, list[Citation]]]:
    """The answer, and the citations of each part that `proofs` says needs some. A lost quote gets one more chance."""

    async def ask(more: Sections) -> tuple[L, dict[str, list[Citation]]]:
        reply = await inquiry.ask(role, answer, material, {**sections, **more}, check=check)
        return reply, {key: await cite(inquiry.explorer, given) for key, given in proofs(reply).items()}

    reply, citations = await ask({})
    if lost := [key for key, found in citations.items() if not found]:
        mend = f"No `proof` of {', '.join(lost)} is in the files. Copy the real lines, or change your answer."
        return await ask({"your-last-answer": reply.said, "mend-this": mend})
    return reply, citations
