"""Reads a pull request's plans with a token from the environment, by the same rules as the App."""

import os
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Sequence
from contextlib import ExitStack, asynccontextmanager, closing
from dataclasses import dataclass, field, replace
from urllib.parse import urlsplit

from app.code.copies import Copies, name_for
from app.code.tree import Tree
from app.commands.review.case import ReviewOptions
from app.commands.review.cli.subjects import Subject
from app.commands.review.use_case import open_case, screen_only
from app.config.organisation import Organisation
from app.deliberation.description import describe_pull
from app.deliberation.panel import Panel, Refused
from app.deliberation.setup import Setup
from app.github.client import RepoClient
from app.github.errors import Denied, GitHubError, Missing
from app.github.object_cache import ObjectCache
from app.github.plan_files import files_of
from app.github.pulls import read_pull
from app.github.remote import fetch_code
from app.github.shapes import ChangedFile, Pull
from app.github.tokens import Token
from app.github.transport import Transport
from app.github.trees import GitHubTree
from app.ledger.causes import Cause
from app.ledger.cited_files import note_changes
from app.ledger.plans import Plan
from app.ledger.reviews import Outcome
from app.llm import Models
from app.local.terminal import BadInput
from app.plans import Document
from app.pulls import coverage
from app.pulls.changed_plans import ChangedPlan, PlanReader, has_moved, other_paths, plan_files, too_large
from app.pulls.cited_files import cited_files_at
from app.pulls.doubt import is_doubtful
from app.pulls.organisation import read_with_one_token
from app.pulls.records import with_records
from app.pulls.setup import read_or_salvage
from app.pulls.triggers import awaited_trigger, over_limit_unscreened, over_plan_limit
from app.settings import Settings

PULL_URL = re.compile(r"https?://([\w.-]+)(?::\d+)?/([\w.-]+/[\w.-]+)/pull/(\d{1,9})(?:[/?#].*)?", re.A | re.I)
Screen = Callable[[list[Subject]], Awaitable[list[Subject]]]


@dataclass(frozen=True)
class PullSource:
    """A pull request, with the default branch's setup and the means to read more."""

    client: RepoClient
    pull: Pull
    organisation: Organisation
    setup: Setup
    settings: Settings

    @property
    def project(self) -> str:
        return f"{self.pull.repo_name}#{self.pull.number}"


@dataclass(frozen=True)
class PullPlans:
    setup: Setup  # with a `problem` also where config `branches` looks like a slip
    files: Sequence[ChangedFile] = ()
    changed: list[ChangedPlan] = field(default_factory=list)
    tree: GitHubTree | None = None  # of the head, if any plan changed
    hold: Cause | None = None  # why the plans cannot be listed
    note: str = ""  # why there are none
    moved_from: dict[str, str] = field(default_factory=dict)  # the earlier path of each plan that has moved

    @property
    def paths(self) -> set[str]:
        return {path for each in self.changed for path in each.paths}

    def why_unread(self, plan: ChangedPlan) -> Cause:
        return Cause(kind="unreadable" if plan.problem else "config", detail=plan.problem or self.setup.problem)


def parse_url(url: str, api_url: str) -> tuple[str, int]:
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


@asynccontextmanager
async def open_pull(name: str, number: int, settings: Settings) -> AsyncIterator[PullSource]:
    """Reads the pull request, and puts any failure of GitHub's within the block into words."""
    transport = Transport(settings.github_api_url)
    try:
        client = RepoClient(transport, name, _token_from_environment, ObjectCache())
        pull = await read_pull(client, number)
        organisation = await read_with_one_token(client)
        setup = await read_or_salvage(client, organisation, pull.visibility)
        yield PullSource(client, pull, organisation, setup, settings)
    except (Denied, Missing):
        raise BadInput(f"Cannot read {name}#{number}: check the URL, and that GITHUB_TOKEN can read it.") from None
    except GitHubError as error:
        raise Refused(str(error)) from None
    finally:
        await transport.aclose()


async def _token_from_environment(_fresh: bool) -> Token:
    return Token((os.environ.get("GITHUB_TOKEN") or os.environ.get("GH_TOKEN") or "").strip())


async def read_plans(
    source: PullSource, *, in_queue: bool = False, named: Collection[str] = (), known: Collection[str] = ()
) -> PullPlans:
    """Each plan that changed in substance, if config `branches` covers the pull request.

    `named` files and folders count as plans wherever they are. `known` plans may include a changed file.
    """
    client = source.client
    pull = source.pull
    branch = await coverage.check_branch(client, source.setup.config, pull.trunk, pull.default_branch)
    if branch.left_out:
        return PullPlans(source.setup, note=branch.left_out)
    setup = replace(source.setup, problem=source.setup.problem or branch.mistake)
    listed = await files_of(client, pull, in_queue=in_queue)
    files = listed or []
    if cause := too_large(listed, plan_files(setup, files, named)):
        return PullPlans(setup, hold=cause)
    reader = PlanReader(client, pull, setup, source.settings.max_plan_kib, files)
    changed = await reader.changed(named, known)
    if not in_queue and await has_moved(client, pull):
        raise Refused("The pull request changed while it was being read. Run this again.")
    if not changed:
        unmatched = await coverage.unmatched_note(client, setup, pull, files)
        return PullPlans(setup, files, note=unmatched + coverage.where_plans_are(setup))
    return PullPlans(setup, files, changed, (await reader.head()).tree)


async def in_pull(subject: Subject, source: PullSource, plans: PullPlans, changed: ChangedPlan) -> Subject:
    """Adds what the rest of the pull request means for the plan's review."""
    pull = source.pull
    setup = plans.setup
    subject.plan.doubtful = is_doubtful(setup.config, changed.path, changed.document, changed.baseline)
    cited_files = await cited_files_at(source.client, pull.head, setup, [subject.plan], plans.files)
    note_changes(subject.ledger, subject.plan, cited_files)
    description = describe_pull(pull.title, pull.body, setup.privacy)
    return replace(subject, changed_files=other_paths(plans.files, plans.paths), description=description, gated=True)


async def reason_to_wait(
    source: PullSource, due: list[Subject], models: Models, screen: Screen
) -> tuple[Cause | None, list[Subject]]:
    """Why config `trigger` or the plan limit holds reviews back, if one does, and which of them are still due.

    `screen` returns those that are plans. It asks the scoper, so it is called only where that decides the limit.
    """
    limit = source.settings.max_plans
    cause = awaited_trigger(source.setup.config, source.pull) or over_limit_unscreened(_texts(due), limit, models)
    if cause is None and len(due) > limit:
        due = await screen(due)
        cause = over_plan_limit(_texts(due), limit, models)
    return cause, due


def _texts(subjects: list[Subject]) -> list[tuple[Plan, Document]]:
    return [(subject.plan, subject.document) for subject in subjects]


async def is_no_plan(subject: Subject, panel: Panel) -> bool:
    """Asks the scoper. Raises one of NO_REVIEW."""
    earlier_text = subject.local_ledger.reader(subject.document, subject.setup.privacy)
    case = await open_case(subject.document, subject.plan, (), ReviewOptions(), earlier_text)
    panel = replace(panel, description=subject.description, changed_files=subject.changed_files)
    return isinstance(await screen_only(panel, case), Outcome)


def why_waiting(cause: Cause) -> str:
    if cause.kind == "command":
        return "This repository reviews plans only on request (config `trigger`)."
    if cause.kind == "label":
        return f"This repository reviews plans once the pull request has the label `{cause.detail}`."
    if cause.kind == "maintainer":
        return "This pull request comes from outside the repository."
    return cause.detail


async def open_code(source: PullSource, in_use: ExitStack) -> Tree:
    """Fetches the head commit's code and the central records, to stay at hand until `in_use` closes. Raises NoCode."""
    copies = Copies(source.settings.code_folder, source.settings.code_mb)
    code = await fetch_code(copies, name_for(source.client.name.lower()), source.client, source.pull.head, retry=False)
    in_use.enter_context(closing(code))
    return await with_records(code, source.setup, copies, source.client.beside, in_use)
