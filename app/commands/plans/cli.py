"""Prints a checkout's plans."""

from dataclasses import asdict

from app.config import CONFIG_PATH, PlanFiles
from app.local import terminal
from app.local.project import Project
from app.local.terminal import one_line, plain, say
from app.rendering.render import render


async def list_plans(*, as_json: bool) -> int:
    project = Project.around()
    config = project.setup.config
    for notice in project.setup.notices:
        terminal.complain(notice)
    if project.cut_short:
        terminal.complain(f"Plans may be missing: {render('coverage', 'cut_short')}.")
    plans = config.plans_in(project.sizes)
    if as_json:
        terminal.print_json({"plans": [asdict(plan) | {"why": config.why_plan(plan)} for plan in plans]})
        return terminal.PASSED
    for plan in plans:
        _show(plan, config.why_plan(plan))
    if plans:
        say(f"\n{len(plans)} {'plan' if len(plans) == 1 else 'plans'}.")
    else:
        say(f"No file counts as a plan here. Plans are {config.where_it_looks()}.")
        say(f"If yours are elsewhere, set `paths` in {CONFIG_PATH}. `plan-panel init` suggests some.")
    for pattern in config.unmatched(project.sizes, ("paths", "layouts.folders")):
        say(f"No file matches {pattern}.", "yellow")
    return terminal.PASSED


def _show(plan: PlanFiles, why: str) -> None:
    heading = plain(one_line(plan.path), "bold") + plain(f" · {one_line(why)}", "dim")
    terminal.console().print(heading, soft_wrap=True)
    for path in plan.files:
        if path != plan.path:
            say(f"   {one_line(path.removeprefix(f'{plan.path}/'))}", whole=True)
    for path in plan.context:
        say(f"   held against {one_line(path)}", "dim", whole=True)
