"""Runs the real command line in a scratch project, against the model stand-in."""

import asyncio
import json
from dataclasses import dataclass

from typer.testing import CliRunner

from app.cli.main import cli


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class Terminal:
    def __init__(self, root, models):
        self.root, self.models = root, models

    def write(self, files):
        for path, content in files.items():
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).write_bytes(content if isinstance(content, bytes) else content.encode())

    @property
    def run_folders(self):
        return sorted((self.root / ".plan-panel").glob("*"), key=lambda folder: folder.stat().st_mtime_ns)

    async def __call__(self, *args, input=None, env=None):
        # In a thread, since the command runs an event loop of its own.
        result = await asyncio.to_thread(CliRunner().invoke, cli, args, input=input, env=env, catch_exceptions=False)
        return Result(result.exit_code, result.stdout, result.stderr)
