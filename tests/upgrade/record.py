"""python -m tests.upgrade.record: writes the samples of today's stored format. Never replace a release's."""

import asyncio
import json
import os
import tempfile
from contextlib import chdir
from pathlib import Path
from unittest.mock import patch

import tests.conftest  # noqa: F401 (it clears the developer's keys from the environment)
from app.migration import FORMAT
from app.store.private import PrivateRedis
from app.store.queue import QUICK, SLOW
from app.store.worker import health_key
from tests.support.stack import stand_ins
from tests.support.terminal import Terminal
from tests.upgrade import every_record, work_in_progress
from tests.upgrade.redis_dump import dump_keys
from tests.upgrade.stored_models import stored_names

HERE = Path(__file__).resolve().parent
SAMPLE = HERE / f"format-{FORMAT}"


def _write_lines(name, lines):
    (SAMPLE / name).write_text("".join(json.dumps(line) + "\n" for line in lines))


async def _record_service(stack, cli):
    await every_record.play_service(stack)
    await stack.connection.redis.delete(health_key(QUICK), health_key(SLOW))  # as it is soon after a stop
    _write_lines("redis.jsonl", await dump_keys(stack.connection.redis))
    backup = SAMPLE / "backup.jsonl.gz"
    backup.unlink(missing_ok=True)
    await cli("runs", "backup", str(backup), env=stack.env())
    (SAMPLE / "stats.json").write_text((await cli("stats", "--json", env=stack.env())).out)


async def _record_terminal(stack, cli):
    with patch.dict(os.environ, stack.models.server.env("anthropic")):
        await every_record.play_terminal(cli)
    files = [file for folder in cli.run_folders for file in sorted(folder.rglob("*")) if file.is_file()]
    texts = {str(file.relative_to(cli.root)): file.read_text().replace(str(cli.root), "PROJECT") for file in files}
    _write_lines("run-folders.jsonl", texts.items())


async def _record_action(stack, cli):
    files = await every_record.play_action(cli.root, stack.github, stack.models)
    (SAMPLE / "action-memory").write_bytes(files["memory"])


async def _record_work_in_progress(stack, cli):
    await stack.start()
    await work_in_progress.record(stack, HERE / f"in-progress-format-{FORMAT}.jsonl")


async def record(scratch):
    SAMPLE.mkdir(exist_ok=True)
    _write_lines("names.jsonl", stored_names().items())
    redis = PrivateRedis(scratch)
    await redis.start()
    try:
        for part in (_record_service, _record_terminal, _record_action, _record_work_in_progress):
            root = scratch / part.__name__
            root.mkdir()
            with chdir(root), patch.dict(os.environ, PLAN_PANEL_DATA_DIR=f"{root}-data"):
                async with stand_ins(redis.url) as stack:
                    await part(stack, Terminal(root, stack.models))
                assert stack.models.server.errors == []
    finally:
        redis.stop()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(record(Path(folder).resolve()))
