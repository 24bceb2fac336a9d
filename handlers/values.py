"""The base of every model here, and the one error that reading a delivery can raise."""

from pydantic import BaseModel, ConfigDict


class FrozenModel(BaseModel):
    """The frozen base of commands and requests."""

    model_config = ConfigDict(frozen=True, defer_build=True)  # a terminal command imports them all, and uses few


class Malformed(Exception):
    """The delivery is not something that GitHub sends."""
