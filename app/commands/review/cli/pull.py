"""Reads a pull request's plans with a personal token, by the same rules as the App. It posts nothing."""

import os
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from dataclasses import replace
from urllib.parse import urlsplit

from app.code.copies import Copies, name_for
from app.commands.review.case import ReviewOptions
from app.commands.review.cli.flags import ReviewFlags
from app.commands.review.cli.subjects import Selection, Subject, open_subject
from app.commands.review.use_case import NO_REVIEW, cause_of, needs_review, open_case, screen_only
from app.config import RepoConfig, builtin_roles
from app.deliberation.description import describe_pull
from app.deliberation.panel import Refused, silently
from app.deliberation.setup import Setup
from app.github.client import RepoClient
from app.github.errors import Denied, GitHubError, Missing
from app.github.object_cache import ObjectCache
from app.github.plan_files import files_of
from app.github.pulls import read_pull
from app.github.remote import NoCode, fetch_code
from app.github.shapes import Pull
from app.github.tokens import Token
from app.github.transport import Transport
from app.ledger.cited_files import note_changes
from app.ledger.local_ledger import LocalLedger
from app.ledger.plans import Cause, Outcome, Plan, Terms
from app.local.locks import PlanLocks
from app.local.models import models_for
from app.local.results import PlanResult
from app.local.session import open_session
from app.local.terminal import BadInput
from app.plans import Document
from app.pulls import coverage
from app.pulls.changed_plans import PlanReader, has_moved, other_paths, plan_files, too_large
from app.pulls.cited_files import cited_files_at
from app.pulls.doubt import is_doubtful
from app.pulls.setup import read_or_salvage
from app.pulls.triggers import awaited_trigger, over_limit_unscreened, over_plan_limit
from app.settings import Settings

PULL_URL = re.compile(r"https?://([\w.-]+)(?::\d+)?/([\w.-]+/[\w.-]+)/pull/(\d{1,9})(?:[/?#].*)?", re.A | re.I)


@asynccontextmanager
async def select_pull(
    url: str, flags: ReviewFlags, settings: Settings, locks: PlanLocks | None
) -> AsyncIterator[Selection]:
    """The pull request's plans. Its code stays at hand until the block ends."""
    name, number = _parse_url(url, settings.github_api_url)
    transport = Transport(settings.github_api_url)
    try:
        client = RepoClient(transport, name, _personal_token, ObjectCache())
        pull = await read_pull(client, number)
        setup = await read_or_salvage(client, last_valid=Setup(RepoConfig(), builtin_roles()))
        selection = await _select(client, pull, setup, flags, settings.max_plan_kib, locks)
        if not flags.asked:
            selection = await _hold_back(selection, pull, setup, flags, settings.max_plans)
        async with _with_code(selection, client, pull, setup, flags, settings) as selection:
            yield selection
    except (Denied, Missing):
        raise BadInput(f"Cannot read {name}#{number}: check the URL, and that GITHUB_TOKEN can read it.") from None
    except GitHubError as error:
        raise Refused(str(error)) from None
    finally:
        await transport.aclose()


def _parse_url(url: str, api_url: str) -> tuple[str, int]:
    """The repository's name and the pull request's number."""
    match = PULL_URL.fullmatch(url)
    if match is None:
        raise BadInput("A pull request's URL looks like https://github.com/OWNER/REPO/pull/N.")
    host = match[1].lower()
    api_host = urlsplit(api_url).hostname or ""
    # The token goes only to the configured API, whatever the URL says.
    if host.removeprefix("www.") not in ("github.com", api_host.removeprefix("api.")):
        raise BadInput(f"For a pull request on {host}, set GITHUB_API_URL to that server's API.")
    return match[2], int(match[3])


async def _personal_token(_fresh: bool) -> Token:
    return Token((os.environ.get("GITHUB_TOKEN") or os.environ.get("GH_TOKEN") or "").strip())


async def _select(
    client: RepoClient, pull: Pull, setup: Setup, flags: ReviewFlags, max_kib: int, locks: PlanLocks | None
) -> Selection:
    """Each plan that changed in substance, if config `branches` covers the pull request."""
    branch = await coverage.check_branch(client, setup.config, pull.trunk, pull.default_branch)
    if branch.left_out:
        return Selection(note=branch.left_out)
    setup = replace(setup, problem=setup.problem or branch.mistake)
    project = f"{pull.repo_name}#{pull.number}"
    listed = await files_of(client, pull)
    files = listed or []
    if cause := too_large(listed, plan_files(setup, files)):
        return Selection(unreviewed=[_never_read(project, Terms(gate=setup.config.gate), cause)])
    reader = PlanReader(client, pull, setup, max_kib, files)
    changed = await reader.changed()
    if await has_moved(client, pull):
        raise Refused("The pull request changed while it was being read. Run this again.")
    if not changed:
        unmatched = await coverage.unmatched_note(client, setup, pull, files)
        return Selection(note=unmatched + coverage.where_plans_are(setup))

    selection = Selection()
    tree = (await reader.head()).tree
    others = other_paths(files, {path for each in changed for path in each.paths})
    description = describe_pull(pull.title, pull.body, setup.privacy)
    for each in changed:
        path = each.path
        if each.document and not setup.problem:
            subject = open_subject(path, project, setup, tree, each.document, flags.options, locks, each.baseline)
            subject.plan.doubtful = not flags.asked and is_doubtful(setup.config, path, each.document, each.baseline)
            cited_files = await cited_files_at(client, pull.head, setup, [subject.plan], files)
            note_changes(subject.ledger, subject.plan, cited_files)
            selection.subjects.append(replace(subject, changed_files=others, description=description, gated=True))
        else:
            cause = Cause(kind="unreadable" if each.problem else "config", detail=each.problem or setup.problem)
            selection.unreviewed.append(_never_read(path, setup.terms(*each.paths), cause))
    return selection


async def _hold_back(selection: Selection, pull: Pull, setup: Setup, flags: ReviewFlags, limit: int) -> Selection:
    """Leaves the plans that lack a review waiting, if config `trigger` or the plan limit says so."""
    due = [subject for subject in selection.subjects if needs_review(subject.plan, ReviewOptions())]
    cause = awaited_trigger(setup.config, pull) or over_limit_unscreened(_texts(due), limit, models_for())
    if cause is None and len(due) > limit and not flags.dry_run:
        selection, due = await _screen_all(selection, due)
        cause = over_plan_limit(_texts(due), limit, models_for())
    if cause is None:
        return selection
    way_out = "Re-run this job to review now." if flags.for_actions else "Add --now to review now."
    return _leave_unreviewed(selection, due, cause, f"{_why_waiting(cause)} {way_out}")


def _texts(subjects: list[Subject]) -> list[tuple[Plan, Document]]:
    return [(subject.plan, subject.document) for subject in subjects]


async def _screen_all(selection: Selection, due: list[Subject]) -> tuple[Selection, list[Subject]]:
    """Also returns those of `due` that are plans. The scoper's answers are saved, so each file's run pays no more."""
    plans = []
    for subject in due:
        try:
            if not (subject.plan.may_be_no_plan and await _is_no_plan(subject)):
                plans.append(subject)
        except NO_REVIEW as failure:
            selection = _leave_unreviewed(selection, [subject], cause_of(failure), str(failure))
    return selection, plans


async def _is_no_plan(subject: Subject) -> bool:
    earlier_text = subject.local_ledger.reader(subject.document, subject.setup.privacy)
    case = await open_case(subject.document, subject.plan, (), ReviewOptions(), earlier_text)
    opening = open_session("review", subject.plan.path, subject.project, subject.setup, subject.tree, silently)
    async with opening as session:
        panel = replace(session.panel, description=subject.description, changed_files=subject.changed_files)
        return isinstance(await screen_only(panel, case), Outcome)


def _why_waiting(cause: Cause) -> str:
    if cause.kind == "command":
        return "This repository reviews plans only on request (config `trigger`)."
    if cause.kind == "label":
        return f"This repository reviews plans once the pull request has the label `{cause.detail}`."
    return cause.detail


@asynccontextmanager
async def _with_code(
    selection: Selection, client: RepoClient, pull: Pull, setup: Setup, flags: ReviewFlags, settings: Settings
) -> AsyncIterator[Selection]:
    """Gives the subjects the head commit's code to search. It is fetched only if a model may be asked."""
    every_plan = flags.options.force or flags.dry_run or flags.responses.disputes
    needing_code = [each for each in selection.subjects if every_plan or needs_review(each.plan, ReviewOptions())]
    if not (needing_code and setup.config.search):
        yield selection
        return
    copies = Copies(settings.code_folder, settings.code_mb)
    try:
        code = await fetch_code(copies, name_for(client.name.lower()), client, pull.head)
    except NoCode as failure:
        if flags.responses:
            raise Refused(str(failure)) from None
        yield _leave_unreviewed(selection, needing_code, Cause(kind="outage", detail=str(failure)), str(failure))
        return
    with closing(code):
        yield replace(selection, subjects=[replace(subject, tree=code) for subject in selection.subjects])


def _leave_unreviewed(selection: Selection, subjects: list[Subject], cause: Cause, why: str) -> Selection:
    for subject in subjects:
        subject.plan.cause = cause
    left = [PlanResult(each.name, each.local_ledger, each.plan, failure=why, gated=True) for each in subjects]
    names = {subject.name for subject in subjects}
    others = [subject for subject in selection.subjects if subject.name not in names]
    return Selection(others, [*selection.unreviewed, *left])


def _never_read(name: str, terms: Terms, cause: Cause) -> PlanResult:
    local_ledger = LocalLedger()
    plan = Plan(path=name, version="unread", terms=terms, cause=cause)
    local_ledger.ledger.plans[name] = plan
    return PlanResult(name, local_ledger, plan, failure=cause.detail, gated=True)
