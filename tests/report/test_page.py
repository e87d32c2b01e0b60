"""The report page, in a real browser."""

import csv
import random

import pytest

from support.articles import article, save
from support.page import (
    MARKUP,
    copied,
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


@pytest.fixture(scope="module", params=["all", "changed"])
def nights(request, tmp_path_factory):
    """Two nights, with a retry and a partial run between them."""
    folder = tmp_path_factory.mktemp("nights")
    flags = ("--report-rows", request.param)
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


def test_sites_show_their_own_share(latest, visit):
    page = visit(latest)
    assert words(page, "#sites tbody tr").startswith("beta.example 6 files")
    assert "6 of 6 100% 0 3 of 6 50.0%" in words(page, "#sites tbody tr")
    bar = page.locator("#sites .bar.failing").first
    assert bar.locator("i").bounding_box()["width"] == pytest.approx(
        bar.bounding_box()["width"] / 2, 0.01
    )
    page.click("#sites thead >> text=Ready")
    assert words(page, "#sites tbody tr").startswith("gama.example")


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
    assert page.locator("img").count() == 0 and page.locator("script").count() == 4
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


def test_archives_that_share_a_report_can_be_told_apart(tmp_path, visit):
    for name in ("one", "two"):
        save(tmp_path / name / "same.json", article(""))
        run(tmp_path, "--output-dir", f"out-{name}", manifest=name)
    page = visit(write_page(tmp_path))
    assert listed(page) == ["same", "same"] and page.locator("#runs tbody tr").count() == 1
    page.select_option("[name=archive]", label=f"{tmp_path / 'out-one'} (1)")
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
