"""Runs the steps of action.yml as GitHub's runner would, with a stand-in for the Actions cache.

Python and the package are there already, so the two steps that install them are left out. The other scripts go through
bash, and the command line that the review step builds runs in this process, which saves its start-up.
"""

import json
import os
import re
import subprocess
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

import yaml

from tests.support.terminal import Terminal

ACTION = yaml.safe_load((Path(__file__).parents[2] / "action.yml").read_text())
PROGRAM = "plan-panel/bin/plan-panel"
PRINT_ARGUMENTS = "#!/bin/sh\nprintf '%s\\n' \"$@\"\n"


def evaluate(expression, contexts):
    """An expression of the workflow language. Those in use differ from Python only in their spelling."""
    named = re.sub(r"(?<=\.)\w+-[\w-]+", lambda name: name[0].replace("-", "_"), expression)
    return eval(named.replace("&&", "and").replace("||", "or"), {"always": lambda: True, **contexts})


def expand(text, contexts):
    def value(match):
        result = evaluate(match[1], contexts)
        return json.dumps(result) if isinstance(result, bool) else str(result)

    return re.sub(r"\$\{\{ (.*?) \}\}", value, text)


def run_script(script, folder, env):
    command = ["bash", "-eo", "pipefail", "-c", script]
    return subprocess.check_output(command, cwd=folder, env=env | {"PATH": os.environ["PATH"]}, text=True)


class Context(SimpleNamespace):
    def __getattr__(self, _):
        return ""


class Cache:
    """Entries never change. A miss takes the newest whose key starts with the prefix."""

    def __init__(self):
        self.entries = {}
        self.read_only = False

    def restore(self, path, key, **more):
        similar = [name for name in self.entries if name.startswith(more["restore-keys"])]
        found = self.entries.get(key) or (self.entries[similar[-1]] if similar else {})
        for name, content in found.items():
            Path(path).mkdir(exist_ok=True)
            Path(path, name).write_bytes(content)

    def save(self, path, key):
        if not self.read_only:
            self.entries.setdefault(key, {file.name: file.read_bytes() for file in Path(path).glob("*")})

    @property
    def newest(self):
        return list(self.entries.values())[-1]


@dataclass
class Job:
    status: int
    out: str
    err: str
    summary: str
    asked: list  # the roles


class Runner:
    def __init__(self, root, github, models):
        self.root, self.github, self.models = root, github, models
        self.cache = Cache()
        self.token = github.workflow_token("write")
        self.env = models.server.env("anthropic")
        self.planted = {}  # files that an earlier step of the job leaves in the runner's folder
        self._runs = 0

    async def run(self, pr, *, rerun_by="", inputs=None, name="pull_request", **event):
        """A job for the pull request's head. `event` adds to its payload."""
        url = f"https://github.com/{pr.repo.full_name}/pull/{pr.number}"
        payload = {"repository": {"id": pr.repo.id, "full_name": pr.repo.full_name}, **event}
        if name != "merge_group":
            payload.setdefault("pull_request", {"number": pr.number, "head": {"sha": pr.head_sha}})
        self._runs += 1
        temp = self.root / f"run-{self._runs}"
        Terminal(temp, None).write({"event.json": json.dumps(payload), PROGRAM: PRINT_ARGUMENTS, **self.planted})
        (temp / PROGRAM).chmod(0o700)
        github = Context(
            event=Context(pull_request=Context(html_url="" if name == "merge_group" else url)),
            event_name=name,
            token=self.token,
            run_id=self._runs,
            run_attempt="2" if rerun_by else "1",
            triggering_actor=rerun_by or pr.author,
        )
        contexts = {"github": github, "runner": Context(temp=temp), "steps": Context(review=Context(outputs=Context()))}
        values = {key: expand(each["default"], contexts) for key, each in ACTION["inputs"].items()} | (inputs or {})
        contexts["inputs"] = Context(**{key.replace("-", "_"): value for key, value in values.items()})
        return await self._steps(contexts, temp)

    async def _steps(self, contexts, temp):
        job = None
        for step in ACTION["runs"]["steps"][2:]:
            condition = step.get("if", "True")
            failed = job is not None and job.status != 0
            if (failed and "always()" not in condition) or not evaluate(condition, contexts):
                continue
            if "uses" in step:
                operation = re.fullmatch(r"actions/cache/(\w+)@v\d+", step["uses"])[1]
                getattr(self.cache, operation)(**{key: expand(text, contexts) for key, text in step["with"].items()})
                continue
            env = {key: expand(text, contexts) for key, text in step.get("env", {}).items()}
            folder = expand(step["working-directory"], contexts)
            printed = run_script(step["run"], folder, env)
            if PROGRAM in step["run"]:
                with chdir(folder):
                    job = await self._program(printed.splitlines(), env, contexts, temp)
        return job

    async def _program(self, arguments, env, contexts, temp):
        files = {name: temp / name for name in ("GITHUB_STEP_SUMMARY", "GITHUB_OUTPUT")}
        for file in files.values():
            file.touch()
        runner = {
            "GITHUB_API_URL": self.github.url,
            "GITHUB_EVENT_NAME": contexts["github"].event_name,
            "GITHUB_EVENT_PATH": str(temp / "event.json"),
            "PLAN_PANEL_DATA_DIR": str(temp / "home"),
            **{name: str(file) for name, file in files.items()},
        }
        before = len(self.models.requests)
        result = await Terminal(temp, self.models)(*arguments, env=self.env | runner | env)
        outputs = dict(line.split("=") for line in files["GITHUB_OUTPUT"].read_text().splitlines())
        contexts["steps"].review.outputs = Context(**outputs)
        summary = files["GITHUB_STEP_SUMMARY"].read_text()
        return Job(result.status, result.out, result.err, summary, self.models.roles_asked(since=before))
