"""What a worker does again and again leaves little behind."""

import random

import psutil
import pytest

from app.deliberation.looking.patterns import compiled
from app.github.app import App
from app.github.trees import GitHubTree
from app.plans.comments import blank_comments
from app.plans.formats import Format
from app.settings import Settings
from handlers.markdown import prose_of
from handlers.requests import Repo

PLAN = "<!-- Describe the change. -->\n\n| Step | Owner |\n|---|---|\n" + "| *Refund* | `billing` |\n" * 1000
COMMENT = ["```", "x" * 200_000, "```"]
CODE = bytes(random.Random(1).choices(b"ab", k=3000))


@pytest.mark.parametrize(
    "work",
    [
        pytest.param(lambda _: blank_comments(PLAN, Format.MARKDOWN), id="reading a plan"),
        pytest.param(lambda _: prose_of(COMMENT), id="reading a comment"),
        pytest.param(lambda number: compiled(f"a.{{20}}c{number}").search(CODE), id="searching"),
    ],
)
def test_native_memory_is_given_back(work):
    for number in range(20):
        work(number)
    before = psutil.Process().memory_info().rss
    for number in range(20, 120):
        work(number)
    assert psutil.Process().memory_info().rss - before < 8 * 2**20


async def test_listings_of_a_repository_share_what_its_commits_share(idle_stack):
    github = idle_stack.github
    repo = github.repo("acme/shop", {"src/pay.py": "pass\n", "docs/plan.md": "Draft\n", "old.md": "Old\n"})
    first = repo.tip("main")
    second = repo.commit({"docs/plan.md": "Second draft\n", "old.md": None, "a.md": "New\n"})
    app = App(Settings(**github.env()))
    client = app.client(Repo(id=repo.id, name=repo.full_name, installation=repo.installation.id, default_branch="main"))

    before = await GitHubTree.at(client, first)
    await GitHubTree.at(client, before.entries["docs"].sha)
    after = await GitHubTree.at(client, second)

    assert after.entries["src/pay.py"] is before.entries["src/pay.py"]
    assert list(after.sizes) == ["a.md", "docs/plan.md", "src/pay.py"]
    assert [await tree.read("docs/plan.md") for tree in (before, after)] == [b"Draft\n", b"Second draft\n"]
    await app.transport.aclose()
