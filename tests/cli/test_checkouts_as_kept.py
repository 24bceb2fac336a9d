"""Reviews in checkouts that are sparse, hold submodules or links, or have odd file names."""

import os
import subprocess

import pytest

from app.code import checkout
from tests.support.script import blocker
from tests.support.shop import FILES, PATH, PLAN, erased, looks, read, search, shown

CONFIG = ".github/plan-panel.yml"
DEFINITION = {"lib/sessions.py": "def drop_session():\n    return GlobexClient()\n"}


def git(folder, *args):
    subprocess.run(["git", "-c", "user.name=a", "-c", "user.email=a@example.com", *args], cwd=folder, check=True)


def commit(folder):
    git(folder, "init", "-q")
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "All")


def sent(cli):
    return "\n".join(request.text for request in cli.models.requests)


async def status_if_missing(cli, name):
    cli.write({PATH: f"{PLAN}\nWe change `{name}` to clear it.\n"})
    cli.models.finds(blocker("to clear it", basis="code", missing=name))
    return (await cli("review", PATH)).status


@pytest.mark.parametrize("in_a_worktree", [False, True])
async def test_config_and_roles_hold_when_a_sparse_checkout_leaves_them_out(cli, monkeypatch, in_a_worktree):
    settings = {CONFIG: "hide: [src/admin]\nredact: Globex\n", ".github/plan-panel/roles/cards.md": "Mind the cards.\n"}
    cli.write(FILES | DEFINITION | settings | {PATH: PLAN})
    commit(cli.root)
    folder = cli.root.with_name("other") if in_a_worktree else cli.root
    if in_a_worktree:
        git(cli.root, "worktree", "add", "-q", str(folder))
    git(folder, "sparse-checkout", "set", "docs", "src", "lib")
    monkeypatch.chdir(folder)
    cli.models.answers("architect", looks([read("src/admin/edit.py"), read("lib/sessions.py")]))

    result = await cli("review", PATH)

    assert "drop_session" in sent(cli) and "Globex" not in sent(cli) and "save_every_column" not in sent(cli)
    assert "Mind the cards." in cli.models.asked("cards")[0].text
    assert "this sparse checkout leaves out 3 files" in " ".join(result.out.split())


@pytest.mark.parametrize(("name", "status"), [("drop_session", 0), ("lib/sessions.py", 0), ("lib/other.py", 1)])
async def test_f4_what_a_sparse_checkout_lacks_is_not_missing(cli, name, status):
    cli.write(FILES | DEFINITION)
    commit(cli.root)
    git(cli.root, "sparse-checkout", "set", "docs", "src")

    assert await status_if_missing(cli, name) == status


@pytest.mark.parametrize(
    ("name", "status"),
    [("lib/sessions.py", 0), ("lib/", 0), ("src/alias.py", 0), ("shared/login.py", 0), ("src/other.py", 1)],
)
async def test_f4_a_path_in_a_submodule_or_behind_a_link_is_not_missing(cli, name, status):
    cli.write(FILES | DEFINITION)
    commit(cli.root / "lib")
    (cli.root / "src/alias.py").symlink_to("login.py")
    (cli.root / "shared").symlink_to("src")
    commit(cli.root)

    assert await status_if_missing(cli, name) == status


async def test_f4_a_name_that_a_submodule_may_define_is_not_missing(cli):
    cli.write(FILES | DEFINITION | {".gitmodules": '[submodule "lib"]\npath = lib\nurl = ../lib\n'})
    commit(cli.root / "lib")
    commit(cli.root)

    assert await status_if_missing(cli, "drop_session") == 0


@pytest.mark.parametrize(("file", "status"), [("api/client.pb.go", 0), ("data/towns.csv", 1)])
async def test_f4_a_name_that_source_too_large_to_search_may_define_is_not_missing(cli, file, status):
    cli.write(FILES | {file: "drop_session\n" * 90_000})

    assert await status_if_missing(cli, "drop_session") == status


@pytest.mark.parametrize(("file", "status"), [("db/up.sql", 0), ("src/flags.py", 1)])
async def test_f4_letter_case_makes_a_name_missing_except_in_sql(cli, file, status):
    cli.write(FILES | {file: "DROP_SESSION\n"})

    assert await status_if_missing(cli, "drop_session") == status


async def test_a_file_whose_name_is_not_utf8_is_searched(cli):
    cli.write(FILES | {PATH: PLAN, os.fsdecode(b"src/caf\xe9.py"): "wipe_all(rows)\n"})
    commit(cli.root)
    cli.models.answers("architect", looks([search("wipe_all")]))

    assert (await cli("review", PATH)).status == 0
    assert "src/caf\ufffd.py\n1 wipe_all(rows)" in shown(cli.models.asked("architect")[1])


@pytest.mark.parametrize(
    ("pattern", "path"),
    [
        ("app/[tenant]/", "app/[tenant]/prices.ts"),
        ("app/[[]tenant]/", "app/[tenant]/prices.ts"),
        ("app/[[]tenant[]]/", "app/[tenant]/prices.ts"),
        ("app/[[...slug]]/*.ts", "app/[[...slug]]/prices.ts"),
        ("app/v[12]/", "app/v2/prices.ts"),
        ("caf\u00e9/", "cafe\u0301/prices.ts"),
        ("cafe\u0301/", "caf\u00e9/prices.ts"),
    ],
)
async def test_hide_takes_brackets_and_accents_as_they_stand_in_a_name(cli, pattern, path):
    cli.write(FILES | {PATH: PLAN, CONFIG: f"hide: ['{pattern}']", path: "margin = 1.37\n", "a.ts": "margin = 0\n"})
    cli.models.answers("architect", looks([search("margin")]))

    await cli("review", PATH)

    assert "margin = 0" in sent(cli) and "1.37" not in sent(cli)


@pytest.mark.parametrize("edit", ["", "\nThe column is nullable.\n"])
async def test_a_blocker_stands_when_a_sparse_checkout_leaves_out_its_proof(cli, edit):
    cli.write(FILES | {PATH: PLAN})
    commit(cli.root)
    cli.models.finds(erased())
    await cli("review", PATH)
    git(cli.root, "sparse-checkout", "set", "docs", "tests")
    cli.write({PATH: PLAN + edit})
    cli.models.rules_on("F1", "gone")

    assert (await cli("review", PATH)).status == 1
    assert "no longer there" not in sent(cli)


@pytest.fixture
def few_entries(monkeypatch):
    monkeypatch.setattr(checkout, "MOST_ENTRIES_ELSEWHERE", 30)


def data_files(folder, count):
    return {f"{folder}/{number}.csv": "1\n" for number in range(count)}


@pytest.mark.parametrize("name", ["drop_session", "vendor/sessions.py"])
async def test_f4_what_lies_past_the_end_of_a_listing_is_not_missing(cli, few_entries, name):
    cli.write(FILES | data_files("tables", 30) | {"vendor/sessions.py": DEFINITION["lib/sessions.py"]})

    assert await status_if_missing(cli, name) == 0
    assert "names that are in no file" not in sent(cli)


@pytest.mark.parametrize(("count", "is_said"), [(1, False), (30, True)])
async def test_a_folder_that_is_listed_in_part_says_so(cli, few_entries, count, is_said):
    cli.write(FILES | data_files("tables", count) | {PATH: PLAN})

    for result in (await cli("review", PATH), await cli("plans")):
        assert ("too large to list without git" in " ".join((result.out + result.err).split())) == is_said


async def test_a_plan_is_read_whole_where_the_listing_ends_in_its_folder(cli, monkeypatch):
    folder = "specs/001-erase"
    cli.write({f"{folder}/plan.md": PLAN, f"{folder}/spec.md": "# Spec\n", f"{folder}/tasks.md": "Wipe the cache.\n"})
    monkeypatch.setattr(checkout, "MOST_ENTRIES_ELSEWHERE", 4)

    await cli("review", folder)

    assert "Wipe the cache." in cli.models.asked("architect")[0].text


async def test_an_ignored_file_stays_out_of_a_plan_where_the_listing_is_cut_short(cli, monkeypatch):
    folder = "specs/001-erase"
    plan = {f"{folder}/plan.md": PLAN, f"{folder}/spec.md": "# Spec\n", f"{folder}/research.md": "Globex is leaving.\n"}
    cli.write(plan | data_files("tables", 30) | {".gitignore": "research.md\n"})
    monkeypatch.setattr(checkout, "MOST_ENTRIES_IN_A_PROJECT", 20)

    await cli("review", folder)

    assert "# Spec" in sent(cli) and "Globex" not in sent(cli)


async def test_a_blocker_stands_when_the_listing_ends_before_its_proof(cli, few_entries):
    cli.write(FILES | {PATH: PLAN})
    cli.models.finds(erased())
    await cli("review", PATH)
    cli.write(data_files("exports", 30))
    cli.models.rules_on("F1", "gone")

    assert (await cli("review", PATH)).status == 1
    assert "no longer there" not in sent(cli)
