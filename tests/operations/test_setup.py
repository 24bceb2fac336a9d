"""/setup over HTTP. tests/browser drives it through a real `serve`."""

import html
import json
import re
from contextlib import asynccontextmanager

import httpx
import pytest

from app.github.manifest import api_of, site_of
from app.sandbox.server import serving
from app.settings import Settings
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
        return await self.client.post("/setup", data=usual | choices)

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

    done = await visitor.client.get(await visitor.register())
    repo.open_pr({"b.py": "pass\n"})
    await github.delivered()

    assert [delivery.status for delivery in github.deliveries] == [503, 202]
    assert "/apps/plan-panel/installations/new" in done.text
    assert github.webhook_secret not in done.text
    assert [(file.name, file.stat().st_mode & 0o777) for file in data_dir.iterdir()] == [("credentials.env", 0o600)]
    saved = Settings.load()
    assert saved.private_key().strip() == github.private_key.strip()
    assert saved.github_api_url == f"{visitor.pages.url}/api/v3"
    assert (await visitor.open_link()).status_code == (await visitor.client.get(done.url)).status_code == 404


async def test_the_app_asks_for_the_least_unless_told_to_commit(visitor):
    await visitor.register()
    manifest = visitor.pages.manifest
    assert {name for name, level in manifest["default_permissions"].items() if level == "write"} == {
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
    assert not data_dir.exists()
    assert (await visitor.client.get(back)).status_code == 200


async def test_a_form_from_another_page_is_refused(visitor):
    assert (await visitor.choose(key="")).status_code == 403


@pytest.mark.parametrize(
    ("choices", "told"),
    [
        ({"webhook": "http://localhost:8000/webhook"}, "cannot reach"),
        ({"webhook": "http://[::1]/"}, "cannot reach"),
        ({"webhook": "panel.example"}, "starts with https"),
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
