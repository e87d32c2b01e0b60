import pytest

from support.browser import browser_page


@pytest.fixture(scope="module")
def browser():
    with browser_page() as page:
        yield page.context.browser


@pytest.fixture
def visit(browser):
    """Opens a page offline. It must raise no error, and ask for nothing else."""
    contexts, faults = [], []

    def visit(path, width=1280, script=True):
        context = browser.new_context(
            viewport={"width": width, "height": 900},
            java_script_enabled=script,
            offline=True,
            permissions=["clipboard-read", "clipboard-write"],
        )
        contexts.append(context)
        page = context.new_page()
        page.set_default_timeout(15_000)
        page.on("pageerror", faults.append)
        page.on("console", lambda message: faults.append(message.text))
        page.on(
            "request",
            lambda sent: sent.url.partition("#")[0] == path.as_uri() or faults.append(sent.url),
        )
        page.goto(path.as_uri())
        if script:
            page.wait_for_selector("#browser")
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []
