"""What a worker does again and again leaves little behind."""

import platform
import random
import subprocess
import sys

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
THREADS_TAKE_TURNS = """
import psutil
from concurrent.futures import ThreadPoolExecutor
from app.cli.memory import share_one_heap

def work():
    pieces = [b"x" * (50_000 + number) for number in range(100)]
    return pieces[-1]  # what is kept lies above what is freed

share_one_heap()
before = psutil.Process().memory_info().rss
threads = [ThreadPoolExecutor(1) for _ in range(8)]
kept = [thread.submit(work).result() for thread in threads]
print((psutil.Process().memory_info().rss - before) >> 20)
"""
THREADS_DECODE_TOGETHER = """
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from app.plans.encodings import detect_encoding

tracemalloc.start()
assert {each["encoding"] for each in ThreadPoolExecutor(6).map(detect_encoding, [b"plain text"] * 6)} == {"ascii"}
print(tracemalloc.get_traced_memory()[1] >> 20)
"""


def megabytes_in_a_new_process(code):
    return int(subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout)


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc's heaps are set")
def test_a_thread_uses_the_memory_that_another_has_freed():
    assert megabytes_in_a_new_process(THREADS_TAKE_TURNS) < 15  # each needs 5


def test_threads_that_decode_their_first_files_together_load_the_models_once():
    assert megabytes_in_a_new_process(THREADS_DECODE_TOGETHER) < 40  # one copy is 25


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
