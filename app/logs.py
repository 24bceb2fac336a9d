"""Structured logs: one JSON object a line, or plain lines in a terminal."""

import logging
import sys

import structlog


def configure(level: str) -> None:
    # Libraries log URLs and job arguments below this level.
    logging.basicConfig(level=logging.WARNING)
    renderer = (
        structlog.dev.ConsoleRenderer(colors=False) if sys.stderr.isatty() else structlog.processors.JSONRenderer()
    )
    structlog.configure(
        processors=[
            structlog.contextvars.merge_contextvars,
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso"),
            renderer,
        ],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=structlog.PrintLoggerFactory(sys.stderr),
    )
