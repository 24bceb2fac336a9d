"""The operator's settings and logs."""

import json
import subprocess
import sys

from app.llm import ModelSettings
from app.settings import Settings
from tests.operations.process import ROOT


def test_the_environment_outranks_what_was_saved(monkeypatch):
    Settings().save({"GITHUB_APP_ID": "1", "PLAN_PANEL_MAX_PLANS": "3"})
    Settings().save({"GITHUB_WEBHOOK_SECRET": 'a "quoted" #secret'})
    monkeypatch.setenv("GITHUB_APP_ID", "2")
    settings = Settings.load()
    assert (settings.github_app_id, settings.max_plans) == ("2", 3)
    assert settings.github_webhook_secret.get_secret_value() == 'a "quoted" #secret'


def test_every_setting_is_in_the_manual():
    manual = "".join((ROOT / f"docs/{page}.md").read_text(encoding="utf-8") for page in ("operations", "models"))
    fields = Settings.model_fields | ModelSettings.model_fields
    variables = [field.validation_alias or f"PLAN_PANEL_{name.upper()}" for name, field in fields.items()]
    assert [variable for variable in variables if f"`{variable}`" not in manual] == []


def test_a_librarys_error_is_logged_as_json_without_its_text():
    program = """
import logging, app.logs
app.logs.configure("info")
try:
    raise ValueError("words of a plan".upper())
except ValueError:
    logging.getLogger("uvicorn.error").exception("it broke")
"""
    line = subprocess.run([sys.executable, "-c", program], cwd=ROOT, capture_output=True, text=True).stderr
    assert {"event": "it broke", "level": "error", "error": "ValueError"}.items() <= json.loads(line).items()
    assert "WORDS OF A PLAN" not in line
