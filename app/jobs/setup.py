"""Reads a repository's config and roles, and keeps the last valid ones while its files are broken."""

import json
from collections.abc import Awaitable

from app.config.fields import STORED
from app.deliberation.setup import Setup
from app.github.app import App
from app.github.client import RepoClient
from app.github.shapes import Pull
from app.jobs.organisation import organisation_of
from app.pulls.setup import read_sources
from app.pulls.setup_sources import SetupSources
from app.store.archive import Archive
from app.store.store import Store
from handlers.requests import Repo

NOTE = "setup"


async def last_valid_setup(archive: Archive) -> Setup:
    return (await load_sources(archive)).setup()


async def read_setup(
    app: App, store: Store, repo: Repo, client: RepoClient, pull: Awaitable[Pull] | None = None
) -> Setup:
    archive = store.archive(repo.id)
    last = await load_sources(archive)
    organisation = await organisation_of(app, store, repo, last.organisation)
    visibility = (await pull).visibility if pull and organisation.shares_closed_text else ""
    sources, setup = await read_sources(client, last, organisation, visibility)
    await _save(archive, sources)
    return setup


async def load_sources(archive: Archive) -> SetupSources:
    return SetupSources.model_validate_json(await archive.notes.get(NOTE) or "{}", context=STORED)


async def _save(archive: Archive, sources: SetupSources) -> None:
    left_out = set() if sources.organisation.config else {"organisation", "audience"}
    fields = sources.model_dump(mode="json", exclude=left_out)
    text = json.dumps(
        {name: value for name, value in fields.items() if value}, ensure_ascii=False, separators=(",", ":")
    )
    if text != (await archive.notes.get(NOTE) or "{}"):
        await archive.notes.put(NOTE, text)
