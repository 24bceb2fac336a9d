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
        await expect(page.locator("#timeline")).to_contain_text("Fix before merging")
        yield page
    assert problems == []


async def comment(page, body):
    await page.get_by_label("Comment").fill(body)
    await page.get_by_role("button", name="Comment").click()


async def test_a_tick_and_the_fix_turn_the_merge_box_green(page):
    merge = page.get_by_role("button", name="Merge")
    await expect(page.locator(".banner")).to_contain_text("recorded and model-written")
    await expect(page.locator(".thread", has_text="Blocker:")).to_have_count(2)
    await expect(merge).to_be_disabled()

    await page.get_by_role("checkbox").first.check()
    await expect(page.locator("#file")).to_contain_text("decided by maintainer")
    await expect(page.get_by_role("checkbox").first).to_be_checked()

    await page.get_by_role("button", name="Push the fix").click()
    await expect(page.locator("#gate")).to_contain_text("Ready to merge")
    await expect(page.locator(".thread", has_text="Blocker:").filter(has_text="Fixed")).to_have_count(2)

    await merge.click()
    await expect(page.locator("#state")).to_contain_text("Merged")


async def test_an_update_keeps_open_folds_and_typed_text(page):
    await page.locator("#timeline summary").first.click()
    await page.get_by_label("Comment").fill("Half a thought")

    await page.get_by_role("button", name="Push the fix").click()

    await expect(page.locator("#timeline")).to_contain_text("Plan Panel: PASS")
    await expect(page.locator("#timeline details").first).to_have_attribute("open", "")
    await expect(page.get_by_label("Comment")).to_have_value("Half a thought")


async def test_a_link_in_the_summary_leads_to_its_line(page):
    await page.locator("#timeline a[href^='#L']:visible").last.click()

    await expect(page.locator(".line:target")).to_be_in_viewport()


async def test_a_request_with_no_recording_says_so(page):
    await comment(page, "/panel --force")

    await expect(page.locator(".note.warning")).to_contain_text("No answer is recorded")
    await expect(page.get_by_role("button", name="Merge")).to_be_disabled()


async def test_html_in_a_comment_does_nothing(page):
    await comment(page, '<img src="/x" onerror="document.title=1"><script>document.title=1</script></div> **after**')

    await expect(page.locator("#timeline .markdown", has_text="after")).to_be_visible()
    assert "Refunds" in await page.title()


@pytest.mark.parametrize("scheme", ["light", "dark"])
async def test_it_fits_a_phone(page, scheme):
    await page.set_viewport_size({"width": 360, "height": 740})
    await page.emulate_media(color_scheme=scheme)

    await expect(page.get_by_role("button", name="Push the fix")).to_be_in_viewport()
    assert await page.evaluate("document.documentElement.scrollWidth") == 360
