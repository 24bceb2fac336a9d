"""Plays the coding agent of --via-agent: it answers request files from the same script as the model stand-in."""

import json
from pathlib import Path

from app.sandbox.models.request import ModelRequest


def as_model_request(files):
    text = Path(files["request"]).read_text()
    material, _, task = text.rpartition("\n\n# Task\n\n")
    schema = json.loads(Path(files["schema"]).read_text())
    return ModelRequest("agent", "", "", [material, task], schema, None, None, False)


def roles_in(requests):
    return sorted(Path(each["request"]).parent.name.rpartition("-")[0] for each in requests)


async def answer(script, requests, encode=str.encode):
    for files in requests:
        reply = await script(as_model_request(files))
        Path(files["answer"]).write_bytes(encode(json.dumps(reply, ensure_ascii=False)))


async def to_the_end(cli, *args, encode=str.encode, env=None):
    """Repeats the command until it needs no answer. Returns its result, and the roles asked in each round."""
    rounds = []
    while (result := await cli(*args, "--via-agent", "--json", env=env)).status == 4:
        assert len(rounds) < 20
        rounds.append(roles_in(result.json["requests"]))
        await answer(cli.models, result.json["requests"], encode)
    return result, rounds
