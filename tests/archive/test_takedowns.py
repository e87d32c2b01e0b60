"""A takedown clears its article from everything in the report folder."""

import shutil
from contextlib import suppress

import pytest

from support.archive import SITE, Archive, Killed, counts, killed_after, mentions, message
from support.articles import prose
from support.seeded import places

TAKEDOWN = f'["{SITE}/ponte"]\nexclude = true'
TITLE, OTHER_TITLE = prose("ponte", 2), prose("feira", 2)


@pytest.fixture
def night(archive, tmp_path):
    """Run with these rules. Both articles have a version, and a superseded crawl."""

    def night(rules="", archive=archive, **flags):
        (tmp_path / "rules.toml").write_text(rules)
        return archive.run(site_rules=str(tmp_path / "rules.toml"), newest_per_url=True, **flags)

    for name, ending in (("old", "Um."), ("old", "Dois."), ("new", "Três.")):
        for page in ("ponte", "feira"):
            archive.story(f"{name}-{page}", page, ending=ending)
        night()
    assert {"catalog", "log", "files", "versions"} <= mentions(archive.reports, TITLE)
    return night


def assert_cleared(archive):
    assert archive.documents() == {"new-feira"}
    assert not mentions(archive.reports, TITLE) | mentions(archive.reports, prose("ponte", 9)[:-1])
    assert {"catalog", "log", "files", "versions"} <= mentions(archive.reports, OTHER_TITLE)


def test_it_clears_the_report_folder_once_and_again_after_it_was_lifted(archive, night):
    for _ in range(2):
        night(TAKEDOWN)
        assert_cleared(archive)
        before = {path: path.stat().st_mtime_ns for path in archive.reports.glob("log/*/0*")}
        night(TAKEDOWN)
        assert {
            path: path.stat().st_mtime_ns for path in archive.reports.glob("log/*/0*")
        } == before
        night(dry_run=True)
        assert_cleared(archive)
        night()
        assert "new-ponte" in archive.documents()


@pytest.mark.parametrize("steps", places(range(2, 30, 3)))
def test_after_a_kill_the_next_run_finishes_it(archive, night, steps):
    _, cursor = archive.feed()
    archive.remove("new-ponte")
    with suppress(Killed), killed_after(steps):
        night(TAKEDOWN)
    night(TAKEDOWN, paths="new-feira.json")
    assert_cleared(archive)
    assert archive.feed(cursor)[0]["new-ponte"]["deleted"]


def test_it_reaches_an_article_that_was_pruned_before(archive, night):
    archive.remove("old-ponte", "new-ponte")
    night(prune=True, max_prune_rate=1)
    night(TAKEDOWN)
    assert_cleared(archive)


def test_another_archive_is_cleared_too_and_named_but_keeps_its_documents(archive, night, tmp_path):
    preview = Archive(tmp_path / "data", output="preview")
    night(archive=preview)
    records, _ = preview.feed()
    assert f"{preview.output} shares the report folder" in message(night(TAKEDOWN))
    assert_cleared(archive)
    assert preview.feed()[0]["new-ponte"] == records["new-ponte"]
    night(TAKEDOWN, archive=preview)
    assert_cleared(preview)


def test_excluding_a_host_takes_a_gone_short_link_and_converts_no_other_copy(archive, night):
    for name, site in (("short", "https://jornal.example"), ("other", "https://outro.example")):
        path = archive.story(
            name, f"https://cur.to/{name[:2]}7Kq", name, page_title="Ponte Velha reabre"
        )
        claim = f'"canonical_link": "{site}/ponte-velha-reabre", "title"'
        path.write_text(path.read_text().replace('"title"', claim))
    night()
    archive.remove("short")
    summary = night('["jornal.example"]\nexclude = true')
    assert summary.removed == {"excluded": 1} and "converted" not in counts(summary)
    shutil.rmtree(archive.reports / "catalog")
    night('["jornal.example"]\nexclude = true')
    assert "short" not in archive.documents() and not mentions(archive.reports, prose("short", 2))


@pytest.mark.parametrize("steps", places(range(2, 10)))
def test_a_renamed_document_that_a_kill_left_still_goes(archive, steps):
    archive.story("index")
    archive.run()
    _, cursor = archive.feed()
    with suppress(Killed), killed_after(steps):
        archive.run(template="body")
    archive.run(template="body", paths="index.json")
    assert archive.documents() == {"index-page"} and archive.feed(cursor)[0]["index"]["deleted"]
