"""The report as one HTML file, which loads nothing and runs no script."""

from app.local.terminal import CONTROLS
from app.rendering.html import html_templates
from app.stats import charts, wording
from app.stats.period import Unit
from app.stats.summary import PeriodSummary

LATEST_FIXES = 10


def render_page(summary: PeriodSummary) -> str:
    unit = charts.unit_for(summary.recorded_days)
    table_unit: Unit = "month" if unit == "month" else "week"
    template = html_templates("stats").get_template("page.html")
    page = template.render(
        summary=summary,
        totals=summary.totals,
        unit=unit,
        charts=charts.charts_of(summary.over_time(unit), unit),
        table_unit=table_unit,
        over_time=summary.over_time(table_unit),
        latest_fixes=LATEST_FIXES,
        blocker_parts=charts.blocker_parts,
        is_web_address=_is_web_address,
        words=wording,
    )
    # Escaping leaves the characters that would reverse the text after a title.
    return CONTROLS.sub("", page)


def _is_web_address(url: str) -> bool:
    return url.startswith(("https://", "http://"))
