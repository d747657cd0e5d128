import shutil
from contextlib import ExitStack, closing
from functools import partial

import pytest
from playwright.sync_api import expect, sync_playwright

from rig.installation import PASSWORD, Installation
from tests.browser.acts import go

expect.set_options(timeout=30_000)


# While Playwright's event loop runs, Django refuses the database to other tests.
@pytest.fixture(scope="module")
def driver():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield partial(playwright.chromium.launch, executable_path=program)


@pytest.fixture
def launch(driver):
    """Each test has its own browser, as closing only a context can hang if a page is navigating."""
    with ExitStack() as browsers:
        yield lambda **options: browsers.enter_context(closing(driver(**options)))


@pytest.fixture
def chromium(launch):
    return launch()


@pytest.fixture
def visit(chromium):
    """Opens a page on a server. A script error or a breach of the content policy fails the test."""
    faults = []

    def visit(server, **options):
        page = chromium.new_context(base_url=server.base, **options).new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: "Security Policy" in message.text and faults.append(message.text))
        page.goto(server.welcome())
        return page

    yield visit
    assert faults == []


@pytest.fixture
def server(tmp_path):
    with Installation(tmp_path).serving() as running:
        yield running


@pytest.fixture
def demo(tmp_path):
    with Installation(tmp_path).serving("--demo") as running:
        yield running


@pytest.fixture
def owner(visit, server):
    """A page whose reader has just signed up."""
    page = visit(server)
    page.get_by_label("Name").fill("ada")
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password again").fill(PASSWORD)
    go(page.get_by_role("button", name="Create the account"))
    expect(page.get_by_role("heading", name="Your shelf is empty")).to_be_visible()
    return page
