"""plan-panel."""

import gc
from typing import Annotated

import typer

from app.cli.environment import tidy_environment
from app.cli.options import demo, doctor, evaluate, init, runs, selftest, serve, stats
from app.commands.action import options as action
from app.commands.ask import options as ask
from app.commands.challenge import options as challenge
from app.commands.consult import options as consult
from app.commands.draft import options as draft
from app.commands.finalize import options as finalize
from app.commands.hook import options as hook
from app.commands.plans import options as plans
from app.commands.pre_commit import options as pre_commit
from app.commands.review import options as review
from app.commands.skill import options as skill
from app.commands.stuck import options as stuck


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version  # so that other commands start no later

        typer.echo(f"plan-panel {version('plan-panel')}")
        raise typer.Exit


def _start(
    _version: Annotated[
        bool, typer.Option("--version", help="Show the version and exit.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    tidy_environment()


cli = typer.Typer(
    name="plan-panel",
    help="A panel of model reviewers for plans and RFCs.",
    callback=_start,
    no_args_is_help=True,
    pretty_exceptions_enable=False,  # they would print local variables, keys among them
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
cli.command("review")(review.command)
cli.command("ask")(ask.command)
cli.command("challenge")(challenge.command)
cli.command("draft")(draft.command)
cli.command("consult")(consult.command)
cli.command("finalize")(finalize.command)
cli.command("stuck")(stuck.command)
cli.command("plans")(plans.command)
cli.add_typer(skill.group, name="skill")
cli.command("hook")(hook.command)
cli.command("pre-commit")(pre_commit.command)
cli.command("action", hidden=True)(action.command)
cli.command("init")(init.command)
cli.command("demo")(demo.command)
cli.command("serve")(serve.serve)
cli.command("web")(serve.web)
cli.command("worker")(serve.worker)
cli.command("doctor")(doctor.command)
cli.command("selftest")(selftest.command)
cli.add_typer(runs.group, name="runs")
cli.command("stats")(stats.command)
cli.command("eval")(evaluate.command)


def main() -> None:
    # The SDKs make so many objects as they load that the default threshold spends a third of start-up collecting.
    gc.set_threshold(400_000)
    cli(prog_name="plan-panel")
