"""Commands on local files under this machine's copy of the organisation's config."""

import json
import os
import subprocess

import pytest

from app.config import ConfigError
from app.local.project import Project
from app.sandbox.github import GitHub
from tests.support.plans import PATH, REFUNDS

SHARED = "redact: Globex\nhide: docs/secret.md\n"
PLAN = f"{REFUNDS}\nGlobex goes first. See [the notes](../secret.md).\n"
FILES = {PATH: PLAN, "docs/secret.md": "Nightjar"}


def checkout(folder, files=None, **remotes):
    subprocess.run(["git", "init", "-q", str(folder)], check=True)
    with (folder / ".git/config").open("a") as config:
        config.writelines(f'[remote "{name}"]\nurl = {url}\n' for name, url in remotes.items())
    for name, text in (files or {}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def clone(folder, files, owner="acme"):
    return checkout(folder / ".github", files, origin=f"https://github.com/{owner}/.github.git")


def leaks(models):
    assert models.requests
    return [word for word in ("Globex", "Nightjar") if any(word in request.text for request in models.requests)]


@pytest.mark.parametrize(
    ("remotes", "applies"),
    [
        ({"origin": "git@github.com:acme/shop.git"}, True),
        ({"origin": "https://ann:x@github.com/ACME/shop/"}, True),
        ({"origin": "ssh://git@ghe.example:2222/acme/shop.js.git"}, True),
        ({"origin": "work:acme/shop"}, True),
        ({"origin": "git@github.com:ann/shop.git", "upstream": "git@github.com:acme/shop.git"}, True),
        ({"origin": "git@github.com:ann/shop.git"}, False),
        ({}, False),
    ],
)
def test_a_clone_applies_to_its_owners_checkouts(tmp_path, remotes, applies):
    clone(tmp_path, {"plan-panel.yml": SHARED})
    root = checkout(tmp_path / "team/shop", **remotes)
    assert Project(root).setup.config.redact == (("Globex",) if applies else ())


def test_a_checkout_gets_the_shared_roles_and_locks(tmp_path):
    clone(tmp_path, {"plan-panel.yml": "locked: gate", "plan-panel/roles/pci.md": "Cards."})
    own = {".github/plan-panel.yml": "{gate: advisory, roles: +pci}"}
    terms = Project(checkout(tmp_path / "shop", own, origin="git@github.com:acme/shop")).setup.terms(PATH)
    assert (terms.gate, terms.roles) == ("fail", ("+pci",))


def test_a_broken_clone_stops_the_command(tmp_path):
    clone(tmp_path, {"plan-panel.yml": "redcat: Globex"})
    project = Project(checkout(tmp_path / "shop", origin="git@github.com:acme/shop"))
    with pytest.raises(ConfigError, match=r"\.github cannot be used: plan-panel\.yml, line 1: unknown key"):
        project.setup.terms(PATH)


async def test_the_hook_withholds_what_the_organisation_does(cli):
    clone(cli.root.parent, {"plan-panel.yml": SHARED})
    checkout(cli.root, FILES, origin="git@github.com:acme/shop.git")
    event = {"tool_name": "ExitPlanMode", "tool_input": {"plan": PLAN}, "cwd": str(cli.root), "session_id": "1"}
    await cli("hook", input=json.dumps(event))
    assert leaks(cli.models) == []


async def test_reviewing_a_url_saves_a_copy_and_the_newer_copy_holds(cli):
    checkout(cli.root, FILES, origin="git@github.com:acme/shop.git")
    older = clone(cli.root.parent, {"plan-panel.yml": "redact: Initech"}) / "plan-panel.yml"
    os.utime(older, (0, 0))
    async with GitHub.running() as github:
        github.repo("acme/.github", {"plan-panel.yml": SHARED})
        pr = github.repo().open_pr(FILES)
        env = {"GITHUB_API_URL": github.url, "GITHUB_TOKEN": github.personal_token}
        await cli("review", f"https://github.com/acme/shop/pull/{pr.number}", "--dry-run", env=env)
    result = await cli("review", PATH)
    assert leaks(cli.models) == []
    assert "The config of acme/.github applies" in result.err

    older.touch()
    assert Project(cli.root).setup.config.redact == ("Initech",)
