"""Plays recorded, model-written answers in place of a model. They answer only for the sample's own texts."""

from app.demo.recordings import Situation, recordings
from app.demo.scene import NO_RECORDING, Scene
from app.llm import Models, NoAnswer
from app.llm.errors import ProviderError
from app.llm.prices import TokenUsage
from app.llm.providers import exchange
from app.sandbox.models import Failure, ModelRequest, Reply


class Replay:
    """Remembers nothing of earlier requests, so work that was cancelled can be run again."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene

    def __call__(self, request: ModelRequest) -> Reply:
        situation = Situation.of(request, self._scene.sample_text)
        for recording in recordings():
            if recording.fits(situation):
                return recording.answer
        self._scene.note_unrecorded()
        return Failure(404)


class RecordedModels(Models):
    """Gives the true reason for a missing answer. The usual advice, to retry or name another model, would mislead."""

    async def send(self, request: exchange.ProviderRequest, reply: exchange.Reply) -> None:
        try:
            await super().send(request, reply)
        except ProviderError as error:
            if error.reason == "unknown_model":
                raise NoAnswer("no_model", NO_RECORDING) from None
            raise
        reply.usage = TokenUsage()  # with a count, each prompt would be sent again to see whether it was cut
