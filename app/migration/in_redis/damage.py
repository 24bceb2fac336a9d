"""One damaged value must not keep every repository from being served."""

from collections.abc import Iterator
from contextlib import contextmanager

import structlog

from app.migration.upgrade import UNREADABLE

log = structlog.get_logger()


@contextmanager
def skipping_damage(key: str) -> Iterator[None]:
    """Logs a value that cannot be read, and leaves it as it is."""
    try:
        yield
    except UNREADABLE as error:
        log.error("a stored value cannot be upgraded", key=key, error=type(error).__name__)
