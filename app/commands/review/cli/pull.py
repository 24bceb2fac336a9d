"""Reads a pull request's plans with a personal token. It posts nothing."""

import os
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress
from dataclasses import replace
from urllib.parse import urlsplit

from app.code.copies import Copies, name_for
from app.commands.review.cli.subjects import Subject
from app.deliberation.panel import Refused
from app.deliberation.setup import parse_setup
from app.github.client import RepoClient
from app.github.config_files import read_config_files
from app.github.errors import Denied, GitHubError, Missing
from app.github.object_cache import ObjectCache
from app.github.plan_files import base_tree, files_of, read_plan
from app.github.pulls import read_pull
from app.github.remote import NoCode, fetch_code
from app.github.tokens import Token
from app.github.transport import Transport
from app.github.trees import GitHubTree
from app.local.terminal import BadInput
from app.plans import Unreadable
from app.settings import Settings

PULL_URL = re.compile(r"https?://([\w.-]+)(?::\d+)?/([\w.-]+/[\w.-]+)/pull/(\d{1,9})(?:[/?#].*)?", re.A | re.I)


@asynccontextmanager
async def open_pull(url: str, settings: Settings) -> AsyncIterator[list[Subject]]:
    match, api_host = PULL_URL.fullmatch(url), urlsplit(settings.github_api_url).hostname or ""
    if match is None:
        raise BadInput("A pull request's URL looks like https://github.com/OWNER/REPO/pull/N.")
    host, name, number = match[1].lower(), match[2], int(match[3])
    # The token goes only to the configured API, whatever the URL says.
    if host.removeprefix("www.") not in ("github.com", api_host.removeprefix("api.")):
        raise BadInput(f"For a pull request on {host}, set GITHUB_API_URL to that server's API.")

    async def token(_fresh: bool) -> Token:
        return Token((os.environ.get("GITHUB_TOKEN") or os.environ.get("GH_TOKEN") or "").strip())

    transport = Transport(settings.github_api_url)
    try:
        client = RepoClient(transport, name, token, ObjectCache())
        head, subjects = await _plans(client, number, settings.max_plan_kib)
        if subjects and subjects[0].setup.config.search:
            copies = Copies(settings.code_folder, settings.code_mb)
            with closing(await fetch_code(copies, name_for(name.lower()), client, head)) as code:
                yield [replace(subject, tree=code) for subject in subjects]
        else:
            yield subjects
    except (Denied, Missing):
        raise BadInput(f"Cannot read {name}#{number}: check the URL, and that GITHUB_TOKEN can read it.") from None
    except (GitHubError, NoCode) as error:
        raise Refused(str(error)) from None
    finally:
        await transport.aclose()


async def _plans(client: RepoClient, number: int, max_kib: int) -> tuple[str, list[Subject]]:
    """The head commit, and each plan that changed in substance."""
    pull, config = await read_pull(client, number), await read_config_files(client)
    setup, files = parse_setup(config.config, config.roles), await files_of(client, pull)
    if files is None:
        raise Refused("The pull request changes more files than GitHub can list.")
    if (await read_pull(client, number)).head != pull.head:
        raise Refused("The pull request changed while it was being read. Run this again.")
    subjects = []
    others = [file.path for file in files if not setup.config.is_plan(file.path)]
    for file in files:
        if not setup.config.is_plan(file.path):
            continue
        tree, baseline = await GitHubTree.at(client, pull.head), None
        document = await read_plan(tree, file.path, setup.privacy, max_kib)
        if file.merged_path and setup.config.is_plan(file.merged_path):
            with suppress(Unreadable):
                baseline = await read_plan(await base_tree(client, pull), file.merged_path, setup.privacy, max_kib)
        if baseline is None or baseline.digest != document.digest:
            subjects.append(Subject(file.path, f"{pull.repo_name}#{number}", setup, tree, document, baseline, others))
    return pull.head, subjects
