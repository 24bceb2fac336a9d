"""Structured logs: one JSON object a line, or plain lines in a terminal."""

import logging
import sys
import traceback

import structlog
from structlog.typing import EventDict, Processor


def _frames_only(_logger: object, _level: str, event: EventDict) -> EventDict:
    """An exception's own text may quote a plan or a key."""
    _, error, frames = event.pop("exc_info", (None, None, None))
    if error:
        event.update(error=type(error).__name__, trace="".join(traceback.format_tb(frames)))
    return event


def configure(level: str) -> None:
    stamps: list[Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
    ]
    renderer = (
        structlog.dev.ConsoleRenderer(colors=False) if sys.stderr.isatty() else structlog.processors.JSONRenderer()
    )
    structlog.configure(
        processors=[*stamps, renderer],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=structlog.WriteLoggerFactory(sys.stderr),  # one write a line, as two processes share the stream
    )
    libraries = logging.StreamHandler()
    libraries.setFormatter(
        structlog.stdlib.ProcessorFormatter(processor=renderer, foreign_pre_chain=[*stamps, _frames_only])
    )
    # Libraries log URLs and job arguments below this level.
    logging.basicConfig(level=logging.WARNING, handlers=[libraries])
