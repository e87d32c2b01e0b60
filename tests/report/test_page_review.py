"""The report page's list of documents to review, in a real browser."""

import json
import shutil

import pyarrow.dataset
from playwright.sync_api import expect

from article_md.views.page import review
from support.articles import EXAMPLES, save
from support.page import MARKUP, run, save_story, story, words, write_page


def lighthouse():
    """Its dates disagree, so it needs review however its body is judged."""
    data = json.loads((EXAMPLES / "curation/lighthouse.json").read_text("utf-8"))
    data["newspaper4k"]["publish_date"] = "2026-01-05T09:30:00+00:00"
    return data


def test_the_least_confident_come_first_with_their_site_and_reasons(tmp_path, visit):
    save(tmp_path / "in/a.json", lighthouse())
    save_story(tmp_path, "b", body="<p>Subscribe to continue reading this article.</p>")
    run(tmp_path, "--curate")
    rows = pyarrow.dataset.dataset(tmp_path / "reports/catalog").to_table().to_pylist()
    low, high = sorted(rows, key=lambda row: row["confidence"])
    page = visit(write_page(tmp_path))
    first = words(page, ".entries li:first-child")
    assert first.startswith(f"{low['confidence']:.0%} Story b alfa.example")
    assert low["doubts"][0].lower() in first.lower()
    last = words(page, ".entries li:last-child")
    assert high["title"] in last and "more than a day apart" in last


def test_the_list_needs_only_the_catalog_and_points_to_the_command(tmp_path, visit):
    save_story(tmp_path, "a", is_short=True)
    run(tmp_path)
    assert "The council met" not in write_page(tmp_path).read_text("utf-8")
    shutil.rmtree(tmp_path / "in")
    (tmp_path / "markdown/a.md").unlink()
    page = visit(write_page(tmp_path))
    expect(page.locator(".entries b")).to_have_text(["Story a"])
    assert "article-md review" in words(page, "#review")
    assert page.locator("#review :is(button, input, select, textarea), dialog").count() == 0


def test_a_title_stays_text_and_fits_a_phone(tmp_path, visit):
    save(tmp_path / "in/a.json", story("alfa.example/a", MARKUP + "W" * 150, is_short=True))
    run(tmp_path)
    page = visit(write_page(tmp_path), width=360)
    assert MARKUP in words(page, ".entries b")
    assert page.locator("img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_long_list_is_folded_and_says_how_many_more_there_are(tmp_path, visit, monkeypatch):
    monkeypatch.setattr(review, "_MAX_DOCUMENTS", 10)
    for number in range(12):
        save_story(tmp_path, number, is_short=True)
    run(tmp_path)
    page = visit(write_page(tmp_path))
    expect(page.locator(".entries li:visible")).to_have_count(8)
    page.click("#review summary")
    expect(page.locator(".entries li:visible")).to_have_count(10)
    assert "10 of 12 documents to review" in words(page, "#review-rest")
    page.click("#review-rest a")
    assert words(page, "#found") == "12 files"


def test_an_archive_with_no_doubts_says_so(tmp_path, visit):
    save_story(tmp_path, "a")
    run(tmp_path)
    assert "No document needs review" in words(visit(write_page(tmp_path)), "#review")
