"""Finds out, before anything is created, whether the self-test can run, and says what it would do."""

import os
import re
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager

from app.cli.runs.sources import open_store
from app.cli.selftest.scratch import PREFIX, Scratch
from app.cli.selftest.trial import SelftestTrial
from app.config import CONFIG_PATH, ConfigError
from app.deliberation.estimates import estimate
from app.github import inspection
from app.github.app import App
from app.github.errors import Denied, GitHubError, Missing, Rejected
from app.github.person import Person
from app.github.pulls import access_of
from app.github.transport import Transport
from app.jobs.setup import read_setup
from app.llm import Models, count_tokens
from app.local.model_settings import model_settings
from app.local.terminal import BadInput
from app.settings import Settings
from app.store.store import Store

TOKEN_NEEDS = "It needs write access to Contents and Pull requests there, or the classic scope `repo`."
SEE_DOCTOR = "Run this with the service's environment; `plan-panel doctor` checks it."


def personal_token() -> str:
    token = (os.environ.get("GITHUB_TOKEN") or os.environ.get("GH_TOKEN") or "").strip()
    if not token:
        raise BadInput(f"Set GITHUB_TOKEN to a token of your own, such as `gh auth token` prints. {TOKEN_NEEDS}")
    if not re.fullmatch(r"[\w.-]+", token, re.ASCII):
        raise BadInput("GITHUB_TOKEN holds more than a token: remove any quotes, spaces and line breaks.")
    return token


@asynccontextmanager
async def prepared(settings: Settings, name: str, token: str, timeout: float) -> AsyncIterator[SelftestTrial]:
    if missing := settings.missing_credentials:
        raise BadInput(f"Not set: {', '.join(missing)}. {SEE_DOCTOR}")
    app = App(settings)
    transport = Transport(settings.github_api_url)
    async with aclosing(app.transport), aclosing(transport), open_store(settings) as store:
        if not await store.queue.has_worker():
            raise BadInput(f"No worker is running. Start `plan-panel serve` first. {SEE_DOCTOR}")
        try:
            trial = await _trial(app, store, Person(transport, name, token), timeout)
        except GitHubError as error:
            raise BadInput(f"{error} {SEE_DOCTOR}") from None
        yield trial


async def _trial(app: App, store: Store, person: Person, timeout: float) -> SelftestTrial:
    name = person.client.name
    login = await _login(person)
    repo = await inspection.installed_repository(app, name)
    if repo is None:
        raise BadInput(f"The App is not installed on {name}. Check the name, and add it to the App's installation.")
    client = app.client(repo)
    access = await access_of(client, login)
    if not access.writes:
        raise BadInput(f"GITHUB_TOKEN belongs to {login}, who has no write access to {name}.")
    try:
        setup = await read_setup(app, store, repo, client)
    except (Missing, Rejected):
        raise BadInput(f"{name} has no commit to branch from. Add a README to it.") from None
    if setup.problem:
        raise ConfigError(setup.problem)
    config = setup.config
    scratch = Scratch(person)
    if not config.covers_branch(scratch.base_branch):
        raise BadInput(
            f"The self-test merges only into a branch of its own, which `branches` in {CONFIG_PATH} leaves out. "
            f'Add "{PREFIX}-*" to it, or use another repository.'
        )
    return SelftestTrial(
        app, await app.identity(), client, repo, config, store, person, login, access, scratch, timeout
    )


async def _login(person: Person) -> str:
    try:
        login = await person.login()
        await person.client.get("")
    except (Denied, Missing) as error:
        name = person.client.name
        raise BadInput(f"GITHUB_TOKEN is not a person's token that can see {name}. {TOKEN_NEEDS} {error}") from None
    return login


def intentions(trial: SelftestTrial, settings: Settings) -> str:
    """What the self-test will create and spend."""
    scratch = trial.scratch
    mode = trial.config.policy(scratch.plan_path).mode
    review = estimate(Models(model_settings()), count_tokens(scratch.plan_text(fixed=False)), mode)
    likely = f"about ${review:.2f} to ${2 * review:.2f}" if review else "an amount that cannot be estimated here"
    limit = trial.config.budget.lowers("pr", settings.pr_budget)
    return f"""In {trial.repo.name}, as {trial.login}, the self-test will:
  - create the branches {scratch.base_branch} and {scratch.plan_branch}, with a short plan and 1 MiB of zeros
  - open a pull request between them, comment, tick a box, push, and merge it into the first
  - add a few check runs to its own commits, as the App
  - delete both branches, also after a failure or Ctrl-C
{trial.repo.default_branch} is not changed. The closed pull request stays, watchers are notified, and workflows may run.
The service will pay its models for a review, a reply and a re-review: {likely}, and at most ${limit:.2f}."""
