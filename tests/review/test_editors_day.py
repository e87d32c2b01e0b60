"""What an editor does, in a browser. The tests share an archive, and each has its own articles."""

import pytest
from playwright.sync_api import expect

from support.archive import SITE, mentions
from support.articles import prose
from support.browser import browser_page
from support.reviewing import COMMENT, Project

PLAIN = [
    "approve",
    "twice",
    "extractor",
    "header",
    "bad",
    "tabs-a",
    "tabs-b",
    "down",
    "cookies",
    "waits",
    "phone",
]
APPEAL = "Support our newsroom with a gift today"
NOTICE = "This report was withdrawn after a complaint."
TRAP = "https://trap.example"
HOSTILE = (
    '<img src="https://trap.example/t.png" onerror="window.ran=1"><script>window.ran=1</script>'
)

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("review"))
    for name in PLAIN:
        project.crawl(name)
    for name in ("first", "second"):
        project.crawl(name, url=f"https://queue.example/{name}")
    for site in ("appeal", "suggest"):
        for name in (f"{site}{number}" for number in range(6)):
            url = f"https://{site}.example/{name}"
            project.crawl(name, prose(name, 60), f"{APPEAL}.", url=url, is_doubtful=False)
    project.crawl("stray", prose("stray", 60), "A stray line.", "The zeppelin landed.")
    for name in ("retracted", "junk"):
        project.crawl(name, prose(name, 300), is_doubtful=False)
    project.crawl(
        "hostile",
        HOSTILE.replace("<", "&lt;"),
        f'<img src="{TRAP}/p.png" alt="&quot;><b>x"> <a href="javascript:window.ran=1">Press</a>',
        f'<iframe src="{TRAP}/frame"></iframe><a href="{TRAP}/page">A link</a>',
        title=f"Hostile {HOSTILE.replace('<', '&lt;')}",
    )
    project.night()
    project.crawl("retracted", NOTICE, prose("apology", 60), is_doubtful=False, day=2)
    project.crawl(
        "junk2", prose("junk", 300), "Junk.", url=f"{SITE}/junk", is_doubtful=False, day=2
    )
    project.night()
    return project


@pytest.fixture(scope="module")
def app(project):
    with project.review() as app:
        yield app


@pytest.fixture(scope="module")
def browser():
    with browser_page() as page:
        yield page.context.browser


@pytest.fixture
def tab(browser, app, project):
    """Opens an article's page. Whatever a test decides, the app must have done as a run does."""

    def opened(name, **options):
        page = browser.new_page(**options)
        pages.append(page)
        page.goto(app.address("/document", name=f"{name}.json"))
        return page

    pages = []
    yield opened
    for page in pages:
        page.close()
    app.settle()
    project.assert_that_a_night_changes_nothing()
    assert project.rules.read_text().startswith(COMMENT)


def press(page, *keys):
    """The last key loads a page, which is then seen with the decision applied."""
    for key in keys[:-1]:
        page.keyboard.press(key)
    with page.expect_navigation():
        page.keyboard.press(keys[-1])
    wait_until_applied(page)


def click(page, text):
    with page.expect_navigation():
        page.locator(f":is(a, button):has-text('{text}'):visible").first.click()
    wait_until_applied(page)


def wait_until_applied(page):
    expect(page.locator("[data-waiting]")).to_have_count(0)
    page.wait_for_load_state()


def test_a_sites_queue_is_worked_through_by_keyboard(tab, project):
    page = tab("first")
    press(page, "q")
    click(page, "queue.example")
    click(page, "short body")
    expect(page.locator("h1")).to_have_text("2 documents to review on queue.example")
    press(page, "j", "Enter")
    for name in ("first", "second"):
        expect(page.locator("h1")).to_have_text(f"Story {name}")
        press(page, "a")
        assert project.entry(name)["verdict"] == "ready"
        press(page, "j")
    expect(page.locator("main")).to_contain_text("Nothing here needs review")


def test_an_approval_is_of_a_version_and_can_be_undone(tab, project):
    before, page = project.rules.read_text(), tab("approve")
    press(page, "a")
    expect(page.locator("#verdict")).to_have_text("ready")
    assert project.decided("approve") == {"approved": project.entry("approve")["version"]}
    press(page, "u")
    expect(page.locator("#verdict")).to_have_text("review")
    assert project.rules.read_text() == before


def test_a_double_click_decides_once(tab, project):
    page, posts = tab("twice"), []
    page.on("request", lambda request: request.method == "POST" and posts.append(request))
    page.get_by_role("button", name="Approve").dblclick()
    expect(page.locator("#verdict")).to_have_text("ready")
    assert len(posts) == 1 and list(project.decided("twice")) == ["approved"]


def test_another_extractors_text_leaves_the_queue(tab, project):
    page = tab("extractor")
    press(page, "2")
    press(page, "a")
    assert prose("all of extractor", 900) in project.text("extractor")
    assert project.entry("extractor")["verdict"] == "ready"


def test_a_correction_is_changed_and_then_undone_among_the_decisions(tab, project):
    before, page = project.text("header"), tab("header")
    for authors in ("Ana Lima; Rui Sá", "Eva Luz"):
        page.fill("[name=authors]", authors)
        press(page, "Enter")
    assert project.decided("header") == {"authors": ["Eva Luz"]}
    assert "Eva Luz" in project.text("header")
    click(page, "Decisions")
    page.fill("[name=find]", "eva luz")
    press(page, "Enter")
    press(page, "j", "Enter")
    assert project.text("header") == before


def test_a_bad_value_is_told_beside_its_field_and_changes_nothing(tab, project):
    before, page = project.rules.read_text(), tab("bad")
    for field, value in {"title": " ", "subtitle": "Sound", "publish_date": "03/04/2026"}.items():
        page.fill(f"[name={field}]", value)
    press(page, "Enter")
    expect(page.locator("[name=title]")).to_have_accessible_description("Give a title.")
    expect(page.locator("#publish_date-error")).to_contain_text("Give a date")
    expect(page.locator("[name=subtitle]")).to_have_value("Sound")
    assert project.rules.read_text() == before


def test_two_tabs_and_a_hand_edit_lose_nothing(tab, project):
    one, two = tab("tabs-a"), tab("tabs-a")
    one.fill("[name=title]", "From one")
    press(one, "Enter")
    with project.rules.open("a") as rules:
        rules.write(f'\n["{SITE}/tabs-b"]\ntitle = "By hand"  # why\n')
    two.fill("[name=subtitle]", "From two")
    press(two, "Enter")
    assert project.decided("tabs-a") == {"title": "From one", "subtitle": "From two"}
    assert 'title = "By hand"  # why' in project.rules.read_text()


def test_a_paragraph_is_found_and_removed_by_keyboard(tab, project):
    page = tab("approve")
    page.keyboard.type("/zeppelin")
    press(page, "Enter")
    press(page, "j", "Enter")
    press(page, "x", "x", "Enter", "Tab", "Enter")
    assert "stray line" not in project.text("stray") and "zeppelin" in project.text("stray")
    expect(page.locator(".dropped")).to_contain_text("A stray line.")


def test_a_paragraph_is_removed_across_its_site_after_a_preview(tab, app, project):
    page = tab("appeal0")
    page.locator(".removing summary").last.click()
    click(page, "Across the site")
    page.fill("[name=opening]:visible", "Not in it")
    expect(page.get_by_role("button", name="Remove across the site")).to_be_disabled()
    press(page, "Enter")
    click(page, "Remove across the site")
    expect(page.locator("#opening-error")).to_contain_text("No passage")
    page.fill("[name=opening]:visible", "Support our")
    press(page, "Enter")
    expect(page.locator(".pair")).to_contain_text("In 6 of 6 documents")
    click(page, "Remove across the site")
    app.settle()
    assert not any(APPEAL in project.text(f"appeal{number}") for number in range(6))


def test_a_suggested_rule_is_accepted_and_undone(tab, app, project):
    page = tab("suggest0")
    click(page, "Suggested rules")
    with page.expect_navigation():
        page.locator("section:has-text('suggest.example') button").click()
    wait_until_applied(page)
    app.settle()
    assert APPEAL not in project.text("suggest5")
    press(page, "u")
    app.settle()
    assert APPEAL in project.text("suggest5")


def test_a_retraction_stands_beside_the_live_text_and_either_can_be_chosen(tab, project):
    page = tab("retracted")
    expect(page.locator(".came")).to_contain_text(NOTICE)
    press(page, "i")
    assert NOTICE in project.text("retracted")
    press(page, "u")
    press(page, "d")
    assert NOTICE not in project.text("retracted")
    assert project.entry("retracted")["verdict"] == "ready"


def test_dismissing_a_junk_crawl_brings_back_the_good_one(tab, project):
    page = tab("junk2")
    expect(page.locator("article")).to_contain_text("Junk.")
    press(page, "d")
    expect(page.locator("article")).not_to_contain_text("Junk.")
    assert {"junk", "junk2"} & project.documents() == {"junk"}


def test_a_cookie_notice_does_not_replace_what_was_approved(tab, project):
    press(tab("cookies"), "a")
    project.crawl("cookies2", "We use cookies.", url=f"{SITE}/cookies", day=2)
    project.night()
    assert {"cookies", "cookies2"} & project.feed(ready_only=True)[0].keys() == {"cookies"}


def test_taking_down_asks_first_and_can_be_undone(tab, project):
    before, page = project.text("down"), tab("down")
    press(page, "t")
    expect(page.get_by_role("link", name="Keep it")).to_be_focused()
    assert not project.decided("down")
    click(page, "Take it down")
    assert "down" not in project.documents() and not mentions(project.reports, "Story down")
    press(page, "u")
    assert project.text("down") == before


def test_a_decision_waits_for_a_run_and_the_page_then_shows_it(tab, project):
    page = tab("waits")
    with project.held_by_a_run():
        page.keyboard.press("a")
        expect(page.locator("[data-waiting]")).to_contain_text("Saved.")
        assert "approved" in project.decided("waits")
        expect(page.locator("#verdict")).to_have_text("review")
    expect(page.locator("#verdict")).to_have_text("ready")


def test_on_a_phone_the_decisions_are_in_reach_and_nothing_is_too_wide(tab):
    page = tab("phone", viewport={"width": 360, "height": 500}, has_touch=True, is_mobile=True)
    page.locator("aside").scroll_into_view_if_needed()
    approve = page.get_by_role("button", name="Approve")
    expect(approve).to_be_in_viewport()
    approve.tap()
    expect(page.locator("#verdict")).to_have_text("ready")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.parametrize("path", ["/", "/document", "/search", "/removal", "/takedown"])
def test_an_articles_text_stays_text_and_loads_nothing(browser, app, path):
    """With the page's content policy switched off, so that it hides no fault."""
    with browser.new_page(bypass_csp=True) as page:
        asked = []
        page.on("request", lambda request: asked.append(request.url))
        page.goto(app.address(path, name="hostile.json", q="hostile", opening=HOSTILE))
        expect(page.locator("main")).to_contain_text("<script>window.ran=1</script>")
        expect(page.locator("img, iframe, main script, [href^=javascript]")).to_have_count(0)
        assert page.evaluate("window.ran") is None
        assert all(address.startswith(f"{app.origin}/") for address in asked)
