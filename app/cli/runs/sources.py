"""Where runs are kept: the service's Redis, and the run folders that are linked from the data folder."""

from collections.abc import AsyncIterator, Iterator
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from app.archive import RunRecord
from app.cli.repository_name import repository_name
from app.local import folders
from app.local.terminal import BadInput
from app.settings import Settings
from app.store.connection import REDIS_IS_FULL, Connection, Full, NewerFormat, Unavailable
from app.store.private import redis_url
from app.store.store import Store


@asynccontextmanager
async def open_store(settings: Settings) -> AsyncIterator[Store]:
    """If the service is stopped, its private Redis runs for as long as the command."""
    async with redis_url(settings) as url, aclosing(Connection(url)) as connection:
        try:
            await connection.check_format()
            yield Store(connection)
        except NewerFormat as error:
            raise BadInput(str(error)) from None
        except Full:
            raise BadInput(REDIS_IS_FULL) from None
        except Unavailable as error:
            raise BadInput(f"Redis cannot be used: {error}") from None


def has_service(settings: Settings) -> bool:
    return settings.redis_url is not None or (settings.data_dir / "redis").is_dir()


@dataclass(frozen=True)
class Sources:
    settings: Settings
    store: Store | None  # someone who only reviews in a terminal needs no Redis

    async def repositories(self, name: str | None = None) -> list[int]:
        """A name has several ids if its repository was deleted and made again."""
        known = await self.store.ledgers.repositories() if self.store else {}
        wanted = None if name is None else repository_name(name).lower()
        return [repo_id for repo_id, each in known.items() if wanted in (None, each.lower())]

    def local_runs(self) -> Iterator[tuple[RunRecord, Path]]:
        """The runs that were made in a terminal, without their artifacts."""
        for folder in folders.linked_runs(self.settings.data_dir):
            yield folders.read_summary(folder), folder

    async def runs(self, name: str | None = None) -> AsyncIterator[tuple[RunRecord, Path | None]]:
        """Each without its artifacts, and with its folder if it has one. A name selects among the service's alone."""
        if self.store:
            for repo_id in await self.repositories(name):
                async for record in self.store.archive(repo_id).run_records.without_artifacts():
                    yield record, None
        if name is None:
            for record, folder in self.local_runs():
                yield record, folder


@asynccontextmanager
async def open_sources() -> AsyncIterator[Sources]:
    settings = Settings.load()
    if has_service(settings):
        async with open_store(settings) as store:
            yield Sources(settings, store)
    else:
        yield Sources(settings, None)
