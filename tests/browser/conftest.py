import pytest
from playwright.sync_api import sync_playwright

from tests.served import Server, launch_chromium


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        chromium = launch_chromium(playwright)
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser):
    context = browser.new_context(viewport={"width": 1366, "height": 768})
    context.set_default_timeout(60_000)
    yield context.new_page()
    context.close()


@pytest.fixture
def server(project):
    """Not yet started, so that a test can fill the project first."""
    app = Server(project.folder)
    yield app
    app.kill()


@pytest.fixture
def offline(offline, page):
    """In a browser test, the page is watched too."""
    offline.watch_browser(page.context)
    return offline
