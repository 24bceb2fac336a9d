"""Other vendors' models review blind, then weigh the judge's result; a meta-judge rules on it all."""

from app.commands.review.case import Case
from app.commands.review.judging import judge
from app.commands.review.rulings import RuledFindings
from app.commands.review.temporary_ids import Titles
from app.deliberation.answers import ReviewerAnswer, Weighing
from app.deliberation.evidence import anchored, brief
from app.deliberation.panel import Panel
from app.deliberation.plan_context import PlanContext
from app.deliberation.vendors import home_vendor, outside_vendors, those_who_answer
from app.ledger.reviews import Consensus
from app.llm.catalog import HOSTED_VENDORS


async def second_opinions(
    panel: Panel, case: Case, plan_context: PlanContext, first: RuledFindings
) -> tuple[RuledFindings, Consensus]:
    standing = list(first.upheld.values())
    by_id = {f"N{number}": finding for number, finding in enumerate(standing, 1)}
    shown = {key: brief(finding, panel.config) for key, finding in by_id.items()}

    async def opinion(vendor: str) -> tuple[ReviewerAnswer, Weighing]:
        inquiry = plan_context.inquiry(panel, plan_context.thorough)
        blind = await inquiry.ask("outsider", ReviewerAnswer, plan_context.briefing, case.binding(), vendor=vendor)
        sections = {"your-findings": blind.findings, "panel-findings": shown, "panel-summary": first.judgment.summary}
        return blind, (await panel.answer("assessor", Weighing, plan_context.material, sections, vendor=vendor)).value

    opinions = await those_who_answer({vendor: opinion(vendor) for vendor in outside_vendors(panel)})
    outside = await anchored(panel, plan_context, [(vendor, blind.findings) for vendor, (blind, _) in opinions.items()])
    stances = {vendor: weighing.stances for vendor, (_, weighing) in opinions.items()}
    extra = {
        "second-opinions": stances,
        "first-judgment": first.judgment.model_dump(include={"earlier", "conflicts", "gaps", "summary", "questions"}),
        "decisions-proposed": [dilemma.model_dump(exclude={"findings"}) for dilemma in first.judgment.decisions],
        "as-meta-judge": panel.roles["meta-judge"].text,
    }
    final = await judge(panel, case, plan_context, [*standing, *outside], extra=extra)
    final.returned += first.returned
    final.minutes = f"{first.minutes}\n{final.minutes.replace('# Rulings', '# Meta-judge', 1)}"

    home = home_vendor(panel.models)
    titles = Titles.of(by_id, case.document.text)
    kept = by_id.keys() & final.aliases.keys()  # nobody sees a finding that was dropped, so its dispute is no news
    consensus = Consensus(
        vendors=[home, *opinions],
        missing=[vendor for vendor in HOSTED_VENDORS if vendor != home and vendor not in opinions],
        agreed=[],
        alone=[],
        disputed=[
            (final.aliases[stance.id].title, vendor, titles.in_text(stance.reason))
            for vendor, taken in stances.items()
            for stance in taken
            if stance.id in kept and not stance.agrees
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
