"""The report page, in a real browser."""

import csv
import gzip
import random

import duckdb
import pytest
from playwright.sync_api import expect

from support.articles import article, read_table, save
from support.page import (
    MARKUP,
    copied,
    followed_counts,
    listed,
    run,
    save_story,
    story,
    words,
    write_page,
)

ODD_NAMES = [
    "می\u200cخواهم",
    "no\u00a0break",
    "two  spaces",
    "<img src=x>",
    "/".join(["d" * 150] * 3),
]


@pytest.fixture(scope="module")
def nights(request, tmp_path_factory):
    """Two nights, with a retry and a partial run between them."""
    folder = tmp_path_factory.mktemp("nights")
    flags = ("--report-rows", getattr(request, "param", "all"))
    for number in range(6):
        save_story(folder, f"a{number}", authors=["Ana Reis"])
        save_story(folder, f"b{number}", "www.beta.example" if number % 2 else "beta.example")
    for name in ("old", "deleted", "retried", "mended"):
        save_story(folder, name, body="")
    run(folder, *flags)
    save_story(folder, "retried")
    run(folder, *flags, "--only-failed")
    run(folder, *flags, "--limit", 2)
    (folder / "in/deleted.json").unlink()
    save_story(folder, "mended")
    for name in ("b0", "b1", "b2"):
        save_story(folder, name, "www.beta.example" if name == "b1" else "beta.example", body="")
    (folder / "in/a0.json").write_text("{")
    save(folder / "in/teaser.json", story("gama.example/1", "Eleição na praça", is_short=True))
    run(folder, *flags)
    return folder


@pytest.fixture(scope="module")
def latest(nights):
    return write_page(nights, name="latest.html")


def test_it_opens_on_the_verdict_and_the_newest_trouble(latest, visit):
    page = visit(latest)
    assert page.inner_text("h1") == "The run finished, with 4 new failures"
    assert "5 of 16 files (31.2%) were rejected or failed, against 25.0%" in words(page, ".lead")
    assert "Of the new failures, 3 are from beta.example." in words(page, ".lead")
    assert "4 began to fail 1 fixed 2 added" in words(page, "#news")
    assert "5 failing 1 to review 15 documents" in words(page, "#now")
    assert listed(page) == ["a0", "b0", "b1", "b2", "old"]
    assert "deleted.json" not in latest.read_text("utf-8")
    row = words(page, "#list tbody tr:nth-child(2)")
    assert all(part in row for part in ("Story b0", "beta.example", "no usable body"))
    assert "Crawl the page again" in row and "--fallback-extractor" not in row


@pytest.mark.parametrize("nights", ["changed", "all"], indirect=True)
def test_every_count_leads_to_its_rows(nights, visit):
    page = visit(write_page(nights))
    assert "4 began to fail 1 fixed 2 added" in words(page, "#news")
    shown = followed_counts(page)
    assert len(shown) > 30 and [link for link in shown if link[1] != link[2]] == []
    page.click("#news >> text=fixed")
    assert listed(page) == ["mended"]


def test_the_query_on_the_page_gives_the_list(latest, visit):
    page = visit(latest)
    page.select_option("[name=kind]", "attention")
    found = duckdb.sql(page.text_content("#rest-query")).select("input_path").fetchall()
    assert sorted(path for (path,) in found) == sorted(copied(page).split("\n"))


def test_searching_filtering_and_sorting(latest, visit):
    page = visit(latest)
    page.select_option("[name=kind]", "files")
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
    assert listed(page) == ["b0", "b1", "b2", "old"]


def test_back_and_a_reload_keep_the_list_with_its_filters(latest, visit):
    page = visit(latest)
    page.select_option("[name=site]", "alfa.example")
    page.click("#news >> text=fixed")
    page.click("nav >> text=Sites")
    page.reload()
    expect(page.locator("#narrowed")).to_contain_text("fixed in this run")
    assert (listed(page), page.input_value("[name=scope]")) == (["mended"], "run")
    page.go_back()
    page.go_back()
    expect(page.locator("[name=site]")).to_have_value("alfa.example")
    assert (listed(page), page.input_value("[name=scope]")) == (["a0", "old"], "now")


def test_sites_show_their_own_share(latest, visit):
    page = visit(latest)
    assert words(page, "#sites tbody tr").startswith("beta.example 6 files")
    assert "3 of 6 50.0% 0 3 of 6 50.0%" in words(page, "#sites tbody tr")
    bar = page.locator("#sites .bar.failing").first
    assert bar.locator("i").bounding_box()["width"] == pytest.approx(
        bar.bounding_box()["width"] / 2, 0.01
    )
    page.click("#sites thead >> text=To review")
    assert words(page, "#sites tbody tr").startswith("gama.example")


def test_the_trend_gives_retries_and_partial_runs_no_failure_rate(latest, visit):
    page = visit(latest)
    assert page.locator("#rate g text").all_text_contents() == ["25.0%", "↻", "◐", "31.2%"]
    assert page.locator("#size g text").all_text_contents() == ["12", "13", "13", "15"]


def test_an_earlier_run_lists_its_own_files(nights, visit):
    first, retry, *_ = read_table(nights / "reports", "runs")
    page = visit(write_page(nights, "--run", first["run_id"]))
    assert sorted(listed(page)) == ["deleted", "mended", "old", "retried"]
    page.select_option("[name=scope]", "now")
    assert len(listed(page)) == 5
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
    assert page.locator("#files .path:visible").count() == (5 if script else 6)
    assert page.locator("#files .path:visible").first.bounding_box()["width"] > 290
    assert "16 5 (31.2%) 2 0 15" in words(page, "#runs tbody tr")
    assert "3 of 6" in words(page, "#sites")
    assert page.locator("#rate .value:visible").count() == 2


def test_outside_text_stays_text_and_paths_stay_exact(tmp_path, visit):
    titles = ["=1+1", "@ana", '-2, "dois"', "+351", MARKUP]
    paths = [tmp_path / f"in/{name}.json" for name in ODD_NAMES]
    for path, title in zip(paths, titles, strict=True):
        save(path, story("alfa.example/1", title))
    run(tmp_path)
    for path in [*paths, tmp_path / "in/two\nlines.json"]:
        save(path, story("alfa.example/1", "", body="", error=MARKUP))
    run(tmp_path)
    file = write_page(tmp_path)

    page = visit(file)
    assert page.locator("img").count() == 0 and page.locator("script").count() == 3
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
    run(tmp_path)
    file = write_page(tmp_path)
    assert file.stat().st_size < 5_000_000

    page = visit(file)
    held = copied(page).split("\n")
    assert 2000 <= len(held) < 6000 and set(held) <= set(paths)
    assert f"{len(held):,} of 6,000" in page.inner_text("#shortfall")
    assert "6,000 of 6,000" in words(page, "#sites")
    page.click("#shortfall a")
    assert "--failures --csv" in page.inner_text("#rest")


def test_a_run_of_nothing_is_not_good_news(tmp_path, visit):
    (tmp_path / "in").mkdir()
    run(tmp_path)
    page = visit(write_page(tmp_path))
    assert page.inner_text("h1") == "The run found no files"
    assert page.locator(".verdict.good, .badge.Completed").count() == 0
    run(tmp_path, manifest="missing")
    page = visit(write_page(tmp_path))
    assert page.inner_text("h1") == "The run failed"
    assert "does not exist" in page.inner_text(".message")


@pytest.mark.parametrize(
    ("run_id", "headline"),
    [("2d0590", "The dry run"), ("d0aead", "The run is still going"), ("b21803", "The run ")],
)
def test_the_stored_report_has_a_page_for_any_run(kept, visit, run_id, headline):
    page = visit(write_page(kept.parent, "--run", run_id))
    assert page.inner_text("h1").startswith(headline)
    page.click("#now >> text=failing")
    assert listed(page) == ["perdido", "cortado", "orquesta"]


def test_a_gzipped_article_keeps_its_history(tmp_path, visit):
    for name in ("old", "mended"):
        save_story(tmp_path, name, body="")
    run(tmp_path)
    save_story(tmp_path, "mended")
    for path in list(tmp_path.glob("in/*.json")):
        path.with_suffix(".json.gz").write_bytes(gzip.compress(path.read_bytes()))
        path.unlink()
    run(tmp_path)
    assert "0 began to fail 1 fixed 1 added" in words(visit(write_page(tmp_path)), "#news")


def test_of_archives_that_share_a_report_the_page_shows_one(tmp_path, visit):
    for name in ("one", "two"):
        save(tmp_path / name / "same.json", article(""))
        run(tmp_path, "--output-dir", f"out-{name}", manifest=name)
    page = visit(write_page(tmp_path, "--output-dir", "out-one"))
    assert listed(page) == ["same"] and page.locator("#runs tbody tr").count() == 1
    assert copied(page) == str(tmp_path / "one/same.json")


def test_a_rescued_article_counts_against_the_extractor_that_failed(tmp_path, visit):
    for number in range(4):
        save_story(tmp_path, f"rescued{number}", body="", is_short=True)
    save(tmp_path / "in/sound.json", article(extractor="readability"))
    run(tmp_path, "--curate")
    page = visit(write_page(tmp_path))
    cell = "#extractors tr:has-text('{}') [data-label='Failing or rescued']"
    assert words(page, cell.format("newspaper4k")) == "4 of 4 100%"
    assert words(page, cell.format("readability")) == "0"


@pytest.mark.parametrize("script", [True, False])
def test_right_to_left_names_keep_their_places_in_a_path(tmp_path, visit, script):
    names = ["أخبار", "2026", "חדשות", "خبر-12", "json"]
    save(tmp_path / "in" / "{}/{}/{}/{}.{}".format(*names), article(""))
    run(tmp_path)
    page = visit(write_page(tmp_path), script=script)
    places = page.locator("#files .path").evaluate(
        """(path, names) => {
            path.style.whiteSpace = "nowrap";
            const walker = document.createTreeWalker(path, NodeFilter.SHOW_TEXT), nodes = [];
            while (walker.nextNode()) nodes.push(walker.currentNode);
            return names.map((name) => {
                const node = nodes.findLast((node) => node.data.includes(name));
                const range = new Range(), start = node.data.lastIndexOf(name);
                range.setStart(node, start);
                range.setEnd(node, start + name.length);
                return range.getBoundingClientRect().x;
            });
        }""",
        names,
    )
    assert places == sorted(places)
