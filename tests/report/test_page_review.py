"""Reviewing on the report page, in a real browser, and the rules that come of it."""

import json
import random
import tomllib

import pyarrow.dataset
import pytest
from playwright.sync_api import expect

from article_md.model.text import printable
from article_md.views import page as report_page
from support.articles import EXAMPLES, save
from support.page import MARKUP, copied, run, save_story, story, words, write_page


def lighthouse():
    """Its dates disagree, so it needs review however its body is judged."""
    data = json.loads((EXAMPLES / "curation/lighthouse.json").read_text("utf-8"))
    data["newspaper4k"]["publish_date"] = "2026-01-05T09:30:00+00:00"
    return data


def catalog(folder):
    rows = pyarrow.dataset.dataset(folder / "reports/catalog").to_table().to_pylist()
    return {row["input_name"].removesuffix(".json"): row for row in rows}


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def copied_rules(page):
    return copied(page, "#copy-rules", "#progress")


def run_with(folder, rules, *flags):
    with (folder / "rules.toml").open("a", encoding="utf-8") as file:
        file.write(rules)
    assert run(folder, "--site-rules", "rules.toml", *flags) == 0


@pytest.fixture(scope="module")
def three(tmp_path_factory):
    folder = tmp_path_factory.mktemp("three")
    for name in "abc":
        save_story(folder, name, is_short=True)
    run(folder)
    return write_page(folder)


def test_decisions_by_keyboard_become_rules_that_the_next_run_follows(tmp_path, visit):
    for name in "abcd":
        save_story(tmp_path, name, is_short=True)
    run_with(tmp_path, '["alfa.example"]\nsite_name = "Alfa"')
    page = visit(write_page(tmp_path))
    page.focus("#start")
    press(page, "Enter a x 2 e Escape")
    rules = copied_rules(page)
    assert tomllib.loads(rules) == {
        "https://alfa.example/a": {"approved": True},
        "https://alfa.example/b": {"exclude": True},
        "https://alfa.example/c": {"extractor": "readability"},
    }
    run_with(tmp_path, rules)
    assert not (tmp_path / "markdown/b.md").exists()
    assert "Many more words" in (tmp_path / "markdown/c.md").read_text("utf-8")
    page.goto(write_page(tmp_path).as_uri())
    expect(page.locator("#entries b")).to_have_text(["Story d"])
    assert words(page, "#progress") == "0 of 1 decided"


def test_an_article_that_has_rules_comes_back_undecided_and_takes_more(tmp_path, visit):
    save(tmp_path / "in/light.json", lighthouse())
    run_with(tmp_path, "", "--curate")
    page = visit(write_page(tmp_path))
    page.click("#start")
    press(page, "2 e")
    run_with(tmp_path, copied_rules(page), "--curate")
    extractor = catalog(tmp_path)["light"]["body_extractor"]

    page.goto(write_page(tmp_path).as_uri())
    page.click("#start")
    assert words(page, "#versions [aria-pressed=true]").startswith(extractor)
    page.get_by_label("2026-01-05 09:30").click()
    press(page, "a")
    run_with(tmp_path, copied_rules(page), "--curate")
    row = catalog(tmp_path)["light"]
    assert (row["body_extractor"], str(row["published_date"])) == (extractor, "2026-01-05")
    assert "No document needs review" in words(visit(write_page(tmp_path)), "#review")


def test_the_reader_says_why_and_shows_each_change_in_its_place(tmp_path, visit):
    data = lighthouse()
    paragraphs = data["trafilatura"]["markdown"].split("\n\n")
    data["trafilatura"]["markdown"] = "\n\n".join(p for p in paragraphs if "212" not in p)
    save(tmp_path / "in/light.json", data)
    rules = '["news.example.org"]\nextractor = "trafilatura"\ndrop = ["The lighthouse on"]'
    run_with(tmp_path, rules, "--curate")
    page = visit(write_page(tmp_path))
    page.click("#entries button")
    assert "more than a day apart" in words(page, "#reasons")
    assert page.get_attribute("#original", "href") == data["crawled_url"]
    blocks = page.locator("#text > *")
    assert blocks.nth(1).locator("ins").inner_text().startswith("Volunteers raised")
    assert "Added from" in blocks.nth(1).inner_text()
    assert blocks.first.locator("del").inner_text().startswith("The lighthouse on")
    assert "a site rule" in blocks.first.inner_text()
    assert "Sign up for our newsletter" in blocks.last.locator("del").inner_text()


def test_the_least_confident_come_first(tmp_path, visit):
    save(tmp_path / "in/a.json", lighthouse())
    save_story(tmp_path, "b", body="<p>Subscribe to continue reading this article.</p>")
    run(tmp_path, "--curate")
    rows = sorted(catalog(tmp_path).values(), key=lambda row: row["confidence"])
    page = visit(write_page(tmp_path))
    assert page.locator("#entries b").all_inner_texts() == ["Story b", rows[1]["title"]]
    page.click("#start")
    assert words(page, "#confidence").startswith(f"{rows[0]['confidence']:.0%}")
    assert rows[0]["doubts"][0].lower() in words(page, "#reasons").lower()


def test_any_address_and_title_give_one_valid_table_and_stay_text(tmp_path, visit):
    draw = random.Random(1)
    pieces = [
        '"',
        "'",
        "\\",
        "]",
        "[",
        "#",
        "=",
        ".",
        "\n",
        "\x7f",
        "\u2028",
        "é",
        "😀",
        "خبر",
        " ",
    ]
    body = "<p>&lt;img src=x&gt; <a href='https://b.example/'>b</a><img src='https://b.example/i'>"
    for number in range(12):
        odd = "".join(draw.choices(pieces, k=12))
        data = story(f"alfa.example/{number}/{odd}", f"{odd}{MARKUP}", body, is_short=True)
        for crawl in ("monday", "tuesday"):
            save(tmp_path / f"in/{crawl}/{number}.json", data)
    run(tmp_path)
    page = visit(write_page(tmp_path))
    page.click("#start")
    assert MARKUP in words(page, "#reader-title")
    assert words(page, "#text") == "<img src=x> bPicture"
    assert page.locator("img, #text a").count() == 0
    assert "all 2 documents" in words(page, "#reader-note")
    press(page, "a " * 12)
    rules = copied_rules(page)
    assert len(tomllib.loads(rules)) == 12, printable(rules)
    run_with(tmp_path, rules)
    assert [row["verdict"] for row in catalog(tmp_path).values()] == ["ready"] * 24


def test_decisions_survive_a_reload_and_can_be_taken_back(three, visit):
    page = visit(three)
    page.click("#start")
    press(page, "x u a 2 a")
    page.reload()
    expect(page.locator("#entries .badge")).to_have_text(["Approved", "Approved with readability"])
    page.click("#start")
    assert words(page, "#reader-title") == "Story c"
    press(page, "k u Escape")
    assert list(tomllib.loads(copied_rules(page))) == ["https://alfa.example/a"]
    page.on("dialog", lambda question: question.accept())
    page.click("#forget")
    expect(page.locator("#progress")).to_have_text("0 of 3 decided")


def test_a_key_that_is_held_down_decides_once(three, visit):
    page = visit(three)
    page.click("#start")
    for _ in range(3):
        page.keyboard.down("x")
    page.keyboard.up("x")
    assert words(page, "#place") == "2 of 3"


def test_a_phone_has_every_decision_within_reach(three, visit):
    page = visit(three, width=360)
    page.click("#entries button")
    page.click("#versions >> text=readability")
    for button in ("#exclude", "#use", "#approve", "#close"):
        expect(page.locator(button)).to_be_in_viewport(ratio=1)
    assert page.evaluate("sheet.scrollWidth") <= 360
    for button in ("#use", "#approve", "#exclude"):
        page.click(button)
    expect(page.locator("#copy-rules")).to_be_focused()


def test_the_document_on_disk_stands_in_for_one_that_cannot_be_made_again(tmp_path, visit):
    inputs = [save_story(tmp_path, name, is_short=True) for name in "abcd"]
    run(tmp_path)
    inputs[0].unlink()
    save_story(tmp_path, "b", body="<p>Not converted yet.</p>")
    (tmp_path / "markdown/c.md").write_text(f"My own words. {MARKUP}")
    inputs[3].unlink()
    (tmp_path / "markdown/d.md").unlink()
    page = visit(write_page(tmp_path))
    page.click("#start")
    for note, text in [
        ("is gone", "The council met on Monday."),
        ("has changed", "The council met on Monday."),
        ("edited", f"My own words. {MARKUP}"),
        ("cannot be read", ""),
    ]:
        assert note in words(page, "#reader-note") and words(page, "#text") == text
        assert page.locator("#versions button").count() == 0
        press(page, "j")


def test_no_extractor_is_offered_that_a_rule_could_not_choose(tmp_path, visit):
    save_story(tmp_path, "a", is_short=True)
    run(tmp_path, "--extractor", "newspaper4k")
    page = visit(write_page(tmp_path))
    page.click("#start")
    assert words(page, "#text") and page.locator("#versions button").count() == 0


def test_the_page_holds_what_fits_and_says_how_many_more_there_are(tmp_path, visit, monkeypatch):
    monkeypatch.setattr(report_page, "_REVIEW_BYTES", 3_000)
    for number in range(12):
        save_story(tmp_path, number, is_short=True)
    run(tmp_path)
    page = visit(write_page(tmp_path))
    held = page.locator("#entries li").count()
    assert 0 < held < 8 and len(page.text_content("#review-data")) <= 3_000
    assert f"{held} of 12 documents to review. The other {12 - held}" in words(page, "#review-rest")
    page.click("#review-rest a")
    assert words(page, "#found") == "12 files"
    page.locator("#list >> text=Review").first.click()
    assert words(page, "#text") == "The council met on Monday."
