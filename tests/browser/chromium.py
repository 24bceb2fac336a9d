"""The machine's own headless Chromium."""

import shutil
from contextlib import asynccontextmanager

from playwright.async_api import async_playwright

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@asynccontextmanager
async def headless_browser():
    program = shutil.which("chromium")
    assert program, "chromium is not on PATH; `make test-browser` installs it"
    async with (
        async_playwright() as playwright,
        await playwright.chromium.launch(executable_path=program, args=FLAGS) as browser,
    ):
        yield browser


@asynccontextmanager
async def browser_page(width=1280, height=800, scheme="light"):
    async with headless_browser() as browser:
        yield await browser.new_page(viewport={"width": width, "height": height}, color_scheme=scheme)
