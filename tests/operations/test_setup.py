"""/setup over HTTP. tests/browser drives it through a real `serve`."""

import html
import json
import re
from contextlib import asynccontextmanager

import httpx
import pytest

from app.github.manifest import api_of, site_of
from app.sandbox.server import serving
from app.settings import Settings, SettingsError
from app.store import private
from app.store.installing import install_command, system_ids
from app.web import webhook_url
from app.web.app import create_app
from app.web.setup import Invitation
from tests.support.manifest import manifest_pages


def field(page, name):
    return html.unescape(re.search(rf'name="{name}" value="([^"]*)"', page.text)[1])


class Visitor:
    def __init__(self, client, invitation, pages):
        self.client, self.invitation, self.pages = client, invitation, pages

    async def open_link(self):
        return await self.client.get("/setup", params={"token": self.invitation.token}, follow_redirects=True)

    async def choose(self, **choices):
        usual = {
            "key": field(await self.open_link(), "key"),
            "site": self.pages.url,
            "webhook": "https://panel.example",
        }
        return await self.client.post("/setup", data=usual | choices, follow_redirects=True)

    async def register(self, **choices):
        """Returns the address that GitHub sends the browser back to."""
        page = await self.choose(**choices)
        action = html.unescape(re.search(r'action="([^"]+)"', page.text)[1])
        (await self.client.post(action, data={"manifest": field(page, "manifest")})).raise_for_status()
        return httpx.URL((await self.client.post(f"{self.pages.url}/settings/apps")).headers["location"])


@asynccontextmanager
async def unconfigured(stack, pages):
    invitation = Invitation()
    app = create_app(Settings.load(), stack.connection, invitation)
    async with serving(app) as url, httpx.AsyncClient(base_url=url) as client:
        stack.github.webhook_urls = [f"{url}/webhook"]
        yield Visitor(client, invitation, pages)


@pytest.fixture
async def visitor(idle_stack):
    async with manifest_pages(idle_stack.github) as pages, unconfigured(idle_stack, pages) as visitor:
        yield visitor


async def test_registering_saves_the_credentials_and_takes_webhooks_at_once(visitor, idle_stack, data_dir):
    github = idle_stack.github
    repo = github.repo()
    repo.open_pr({"a.py": "pass\n"})
    await github.delivered()

    done = await visitor.client.get(await visitor.register(), follow_redirects=True)
    repo.open_pr({"b.py": "pass\n"})
    await github.delivered()

    assert [delivery.status for delivery in github.deliveries] == [503, 202]
    assert "/apps/plan-panel/installations/new" in done.text
    assert github.webhook_secret not in done.text
    assert [(file.name, file.stat().st_mode & 0o777) for file in data_dir.iterdir()] == [("credentials.env", 0o600)]
    saved = Settings.load()
    assert saved.private_key().strip() == github.private_key.strip()
    assert saved.github_api_url == f"{visitor.pages.url}/api/v3"
    assert (await visitor.open_link()).status_code == 404
    assert "is registered" in (await visitor.client.get(done.url)).text
    visitor.client.cookies.clear()
    assert (await visitor.client.get(done.url)).status_code == 404


async def test_the_last_page_says_if_no_model_key_is_set(visitor, monkeypatch):
    done = await visitor.client.get(await visitor.register(), follow_redirects=True)
    assert "No model is set up" in done.text
    monkeypatch.setenv("OPENAI_API_KEY", "dummy")
    assert "No model" not in (await visitor.client.get(done.url)).text


async def test_a_restart_midway_explains_the_app_that_is_left_and_keeps_the_answers(visitor, idle_stack, data_dir):
    back = await visitor.register(organisation="acme", webhook="panel.example")
    async with unconfigured(idle_stack, visitor.pages) as restarted:
        restarted.client.cookies = visitor.client.cookies
        assert "has restarted" in (await restarted.client.get("/setup")).text
        unknown = await restarted.client.get(back.raw_path.decode())
        assert (unknown.status_code, "Delete the App" in unknown.text, "acme" in unknown.text) == (403, True, False)

        form = await restarted.open_link()
        apps = f'href="{visitor.pages.url}/organizations/acme/settings/apps"'
        assert (field(form, "webhook"), apps in form.text) == ("panel.example", True)
        assert apps in (await restarted.client.get(back.raw_path.decode())).text
        assert not (data_dir / "credentials.env").exists()
        await restarted.client.get(await restarted.register())
    assert [file.name for file in data_dir.iterdir()] == ["credentials.env"]


async def test_a_browser_gets_a_page_at_any_address(visitor, idle_stack):
    pages = [await visitor.client.get(path) for path in ("/", "/webhook", "/nothing")]
    assert [page.status_code for page in pages] == [200, 405, 404]
    assert all(page.headers["content-type"].startswith("text/html") for page in pages)
    assert ("Not set up yet" in pages[0].text, visitor.invitation.token in pages[0].text) == (True, False)
    await visitor.client.get(await visitor.register())
    assert "No worker is running" in (await visitor.client.get("/")).text

    idle_stack.github.webhook_urls[0] += "/"
    idle_stack.github.repo().open_pr({"a.py": "pass\n"})
    await idle_stack.github.delivered()
    assert [delivery.status for delivery in idle_stack.github.deliveries] == [202]


async def test_the_app_asks_for_the_least_unless_told_to_commit(visitor):
    await visitor.register()
    manifest = visitor.pages.manifest
    assert {name for name, level in manifest["default_permissions"].items() if level == "write"} == {
        "statuses",
        "issues",
        "checks",
        "pull_requests",
    }
    assert (manifest["hook_attributes"]["url"], manifest["public"]) == ("https://panel.example/webhook", False)
    assert visitor.pages.organisation is None

    await visitor.register(commits="on", organisation="acme", webhook="https://relay.example/channel")
    assert visitor.pages.manifest["default_permissions"]["contents"] == "write"
    assert visitor.pages.manifest["hook_attributes"]["url"] == "https://relay.example/channel"
    assert visitor.pages.organisation == "acme"


@pytest.mark.parametrize("query", ["", "?token=", "?token=guess", "?token=é"])
async def test_a_missing_or_wrong_token_is_refused(visitor, query):
    assert (await visitor.client.get(f"/setup{query}")).status_code == 403
    assert (await visitor.client.post(f"/setup{query}")).status_code == 403
    assert (await visitor.open_link()).status_code == 200


async def test_the_link_works_for_one_browser(visitor):
    back = await visitor.register()
    visitor.client.cookies.clear()
    again = await visitor.open_link()
    assert again.status_code == (await visitor.client.get(back)).status_code == 403
    assert "has been used" in again.text


async def test_a_wrong_state_or_code_saves_nothing_and_the_right_one_still_works(visitor, data_dir):
    back = await visitor.register()
    assert (await visitor.client.get(back.copy_set_param("state", "wrong"))).status_code == 403
    assert (await visitor.client.get(back.copy_remove_param("state"))).status_code == 403
    assert (await visitor.client.get(back.copy_set_param("code", "../x"))).status_code == 403
    assert (await visitor.client.get(back.copy_set_param("code", "expired"))).status_code == 502
    assert not (data_dir / "credentials.env").exists()
    assert (await visitor.client.get(back, follow_redirects=True)).status_code == 200


async def test_a_form_from_another_page_is_refused(visitor):
    assert (await visitor.choose(key="")).status_code == 403


@pytest.mark.parametrize(
    ("choices", "told"),
    [
        ({"webhook": "http://localhost:8000/webhook"}, "cannot reach"),
        ({"webhook": "http://[::1]/"}, "cannot reach"),
        ({"webhook": "ftp://panel.example"}, "starts with https"),
        ({"webhook": "10.0.0.5"}, "private address"),
        ({"webhook": "http://panel.example", "site": "github.com", "same_network": "on"}, "Plain http"),
        ({"organisation": '"><b>acme'}, "such as acme"),
        ({"site": "https://git.example; script-src *"}, "with no path"),
    ],
)
async def test_a_mistake_in_the_form_is_named_and_stays_text(visitor, choices, told):
    page = await visitor.choose(**choices)
    assert page.status_code == 422
    assert told in page.text
    assert "<b>" not in page.text
    assert "script-src" not in page.headers["content-security-policy"]


@pytest.mark.parametrize(
    ("typed", "registered"),
    [
        ("panel.example", "https://panel.example/webhook"),
        ("Panel.Example:8443/", "https://panel.example:8443/webhook"),
        ("HTTPS://panel.example/webhook/", "https://panel.example/webhook"),
        ("panel.example/panel/webhook//", "https://panel.example/panel/webhook"),
        ("https://panel.example?key=1", "https://panel.example/webhook?key=1"),
        ("https://relay.example/channel", "https://relay.example/channel"),
        ("httpbin.example", "https://httpbin.example/webhook"),
        ("bücher.example", "https://xn--bcher-kva.example/webhook"),
    ],
)
def test_a_webhook_url_is_completed(typed, registered):
    assert (webhook_url.mistake_in(typed), webhook_url.completed(typed)) == (None, registered)


MISTAKES = {
    "space": ["panel.example /webhook", "https://panel.example/web%20hook", "panel\u200b.example", "a.example\xa0b"],
    "webhook": ["", "https://", "htps://a.example", "https//a.example", '"a.example"', "a.example,", "a.example/#x"],
    "loopback": ["localhost:8000", "https://app.localhost.", "0.0.0.0", "127.1", "https://[::ffff:127.0.0.1]"],
    "private": ["192.168.1.4:8000", "172.16.0.9", "100.64.0.1", "[fd00::1]", "web:8000", "mac.local", "a.internal"],
    "http": ["http://panel.example", "HTTP://panel.example/webhook/"],
    "slash": ["panel.example/hooks/"],
    "setup": ["https://panel.example/setup?token=1"],
    "github": ["https://github.com/acme/shop"],
}


def test_each_url_that_github_cannot_deliver_to_is_caught():
    wanted = {typed: name for name, urls in MISTAKES.items() for typed in urls}
    assert {typed: webhook_url.mistake_in(typed) for typed in wanted} == wanted


async def test_an_enterprise_server_may_use_a_private_address_once_that_is_confirmed(visitor):
    asked = await visitor.choose(webhook="http://panel.corp")
    assert (asked.status_code, 'name="same_network"' in asked.text) == (422, True)
    await visitor.register(webhook="http://panel.corp", same_network="on")
    assert visitor.pages.manifest["hook_attributes"]["url"] == "http://panel.corp/webhook"


@pytest.mark.parametrize(
    ("ids", "command"),
    [
        (["linuxmint", "ubuntu", "debian"], "sudo apt install redis-server"),
        (["darwin"], "brew install redis"),
        (["manjaro", "arch"], "sudo pacman -S valkey"),
        (["nixos"], "conda install --channel conda-forge redis-server"),
    ],
)
def test_each_system_is_told_its_own_way_to_install_redis(ids, command):
    assert install_command(ids) == command


async def test_without_redis_the_error_gives_the_install_command(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(SettingsError, match=re.escape(f"`{install_command(system_ids())}`, or set REDIS_URL")):
        async with private.redis_url(Settings()):
            pass


async def test_the_environment_decides_which_github(idle_stack, monkeypatch):
    async with manifest_pages(idle_stack.github) as pages:
        monkeypatch.setenv("GITHUB_API_URL", f"{pages.url}/api/v3")
        monkeypatch.setenv("PLAN_PANEL_ALLOWED_OWNERS", "partner")
        async with unconfigured(idle_stack, pages) as visitor:
            page = await visitor.choose(site="https://elsewhere.example")
    assert f'action="{pages.url}/settings/apps/new' in page.text
    assert f"form-action {pages.url};" in page.headers["content-security-policy"]
    assert json.loads(field(page, "manifest"))["public"]


@pytest.mark.parametrize(
    ("site", "api"),
    [
        ("https://github.com", "https://api.github.com"),
        ("https://acme.ghe.com", "https://api.acme.ghe.com"),
        ("https://api.git.example:8443", "https://api.git.example:8443/api/v3"),
    ],
)
def test_each_kind_of_github_has_its_api(site, api):
    assert (api_of(site), site_of(api)) == (api, site)
