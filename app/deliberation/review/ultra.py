"""Other vendors' models review blind, then weigh the judge's result; a meta-judge rules on it all."""

from app.deliberation.answers import Reading, Weighing
from app.deliberation.desk import Desk
from app.deliberation.evidence import anchored, brief
from app.deliberation.grounding import Dossier
from app.deliberation.review.case import Case
from app.deliberation.review.judging import judge
from app.deliberation.review.rulings import Ruled
from app.deliberation.vendors import HOSTED_VENDORS, home_vendor, outside_vendors, those_who_answer
from app.ledger.plans import Consensus


async def second_opinions(desk: Desk, case: Case, dossier: Dossier, panel: Ruled) -> tuple[Ruled, Consensus]:
    standing = list(panel.upheld.values())
    shown = {f"N{number}": brief(finding, desk.config) for number, finding in enumerate(standing, 1)}

    async def opinion(vendor: str) -> tuple[Reading, Weighing]:
        inquiry = dossier.inquiry(desk, dossier.thorough)
        blind = await inquiry.ask("outsider", Reading, dossier.briefing, case.binding(), vendor=vendor)
        sections = {"your-findings": blind.findings, "panel-findings": shown, "panel-summary": panel.judgment.summary}
        return blind, (await desk.answer("assessor", Weighing, dossier.material, sections, vendor=vendor)).value

    opinions = await those_who_answer({vendor: opinion(vendor) for vendor in outside_vendors(desk)})
    outside = await anchored(desk, dossier, [(vendor, blind.findings) for vendor, (blind, _) in opinions.items()])
    stances = {vendor: weighing.stances for vendor, (_, weighing) in opinions.items()}
    extra = {
        "second-opinions": stances,
        "first-judgment": panel.judgment.model_dump(include={"earlier", "conflicts", "gaps", "summary", "questions"}),
        "decisions-proposed": [dilemma.model_dump(exclude={"findings"}) for dilemma in panel.judgment.decisions],
        "as-meta-judge": desk.roles["meta-judge"].text,
    }
    final = await judge(desk, case, dossier, [*standing, *outside], extra=extra)
    final.returned += panel.returned
    final.minutes = f"{panel.minutes}\n{final.minutes.replace('# Rulings', '# Meta-judge', 1)}"

    home = home_vendor(desk.models)
    consensus = Consensus(
        vendors=[home, *opinions],
        missing=[vendor for vendor in HOSTED_VENDORS if vendor != home and vendor not in opinions],
        agreed=[],
        alone=[],
        disputed=[
            (str(shown[stance.id]["title"]), vendor, stance.reason)
            for vendor, taken in stances.items()
            for stance in taken
            if stance.id in shown and not stance.agrees
        ],
    )
    for finding in final.upheld.values():
        keys = {key for key, alias in final.aliases.items() if alias is finding}
        backers = {role if role in opinions else home for role in finding.roles}
        backers |= {vendor for vendor, taken in stances.items() if any(s.agrees and s.id in keys for s in taken)}
        if len(backers) == len(consensus.vendors):
            consensus.agreed.append(finding.title)
        elif len(backers) == 1:
            consensus.alone.append((finding.title, backers.pop()))
    return final, consensus
