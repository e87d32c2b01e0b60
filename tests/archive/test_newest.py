"""`--newest-per-url` keeps the right crawl of each article, and nothing that is another text."""

import os
import shutil
from itertools import permutations
from random import Random

import pytest

from article_md.archive.signature import is_same_text, signature_of
from support.archive import SITE, Archive, counts, message
from support.articles import prose

NEWEST = {"newest_per_url": True}
ANY_RATE = {"prune": True, "max_prune_rate": 1}


@pytest.fixture
def archive(archive):
    """The older crawl is listed last, so only its age can make it lose."""
    archive.story("old", "ponte")
    archive.run(**NEWEST)
    return archive


def test_the_others_are_deleted_on_record_and_then_superseded(archive):
    archive.story("a", "ponte", ending="Corrigido.")
    archive.story("b", "http://www.example.org:80/ponte/?utm_source=x", "ponte", ending="De novo.")
    assert archive.run(**NEWEST).removed == {"superseded": 1} and archive.documents() == {"b"}
    assert {row["superseded_by"] for row in archive.table("removals")} == {
        f"{archive.inputs}/b.json"
    }
    again = archive.run(**NEWEST)
    assert counts(again) == {"unchanged": 1, "superseded": 2} and not again.removed
    assert [bool(row["output_path"]) for row in archive.rows(again).values()].count(True) == 1


def test_the_latest_crawl_wins_in_any_order(archive):
    """Each order has two articles of its own: one dated by a key, and one by its path."""
    orders = list(map("".join, permutations("123")))
    for night in range(3):
        for order in orders:
            day = order[night]
            crawled_at = f"2026-03-0{day}T08:00:00Z"
            archive.story(f"{day}/key-{order}", f"key-{order}", ending=day, crawled_at=crawled_at)
            archive.story(f"2026/03/0{day}/path-{order}", f"path-{order}", ending=day)
        archive.run(**NEWEST)
    latest = {f"{start}-{order}" for start in ("3/key", "2026/03/03/path") for order in orders}
    assert archive.documents() == latest | {"old"}


@pytest.mark.parametrize("accident", ["touched", "restored", "no catalog"])
def test_nothing_makes_an_old_crawl_new(archive, accident):
    archive.story("new", "ponte", ending="Corrigido.")
    archive.run(**NEWEST)
    if accident == "restored":
        archive.remove("old")
        archive.run(**NEWEST, **ANY_RATE)
    elif accident == "no catalog":
        shutil.rmtree(archive.reports / "catalog")
    archive.story("old", "ponte")
    archive.run(**NEWEST)
    assert archive.documents() == {"new"}


def test_a_shrunk_or_rejected_crawl_does_not_replace_a_sound_one(archive):
    archive.story("teaser", "ponte", words=30)
    archive.story("broken", "ponte", selected_extractor="none")
    archive.run(**NEWEST)
    assert archive.documents() == {"old"}
    archive.story("grown", "ponte", words=900)
    archive.run(**NEWEST)
    assert archive.documents() == {"grown"}


@pytest.mark.parametrize("report_rows", ["all", "changed"])
def test_another_text_at_the_address_stays_and_the_report_says_so(archive, report_rows):
    archive.story("not-found", "ponte", story="error", words=70)
    for _ in range(2):
        summary = archive.run(report_rows=report_rows, **NEWEST)
        assert archive.documents() == {"old", "not-found"} and summary.warnings["shared_address"]
        assert all(row["warnings"] == ["shared_address"] for row in archive.rows(summary).values())
    assert [row["warnings"] for row in archive.catalog().values()] == [["shared_address"]] * 2
    archive.remove("not-found")
    archive.run(**NEWEST, **ANY_RATE)
    assert archive.catalog()["old"]["warnings"] == []


@pytest.mark.parametrize("address", ["{site}/", "{site}/#/news/{number}"])
def test_stories_that_share_a_page_all_stay(archive, address):
    for number in range(6):
        archive.story(f"s{number}", address.format(site=SITE, number=number), story=f"s{number}")
    assert not archive.run(**NEWEST).removed


@pytest.mark.parametrize("runs_nightly", [True, False])
def test_a_text_does_not_shrink_step_by_step(archive, runs_nightly):
    for words in (800, 690, 600, 520):
        archive.story(str(1000 - words), "ponte", words=words)
        if runs_nightly or words == 520:
            archive.run(**NEWEST)
    assert archive.documents() == {"310"}


def test_a_date_above_the_input_root_does_not_hide_those_below_it(tmp_path):
    archive = Archive(tmp_path, "restored-2026-12-28")
    for day in ("24", "20"):
        archive.story(f"2026/12/{day}/a", "ponte")
    archive.run(**NEWEST)
    assert archive.documents() == {"2026/12/24/a"}


def test_a_copy_is_the_same_article(archive):
    path = archive.story("amp", "https://amp.example.org/ponte/amp", "ponte", ending="Corrigido.")
    path.write_text(
        path.read_text().replace('"title"', f'"canonical_link": "{SITE}/ponte", "title"')
    )
    archive.run(**NEWEST)
    assert archive.documents() == {"amp"}


def test_pruning_the_newest_crawl_brings_no_older_one_back(archive):
    archive.story("new", "ponte", ending="Corrigido.")
    archive.run(**NEWEST)
    archive.remove("new")
    for _ in range(2):
        os.utime(archive.inputs / "old.json")
        archive.run(**NEWEST, **ANY_RATE)
    assert not archive.documents()
    archive.run(force=True, **NEWEST)
    assert archive.documents() == {"old"}


def test_an_article_keeps_its_document_while_any_input_gives_that_version(archive):
    shutil.copy(archive.inputs / "old.json", archive.inputs / "old copy.json")
    archive.story("feira")
    archive.run(**NEWEST)
    [live] = archive.documents() - {"feira"}
    [other] = {"old", "old copy"} - {live}
    archive.remove(live)
    for _ in range(2):
        archive.run(**NEWEST, **ANY_RATE)
        assert archive.documents() == set(archive.feed()[0]) == {live, "feira"}
    archive.remove(other)
    archive.run(**NEWEST, **ANY_RATE)
    assert archive.documents() == set(archive.catalog()) == {"feira"}


def test_an_edited_document_stays_and_leaves_the_export(archive):
    (archive.output / "old.md").write_text("Mine.")
    archive.story("new", "ponte", ending="Corrigido.")
    for _ in range(2):
        assert "were kept" in message(archive.run(**NEWEST))
        assert archive.text("old") == "Mine." and set(archive.feed()[0]) == {"new"}


def test_documents_made_without_the_flag_are_compared_and_none_gives_way_to_a_missing_one(archive):
    archive.story("new", "ponte", ending="Corrigido.")
    archive.run(force=True)
    (new := archive.output / "new.md").rename(away := archive.output.with_name("away"))
    archive.run(paths="old.json", **NEWEST)
    assert archive.documents() == {"old"}
    away.rename(new)
    assert counts(archive.run(**NEWEST)) == {"unchanged": 2} and archive.documents() == {"new"}


def test_a_failing_input_still_fails_after_its_document_gave_way(archive):
    (archive.inputs / "old.json").write_text("{")
    archive.story("new", "ponte", ending="Corrigido.")
    archive.run(**NEWEST)
    assert archive.documents() == {"new"} and archive.failing() == ["old"]
    assert counts(archive.run(**NEWEST)) == {"unchanged": 1, "rejected": 1}


def test_a_dry_run_only_lists(archive):
    archive.story("new", "ponte", ending="Corrigido.")
    assert archive.run(dry_run=True, **NEWEST).removed == {"superseded": 1}
    assert archive.documents() == {"old"}


def test_a_file_under_a_second_root_keeps_its_one_document(archive):
    archive.story("dec/ponte", "ponte", ending="Corrigido.")
    archive.run(**NEWEST)
    archive.run(archive.inputs / "dec", **NEWEST)
    assert archive.documents() == {"dec/ponte"}


@pytest.mark.parametrize("words", [20, 200, 3000])
def test_a_signature_tells_a_revision_from_another_story(words):
    random = Random(words)
    for seed in range(20):
        text = prose(seed, words)
        revised = [word if random.random() > 0.03 else "novo" for word in text.split()]
        one, revision = signature_of(text), signature_of(" ".join(revised) + prose("more", words))
        assert is_same_text(one, revision, has_same_title=True)
        assert not is_same_text(one, signature_of(prose(-seed - 1, words)), has_same_title=True)
