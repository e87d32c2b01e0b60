"""A headless browser that is already installed, and that calls nobody on its own."""

import os
import shutil
from contextlib import closing, contextmanager

import pytest
from playwright.sync_api import sync_playwright

from support.servers import skip_if_quick

_NAMES = ("chromium", "chromium-browser", "google-chrome")
_QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-sync",
    "--no-pings",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]


@contextmanager
def browser_page(width=1280, height=900, **options):
    """Yield a playwright page. `options` go to `Browser.new_page`."""
    skip_if_quick()
    executable = next(filter(None, map(shutil.which, _NAMES)), None)
    if not executable:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up(f"none of {', '.join(_NAMES)} is on PATH")
    with (
        sync_playwright() as playwright,
        closing(playwright.chromium.launch(executable_path=executable, args=_QUIET)) as browser,
    ):
        yield browser.new_page(viewport={"width": width, "height": height}, **options)
