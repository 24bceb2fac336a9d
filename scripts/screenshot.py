"""Saves a picture of the demo's first review."""

import asyncio
import sys

from app import logs
from app.demo.proposal import sample
from app.demo.service import running
from app.demo.site import serving_page
from tests.browser.chromium import browser_page


async def main(path: str) -> None:
    logs.configure("error")
    async with running(sample(), None) as demo, serving_page(demo.scene) as url, browser_page(height=840) as page:
        await demo.settled()
        await page.goto(url)
        await page.screenshot(path=path)


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
