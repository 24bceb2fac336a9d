"""/stuck reads the useful part of a failed job's log, where the App may."""

import pytest

from app.commands.stuck.ci_logs import FILTERED_CHARS, LOG_CHARS, failed_steps, telling_lines
from tests.support.quorum import script_quorum

PASSWORD = "tr0ub4dor-and-3"
EXIT = "##[error]Process completed with exit code 1."


def step(command, *output):
    return [
        f"##[group]Run {command}",
        f"\x1b[36;1m{command}\x1b[0m",
        "env:",
        "  REGION: north",
        "##[endgroup]",
        *output,
    ]


def log_of(*steps):
    lines = ["Current runner version: '2.330.0'", *(line for each in steps for line in each)]
    lines += ["Post job cleanup.", "Cleaning up orphan processes"]
    return "".join(f"2027-01-02T10:00:00.1234567Z {line}\r\n" for line in lines)


def passes(count):
    return [f"tests/test_errors.py::test_error_{number} PASSED" for number in range(count)]


LOG = log_of(
    step("pip install .", *["Collecting wheels"] * 50),
    step(
        "pytest",
        *passes(300),
        "E   AssertionError: paid twice",
        f"DATABASE_URL=postgres://shop:{PASSWORD}@db/shop",
        "vault/pricing.py:3: error: margin = 1.37",
        *passes(300),
        "1 failed, 600 passed",
        EXIT,
    ),
)


async def stuck_after(stack, models, log):
    script_quorum(models)
    repo = stack.repo(files={".github/plan-panel.yml": "hide: [vault/]\n"})
    pr = await repo.open_pr({"refund.py": "wait = 1\n"})
    await pr.ci("tests", "failure", "Tests failed", log=log)
    await pr.comment("/stuck")
    return "\n".join(request.text for request in models.requests)


async def test_the_failed_step_is_read_and_filtered(stack, github, models):
    github.permissions["actions"] = "read"
    sent = await stuck_after(stack, models, LOG)
    assert all(words in sent for words in ("Run pytest", "paid twice", "1 failed, 600 passed"))
    assert not any(words in sent for words in ("Collecting wheels", "REGION", "orphan", "10:00:00", "test_error_150 "))
    stored = await stack.everything_stored()
    assert not any(words in sent + stored for words in (PASSWORD, "1.37"))


@pytest.mark.parametrize(
    ("granted", "log", "statuses"), [({}, LOG, []), ({"actions": "read"}, None, [410])], ids=["not granted", "expired"]
)
async def test_without_a_log_it_goes_on_as_before(stack, github, models, granted, log, statuses):
    github.permissions |= granted
    sent = await stuck_after(stack, models, log)
    assert "Tests failed" in sent and "From its log" not in sent
    assert [request.status for request in github.requests if request.path.endswith("/logs")] == statuses


@pytest.mark.parametrize(
    ("log", "expected"),
    [
        (
            log_of(step("make", "boom", EXIT), step("upload", "done")),
            "Run make\nboom\nError: Process completed with exit code 1.\n",
        ),
        (log_of(step("make", "fine"), step("sleep 999", "waiting")), "Run sleep 999\nwaiting\n"),
        (log_of(step("lint", "##[error]a.py:1: unused"), step("test", "ok")), "Run lint\nError: a.py:1: unused\n"),
        ("no marks at all\n", "no marks at all\n"),
        ("", ""),
    ],
    ids=["a later step ran", "timed out", "an annotation", "plain", "empty"],
)
def test_which_steps_count(log, expected):
    assert failed_steps(log) == expected


@pytest.mark.parametrize("line", ["+margin = 1.37", "    margin = 1.37", "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC"])
def test_what_has_lost_its_start_to_the_cut_is_dropped(line):
    expected = "it broke\nError: Process completed with exit code 1.\n"
    assert failed_steps(log_of(step("make", *[line] * (FILTERED_CHARS // 10), "it broke", EXIT))) == expected
    assert failed_steps(f"ret\n{line}\nit broke\n{EXIT}\n", lacks_start=True) == expected


def test_the_excerpt_is_bounded_and_keeps_the_first_error_and_the_end():
    errors = [f"a.c:{number}: error: {'x' * 900}" for number in range(100)]
    excerpt = telling_lines("\n".join(["Run make", *passes(500), *errors, *passes(500), "make: stopped"]))
    assert excerpt.startswith("Run make\n[…]\n") and excerpt.endswith("make: stopped")
    assert "a.c:0: error" in excerpt and len(excerpt) < LOG_CHARS + 100
