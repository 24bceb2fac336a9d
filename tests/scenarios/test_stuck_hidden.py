"""/stuck sends nothing of a hidden file, wherever on the pull request it is quoted."""

import pytest

from tests.support.quorum import script_quorum

VAULT = "vault/pricing.py"
SECRET = "margin = 1.37"


@pytest.fixture
async def pr(stack, models):
    script_quorum(models)
    repo = stack.repo(files={".github/plan-panel.yml": "hide: [vault/]\n"})
    return await repo.open_pr({VAULT: f"{SECRET}\n", "refund.py": "wait = 1\n"})


def sent(models):
    return "\n".join(request.text for request in models.requests)


def annotation(path, message):
    return {"path": path, "start_line": 1, "end_line": 1, "annotation_level": "failure", "message": message}


async def test_annotations_and_output_about_a_hidden_file_are_left_out(pr, models):
    run = await pr.ci("tests", "failure", f"pricing.py:1: {SECRET}\nTwo tests failed")
    run.annotations += [annotation(VAULT, f"Unused:\n{SECRET}"), annotation("refund.py", "Paid twice")]
    await pr.comment("/stuck")

    assert "1.37" not in sent(models) and "pricing" not in sent(models)
    assert "refund.py: Paid twice" in sent(models) and "Two tests failed" in sent(models)


async def test_threads_on_it_and_diffs_of_it_are_left_out(stack, pr, models):
    for path, words in ((VAULT, f"```suggestion\n{SECRET}\n```"), ("refund.py", "Wait longer")):
        thread = await pr.comment(words)
        thread.path = path
    diff = f"```diff\n--- a/{VAULT}\n+++ b/{VAULT}\n@@ -1 +1 @@\n+{SECRET}\n```"
    await pr.comment(f"I tried this:\n{diff}")
    await pr.comment(f"/stuck And this:\n{diff}")

    assert "1.37" not in sent(models) + await stack.everything_stored()
    assert all(words in sent(models) for words in ("Wait longer", "I tried this", "And this"))


async def test_a_file_that_was_moved_under_hide_is_hidden_in_its_earlier_commits(pr, models):
    await pr.push({"rates.py": "rate = 2.46\n"})
    await pr.push({"rates.py": None, "vault/rates.py": "rate = 2.46\n"})
    await pr.comment("/stuck")

    assert "2.46" not in sent(models) and "wait = 1" in sent(models)


async def test_a_pasted_error_that_starts_with_a_slash_is_no_command(pr, models):
    await pr.comment("/usr/bin/python: No module named refund")
    await pr.comment("/panel status")
    await pr.comment("/stuck")

    assert "No module named refund" in sent(models) and "/panel status" not in sent(models)
