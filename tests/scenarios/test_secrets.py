"""What the privacy filter withholds and leaves, through signed webhooks, Redis and a worker."""

from tests.support.plans import PATH, REFUNDS

CONFIG = ".github/plan-panel.yml"
SETTINGS = [f"Service {number} logs in with password: Otter{number}Lamp77" for number in range(6)]


def with_lines(lines):
    return REFUNDS + "".join(f"\n{line}\n" for line in lines)


async def test_e15_a_sixth_credential_above_five_fixes_none_of_them(repo):
    pr = await repo.open_pr({PATH: with_lines(SETTINGS[1:])})
    await pr.push({PATH: with_lines(SETTINGS)})

    assert "No longer applies" not in pr.everything_shown
    assert "6 warnings" in pr.check.title


async def test_e15_a_credential_whose_line_is_reworded_keeps_its_one_warning(repo):
    pr = await repo.open_pr({PATH: with_lines(SETTINGS[:1])})
    await pr.push({PATH: with_lines(["For the nightly export we set DB_PASSWORD=Otter0Lamp77 by hand."])})

    assert pr.replies(pr.thread("F1")) == []
    assert pr.marked("F2 ") == []

    await pr.push({PATH: with_lines(["The nightly export reads it from the vault."])})
    assert "No longer applies" in pr.replies(pr.thread("F1"))[0]


async def test_e15_a_credential_that_is_only_hidden_is_not_called_fixed(repo):
    pr = await repo.open_pr({PATH: with_lines(SETTINGS[:1])})
    for hidden in (f"<!-- {SETTINGS[0]} -->", f"<private>{SETTINGS[0]}</private>"):
        await pr.push({PATH: with_lines([hidden])})

        assert pr.replies(pr.thread("F1")) == []
        assert "1 warning" in pr.check.title


async def test_e19_no_value_in_a_plan_a_file_or_a_command_reaches_a_model_or_redis(stack, models):
    key = "AIza" + "q7Zp2LmX9vB4kT8wRn" + "Zc5Hd1Ju6Fy3Gs0Ve"
    files = {
        CONFIG: "redact: [Globex]\ncontext: [docs/setup.md]\n",
        "docs/setup.md": 'Settings:\n\n    client = GlobexClient(os.environ.get("DB_PASSWORD", "!Heron(41"))\n',
    }
    lines = ["```yaml\n- name: DB_PASSWORD\n  value: Badger52x\n```", "Run `curl -u admin:Marten63x $GLOBEX_URL`."]
    pr = await stack.repo(files=files).open_pr({PATH: with_lines(lines)})
    await pr.comment(f"/panel-feedback qa wrong it ignored {key}, see above")

    sent = "".join(request.text for request in models.requests)
    everywhere = sent + pr.everything_shown + await stack.everything_stored()
    assert [secret for secret in ("Heron", "Badger52x", "Marten63x", key) if secret in everywhere] == []
    assert "globex" not in sent.lower()
    assert 'Client(os.environ.get("DB_PASSWORD", "[withheld-credential-' in sent


async def test_e20_reviewers_see_what_is_no_secret_and_nobody_is_told_to_revoke_it(repo, models):
    lines = ["rows_per_pass: 100000", "password: `required`", "secret: prod/us-east-1a/db", "token: RS256-signed-JWT"]
    pr = await repo.open_pr({PATH: with_lines(lines)})

    assert all(line in models.requests[0].text for line in lines)
    assert "Revoke" not in pr.everything_shown
