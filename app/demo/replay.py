"""Plays recorded, model-written answers in place of a model."""

import json
import re
from collections import Counter
from importlib.resources import files

from app.demo.proposal import STAGES, sample_text
from app.demo.scene import Scene
from app.sandbox.models import ModelRequest, Refusal, Reply

ROLE = re.compile(r"Your role: ([\w-]+)")
NO_RECORDING = (
    "No answer is recorded for that request, so none was given. "
    "To ask anything beyond the sample's review and its fix, set a model key and start the demo again."
)


class Replay:
    """A role's first request gets `recorded/STAGE/ROLE.json`, its second `ROLE.2.json`, and so on.

    Each plays once, and only while the pull request holds the text that it was written for.
    """

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._stages = {sample_text(stage): stage for stage in STAGES}
        self._asked: Counter[tuple[str, str]] = Counter()

    def __call__(self, request: ModelRequest) -> Reply:
        stage = self._stages.get(self._scene.text)
        named = ROLE.match(request.task)
        if stage and named:
            role = named[1]
            self._asked[stage, role] += 1
            turn = self._asked[stage, role]
            recording = files("app.demo") / "recorded" / stage / (f"{role}.{turn}.json" if turn > 1 else f"{role}.json")
            if recording.is_file():
                return dict(json.loads(recording.read_bytes()))
        self._scene.warn(NO_RECORDING)
        return Refusal()
