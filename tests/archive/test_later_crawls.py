"""One rule decides a later crawl, under the same file name and under another."""

import os
from datetime import UTC, datetime
from unittest.mock import Mock

import pytest

from support.archive import SITE, counts
from support.articles import prose
from support.crawler import NEWEST, Crawler

ANY_RATE = {"prune": True, "max_prune_rate": 1}
HUGO = {"template": "body"}


@pytest.fixture(params=["one name", "new names"])
def crawler(request, archive):
    return Crawler(archive, request.param == "one name")


def outcome(row):
    return row["status"], row["error_code"]


def test_an_unchanged_recrawl_sends_nothing_and_adds_nothing(archive, crawler):
    crawler.visit()
    (records, cursor), added = archive.feed(), []
    for _ in range(3):
        added.append(crawler.visit()["added"])
    assert archive.feed()[0] == records and not any(added) and not archive.versions()
    assert not archive.feed(cursor)[0] and not archive.feed(cursor, by_article=True)[0]
    assert [run["added"] + run["removed"] for run in archive.table("runs")] == [1, 0, 0, 0]


def test_a_doubtful_crawl_is_held_back_however_long_it_is(archive, crawler):
    crawler.visit()
    row = crawler.visit(390, story="cookies", is_doubtful=True)
    assert outcome(row) == crawler.held_back_as("doubtful_recrawl")
    assert (crawler.live()["word_count"], crawler.live()["verdict"]) == (400, "ready")
    assert [version["reason"] for version in archive.versions()] == ["held_back"]


def test_a_sound_crawl_replaces_a_doubtful_one_however_short_it_is(crawler):
    crawler.visit(is_doubtful=True)
    crawler.visit(100)
    assert (crawler.live()["word_count"], crawler.live()["verdict"]) == (100, "ready")


def test_a_cut_crawl_is_held_back_and_no_text_shrinks_step_by_step(crawler):
    rows = [crawler.visit(words) for words in (800, 680, 620, 80)]
    assert list(map(outcome, rows[2:])) == [crawler.held_back_as("shrunk_recrawl")] * 2
    crawler.visit(200, ending="Para ler o resto desta reportagem, faça já a sua assinatura.")
    assert (crawler.live()["word_count"], crawler.live()["verdict"]) == (680, "ready")


def test_a_retraction_makes_a_draft_of_the_live_text_until_a_later_crawl_settles_it(
    archive, crawler
):
    crawler.visit(flags=HUGO)
    ready, (_, cursor) = archive.text(crawler.name), archive.feed(ready_only=True)
    first = crawler.name
    crawler.visit(2, ending=prose("retracted", 60), flags=HUGO)
    for _ in range(2):
        assert crawler.live()["warnings"] == ["later_crawl_differs"]
        assert archive.text(first) == ready.replace("\n---\n", "\ndraft: true\n---\n", 1)
        archive.run(force=True, **NEWEST, **HUGO)
    [gone] = archive.feed(cursor, ready_only=True, by_article=True)[0].values()
    assert (gone["deleted"], gone["reason"], gone["id"]) == (
        True,
        "review",
        crawler.live()["article_id"],
    )
    crawler.visit(ending="Corrigido.", flags=HUGO)
    assert crawler.live()["verdict"] == "ready" and "draft" not in archive.text(crawler.name)


def test_an_older_crawl_that_arrives_late_is_kept_and_replaces_nothing(archive, crawler):
    crawler.visit(day=5, ending="Novo.")
    assert outcome(crawler.visit(day=1, ending="Velho.")) == crawler.held_back_as("older_recrawl")
    assert (
        crawler.live()["text"].endswith("Novo.") and "Velho." in archive.versions()[0]["markdown"]
    )


def test_a_late_fuller_crawl_brings_back_the_version_that_should_have_stayed(archive, crawler):
    for words, day in ((380, 2), (330, 3), (450, 1)):
        crawler.visit(words, day)
    for _ in range(2):
        assert (crawler.live()["word_count"], crawler.live()["warnings"]) == (380, [])
        archive.run(**NEWEST)
    assert {330, 450} <= {version["word_count"] for version in archive.versions()}


def test_overwrite_chooses_a_version_from_which_lengths_count_anew(archive):
    crawler = Crawler(archive, is_one_name=True)
    for words in (800, 790):
        crawler.visit(words)
    crawler.visit(300, flags={"overwrite": True})
    crawler.visit(290)
    assert (crawler.live()["word_count"], crawler.live()["verdict"]) == (290, "ready")


def test_a_rule_that_shortens_the_text_brings_no_older_version_back(archive, crawler, tmp_path):
    advert = f"</p><p>Assine {prose('advert', 200)}"
    for hour in (6, 7):
        crawler.visit(ending=f"Abre às {hour}h.{advert}")
    (rules := tmp_path / "rules.toml").write_text('["example.org"]\ndrop = ["Assine"]')
    archive.run(site_rules=str(rules), **NEWEST)
    assert crawler.live()["text"].endswith("Abre às 7h.")


def test_another_story_at_the_address_gets_an_id_of_its_own_and_both_are_drafts(archive, tmp_path):
    (template := tmp_path / "page.j2").write_text(
        "---\nurl: /{{ article_id }}/\n{{ hugo_keys() }}\n---\n{{ body | hugo }}\n\n{{ verdict }}"
    )
    crawler, flags = Crawler(archive, is_one_name=False), {"template": str(template)}
    first = crawler.visit(flags=flags)
    second = crawler.visit(70, story="not found", flags=flags)
    assert (second["added"], second["verdict"]) == (True, "review")
    for _ in range(2):
        records = archive.feed(by_article=True)[0]
        assert [records[name]["id"] for name in ("a1", "a2")] == [
            first["article_id"],
            second["article_id"],
        ]
        for name, record in records.items():
            text = archive.text(name)
            assert f"url: /{record['id']}/" in text and "draft: true" in text
            assert text.endswith("review\n") and record["warnings"] == ["shared_address"]
        archive.run(force=True, **NEWEST, **flags)
    assert first["article_id"] != second["article_id"]
    archive.remove("a2")
    archive.run(**NEWEST, **ANY_RATE, **flags)
    assert "draft" not in archive.text("a1") and archive.text("a1").endswith("ready\n")


def test_a_document_whose_input_is_gone_follows_its_rules_through_an_identical_crawl(
    archive, tmp_path
):
    crawler = Crawler(archive, is_one_name=False)
    for _ in range(2):
        crawler.visit()
    archive.remove("a1")
    archive.run(**NEWEST, **ANY_RATE)
    assert counts(archive.run(**NEWEST, **ANY_RATE)) == {"superseded": 1}
    (rules := tmp_path / "rules.toml").write_text(f'["{SITE}/ponte"]\ntitle = "Outro"')
    archive.run(site_rules=str(rules), **NEWEST, **ANY_RATE)
    assert crawler.live()["title"] == "Outro"


@pytest.mark.parametrize("flags", [NEWEST, {}])
def test_a_feed_of_articles_has_updates_and_deletions_that_say_why(archive, tmp_path, flags):
    (rules := tmp_path / "rules.toml").write_text("")
    cursor = None

    def night():
        nonlocal cursor
        archive.run(site_rules=str(rules), **flags, **ANY_RATE)
        records, cursor = archive.feed(cursor, by_article=True)
        assert all(record["id"] == record["article_id"] for record in records.values())
        return sorted((r["id"], r["reason"] or r["text"][-3:]) for r in records.values())

    for name in ("ponte", "feira"):
        archive.story(name, ending="Um.")
    assert len(night()) == 2
    ponte, feira = (archive.catalog()[name]["article_id"] for name in ("ponte", "feira"))
    archive.story("again", "ponte", ending="Um.")
    assert night() == []
    archive.story("later", "ponte", ending="Já.")
    assert night() == [(ponte, "Já.")]
    archive.story("cut", "ponte", words=20)
    assert night() == []
    archive.remove("feira")
    rules.write_text(f'["{SITE}/ponte"]\nexclude = true')
    assert night() == sorted([(ponte, "excluded"), (feira, "input_gone")])


def test_a_crawl_dated_in_the_future_beats_no_later_one(archive):
    archive.story("2062/01/01/a", "ponte", ending="Um.", crawled_at="2062-01-01")
    [row] = archive.rows(archive.run(**NEWEST)).values()
    assert row["warnings"] == ["future_crawl_time"] and row["crawled_at"] < datetime.now(UTC)
    archive.story("b", "ponte", ending="Dois.")
    archive.run(**NEWEST)
    assert archive.documents() == {"b"}


def test_an_undated_file_is_dated_anew_when_it_is_rewritten_but_not_when_touched(archive):
    days = []
    for day, ending in ((1, "Um."), (2, "Um."), (3, "Dois."), (2, "Três.")):
        os.utime(
            archive.story("a", ending=ending), (0, datetime(2026, 3, day, tzinfo=UTC).timestamp())
        )
        archive.run()
        days.append(archive.catalog()["a"]["crawled_at"].day)
    assert days == [1, 1, 3, 3] and "Três." in archive.text("a")


def test_a_feed_loses_a_document_that_moves_to_another_page_and_is_superseded_there(archive):
    archive.story("ponte")
    archive.story("copy", story="ponte")
    archive.run(**NEWEST)
    records, cursor = archive.feed()
    archive.story("copy", "ponte")
    archive.run(**NEWEST)
    [gone] = archive.feed(cursor)[0].values()
    assert (gone["id"], gone["reason"]) == (records["copy"]["id"], "superseded")
    assert [row["reason"] for row in archive.table("removals")] == ["superseded"]


def test_a_lost_workers_rows_do_not_undo_what_the_run_decided_later(archive, monkeypatch):
    crawler = Crawler(archive, is_one_name=False)
    crawler.visit()
    (archive.output / "a1.md").unlink()
    # The pending files stay, as they do when a worker dies and its files are tried again.
    monkeypatch.setattr("article_md.run.recorder.settling", Mock())
    crawler.visit(70, story="not found")
    assert [row["warnings"] for row in archive.catalog().values()] == [["shared_address"]] * 2
