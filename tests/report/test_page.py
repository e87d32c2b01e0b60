"""The report page, in a real browser."""

import csv
import gzip
import random
import shutil

import duckdb
import pytest
from playwright.sync_api import expect

from support.articles import article, read_table, save
from support.browser import browser_page
from support.cli import article_md, run_here

MARKUP = "</script><img src=x onerror=alert(1)><!--<script>"
ODD_NAMES = [
    "می\u200cخواهم",
    "no\u00a0break",
    "two  spaces",
    "<img src=x>",
    "/".join(["d" * 150] * 3),
]


def story(site, title, body="<p>The council met on Monday.</p>", **block):
    return article(body, title=title, **block) | {"crawled_url": f"https://{site}/{len(title)}"}


def save_story(folder, name, site="alfa.example", **block):
    save(folder / f"in/{name}.json", story(site, f"Story {name}", **block))


def write_page(folder, *flags):
    done = article_md("report", "--html", "page.html", *flags, cwd=folder)
    assert done.returncode == 0, done.stderr
    return folder / "page.html"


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
        page.on("pageerror", faults.append)
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda sent: sent.url == path.as_uri() or faults.append(sent.url))
        page.goto(path.as_uri())
        if script:
            page.wait_for_selector("#browser")
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture(scope="module", params=["all", "changed"])
def nights(request, tmp_path_factory):
    """Two nights, with a retry and a partial run between them."""
    folder = tmp_path_factory.mktemp("nights")
    flags = ("--report-rows", request.param, "--max-failure-rate", 1)
    for number in range(6):
        save_story(folder, f"a{number}", authors=["Ana Reis"])
        save_story(folder, f"b{number}", "beta.example")
    for name in ("old", "deleted", "retried", "mended"):
        save_story(folder, name, body="")
    run_here(folder, *flags)
    save_story(folder, "retried")
    run_here(folder, *flags, "--only-failed")
    run_here(folder, *flags, "--limit", 2)
    (folder / "in/deleted.json").unlink()
    save_story(folder, "mended")
    for name in ("b0", "b1", "b2"):
        save_story(folder, name, "beta.example", body="")
    (folder / "in/a0.json").write_text("{")
    longer = {"readability": {"cleaned_html": f"<p>{'Many more words. ' * 60}</p>"}}
    save(folder / "in/teaser.json", story("gama.example", "Eleição na praça") | longer)
    run_here(folder, *flags)
    return folder


@pytest.fixture(scope="module")
def latest(nights):
    return shutil.copy(write_page(nights), nights / "latest.html")


def listed(page):
    paths = page.locator("#list .path").all_text_contents()
    return [path.rpartition("/")[2].removesuffix(".json") for path in paths]


def words(page, selector):
    return " ".join(page.inner_text(selector).split())


def copied(page):
    page.click("#copy")
    expect(page.locator("#done")).to_contain_text("Copied")
    return page.evaluate("navigator.clipboard.readText()")


def test_it_opens_on_the_verdict_and_the_newest_trouble(latest, visit):
    page = visit(latest)
    assert page.inner_text("h1") == "The run finished, with 4 new failures"
    assert "5 of 16 files (31.2%) were rejected or failed, against 25.0%" in words(page, ".lead")
    assert "Of the new failures, 3 are from beta.example." in words(page, ".lead")
    assert "4 began to fail 1 fixed 1 added" in words(page, "#news")
    assert "5 failing 1 doubtful 11 documents" in words(page, "#now")
    assert listed(page) == ["a0", "b0", "b1", "b2", "teaser", "old"]
    assert "deleted.json" not in latest.read_text("utf-8")
    row = words(page, "#list tbody tr:nth-child(2)")
    assert all(
        part in row for part in ("Story b0", "beta.example", "no usable body", "crawl again")
    )


def test_every_count_leads_to_its_rows(latest, visit):
    page = visit(latest)
    shown = page.evaluate("""[...document.querySelectorAll("[data-filter]")]
        .filter((link) => !JSON.parse(link.dataset.filter).run).map((link) => {
            link.dispatchEvent(new MouseEvent("click", {bubbles: true}));
            return [link.dataset.filter, link.dataset.count, found.textContent.split(" ")[0]];
        })""")
    assert len(shown) > 40 and [link for link in shown if link[1] != link[2]] == []
    page.click("#news >> text=fixed")
    assert listed(page) == ["mended"]


def test_the_counts_of_another_run_lead_to_its_files_as_they_stand(latest, visit):
    page = visit(latest)
    page.locator("#rate a").first.click()
    assert sorted(listed(page)) == ["mended", "old", "retried"]
    assert "Of its 4, the others are gone" in page.inner_text("#shortfall")
    page.locator("#size a").first.click()
    assert sorted(listed(page)) == [f"{site}{number}" for site in "ab" for number in range(6)]
    page.locator("#rate a").nth(1).click()
    assert sorted(listed(page)) == ["mended", "old"]


def test_the_query_on_the_page_gives_the_list(latest, visit):
    page = visit(latest)
    found = duckdb.sql(page.text_content("#rest-query")).select("input_path").fetchall()
    assert sorted(path for (path,) in found) == sorted(copied(page).split("\n"))


def test_searching_filtering_and_sorting(latest, visit):
    page = visit(latest)
    page.get_by_label("Search").fill("PRACA eleicao")
    assert listed(page) == ["teaser"]
    page.click("#reset")
    page.select_option("[name=site]", "alfa.example")
    assert listed(page) == ["a0", "old"]
    page.select_option("[name=code]", "empty_body")
    assert listed(page) == ["old"]
    page.click("#reset")
    page.select_option("[name=extractor]", "newspaper4k")
    page.click("#list thead >> text=Article")
    assert listed(page) == ["teaser", "b0", "b1", "b2", "old"]


def test_sites_show_their_own_share(latest, visit):
    page = visit(latest)
    assert words(page, "#sites tbody tr").startswith("beta.example 6 files 3 of 6 50.0% 0 3 of 3")
    bar = page.locator("#sites .bar").first
    assert bar.locator("i").bounding_box()["width"] == pytest.approx(
        bar.bounding_box()["width"] / 2, 0.01
    )
    page.click("#sites thead >> text=Doubtful")
    assert words(page, "#sites tbody tr").startswith("gama.example")


def test_the_trend_marks_retries_and_partial_runs_without_counting_them(latest, visit):
    page = visit(latest)
    assert page.locator("#rate a text").all_text_contents() == ["25.0%", "↻", "◐", "31.2%"]
    assert page.locator("#size a text").all_text_contents() == ["12", "↻", "◐", "11"]


def test_an_earlier_run_lists_its_own_files(nights, visit):
    first, retry, *_ = read_table(nights / "reports", "runs")
    page = visit(write_page(nights, "--run", first["run_id"]))
    assert sorted(listed(page)) == ["deleted", "mended", "old", "retried"]
    page.select_option("[name=scope]", "now")
    assert len(listed(page)) == 6
    page = visit(write_page(nights, "--run", retry["run_id"]))
    assert page.inner_text("h1") == "The retry fixed 1 of 4 files"
    assert "0 began to fail 1 fixed" in words(page, "#news")


def test_paths_are_copied_by_keyboard_alone(latest, nights, visit):
    page = visit(latest)

    def tab_to(selector):
        for _ in range(60):
            page.keyboard.press("Tab")
            if page.evaluate("(selector) => document.activeElement.matches(selector)", selector):
                return
        pytest.fail(f"Tab never reaches {selector}")

    tab_to("#news a")
    page.keyboard.press("Enter")
    tab_to("#list tbody input")
    page.keyboard.press("Space")
    while page.evaluate("document.activeElement.id") not in ("copy", "files"):
        page.keyboard.press("Shift+Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#done")).to_have_text("Copied 1 path.")
    assert page.evaluate("navigator.clipboard.readText()") == str(nights / "in/a0.json")


@pytest.mark.parametrize("script", [True, False])
def test_a_phone_shows_every_figure_with_or_without_script(latest, visit, script):
    page = visit(latest, width=390, script=script)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.locator(".path:visible").count() == 6
    assert page.locator(".path:visible").first.bounding_box()["width"] > 290
    assert "16 5 (31.2%) 11" in words(page, "#runs tbody tr")
    assert "3 of 6" in words(page, "#sites")
    assert page.locator("#rate .value:visible").count() == 2


def test_outside_text_stays_text_and_paths_stay_exact(tmp_path, visit):
    titles = ["=1+1", "@ana", '-2, "dois"', "+351", MARKUP]
    paths = [tmp_path / f"in/{name}.json" for name in ODD_NAMES]
    for path, title in zip(paths, titles, strict=True):
        save(path, story("alfa.example", title))
    run_here(tmp_path)
    for path in [*paths, tmp_path / "in/two\nlines.json"]:
        save(path, story("alfa.example", "", body="", error=MARKUP))
    run_here(tmp_path)
    file = write_page(tmp_path)

    page = visit(file)
    assert page.locator("img").count() == 0 and page.locator("script").count() == 2
    assert MARKUP in page.locator("#list .article b").all_text_contents()
    assert set(copied(page).split("\n")) == set(map(str, paths))
    assert "1 cannot be pasted" in page.inner_text("#done")
    with page.expect_download() as download:
        page.click("#save")
    with open(download.value.path(), encoding="utf-8-sig", newline="") as saved:
        rows = {row["input_path"]: row["title"] for row in csv.DictReader(saved)}
    assert [rows[str(path)] for path in paths] == [*(f"'{title}" for title in titles[:4]), MARKUP]

    page = visit(file, script=False)
    assert page.locator("img").count() == 0
    assert set(map(str, paths)) <= set(page.locator(".path").all_inner_texts())


@pytest.mark.parametrize("folder_bytes", [4, 120])
def test_a_long_list_is_bounded_and_says_so(tmp_path, visit, folder_bytes):
    draw = random.Random(1)
    folders = (draw.randbytes(folder_bytes).hex() for _ in range(6000))
    paths = [f"{tmp_path}/{folder}/{folder}/{folder}.json" for folder in folders]
    (tmp_path / "in").write_text("\n".join(paths))
    run_here(tmp_path)
    file = write_page(tmp_path)
    assert file.stat().st_size < 3_000_000

    page = visit(file)
    held = copied(page).split("\n")
    assert 5000 <= len(held) < 6000 and set(held) <= set(paths)
    assert f"{len(held):,} of 6,000" in page.inner_text("#shortfall")
    assert "6,000 of 6,000" in words(page, "#sites")
    page.click("#shortfall a")
    assert "--failures --csv" in page.inner_text("#rest")


def test_a_run_of_nothing_is_not_good_news(tmp_path, visit):
    (tmp_path / "in").mkdir()
    run_here(tmp_path)
    page = visit(write_page(tmp_path))
    assert page.inner_text("h1") == "The run found no files"
    assert page.locator(".verdict.good, .badge.Completed").count() == 0
    run_here(tmp_path, manifest="missing")
    page = visit(write_page(tmp_path))
    assert page.inner_text("h1") == "The run failed"
    assert "does not exist" in page.inner_text(".message")


@pytest.mark.parametrize(
    ("run", "headline"),
    [("2d0590", "The dry run"), ("d0aead", "The run is still going"), ("b21803", "The run ")],
)
def test_the_stored_report_has_a_page_for_any_run(kept, visit, run, headline):
    page = visit(write_page(kept.parent, "--run", run))
    assert page.inner_text("h1").startswith(headline)
    page.click("#now >> text=failing")
    assert listed(page) == ["perdido", "cortado", "orquesta"]


def test_a_gzipped_article_keeps_its_history(tmp_path, visit):
    for name in ("old", "mended"):
        save_story(tmp_path, name, body="")
    run_here(tmp_path)
    save_story(tmp_path, "mended")
    for path in list(tmp_path.glob("in/*.json")):
        path.with_suffix(".json.gz").write_bytes(gzip.compress(path.read_bytes()))
        path.unlink()
    run_here(tmp_path)
    assert "0 began to fail 1 fixed 0 added" in words(visit(write_page(tmp_path)), "#news")


def test_archives_that_share_a_report_can_be_told_apart(tmp_path, visit):
    for name in ("one", "two"):
        save(tmp_path / name / "same.json", article(""))
        run_here(tmp_path, "--output-dir", f"out-{name}", manifest=name)
    page = visit(write_page(tmp_path))
    assert listed(page) == ["same", "same"] and page.locator("#runs tbody tr").count() == 1
    page.select_option("[name=archive]", label=f"{tmp_path / 'out-one'} (1)")
    assert copied(page) == str(tmp_path / "one/same.json")
