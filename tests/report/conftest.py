from functools import cache

import pytest

from support.browser import browser_page


class Tab:
    """One serves many visits, since opening it costs more than a visit."""

    def __init__(self, browser, script):
        self.script, self.address, self.faults = script, None, []
        permissions = ["clipboard-read", "clipboard-write"]
        self.page = browser.new_page(
            java_script_enabled=script, offline=True, permissions=permissions
        )
        self.page.set_default_timeout(15_000)
        self.page.on("pageerror", self.faults.append)
        self.page.on("console", lambda message: self.faults.append(message.text))
        self.page.on("request", self._check_request)

    def _check_request(self, request):
        if request.url.partition("#")[0] != self.address:
            self.faults.append(request.url)

    def visit(self, path, width):
        if self.page.url.startswith("file:"):
            self.page.evaluate("localStorage.clear()")
            self.page.goto("about:blank")
        self.address = path.as_uri()
        self.page.set_viewport_size({"width": width, "height": 900})
        self.page.goto(self.address)
        if self.script:
            self.page.wait_for_selector("#browser")
        return self.page


@pytest.fixture(scope="module")
def browser():
    """Gives its tab with script, or that without."""
    with browser_page() as page:
        yield cache(lambda script: Tab(page.context.browser, script))


@pytest.fixture
def visit(browser):
    """Opens a page offline, as if for the first time, in place of the last.

    It must raise no error, and ask for nothing else.
    """
    tabs = set()

    def visit(path, width=1280, script=True):
        tabs.add(tab := browser(script))
        return tab.visit(path, width)

    yield visit
    faults = [fault for tab in tabs for fault in tab.faults]
    for tab in tabs:
        tab.faults.clear()
    assert faults == []
