"""Which files are plans, which of them make one plan, and what `init` suggests."""

import json

import pytest

from app.config import ConfigError, PlanFiles, RepoConfig, parse_config
from app.config.broken import salvage
from app.config.suggestions import suggest

FEATURE = "specs/007-refunds"
CHANGE = "openspec/changes/add-refunds"
BMAD = "_bmad-output/planning-artifacts"


def config(text):
    return parse_config(text.encode())


def inside(folder, names):
    return tuple(f"{folder}/{name}" for name in names.split())


SPEC_KIT = PlanFiles(
    FEATURE,
    inside(FEATURE, "plan.md spec.md data-model.md contracts/api.yaml contracts/v2/events.md tasks.md"),
    (".specify/memory/constitution.md",),
    "spec-kit",
)
PAIR = ("docs/superpowers/specs/2026-03-01-sso-design.md", "docs/superpowers/plans/2026-03-02-sso.md")
OLD_PAIR = inside("docs/plans", "2025-11-02-sso-design.md 2025-11-02-sso-implementation.md")
PLANS = [
    SPEC_KIT,
    PlanFiles(
        CHANGE,
        inside(CHANGE, "proposal.md design.md specs/new/spec.md specs/pay/spec.md tasks.md"),
        ("openspec/specs/pay/spec.md", "openspec/project.md"),
        "OpenSpec",
    ),
    PlanFiles(
        "apps/web/openspec/changes/archive/2026-01-05-dark",
        inside("apps/web/openspec/changes/archive/2026-01-05-dark", "proposal.md specs/ui/spec.md"),
        ("apps/web/openspec/specs/ui/spec.md",),
        "OpenSpec",
    ),
    PlanFiles(
        ".kiro/specs/Sign In",
        inside(".kiro/specs/Sign In", "design.md requirements.md tasks.md"),
        (".kiro/steering/tech.md",),
        "Kiro",
    ),
    PlanFiles(PAIR[0], PAIR, (), "superpowers"),
    PlanFiles(OLD_PAIR[0], OLD_PAIR, (), "superpowers"),
    PlanFiles("docs/plans/2025-12-01-alone.md", ("docs/plans/2025-12-01-alone.md",)),
    PlanFiles(BMAD, inside(BMAD, "architecture.md PRD.md epics/index.md epics/epic-1.md"), (), "BMAD"),
    PlanFiles("keps/sig-a/12-x", inside("keps/sig-a/12-x", "README.md api.md"), ("keps/sig-a/12-x/kep.yaml",), "KEP"),
    PlanFiles("rfd/0042", ("rfd/0042/README.adoc",), (), "RFD"),
    PlanFiles("rfcs/0001-x.md", ("rfcs/0001-x.md",)),
]
BYSTANDERS = [
    *inside(FEATURE, "checklists/requirements.md contracts/flow.png contracts/.gitkeep"),
    *inside(BMAD, "prd-validation-report.md research/market.md"),
    "openspec/specs/other/spec.md",
    "openspec/AGENTS.md",
    "keps/sig-a/README.md",
    "src/pay.py",
]
TREE = sorted({*BYSTANDERS, *(path for plan in PLANS for path in (*plan.files, *plan.context))})


@pytest.mark.parametrize("plan", PLANS, ids=lambda plan: plan.path)
def test_g1_any_file_of_a_plan_and_its_folder_lead_to_the_whole_plan(plan):
    assert {RepoConfig().plan_of(path, TREE) for path in (plan.path, f"{plan.path}/", *plan.files)} == {plan}
    assert all(map(RepoConfig().is_plan, plan.files))


def test_a_tree_holds_each_plan_once_and_nothing_else():
    assert sorted(RepoConfig().plans_in(TREE), key=str) == sorted(PLANS, key=str)
    assert [path for path in BYSTANDERS if RepoConfig().is_plan(path) or RepoConfig().plan_of(path, TREE)] == []


def test_a_deleted_file_leads_to_what_is_left_of_its_plan():
    assert RepoConfig().plan_of(f"{FEATURE}/research.md", TREE) == SPEC_KIT
    assert RepoConfig().plan_of("specs/008-gone/plan.md", TREE) is None
    assert RepoConfig().plan_of("rfcs/0002-gone.md", TREE) is None


def test_files_whose_name_was_used_twice_stay_apart():
    tree = [*PAIR, "docs/superpowers/plans/2026-09-09-sso.md"]
    assert [len(plan.files) for plan in RepoConfig().plans_in(tree)] == [1, 1, 1]


@pytest.mark.parametrize(
    "path",
    [
        ".claude/plans/quiet-otter.md",
        "apps/api/.opencode/plans/cache.md",
        "thoughts/shared/plans/2026-02-01-cache.md",
        "services/agents/adr/0003-queue.md",
        "docs/design/commands/undo.md",
        "docs/rfcs/tests/flaky.md",
        "docs/design_docs/sharding.md",
        "docs/design/sharding/README.md",
        "architecture/decisions/0001-postgres.md",
        "docs/specs/2026-02-01-cache.md",
        "enhancements/network/egress.md",
        "ERCS/erc-1234.md",
        "zip-0032.rst",
        "notes/ADR-012-queue.md",
        "IMPLEMENTATION_PLAN.md",
        "specs/004-templates/plan.md",
        "rfcs/0012-template-engine.md",
        "keps/sig-a/NNNN-my-idea/README.md",
    ],
)
def test_plans_are_found_where_people_keep_them(path):
    assert RepoConfig().is_plan(path)


@pytest.mark.parametrize(
    "path",
    [
        ".claude/commands/speckit.plan.md",
        ".claude/commands/design/review.md",
        ".claude/skills/ship/plans/steps.md",
        ".github/prompts/plan.prompt.md",
        ".windsurf/workflows/plan.md",
        "plugins/ship/commands/plan.md",
        "skills/ship/references/plan.md",
        "docs/data-sources/plan.md",
        "node_modules/pkg/docs/rfcs/0001-x.md",
        "third_party/lib/docs/design/gc.md",
        "tests/fixtures/openspec/changes/x/proposal.md",
        "examples/demo/specs/001-x/plan.md",
        "docs/rfcs/rfc2616.txt",
        "docs/design/requirements-dev.txt",
        "docs/rfcs/templates/short.md",
        "docs/plans/_plan_template.md",
        "docs/adr/YYYY-MM-DD-template.md",
        "keps/NNNN-kep-template/README.md",
        "specs/000-template/plan.md",
        "rfcs/CONTRIBUTING.md",
        "docs/design/_index.md",
        "rfcs/README.zh-CN.md",
        "specs/1.0/spec.md",
        "accepted/0001-x.md",
    ],
)
def test_g5_prompts_fixtures_templates_and_vendored_text_are_no_plans(path):
    assert not RepoConfig().is_plan(path)


def test_what_config_names_is_a_plan_wherever_it_is():
    assert config("paths: [tests/**, .claude/]").is_plan("tests/fixtures/plan.md")
    assert config("paths: [tests/**, .claude/]").is_plan(".claude/commands/plan.md")


def test_paths_that_name_one_file_of_a_layout_take_its_folder_and_no_other():
    assert config("paths: ['specs/**/plan.md']").plans_in(TREE) == [SPEC_KIT]
    assert config("paths: [rfcs/]").plans_in(TREE) == [PLANS[-1]]


def test_paths_add_files_to_a_folder_and_take_them_out():
    [plan] = config("paths: [specs/**, '!**/tasks.md']\nexclude: [contracts/]").plans_in(TREE)
    assert plan.files == inside(FEATURE, "plan.md spec.md data-model.md checklists/requirements.md")


@pytest.mark.parametrize("pattern", ["specs/**/plan.md", "specs/007-*/**", "specs/", "*.md"])
def test_a_rule_for_a_plans_file_covers_its_folder(pattern):
    assert config(f"rules: [{{paths: ['{pattern}'], gate: strict}}]").policy(FEATURE).gate == "strict"


@pytest.mark.parametrize("folders", ["work/*", "./work/*/", "['/work/*']", "'**/work/[a-z]*'"])
def test_a_team_describes_its_own_layout(folders):
    own = config(
        f"paths: [rfcs/]\nlayouts:\n- name: pitch\n  folders: {folders}\n  files: pitch.md, api/\n"
        "  context: [./notes.md, rules/*.md]\n  amends: current/api"
    )
    files = inside("work/sso", "pitch.md api/login.yaml")
    context = ("current/api/login.yaml", "work/sso/notes.md", "rules/a.md")
    assert own.plans_in([*files, *context, "notes.md"]) == [PlanFiles("work/sso", files, context, "pitch")]


def test_a_teams_plans_can_share_a_folder():
    own = config("layouts: [{folders: eng, files: ['{name}.spec.md', '{name}.tasks.md']}]")
    plans = own.plans_in(inside("eng", "a.tasks.md a.spec.md b.spec.md notes.md"))
    assert [plan.files for plan in plans] == [inside("eng", "a.spec.md a.tasks.md"), ("eng/b.spec.md",)]


@pytest.mark.parametrize(
    ("layout", "problem"),
    [
        ("files: [a.md]", "`layouts.folders` is missing"),
        ("folder: work/*", "folders"),
        ("folders: work/**", "does not say which folder is one plan"),
        ("folders: work/*/plan.md", "names files"),
        ("folders: [work/*, '!work/old']", "Leave files out with `exclude`"),
        ("folders: ['work/{name}']", "belongs in `files` only"),
        ("folders: work, files: ['{name}.md', a.md]", "once in each"),
        ("folders: work/*, files: ['../a.md']", "is not a path"),
    ],
)
def test_a_mistake_in_a_layout_is_named(layout, problem):
    with pytest.raises(ConfigError, match=problem):
        config(f"layouts: [{{{layout}}}]")


def test_a_broken_config_still_holds_the_plans_of_its_layouts():
    broken = salvage(b"gaet: strict\nlayouts:\n  - folders: work/*\n", RepoConfig())
    assert broken.plan_of("work/sso/pitch.md", ["work/sso/pitch.md"]).files == ("work/sso/pitch.md",)


def test_the_suggested_paths_keep_every_plan_with_one_pattern_for_a_layout():
    tree = [*TREE, *(f"openspec/changes/c{number}/proposal.md" for number in range(9)), "rfcs/FAQ.md"]
    suggested = suggest(tree)
    paths = [pattern for pattern, _ in suggested.found] + suggested.left_out
    assert ("openspec/changes/**/proposal.md", 10) in suggested.found
    assert (suggested.missed, suggested.folders) == ([], [])
    assert config(f"paths: {json.dumps(paths)}").plans_in(tree) == RepoConfig().plans_in(tree)


def test_general_folders_and_unknown_layouts_are_only_suggested():
    plans = ["accepted/a.md", "accepted/2026/b/README.md", "hip/hip-12.md", "Team [A]/proposals/c.md"]
    others = ["accepted/FAQ.md", "blog/0001-hello.md", "docs/guide.md", "src/design/button.md", "tests/specs/a.md"]
    suggested = suggest([*plans, *others, *inside("features/login", "spec.md tasks.md")])
    assert suggested.missed == [("accepted/**", 2), ("hip/**", 1), ("Team ?A?/proposals/**", 1)]
    assert (suggested.found, suggested.left_out) == ([], ["!/accepted/FAQ.md"])
    assert suggested.folders == [("features/*", 1)]
