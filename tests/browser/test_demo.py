import re

import pytest
from playwright.async_api import expect

from app.demo.proposal import sample
from app.demo.service import running
from app.demo.site import serving_page
from tests.browser.chromium import browser_page

pytestmark = pytest.mark.browser
expect.set_options(timeout=30_000)


@pytest.fixture
async def url():
    async with running(sample(), None) as demo, serving_page(demo.scene) as url:
        yield url


@pytest.fixture
async def page(url):
    """Fails the test on a script error, a refused resource or a request to anywhere else."""
    problems = []
    async with browser_page() as page:
        page.on("pageerror", problems.append)
        page.on("console", lambda message: message.type == "error" and problems.append(message.text))
        page.on("request", lambda request: request.url.startswith(url) or problems.append(request.url))
        await page.goto(url)
        await expect(page.locator("#gate")).to_contain_text("Merging is blocked")
        await expect(page.locator("#timeline a[href*='discussion']")).to_have_count(4)
        yield page
    assert problems == []


def button(place, name):
    return place.get_by_role("button", name=name, exact=True)


def thread(page, name):
    return page.locator(".thread", has_text=f"{name} · ")


async def comment(page, body):
    await page.get_by_label("Comment", exact=True).fill(body)
    await button(page, "Comment").click()


async def test_the_four_steps_turn_the_merge_box_green(page):
    await expect(page.locator(".banner")).to_contain_text("recorded and model-written")
    await expect(button(page, "Merge")).to_be_disabled()

    await button(thread(page, "F1"), "Why is this a blocker?").click()
    await expect(page.get_by_text("one slow refund is enough")).to_be_in_viewport()
    await expect(button(thread(page, "F1"), "Why is this a blocker?")).to_have_count(0)

    await expect(thread(page, "F2").locator("ins")).to_contain_text("needs_review")
    await button(page, "Commit suggestion").click()
    await expect(page.locator("#file").get_by_text("F2 · Fixed")).to_be_in_viewport()
    await expect(button(page, "Commit suggestion")).to_have_count(0)
    await expect(page.locator("#gate")).to_contain_text("1 blocker")

    await page.get_by_role("checkbox").first.check()
    await expect(thread(page, "D1")).to_contain_text("decided by maintainer")
    await expect(page.get_by_role("checkbox").first).to_be_checked()

    await button(page, "Push the fix").click()
    await expect(page.locator("#gate")).to_contain_text("Ready to merge")
    await expect(page.locator("#steps .done")).to_have_count(4)

    await button(page, "Merge").click()
    await expect(page.locator("#state")).to_contain_text("Merged")


async def test_links_lead_to_the_line_the_cited_code_and_the_full_report(page):
    dialog = page.get_by_role("dialog")

    await page.locator("#timeline a[href^='/#L']").last.click()
    await expect(page.locator(".line:target")).to_be_in_viewport()

    await page.get_by_role("link", name="src/jobs/cleanup.ts, line 6").click()
    await expect(dialog.locator(".cited")).to_contain_text(["DELETE FROM holds", "24 hours"])
    await dialog.get_by_role("link", name="All files").click()
    await dialog.get_by_role("link", name="db/schema.sql").click()
    await expect(dialog).to_contain_text("CREATE TABLE holds")
    await button(dialog, "Close").click()

    await page.get_by_role("link", name="Full report").click()
    await expect(dialog).to_contain_text("The panel's view")
    await dialog.get_by_role("link", name="line 37").click()
    await expect(dialog).to_be_hidden()
    await expect(page.locator("#L37")).to_be_in_viewport()


async def test_an_update_keeps_open_folds_typed_text_and_focus(page):
    reply = thread(page, "F1").get_by_role("textbox")
    await button(page, "Commit suggestion").click()
    await page.get_by_text("1 closed finding").click()
    await page.get_by_label("Comment", exact=True).fill("Half a thought")

    await reply.fill("And another")
    await button(page, "Push the fix").dispatch_event("click")

    await expect(page.locator("#timeline")).to_contain_text("Plan Panel: PASS")
    await expect(thread(page, "F1")).to_contain_text("F1 · Fixed")
    await expect(page.locator("details", has_text="2 closed findings")).to_have_attribute("open", "")
    await expect(page.get_by_label("Comment", exact=True)).to_have_value("Half a thought")
    await expect(reply).to_have_value("And another")
    await expect(reply).to_be_focused()


async def test_a_reply_with_no_recording_says_to_set_a_key(page):
    await thread(page, "F2").get_by_role("textbox").fill("That cannot happen.")
    await button(thread(page, "F2"), "Reply").click()

    await expect(thread(page, "F2").get_by_text("Set ANTHROPIC_API_KEY")).to_be_in_viewport()
    await expect(button(page, "Commit suggestion")).to_be_enabled()


async def test_html_in_a_comment_does_nothing(page):
    await comment(page, '<img src="/x" onerror="document.title=1"><script>document.title=1</script></div> **after**')

    await expect(page.locator("#timeline .markdown", has_text="after")).to_be_visible()
    assert "Refunds" in await page.title()


@pytest.mark.parametrize("scheme", ["light", "dark"])
async def test_on_a_phone_each_result_is_in_view_and_a_whole_option_can_be_tapped(page, scheme):
    await page.set_viewport_size({"width": 360, "height": 740})
    await page.emulate_media(color_scheme=scheme)

    await comment(page, "/panel help")
    await expect(page.get_by_text("What it does")).to_be_in_viewport(ratio=1)

    await comment(page, "/challenge")
    await expect(page.get_by_text("The challenge did not finish")).to_be_in_viewport(ratio=1)

    await page.get_by_text("Merchants can tell their customer why it is late").click()
    await expect(page.get_by_text("D1 decided by maintainer")).to_be_in_viewport(ratio=1)
    await expect(page.get_by_role("checkbox", name=re.compile("^B. Add a public state"))).to_be_checked()
    await expect(page.get_by_role("checkbox", name=re.compile("^A. Keep showing it"))).not_to_be_checked()

    await expect(button(page, "Push the fix")).to_be_in_viewport()
    assert await page.evaluate("document.documentElement.scrollWidth") == 360
