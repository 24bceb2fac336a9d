"""Reads a pull request's plans with a personal token. It posts nothing."""

import os
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from urllib.parse import urlsplit

from app.cli.review.subjects import Subject
from app.cli.terminal import BadInput
from app.deliberation.desk import Refused
from app.deliberation.setup import parse_setup
from app.github.client import Client
from app.github.config_files import read_config_files
from app.github.errors import Denied, GitHubError, Missing
from app.github.plan_files import base_tree, files_of, read_plan
from app.github.pulls import read_pull
from app.github.recent import Recent
from app.github.transport import Transport
from app.github.trees import Tree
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

    async def token(_fresh: bool) -> str | None:
        return (os.environ.get("GITHUB_TOKEN") or os.environ.get("GH_TOKEN") or "").strip() or None

    transport = Transport(settings.github_api_url)
    try:
        yield await _plans(Client(transport, name, token, Recent()), number, settings.max_plan_kib)
    except (Denied, Missing):
        raise BadInput(f"Cannot read {name}#{number}: check the URL, and that GITHUB_TOKEN can read it.") from None
    except GitHubError as error:
        raise Refused(str(error)) from None
    finally:
        await transport.aclose()


async def _plans(client: Client, number: int, max_kib: int) -> list[Subject]:
    pull, config = await read_pull(client, number), await read_config_files(client)
    setup, files = parse_setup(config.config, config.roles), await files_of(client, pull)
    if files is None:
        raise Refused("The pull request changes more files than GitHub can list.")
    if (await read_pull(client, number)).head != pull.head:
        raise Refused("The pull request changed while it was being read. Run this again.")
    subjects = []
    for file in files:
        if not setup.config.is_plan(file.path):
            continue
        tree, baseline = await Tree.at(client, pull.head), None
        document = await read_plan(tree, file.path, setup.privacy, max_kib)
        if file.merged_path and setup.config.is_plan(file.merged_path):
            with suppress(Unreadable):
                baseline = await read_plan(await base_tree(client, pull), file.merged_path, setup.privacy, max_kib)
        if baseline is None or baseline.digest != document.digest:
            subjects.append(Subject(file.path, f"{pull.repo_name}#{number}", setup, tree, document, baseline))
    return subjects
