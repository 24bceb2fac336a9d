import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.cli.init import config_schema
from app.config import MAX_CONFIG_BYTES, ConfigError, Policy, RepoConfig, parse_config


def config(source):
    return parse_config(source.encode())


@pytest.mark.parametrize("source", ["", "# nothing yet\n", "---\n", "paths:\nbudget: ~\nmode: null"])
def test_an_empty_file_is_the_default(source):
    assert config(source) == RepoConfig()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_from_any_editor_is_read(encoding):
    found = parse_config("mode: Lite\r\nredact: Ромашка, ООО\r\n".encode(encoding))
    assert (found.mode, found.redact) == ("lite", ("Ромашка, ООО",))


def test_values_mean_what_they_say():
    found = config(
        "language: no\nbranches: [1.10]\nroles: +QA, -ops\ndrafts: ./plans/\nbudget: {run: $2.5}\n"
        "stuck: {auto: Yes, idle_minutes: 45, notify: '@lead'}"
    )
    assert (found.language, found.branches, found.roles, found.drafts) == ("no", ("1.10",), ("+qa", "-ops"), "plans")
    assert (found.budget.run, found.budget.pr) == (2.5, None)
    assert (found.stuck.auto, found.stuck.idle_minutes, found.stuck.notify) == (True, 45, ("lead",))
    assert RepoConfig.model_validate_json(found.model_dump_json()) == found


BOMB = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1},' * 50}]\n" for n in range(1, 9))


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("mode: lite\npahts: x", "line 2: unknown key `pahts`. Did you mean `paths`?"),
        ("rules:\n- paths: x\n  gaet: strict", "line 3: unknown key `rules.gaet`. Did you mean `gate`?"),
        ("budget:\n  mnth:", "line 2: unknown key `budget.mnth`. Did you mean `month`?"),
        ("gate: advisry", "`gate` cannot be `advisry`. Did you mean `advisory`?"),
        ("mode: x", "Choose from `lite`, `standard`, `ultra`."),
        ("mode: lite\nmode: ultra", "line 2: the key `mode` appears twice"),
        ("rules:\n- mode: lite", "line 2: `rules.paths` is missing"),
        ("budget: 5", "`budget` must hold keys and values. Choose from `run`, `pr`, `month`."),
        ("- paths", "the file must hold keys"),
        ("paths: {a: b}", "`paths`: it must be a list"),
        ("paths: *.md", "needs quotes"),
        ("budget:\n\trun: 2", "not tabs"),
        ("mode: lite\ngate:\xa0strict\nlabel: x", "ordinary space"),
        ("bots: [agent[bot]]", "put quotes around"),
        ("paths:\n- !docs/old.md", "needs quotes"),
        ("mode: !!python/name:os.getcwd", "is not allowed"),
        ("paths: '*a*a*a*a*a*a*b'", "too many wildcards"),
        ("paths: '[z-a]'", "not a valid pattern"),
        ("budget: {run: -1}", "`budget.run`"),
        ("budget: {run: nan}", "`budget.run`"),
        ("waivers: lead@acme.com", "not one account's"),
        ("drafts: ../x", "not a folder inside"),
        ("drafts: .", "not a folder inside"),
        ("records: ./.GitHub/workflows", "never writes under"),
        ("[a]: b", "plain name"),
        ("mode: \x00", "character"),
        ('label: "\\UFFFFFFFF"', "character"),
        ("a: &a [*a]", "aliases"),
        pytest.param(BOMB, "aliases", id="alias bomb"),
        pytest.param("[" * 60_000, "nested more than", id="deep"),
        pytest.param("#" * (MAX_CONFIG_BYTES + 1), "64 KiB", id="large"),
    ],
)
def test_a_mistake_is_reported_with_its_place(source, message):
    with pytest.raises(ConfigError, match=r"^\.github/plan-panel\.yml") as error:
        config(source)
    assert message in str(error.value)


KEYS = [*RepoConfig.model_fields, "run", "auto", "notify"]
values = st.lists(
    st.sampled_from(
        [*"[]{},:*&!?-|>'\"\\/ \n", "\n  ", "\n- ", "a", "1", "lite", "\\ud800", *(f"{k}: " for k in KEYS)]
    ),
    max_size=8,
).map("".join)


@given(st.dictionaries(st.sampled_from(KEYS), values, max_size=2))
def test_any_file_is_either_usable_or_refused_by_name(entries):
    try:
        found = config("\n".join(f"{key}: {value}" for key, value in entries.items()))
    except ConfigError as error:
        assert str(error).encode().startswith(b".github/plan-panel.yml")
    else:
        assert not found.is_plan("src/main.py")
        assert RepoConfig.model_validate_json(found.model_dump_json()) == found


@pytest.mark.parametrize(
    "path",
    [
        "rfcs/0001-x.md",
        "Docs/RFC/X.MD",
        "services/pay/docs/arch/decisions/2026/x.adoc",
        "peps/pep-0008.rst",
        "keps/sig-node/0042-x/README.md",
        "text/0042-x.md",
        "specs/001/plan.md",
        ".cursor/a.plan.md",
        "docs/adr/0007-email-template.md",
    ],
)
def test_the_usual_places_hold_plans(path):
    assert RepoConfig().is_plan(path)


@pytest.mark.parametrize(
    "path",
    [
        "README.md",
        "docs/guide.md",
        "src/design/button.md",
        "src/design/docs/button.md",
        "rfcs/diagram.png",
        "rfcs/README.md",
        "docs/adr/index.rst",
        "rfcs/template.md",
        "text/0000-template.md",
        "docs/adr/adr-template.md",
        "docs/adr/ADR-000-template.md",
        "text/notes.md",
        "floorplan.md",
        ".github/plan-panel/roles/plan.md",
    ],
)
def test_other_files_are_no_plans(path):
    assert not RepoConfig().is_plan(path)


def test_configured_paths_replace_the_usual_ones():
    found = config("paths: [./Specs/, '*.org', design/README.md, .github/]\nexclude: specs/old/**")
    plans = ["specs/A.md", "notes/a.org", "design/README.md"]
    others = ["rfcs/a.md", "specs/old/a.md", "specs/a.png", "specs/template.md", ".github/plan-panel/roles/qa.md"]
    assert [path for path in plans + others if found.is_plan(path)] == plans
    assert found.where_it_looks().endswith("`design/README.md` or `.github/`, except `specs/old/**`")
    assert "`rfcs`" in RepoConfig().where_it_looks()


def test_later_rules_win_one_setting_at_a_time():
    found = config(
        "roles: +qa\nrules:\n- {paths: docs/, mode: lite, gate: advisory}\n"
        "- {paths: docs/pay/, gate: STRICT, roles: []}"
    )
    assert found.policy("rfcs/a.md") == Policy("standard", ("+qa",), "fail", "findings")
    assert found.policy("Docs/Pay/a.md") == Policy("lite", (), "strict", "findings")


def test_branches_context_and_bots_are_matched():
    found = config("branches: [main, release/*]\ncontext: [ARCHITECTURE.md, api/*.proto]\nbots: Agent")
    assert [found.covers_branch(name) for name in ("refs/heads/main", "release/1", "dev")] == [True, True, False]
    assert [found.is_context(path) for path in ("ARCHITECTURE.md", "api/a.proto", "a.py")] == [True, True, False]
    assert found.allows_bot("agent[bot]")
    assert not RepoConfig().allows_bot("agent[bot]")
    assert RepoConfig().covers_branch("dev")


def test_waivers_name_people_and_roles():
    found = config("waivers: ['@Lead', role:Maintain, role:security team]")
    assert found.may_waive("lead", "write", "write")
    assert found.may_waive("other", "maintain", "write")
    assert found.may_waive("other", "admin", "admin")
    assert found.may_waive("other", "Security Team", "write")
    assert not found.may_waive("other", "write", "write")
    assert RepoConfig().may_waive("other", "write", "write")


def test_the_schema_describes_every_key():
    schema = json.loads(config_schema())
    assert schema["properties"].keys() > {"gate", "locked", "share_with", "central_records"}
    for section in [schema, *schema["$defs"].values()]:
        assert all(key["description"] for key in section["properties"].values())
    assert {"type": "string"} in schema["properties"]["paths"]["anyOf"]
