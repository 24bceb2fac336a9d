"""What a broken or misplaced config may have meant."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.config import ConfigError, RepoConfig, parse_config
from app.config.broken import salvage
from app.config.places import find_config

LAST_VALID = parse_config(b"paths: [rfcs/]")
FILES = ["rfcs/a.md", "specs/a.md", "specs/a.png", "README.md", "docs/guide.md", "src/specs.py", "requirements.txt"]


@pytest.mark.parametrize(
    "source",
    [
        "paths: [specs/**]\ngates: strict",
        "path: specs",
        "name: Review the docs\npaths: specs",
        "Paths:\n- specs/",
        "include: [specs/**]\nignore: [docs/**]",
        "paths:\n\t- specs/**\ncontext: [docs/**, README.md]",
        "paths: ['specs/**\nhide: docs/",
        "paths:[specs/**]",
        "mode: lite\npaths [specs/**]",
        "paths = ['specs/**']\ngate = 'strict'",
        '{"paths": ["specs/**"], "context": ["docs/**"], "gates": "strict",}',
        "plan-panel:\n  paths:\n    - specs/**\n  mode: lite",
        "on:\n  pull_request:\n    paths: [specs/**]\n    paths-ignore: [docs/**]",
        "- specs/**",
        "paths: [rfcs/]\npaths: [specs/]",
        "paths:\n  - **/specs/*.md\n  - !docs/**",
        r"paths: ^(specs|adr)/.*\.md$",
        "paths: specs\\*.md  # not docs",
        "<<<<<<< HEAD\npaths: [rfcs/]\n=======\npaths: [specs/]\n>>>>>>> topic",
        "paths: ['**/*.md']\nexclude: [README.md, docs/]\ngaet: strict",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_e6_a_broken_file_adds_what_it_may_have_meant_and_no_more(source, encoding):
    with pytest.raises(ConfigError):
        parse_config(source.encode(encoding))
    assert list(filter(salvage(source.encode(encoding), LAST_VALID).is_plan, FILES)) == ["rfcs/a.md", "specs/a.md"]


@pytest.mark.parametrize("source", [b"paths: ['!old/**']", b"paths: *.md"])
def test_e6_paths_that_name_no_place_may_mean_any_document(source):
    assert list(filter(salvage(source, LAST_VALID).is_plan, FILES)) == ["rfcs/a.md", "specs/a.md", "docs/guide.md"]


def test_e6_a_broken_file_without_paths_means_the_usual_places():
    assert salvage(b"gaet: strict", LAST_VALID).is_plan("docs/adr/0001-x.md")


@given(st.lists(st.sampled_from([*"[]{},:*!-|'\\/#= \n\0é", "a", *RepoConfig.model_fields]), max_size=20).map("".join))
def test_whatever_the_text_a_plan_stays_one(source):
    assert salvage(source.encode(), LAST_VALID).is_plan("rfcs/a.md")


@pytest.mark.parametrize(
    "path",
    [
        "plan-panel.yml",
        "plan-panel.yml.txt",
        ".plan-panel.yaml",
        ".planpanelrc",
        "plan-panel.config.yml",
        ".github/planpanel.yml",
        ".github/Plan-Panel.yml",
        ".github/plan-pannel.yml",
        ".github/plan-panel.yml.txt",
        ".github/plan-panel.json",
        ".github/plan-panel/config.yml",
    ],
)
def test_e6_a_config_under_a_near_miss_name_is_refused(path):
    with pytest.raises(ConfigError, match="Move it to"):
        find_config(["README.md", path])
    assert find_config([path, ".github/plan-panel.yaml"]) == ".github/plan-panel.yaml"


def test_e6_two_configs_are_refused():
    with pytest.raises(ConfigError, match="Keep one"):
        find_config([".github/plan-panel.yml", ".github/plan-panel.yaml"])


def test_other_files_are_not_taken_for_the_config():
    ours = [".github/workflows/plan-panel.yml", ".github/plan-panel.schema.json", ".github/plan-panel/roles/qa.md"]
    assert find_config([*ours, ".github/plan-panel.md", "plan-panel.json", "plan.yml", "panel.yml"]) is None


def test_a_plan_that_only_the_broken_file_names_is_among_a_trees_plans():
    config = salvage(b"paths: [nightjar/**]\ngaet: fail\n", RepoConfig())
    assert [plan.path for plan in config.plans_in(["nightjar/a.md", "src/a.py"])] == ["nightjar/a.md"]
