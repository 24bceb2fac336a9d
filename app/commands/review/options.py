from typing import TYPE_CHECKING, Annotated

import typer

from app.local.options import Json, ViaAgent, refuse_ultra_via_agent

if TYPE_CHECKING:
    from app.ledger.reviews import Mode


def command(
    files: Annotated[
        list[str],
        typer.Argument(
            metavar="FILE...", help="Plans' files or folders, `-` for standard input, or a pull request's URL."
        ),
    ],
    lite: Annotated[bool, typer.Option("--lite", help="Only the architect and QA.")] = False,
    ultra: Annotated[bool, typer.Option("--ultra", help="Add other vendors' models.")] = False,
    roles: Annotated[str, typer.Option(metavar="a,b|+a,-b", help="Replace or adjust the roles.")] = "",
    force: Annotated[bool, typer.Option("--force", help="Review the whole plan again, with fresh answers.")] = False,
    fix: Annotated[
        bool, typer.Option("--fix", help="Edit the plan to fix its blockers and warnings, then review it again.")
    ] = False,
    dismiss: Annotated[
        list[str] | None, typer.Option(metavar="'F3 REASON'", help="Close a finding of the last review.")
    ] = None,
    reopen: Annotated[list[str] | None, typer.Option(metavar="F3", help="Undo a dismissal or a withdrawal.")] = None,
    dispute: Annotated[
        list[str] | None, typer.Option(metavar="'F3 REASON'", help="Say why a finding is wrong, for a second look.")
    ] = None,
    decide: Annotated[
        list[str] | None,
        typer.Option(metavar="'D1 B'", help="Choose an option. For an answer of your own: 'D1 other TEXT'."),
    ] = None,
    plan: Annotated[
        str, typer.Option(metavar="PATH", help="Which of a pull request's plans has that finding or decision.")
    ] = "",
    now: Annotated[
        bool, typer.Option("--now", help="Review a pull request that config `trigger` or the plan limit holds back.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show the roles and the likely cost. Ask no model.")
    ] = False,
    show_text: Annotated[
        bool, typer.Option("--show-text", help="A dry run, with the text that would be sent.")
    ] = False,
    via_agent: ViaAgent = False,
    as_json: Json = False,
    github: Annotated[bool, typer.Option("--github", help="Write GitHub Actions annotations and a summary.")] = False,
) -> None:
    """Review plans. A plan that was reviewed in this folder before is reviewed as an edit.

    For local files, the organisation's config, with its `hide` and `redact`, applies only if this machine has a copy.

    Exit status: 0 PASS or NEEDS-WORK; 1 FAIL; 2 bad input; 3 NOT REVIEWED, UNCERTAIN or a decision to make.
    For a pull request it follows config `gate`, as the App's check does.
    """
    mode = _mode(lite=lite, ultra=ultra)
    refuse_ultra_via_agent(ultra=ultra, via_agent=via_agent)
    from app.commands.review.case import ReviewOptions
    from app.commands.review.cli.flags import ReviewFlags
    from app.commands.review.cli.main import review_files
    from app.commands.review.cli.responses import Responses
    from app.local.agent.rounds import run

    async def review() -> int:
        options = ReviewOptions(mode, tuple(roles.lower().replace(",", " ").split()), force, may_override=True)
        responses = Responses.parse(
            dismiss=dismiss or [], decide=decide or [], dispute=dispute or [], reopen=reopen or []
        )
        flags = ReviewFlags(
            options,
            responses,
            plan,
            now=now,
            dry_run=dry_run or show_text,
            as_json=as_json,
            for_actions=github,
            show_text=show_text,
            fix=fix,
        )
        return await review_files(files, flags)

    run(review(), via_agent=via_agent, as_json=as_json)


def _mode(*, lite: bool, ultra: bool) -> "Mode | None":
    if lite and ultra:
        raise typer.BadParameter("Choose --lite or --ultra, not both.")
    if lite:
        return "lite"
    return "ultra" if ultra else None
