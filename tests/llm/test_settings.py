import subprocess
import sys

import pytest
from pydantic import ValidationError

from app.llm import Model, Models, ModelSettings, count_tokens

LOCAL = "http://127.0.0.1:1"


def models(**settings):
    return Models(ModelSettings(**settings))


def test_pasted_whitespace_is_stripped_and_blank_means_unset(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", " pasted\n")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "  ")
    monkeypatch.setenv("PLAN_PANEL_MODEL_TIMEOUT", "")
    monkeypatch.setenv("PLAN_PANEL_MODEL_TOP", "Google:gemini-4-neon, local:qwen3:8b")
    monkeypatch.setenv("MODEL_SMALL", "another program's setting")
    settings = ModelSettings()

    assert settings.openai_api_key.get_secret_value() == "pasted"
    assert "pasted" not in repr(settings)
    assert (settings.anthropic_api_key, settings.model_timeout) == (None, 300)
    assert settings.model_top == (Model("gemini", "gemini-4-neon"), Model("local", "qwen3:8b"))


def test_a_field_given_by_name_beats_the_environment(monkeypatch):
    monkeypatch.setenv("PLAN_PANEL_MODEL_TIMEOUT", "5")
    assert ModelSettings(model_timeout=9).model_timeout == 9


@pytest.mark.parametrize(
    ("variable", "value", "hint"),
    [
        ("PLAN_PANEL_MODEL_TOP", "gpt-6-luna", "provider:model"),
        ("PLAN_PANEL_MODEL_TOP", "acme:big", "anthropic, openai, gemini, local"),
        ("PLAN_PANEL_LOCAL_URL", "me:hunter2@localhost", "http://"),
        ("ANTHROPIC_API_KEY", "“quoted”", "copy it again"),
    ],
)
def test_a_bad_setting_is_named_but_not_shown(variable, value, hint, monkeypatch):
    monkeypatch.setenv(variable, value)
    with pytest.raises(ValidationError, match=f"{variable}\n.*{hint}") as raised:
        ModelSettings()
    assert value not in str(raised.value)


def test_anthropic_leads_and_other_vendors_are_its_fallbacks():
    both = models(gemini_api_key="g", anthropic_api_key="a")
    assert both.vendors == ["anthropic", "gemini"]
    assert list(map(str, both.chain("top"))) == ["anthropic:claude-opus-5-6", "gemini:gemini-4-carbon"]
    assert both.chain("top", "openai") == []


def test_a_tier_that_was_set_gets_no_other_fallback():
    chosen = models(openai_api_key="o", anthropic_api_key="a", model_standard="openai:gpt-6-luna")
    assert chosen.chain("standard") == [Model("openai", "gpt-6-luna")]
    assert chosen.vendors == ["openai", "anthropic"]


def test_one_local_model_serves_every_tier():
    local = models(local_url=LOCAL, model_small="local:qwen", anthropic_api_key="a")
    assert local.chain("top") == local.chain("standard") == [Model("local", "qwen")]
    assert local.estimate("top", 10_000, 10_000) == 0


def test_an_unlisted_model_is_priced_as_its_vendors_top_one():
    priced = models(anthropic_api_key="a", model_small="anthropic:unheard-of")
    assert priced.estimate("small", 9000, 900) == priced.estimate("top", 9000, 900) > 0
    assert priced.estimate("top", 9000, 900, cached_tokens=8000) < priced.estimate("top", 9000, 900)


def test_a_cjk_character_counts_as_a_token():
    assert [count_tokens(text) for text in ("", "word" * 100, "计" * 100)] == [0, 100, 100]


def test_sdks_are_imported_only_when_needed():
    program = """
import sys
from app.llm import Models, ModelSettings
heavy = {"anthropic", "openai", "google.genai", "genai_prices"}
print(sorted(heavy & set(sys.modules)))
Models(ModelSettings(openai_api_key="o")).preload()
print(sorted(heavy & set(sys.modules)))
"""
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert printed.splitlines() == ["[]", "['genai_prices', 'openai']"]
