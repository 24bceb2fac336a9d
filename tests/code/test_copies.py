"""Copies of repositories, fetched from the sandbox and from git's own server."""

import asyncio
import os
import subprocess
import sys
from contextlib import closing

import pytest
from starlette.requests import Request
from starlette.responses import Response

from app.code.copies import Copies
from app.code.fetching import AccessRefused, Remote
from app.code.git import GitError
from app.code.repository_copy import RepositoryCopy
from app.code.tree import LARGEST_FILE
from app.github.remote import clone_url
from app.plans import Unreadable
from app.sandbox.github import GitHub, Symlink
from app.sandbox.github.git import Submodule
from app.sandbox.server import serving
from tests.support.stack import until


@pytest.fixture
async def github():
    async with GitHub.running() as github:
        yield github


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "code"


@pytest.fixture
def copies(folder):
    return Copies(folder, 100)


def opening(copies, repo, commit=None):
    remote = Remote(f"{repo.github.url}/{repo.full_name}.git", repo.github.personal_token)
    return copies.open(str(repo.id), remote, commit or repo.tip("main"))


async def files(opened):
    with closing(await opened) as snapshot:
        return await snapshot.read_many(list(snapshot.sizes))


async def test_f8_nothing_is_hidden_followed_or_run(github, copies, tmp_path, monkeypatch):
    ran, secret = tmp_path / "ran", tmp_path / "secret"
    secret.write_text("total")
    hook = tmp_path / "hooks/reference-transaction"
    hook.parent.mkdir()
    hook.write_text(f"#!/bin/sh\ntouch {ran}\n")
    hook.chmod(0o755)
    config = f'[core]\nhooksPath = {hook.parent}\n[filter "x"]\nsmudge = {hook}\n[url "/none"]\ninsteadOf = http\n'
    (tmp_path / ".gitconfig").write_text(config)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / ".gitconfig"))
    code = dict.fromkeys(["-e.py", "a.py", "b.py", "c.py", "d.py", "e.py", "odd\t退\n款.py"], "total $Format:%H$\n")
    tricks = {
        ".gitattributes": "a.py export-ignore\nb.py -diff\nc.py binary\nd.py filter=x export-subst\n",
        ".gitignore": "e.py\n",
        ".gitmodules": f'[submodule "lib"]\npath = lib\nurl = {github.url}/acme/other.git\n',
    }
    repo = github.repo(files=code | tricks | {"link": Symlink(str(secret)), "lib": Submodule("1" * 40)})

    with closing(await opening(copies, repo)) as snapshot:
        assert snapshot.sizes.keys() == {*code, *tricks}
        assert await snapshot.files_matching(["total", "secret"]) == [list(code), []]
        assert await snapshot.read("d.py") == b"total $Format:%H$\n"
    assert not ran.exists()
    assert all(request.path.startswith("/acme/shop.git/") for request in github.git_requests)


async def test_a_large_file_is_listed_and_never_fetched(github, copies):
    repo = github.repo(files={"dump.sql": "x" * (LARGEST_FILE + 1), "edge.sql": "x" * LARGEST_FILE})
    with closing(await opening(copies, repo)) as snapshot:
        asked = len(github.git_requests)
        assert snapshot.sizes["dump.sql"] > LARGEST_FILE
        assert await snapshot.files_matching(["x"]) == [["edge.sql"]]
        with pytest.raises(Unreadable, match="over 1,024 KiB"):
            await snapshot.read("dump.sql")
    assert len(github.git_requests) == asked == 2


async def test_commits_that_wait_together_are_fetched_together(github, copies, folder):
    repo = github.repo()
    commits = [repo.commit({"n": str(number)}) for number in range(10)]
    other_worker = Copies(folder, 100)
    opened = [opening(each, repo, commit) for each in (copies, other_worker) for commit in commits]
    assert [each["n"] for each in await asyncio.gather(*map(files, opened))] == [b"%d" % n for n in range(10)] * 2
    assert len([request for request in github.git_requests if request.objects_sent]) <= 3


async def test_a_commit_that_is_gone_fails_alone(github, copies):
    repo = github.repo()
    commits = [repo.tip("main"), repo.commit({"n": "1"}), "f" * 40]
    _, second, gone = await asyncio.gather(*(files(opening(copies, repo, c)) for c in commits), return_exceptions=True)
    assert second["n"] == b"1" and "not our ref" in str(gone)


@pytest.mark.parametrize(
    "damage",
    [
        lambda copy: (copy / "git/shallow.lock").touch(),
        lambda copy: (copy / "usage.json").unlink(),
        lambda copy: (copy / "index.json").write_text("{"),
        lambda copy: (copy / "contents").write_bytes(b""),
        lambda copy: (copy / "contents").write_bytes((copy / "contents").read_bytes() + b"half a fi"),
        lambda copy: [pack.unlink() for pack in copy.glob("git/objects/pack/*.pack")],
    ],
)
async def test_what_a_crash_leaves_is_mended(github, copies, folder, damage):
    repo = github.repo(files={"a": "1"})
    await files(opening(copies, repo))
    damage(folder / str(repo.id))
    repo.commit({"b": "2"})
    assert await files(opening(copies, repo)) == {"a": b"1", "b": b"2"}


async def test_a_cancelled_fetch_leaves_no_git_running(github, copies, folder):
    repo = github.repo(files={"a": "1"})
    github.latency = 600
    task = asyncio.create_task(opening(copies, repo))
    await until(lambda: github.git_requests)
    task.cancel()
    await asyncio.wait([task])

    def lock_is_free():  # any git that is left would hold it
        with RepositoryCopy(folder / str(repo.id)).try_lock() as lock:
            return lock is not None

    await until(lock_is_free)
    github.latency = 0
    assert await files(opening(copies, repo)) == {"a": b"1"}


async def test_a_fetch_that_outlives_its_killed_worker_is_waited_for(github, copies, folder):
    repo = github.repo(files={"a": "1"})
    url = f"{github.url}/acme/shop.git"
    program = (
        "import asyncio, sys, pathlib; from app.code.copies import Copies, Remote; _, folder, name, url, token, commit"
        " = sys.argv; asyncio.run(Copies(pathlib.Path(folder), 100).open(name, Remote(url, token), commit))"
    )
    github.latency = 0.3
    arguments = [str(folder), str(repo.id), url, github.personal_token, repo.tip("main")]
    worker = await asyncio.create_subprocess_exec(sys.executable, "-c", program, *arguments)
    await until(lambda: github.git_requests)
    worker.kill()
    await worker.wait()
    github.latency = 0
    assert await files(opening(copies, repo)) == {"a": b"1"}
    assert [request.method for request in github.git_requests] == ["GET", "POST", "GET", "POST"]


async def test_the_oldest_copy_that_is_not_in_use_makes_room(github, folder):
    copies = Copies(folder, 0.7)
    held, oldest, reused, newest = (github.repo(f"acme/r{n}", {"a": os.urandom(100_000)}) for n in range(4))
    with closing(await opening(copies, held)):
        for repo in (reused, oldest):
            await files(opening(copies, repo))
        for age, repo in enumerate((held, reused, oldest)):
            os.utime(folder / f"{repo.id}/usage.json", (age + 1, age + 1))
        for repo in (reused, newest):
            await files(opening(copies, repo))
    assert copies.repository_ids() == {held.id, reused.id, newest.id}


async def test_a_repository_too_large_for_the_cap_is_refused(github, folder):
    with pytest.raises(GitError, match="PLAN_PANEL_CODE_MB"):
        await opening(Copies(folder, 0.1), github.repo(files={"a": "x" * 200_000}))


async def test_old_commits_do_not_pile_up(github, copies, folder, monkeypatch):
    monkeypatch.setattr("app.code.repository_copy.ROOM_TO_GROW", 0)
    repo = github.repo(files={"a": b"first" * 20_000})
    with closing(await opening(copies, repo)) as first:
        for number in range(8):
            repo.commit({"a": str(number) * 100_000})
            assert await files(opening(copies, repo)) == {"a": b"%d" % number * 100_000}
        assert await first.read("a") == b"first" * 20_000
    assert (folder / f"{repo.id}/contents").stat().st_size < 350_000


async def test_the_sandbox_serves_git_only_to_a_token_that_may_read_the_code(github, copies):
    repo, token = github.repo(), github.tokens[github.personal_token]
    for change in ({"permissions": {"metadata": "read"}}, {"expires_at": 0}, {"repository_ids": set()}):
        github.tokens[token.value] = type(token)(**vars(token) | {"installation": repo.installation} | change)
        with pytest.raises(AccessRefused):
            await opening(copies, repo)
    assert [request.status for request in github.git_requests] == [403, 401, 404]


@pytest.mark.parametrize(
    ("api", "site"),
    [
        ("https://api.github.com", "https://github.com"),
        ("https://api.acme.ghe.com", "https://acme.ghe.com"),
        ("https://git.acme.example:8443/api/v3", "https://git.acme.example:8443"),
        ("https://api.acme.example/api/v3", "https://api.acme.example"),
    ],
)
def test_the_clone_url_follows_the_api(api, site):
    assert clone_url(api, "acme/shop") == f"{site}/acme/shop.git"


class RealGit:
    """A repository that git made, behind git's own HTTP server."""

    def __init__(self, root):
        self.root, self.bytes_sent = root, 0
        root.mkdir()
        self.git("init", "-q")
        self.git("config", "uploadpack.allowFilter", "true")

    def git(self, *args, env=None, **options):
        who = ["-c", "user.name=A", "-c", "user.email=a@example.com"]
        env = {"PATH": os.environ["PATH"], **(env or {})}
        return subprocess.run(["git", *who, *args], cwd=self.root, env=env, capture_output=True, **options).stdout

    def commit(self, files):
        for path, content in files.items():
            (self.root / path).write_bytes(content)
        self.git("add", ".")
        self.git("commit", "-qm", "Change")
        return self.git("rev-parse", "HEAD").decode().strip()

    async def __call__(self, scope, receive, send):
        request = Request(scope, receive)
        env = {f"HTTP_{name.upper().replace('-', '_')}": value for name, value in request.headers.items()} | {
            "GIT_PROJECT_ROOT": str(self.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "REQUEST_METHOD": request.method,
            "PATH_INFO": request.url.path,
            "QUERY_STRING": request.url.query,
            "CONTENT_TYPE": request.headers.get("content-type", ""),
        }
        head, _, body = self.git("http-backend", env=env, input=await request.body()).partition(b"\r\n\r\n")
        self.bytes_sent += len(body)
        await Response(body, headers=dict(line.split(": ") for line in head.decode().splitlines()))(
            scope, receive, send
        )


async def test_gits_own_server_sends_only_what_changed(copies, tmp_path):
    origin = RealGit(tmp_path / "origin")
    origin.commit({"old": os.urandom(200_000)})
    content = {"old": b"", "big": os.urandom(LARGEST_FILE + 100), "kept": os.urandom(100_000)}
    first, second = origin.commit(content), origin.commit({"new": b"1"})
    shrunk = origin.commit({"big": content["big"][:-200]})
    async with serving(origin) as url:
        assert (await files(copies.open_at(f"{url}/.git", first))).keys() == {"old", "kept"}
        at_first = origin.bytes_sent
        assert (await files(copies.open_at(f"{url}/.git", second)))["new"] == b"1"
        assert 100_000 < at_first < 105_000 and origin.bytes_sent - at_first < 2_000
        assert (await files(copies.open_at(f"{url}/.git", shrunk)))["big"] == content["big"][:-200]


async def test_a_local_repository_gives_one_commit_though_it_lacks_a_blob(copies, tmp_path):
    origin = RealGit(tmp_path / "origin")
    first = origin.commit({"a": b"before", "lost": b"gone", "big": b"x" * (LARGEST_FILE + 5), "z": b"end"})
    origin.commit({"a": b"after", "b": b"later"})
    lost = origin.git("rev-parse", "HEAD:lost").decode().strip()
    (origin.root / ".git/objects" / lost[:2] / lost[2:]).unlink()
    assert await files(copies.open_at(str(origin.root), first)) == {"a": b"before", "z": b"end"}
    with pytest.raises(GitError):
        await copies.open_at(str(origin.root), "f" * 40)
