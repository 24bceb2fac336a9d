"""An agent is one vendor, so it cannot give the second opinions of config `mode: ultra`."""

from contextvars import ContextVar
from dataclasses import replace

from app.deliberation.setup import Setup

ONE_VENDOR: ContextVar[bool] = ContextVar("one_vendor", default=False)


def without_ultra(setup: Setup) -> Setup:
    """The setup with the standard panel wherever config asks for ultra. A later run with keys then reviews again."""
    config = setup.config
    standard = {"mode": "standard"}
    rules = tuple(rule.model_copy(update=standard) if rule.mode == "ultra" else rule for rule in config.rules)
    changes = {"rules": rules, **(standard if config.mode == "ultra" else {})}
    return replace(setup, config=config.model_copy(update=changes))
