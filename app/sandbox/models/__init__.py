"""A strict local stand-in for the model providers' HTTP APIs."""

from app.sandbox.models.replies import CutOff, Failure, Raw, Refusal, Reply, Responder, Stopped
from app.sandbox.models.request import BilledTokens, ModelRequest
from app.sandbox.models.server import ModelServer

__all__ = [
    "BilledTokens",
    "CutOff",
    "Failure",
    "ModelRequest",
    "ModelServer",
    "Raw",
    "Refusal",
    "Reply",
    "Responder",
    "Stopped",
]
