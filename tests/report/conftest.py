import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None and not os.environ.get("CI"):
        pytest.skip("chromium is not on PATH")
    if chromium is None:
        pytest.fail("CI must install chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def visit(browser):
    """Opens a file. The test fails on a console message, an error, a dialog or a request."""
    page, troubles, opened = browser.new_page(), [], []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda trouble: troubles.append(str(trouble)))
    requests = []
    page.on("request", lambda request: requests.append(request.url))

    def open_file(path, width=1100, color_scheme="light"):
        page.emulate_media(color_scheme=color_scheme)
        opened.append(path.as_uri())
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(path.as_uri())
        return page

    yield open_file
    page.close()
    assert troubles == []
    assert [url for url in requests if not url.startswith("data:")] == opened
