"""Lists and patterns, as people write them from habit in other tools."""

import pytest

from app.config import ConfigError, RepoConfig, parse_config

TWO = [
    "{0}, {1}",
    "{0},{1},",
    "{0}; {1}",
    "{0}\u200b,\xa0{1}",
    "{0}|{1}",
    "{0}，{1}",
    "['{0}, {1}']",
    """'["{0}", "{1}"]'""",
    "“{0}”, “{1}”",
    "|\n  {0}\n  {1}",
    "|\r\n  # ours\r\n  - '{0}'\r\n\r\n  - {1}  # theirs",
    ">-\n  {0}\n  {1}",
    "\n  {0}\n  {1}",
    "\n  {0},\n  {1}",
    "\n- {0}\n  - {1}",
]
VALUES = {
    "branches": ("main", "release/*"),
    "paths": ("docs/rfc", "Design Docs/**"),
    "exclude": ("docs/old/", "docs/* copy.md"),
    "context": ("ARCHITECTURE.md", "api/*.proto"),
    "hide": (".env", "secrets/**"),
    "redact": ("Acme", "Project Nightjar"),
    "waivers": ("lead", "role:security team"),
    "bots": ("renovate", "agent"),
    "roles": ("qa", "+ops"),
}


def config(source):
    return parse_config(source.encode())


@pytest.mark.parametrize("form", TWO)
@pytest.mark.parametrize("key", VALUES)
def test_e5_a_list_is_read_however_it_is_written(key, form):
    found = config(f"{key}: {form.format(*VALUES[key])}\n")
    assert getattr(found, key) == VALUES[key]
    assert RepoConfig.model_validate_json(found.model_dump_json()) == found


def test_e5_nested_lists_are_read_in_the_same_way():
    found = config("rules:\n- paths: pay/**, auth/**\n  gate: strict\nstuck:\n  notify: |\n    - @ann\n    - bob\n")
    assert (found.policy("auth/a.md").gate, found.stuck.notify) == ("strict", ("ann", "bob"))


@pytest.mark.parametrize(
    ("value", "covered"),
    [
        ("main develop", "main develop"),
        ("['^main$']", "main"),
        ("['/^main$/', ^develop$]", "main develop"),
        ("[refs/heads/main, refs/heads/release/**]", "main release/1.0 release/1.0-rc"),
        ("[origin/main, refs/remotes/origin/develop]", "main develop"),
        ("'{main,develop}'", "main develop"),
        ("[release/]", "release/1.0 release/1.0-rc"),
        ("[release/1.*, '!*-rc']", "release/1.0"),
        ("['!release/**']", "main develop"),
        ("~ALL", "main develop release/1.0 release/1.0-rc"),
    ],
)
def test_e5_branches_mean_what_they_do_elsewhere(value, covered):
    found = config(f"branches: {value}")
    assert list(filter(found.covers_branch, ["main", "develop", "release/1.0", "release/1.0-rc"])) == covered.split()


@pytest.mark.parametrize(
    ("value", "plan", "other"),
    [
        ("specs/** rfcs/**", "rfcs/a.md", "docs/a.md"),
        ("[specs/*.md rfcs/*.md]", "rfcs/a.md", "docs/a.md"),
        ("['specs/**.md']", "specs/pay/a.md", "specs/a.rst"),
        ("['specs/*.{md,rst}']", "specs/a.rst", "specs/a.txt"),
        ("'{specs, rfcs}/**'", "rfcs/a.md", "docs/a.md"),
        ("/specs/ @acme/leads dana@acme.com", "specs/a.md", "docs/a.md"),
        ("[specs/, '!./specs/old.md']", "specs/a.md", "specs/old.md"),
        (".", "a.md", "a.py"),
    ],
)
def test_e5_paths_mean_what_they_do_elsewhere(value, plan, other):
    found = config(f"paths: {value}")
    assert (found.is_plan(plan), found.is_plan(other)) == (True, False)


@pytest.mark.parametrize(
    "name", ["docs/Design Docs/**", "docs/RFC - drafts/*.md", "docs/plans (old)/**", "rfc-[0-9]*.md", "plan.*", "c++/"]
)
def test_an_odd_name_in_a_list_stays_one_pattern(name):
    assert config(f"paths: ['{name}']").paths == (name,)


def test_e5_hide_takes_what_git_would_ignore():
    found = config("hide: [secrets/*, '.*', .env.*, '!.env.example']")
    hidden = ["secrets/prod/db.yml", ".npmrc", "app/.env.local"]
    assert list(filter(found.is_hidden, [*hidden, ".env.example", "app/main.py"])) == hidden


@pytest.mark.parametrize(
    ("source", "key", "meant"),
    [
        ("redact: Acme, Inc., Globex and Initech", "redact", ("Acme, Inc.", "Globex", "Initech")),
        ("redact: Acme / Globex", "redact", ("Acme", "Globex")),
        ("redact: [E*TRADE, AT&T, Acme (UK), Macy's]", "redact", ("E*TRADE", "AT&T", "Acme (UK)", "Macy's")),
        ("waivers: '@ann @bob role:admin'", "waivers", ("ann", "bob", "role:admin")),
        ("waivers:\n- role: maintain\n- ann", "waivers", ("role:maintain", "ann")),
        ("bots: app/renovate, agent[bot]", "bots", ("renovate", "agent[bot]")),
        ("roles: ['!ops']", "roles", ("-ops",)),
    ],
)
def test_e5_names_are_read_as_meant(source, key, meant):
    assert getattr(config(source), key) == meant


NO_GLOBS = [
    "!docs/old/**",
    "^docs/rfc/",
    "docs/.*",
    r"rfc-\d+\.md",
    "docs/.+",
    "/specs/.*md$/",
    "docs/(rfc|adr)/**",
    "docs/!(old)/**",
    "docs/@(rfc)/**",
    "rfc-[0-9]{4}.md",
    "rfc-{1..9}.md",
    r"docs\*.md",
    "${{ env.DOCS }}/**",
    "../docs",
    "~/docs",
    "./docs/...",
    "docs//rfc",
    ":!docs",
    "glob:docs/**",
    "https://github.com/acme/shop/tree/main/docs",
    "docs/[a-z",
    "docs/rfc docs/adr",
    "[docs, specs]",
    "-docs/**",
    ",",
    "",
]
NO_BRANCHES = [
    "^release/.*",
    "release/.*",
    "/main/",
    "^(main|dev)$",
    "$default-branch",
    "~DEFAULT_BRANCH",
    "refs/tags/v1",
]
NO_NAMES = ["Acme*", "Acme.*", "(?i)acme", "/acme/i", r"\bAcme\b", "[Aa]cme", "(Acme|Globex)", "${{ secrets.ACME }}"]


@pytest.mark.parametrize(
    ("key", "value"),
    [
        *((key, f"['{glob}']") for key in ("paths", "exclude", "context", "hide") for glob in NO_GLOBS),
        *(("branches", f"['{branch}']") for branch in NO_BRANCHES),
        *(("redact", f"['{name}']") for name in NO_NAMES),
        ("paths", "specs rfcs"),
        ("paths", "['.*']"),
        ("paths", "'" + "{a,b}" * 40 + "'"),
        ("hide", "true"),
        ("redact", "true"),
        ("redact", "{Acme: client}"),
        ("search", "never"),
        ("bots", "'*'"),
    ],
)
def test_e5_what_has_no_one_meaning_is_refused_by_name(key, value):
    with pytest.raises(ConfigError, match=f"line 2: `{key}`") as error:
        config(f"mode: lite\n{key}: {value}")
    assert key != "redact" or "acme" not in str(error.value).lower().partition("such as")[0]


def test_e6_patterns_that_match_no_file_are_named_with_their_key():
    found = config(
        "paths: [specs/, img/, '!specs/old/']\ncontext: [ARCHITECTURE.md, adr/]\nhide: '*.pem'\nrules: [{paths: pay/}]"
    )
    files = ["Specs/a.md", "img/a.png", "architecture.md"]
    assert found.unmatched(files) == [
        ("paths", "img/"),
        ("rules.paths", "pay/"),
        ("context", "adr/"),
        ("hide", "*.pem"),
    ]
    assert list(map(str, found.unmatched(files, ["context"]))) == ["`adr/` in `context`"]
