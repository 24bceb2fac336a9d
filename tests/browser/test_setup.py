"""From an unconfigured `serve` to a first review, in a browser. Set SCREENSHOTS to a folder to keep pictures."""

import os
from pathlib import Path

import pytest
from playwright.async_api import expect

from tests.browser.chromium import headless_browser
from tests.operations.process import started
from tests.support.manifest import manifest_pages
from tests.support.plans import PATH, REFUNDS
from tests.support.stack import until

pytestmark = pytest.mark.browser
LOOKS = {"light": ("light", 900), "dark": ("dark", 900), "phone": ("light", 360)}


@pytest.fixture
async def browser():
    async with headless_browser() as chromium:
        yield chromium


async def look_at(page, heading, name):
    await expect(page.get_by_role("heading")).to_have_text(heading)
    backgrounds = set()
    for look, (scheme, width) in LOOKS.items():
        await page.emulate_media(color_scheme=scheme)
        await page.set_viewport_size({"width": width, "height": 640})
        assert await page.evaluate("document.documentElement.scrollWidth") <= width
        backgrounds.add(await page.evaluate("getComputedStyle(document.body).backgroundColor"))
        if folder := os.environ.get("SCREENSHOTS"):
            await page.screenshot(path=Path(folder, f"setup-{name}-{look}.png"), full_page=True)
    assert len(backgrounds) == 2


async def test_set_up_leads_to_a_first_review_with_no_restart(browser, idle_stack):
    github, page = idle_stack.github, await browser.new_page()
    async with (
        manifest_pages(github) as pages,
        started("serve", "--port", "0", env=idle_stack.models.server.env()) as serve,
    ):
        link, url = await serve.setup_link(), await serve.url()
        assert (await page.goto(f"{url}/setup")).status == 403
        await page.goto(link)
        await look_at(page, "Register your GitHub App", "form")

        stranger = await browser.new_page()
        assert (await stranger.goto(link)).status == 403
        await look_at(stranger, "This link has been used", "used")

        await page.get_by_label("Webhook URL").fill(f"{url}/webhook")
        await page.get_by_label("Organisation").fill("acme")
        # Another site than the service's, so that the cookie has to survive the round trip.
        await page.get_by_label("GitHub address").fill(pages.url.replace("127.0.0.1", "localhost"))
        await page.get_by_label("Let the App commit").check()
        await page.get_by_role("button", name="Continue").click()
        await expect(page.get_by_role("alert")).to_contain_text("cannot reach")
        await look_at(page, "Register your GitHub App", "mistake")
        await page.reload()
        await expect(page.get_by_label("Webhook URL")).to_have_value(f"{url}/webhook")
        await page.get_by_label("Webhook URL").fill("panel.example.com")
        await page.get_by_role("button", name="Continue").click()
        await look_at(page, "What the App may do", "confirm")

        await page.get_by_role("button", name="Register on GitHub").click()
        await page.get_by_role("button", name="Create GitHub App").wait_for()
        await page.go_back()
        await page.reload()
        await expect(page.get_by_text("https://panel.example.com/webhook")).to_be_visible()
        await page.go_back()
        await page.reload()
        await expect(page.get_by_label("Webhook URL")).to_have_value("panel.example.com")
        await expect(page.get_by_label("Organisation")).to_have_value("acme")
        await expect(page.get_by_label("Let the App commit")).to_be_checked()
        await page.get_by_role("button", name="Continue").click()

        forged = await page.request.get(f"{url}/setup/done?code=1&state=wrong")
        assert (forged.status, "did not start here" in await forged.text()) == (403, True)

        await page.get_by_role("button", name="Register on GitHub").click()
        await page.get_by_role("button", name="Create GitHub App").click()
        await page.wait_for_url(f"{url}/setup/done")
        await page.reload()
        await look_at(page, "Plan Panel acme is registered", "done")
        await expect(page.get_by_role("alert")).to_have_count(0)
        assert (pages.organisation, github.permissions["contents"]) == ("acme", "write")
        assert (await page.goto(link)).status == 404

        await serve.ready()
        await page.goto(url)
        await look_at(page, "Ready to review", "home")
        github.webhook_urls = [f"{url}/webhook"]
        pr = github.repo().open_pr({PATH: REFUNDS})
        await until(lambda: [run.conclusion for run in pr.repo.checks(pr.head_sha)] == ["success"])


async def test_a_restart_midway_is_explained_and_a_missing_model_key_is_named(browser, idle_stack):
    page, env = await browser.new_page(), {"REDIS_URL": idle_stack.redis_url}
    async with manifest_pages(idle_stack.github) as pages:
        async with started("web", "--port", "0", env=env) as first:
            url = await first.url()
            await page.goto(url)
            await look_at(page, "Not set up yet", "home-new")
            await page.goto(await first.setup_link())
            await page.get_by_label("Webhook URL").fill("10.0.0.5/hooks")
            await page.get_by_label("GitHub address").fill(pages.url)
            await page.get_by_role("button", name="Continue").click()
            await page.get_by_label("My Enterprise Server").check()
            await look_at(page, "Register your GitHub App", "private")
            await page.get_by_role("button", name="Continue").click()
            await expect(page.get_by_role("status")).to_contain_text("only at /webhook")
            await page.get_by_role("button", name="Register on GitHub").click()
            await page.get_by_role("button", name="Create GitHub App").wait_for()

        async with started("web", "--port", url.rpartition(":")[2], env=env) as second:
            await second.says(f"not finished.*{pages.url}/settings/apps")
            await page.get_by_role("button", name="Create GitHub App").click()
            await look_at(page, "The App was created, but its key did not arrive", "orphan")
            await page.goto(await second.setup_link())
            await expect(page.get_by_label("Webhook URL")).to_have_value("10.0.0.5/hooks")
            await look_at(page, "Register your GitHub App", "again")
            for button in ("Continue", "Register on GitHub", "Create GitHub App"):
                await page.get_by_role("button", name=button).click()
            await expect(page.get_by_role("alert")).to_contain_text("No model is set up")
            await look_at(page, "Plan Panel is registered", "no-model")
