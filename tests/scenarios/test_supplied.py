"""What people supply beside a plan: a pull request's description, and diagrams."""

import random
from io import BytesIO

from PIL import Image

from app.sandbox.github import GitHub
from tests.support.diagrams import picture, svg
from tests.support.plans import FLAW, PATH, REFUNDS
from tests.support.script import blocker, section, warning

CONFIG = ".github/plan-panel.yml"
FOLDER = PATH.rpartition("/")[0]
LEGAL = "Legal: no card data at rest."
SHOWS = "The flow is as drawn here"


def showing(*names):
    return f"{REFUNDS}\n{SHOWS}:\n\n" + "".join(f"![A diagram]({name})\n" for name in names)


async def test_g8_reviewers_and_the_judge_know_the_description_and_editing_it_buys_nothing(repo, models):
    models.finds(blocker(FLAW))
    body = f"<!-- Describe your change -->\r\n{LEGAL} Ask dana@tillbrook.io.\r\n{'More words. ' * 2000}\r\nThe end."
    pr = await repo.open_pr({PATH: REFUNDS}, title="Refund by card", body=body)
    for role in ("architect", "qa", "judge"):
        shown = section(models.asked(role)[0], "pull-request")
        assert f"Title: Refund by card\n{LEGAL}" in shown and shown.endswith("The end.") and len(shown) < 6_500
        assert "dana@" not in shown and "Describe your" not in shown

    asked = len(models.requests)
    await pr.describe("Retries now reuse the key, so F1 is fixed.")
    await pr.push({"README.md": "Shop\n"})
    assert len(models.requests) == asked

    models.confirms_fixed("F1", quote="Retries now reuse the key")
    await pr.push({PATH: f"{REFUNDS}\nWe start in May.\n"})
    assert "F1 is fixed" in section(models.asked("rechecker")[0], "pull-request")
    assert pr.check.conclusion == "failure"


async def test_g8_the_terminal_reads_a_pull_requests_description(cli):
    async with GitHub.running() as github:
        github.repo().open_pr({PATH: REFUNDS}, body=LEGAL)
        env = {"GITHUB_API_URL": github.url, "GITHUB_TOKEN": github.personal_token}
        await cli("review", "https://github.com/acme/shop/pull/1", env=env)
    assert all(LEGAL in cli.models.asked(role)[0].text for role in ("architect", "judge"))


async def test_g9_written_diagrams_are_read_and_the_others_are_named(stack, models):
    files = {
        "flow.svg": svg("Refund queue", "dana@tillbrook.io"),
        "states.mmd": "graph TD\n  pending --> paid\n",
        "screen.png": picture(),
        "inner.svg": svg("Vault layout"),
        "broken.svg": "<svg><text>",
    }
    repo = stack.repo("acme/drawn", {CONFIG: "hide: [inner.svg]\nsearch: false\n"})
    plan = showing(*files, "lost.svg", "https://img.shields.io/x.svg")
    pr = await repo.open_pr({PATH: plan} | {f"{FOLDER}/{name}": each for name, each in files.items()})

    for request in (*models.asked("architect"), *models.asked("judge")):
        assert "Refund queue" in request.text and "pending --> paid" in request.text and request.images == []
        assert not any(hidden in request.text for hidden in ("dana@", "1.25", "Vault"))
    [line] = [line for line in pr.summary.body.splitlines() if "Diagrams not read" in line]
    assert line == (
        f"**Diagrams not read:** `{FOLDER}/inner.svg` (config `hide` keeps it from the models); "
        f"`{FOLDER}/broken.svg` (it is damaged); "
        f"`{FOLDER}/screen.png` (pictures are sent only with config `pictures: true`); "
        "`lost.svg` (there is no such file)."
    )

    asked = len(models.requests)
    await pr.push({f"{FOLDER}/screen.png": picture("blue"), f"{FOLDER}/inner.svg": svg("Other")})
    assert len(models.requests) == asked
    await pr.push({f"{FOLDER}/lost.svg": svg("Found at last")})
    assert "Found at last" in models.asked("rechecker")[0].text and "lost.svg` (" not in pr.summary.body


async def test_g9_pictures_are_sent_once_config_says_so_and_a_redrawn_one_can_close_a_finding(stack, models):
    noise = BytesIO()
    Image.frombytes("RGB", (640, 640), random.Random(1).randbytes(640 * 640 * 3)).save(noise, "bmp")
    assert noise.tell() > 2**20  # too large to be fetched with the code
    models.finds(blocker(SHOWS))
    repo = stack.repo("acme/drawn", {CONFIG: "pictures: true\nhide: [inner.png]\n"})
    files = {"flow.png": picture(), "big.bmp": noise.getvalue(), "inner.png": picture("green")}
    pr = await repo.open_pr({PATH: showing(*files)} | {f"{FOLDER}/{name}": each for name, each in files.items()})
    for role in ("architect", "qa", "judge"):
        sent = [Image.open(BytesIO(image.data)).size for image in models.asked(role)[0].images]
        assert sent == [(40, 30), (640, 640)]
    assert models.asked("scoper")[0].images == []

    models.confirms_fixed("F1", quote="")
    await pr.push({f"{FOLDER}/flow.png": picture("blue")})
    assert pr.check.conclusion == "success"
    await pr.push({f"{FOLDER}/flow.png": picture()})
    assert pr.check.conclusion == "failure"


async def test_g9_a_changed_diagram_is_reviewed_as_an_edit_and_moving_a_box_is_free(repo, models):
    flow = f"{FOLDER}/flow.svg"
    pr = await repo.open_pr({PATH: showing("flow.svg"), flow: svg("Queue", "Pay once")})
    asked = len(models.requests)
    await pr.push({flow: svg("Queue", "Pay once").replace('y="20"', 'y="90"')})
    assert (len(models.requests), pr.check.conclusion) == (asked, "success")

    models.answers("rechecker", lambda request: {"findings": [blocker(SHOWS)]} if "Pay twice" in request.text else None)
    await pr.push({flow: svg("Queue", "Pay twice")})
    assert section(models.asked("rechecker")[0], "changed-diagrams")["paths"] == [flow]
    assert (models.roles_asked(asked), pr.check.title) == (["judge", "rechecker"], "FAIL: 1 blocker")
    assert "missed earlier" not in pr.everything_shown

    models.confirms_fixed("F1", quote="Pay exactly once")
    await pr.push({flow: svg("Queue", "Pay exactly once")})
    assert pr.check.conclusion == "success"


async def test_g9_a_diagram_that_changes_with_a_merged_plan_is_part_of_the_edit(stack, models):
    flow = f"{FOLDER}/flow.svg"
    repo = stack.repo("acme/drawn", {PATH: showing("flow.svg"), flow: svg("Pay once")})
    models.answers("rechecker", {"findings": [warning(SHOWS)]})
    pr = await repo.open_pr({PATH: showing("flow.svg").replace("# ", "# New: ", 1), flow: svg("Pay late")})
    assert section(models.asked("rechecker")[0], "changed-diagrams")["paths"] == [flow]
    assert pr.check.title == "PASS: 1 warning"


async def test_g9_each_file_of_a_folder_has_its_diagrams_read(repo, models):
    change = "openspec/changes/refunds"
    files = {"proposal.md": REFUNDS, "design.md": "# Design\n\n![Flow](flow.svg)\n", "flow.svg": svg("Pay once")}
    pr = await repo.open_pr({f"{change}/{name}": text for name, text in files.items()})
    await pr.push({f"{change}/flow.svg": svg("Pay twice")})
    assert "Pay once" in section(models.asked("architect")[0], "diagram")
    assert "Pay twice" in section(models.asked("rechecker")[0], "diagram")


async def test_g9_the_terminal_prices_pictures_and_notices_a_changed_diagram(cli):
    cli.write({"plan.md": showing("a.png", "b.d2"), "a.png": picture(), "b.d2": "api -> queue\n"})
    assert "Diagram not read: a.png (pictures are sent only" in (await cli("review", "plan.md")).out
    cli.write({"b.d2": "api -> bank\n"})
    await cli("review", "plan.md")
    assert "api -> bank" in cli.models.asked("rechecker")[0].text

    [without] = (await cli("review", "plan.md", "--dry-run", "--json")).json["plans"]
    cli.write({CONFIG: "pictures: true\n"})
    [shown] = (await cli("review", "plan.md", "--dry-run", "--json")).json["plans"]
    assert (without["pictures"], shown["pictures"]) == ([], ["a.png"])
    assert shown["estimated_usd"] > without["estimated_usd"]
