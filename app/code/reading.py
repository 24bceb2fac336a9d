"""Reads many files at once, off the event loop."""

import asyncio
from collections.abc import Callable, Sequence


async def read_many(paths: Sequence[str], read: Callable[[str], bytes | None]) -> dict[str, bytes]:
    return await asyncio.to_thread(lambda: {path: data for path in paths if (data := read(path)) is not None})
