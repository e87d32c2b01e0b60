"""What a later run changes of an archive reaches its feed, its page and a rebuilt catalog."""

import os
import shutil
import time

import pytest

from support.archive import SITE, counts, message
from support.articles import prose
from support.cli import article_md

TAKEDOWN = '["example.org"]\nexclude = true'


@pytest.fixture
def night(archive, tmp_path):
    """Run with these rules."""

    def night(rules="", **flags):
        (tmp_path / "rules.toml").write_text(rules)
        return archive.run(site_rules=str(tmp_path / "rules.toml"), **flags)

    archive.story("feira", "https://outro.example/feira")
    return night


def save_short_link(archive, name="short"):
    path = archive.story(name, "https://cur.to/x7Kq", "ponte", page_title="Ponte Velha reabre")
    claim = f'"canonical_link": "{SITE}/ponte-velha-reabre", "title"'
    path.write_text(path.read_text().replace('"title"', claim))


def page_of(archive, *flags):
    done = article_md("report", "--html", "page.html", *flags, cwd=archive.reports.parent)
    assert done.returncode == 0
    return (archive.reports.parent / "page.html").read_text("utf-8")


def test_excluding_a_host_takes_down_a_short_link_to_it_until_that_is_lifted(archive, night):
    save_short_link(archive)
    night()
    assert night(TAKEDOWN).removed == {"excluded": 1} and archive.documents() == {"feira"}
    shutil.rmtree(archive.reports / "catalog")
    assert counts(night(TAKEDOWN)) == {"excluded": 1, "unchanged": 1}
    assert prose("ponte", 2) not in str(archive.catalog())
    night()
    assert archive.documents() == {"feira", "short"}


@pytest.mark.parametrize("accident", ["gone", "superseded"])
def test_a_short_link_that_no_run_opens_goes_with_its_original(archive, night, accident):
    save_short_link(archive)
    archive.story("whole", "ponte-velha-reabre", "ponte")
    night(newest_per_url=accident == "superseded")
    if accident == "gone":
        archive.remove("short")
    night(TAKEDOWN, newest_per_url=accident == "superseded")
    assert archive.documents() == {"feira"} and prose("ponte", 2) not in str(archive.catalog())


def test_excluding_the_short_links_host_leaves_the_original(archive, night):
    save_short_link(archive)
    archive.story("whole", "ponte-velha-reabre", "ponte")
    night()
    night('["cur.to"]\nexclude = true')
    assert archive.documents() == {"feira", "whole"}


def test_a_copy_of_another_hosts_article_is_looked_at_once(archive, night):
    save_short_link(archive)
    night()
    night('["outro.example"]\nexclude = true')
    assert counts(night('["outro.example"]\nexclude = true')) == {"excluded": 1, "unchanged": 1}


@pytest.mark.parametrize("accident", ["none", "gone", "broken"])
def test_an_earlier_runs_page_does_not_name_what_was_taken_down(archive, night, accident):
    archive.story("ponte")
    first = night().run["run_id"]
    if accident == "gone":
        archive.remove("ponte")
    elif accident == "broken":
        (archive.inputs / "ponte.json").write_text("{")
    night(TAKEDOWN)
    page = page_of(archive, "--run", first)
    assert prose("ponte", 2) not in page and prose("https://outro.example/feira", 2) in page


def test_an_edited_document_that_a_template_renames_leaves_the_feed(archive):
    archive.story("index")
    archive.run()
    (archive.output / "index.md").write_text("Mine.")
    _, cursor = archive.feed()
    assert "index.md" in message(archive.run(template="body"))
    shutil.rmtree(archive.reports / "catalog")
    records, _ = archive.feed(cursor)
    assert {name: record["deleted"] for name, record in records.items()} == {
        "index": True,
        "index-page": False,
    }
    assert archive.text("index") == "Mine."


@pytest.mark.parametrize("cause", ["a rule", "a new crawl"])
def test_a_site_gets_worse_by_its_crawls_and_not_by_a_rule(archive, night, cause):
    def add_doubtful():
        for number in range(8):
            archive.add(f"short{number}", is_short=True)

    archive.fill(12)
    if cause == "a rule":
        add_doubtful()
    for path in archive.inputs.iterdir():
        os.utime(path, (two_days_ago := time.time() - 2 * 86_400, two_days_ago))
    night(extractor="newspaper4k")
    add_doubtful()
    rules = "".join(f'["{SITE}/short{number}"]\nlanguage = "pt"\n' for number in range(8))
    night(rules, extractor="newspaper4k")
    assert ("Got worse" in page_of(archive)) == (cause == "a new crawl")


def test_a_crawl_that_was_never_published_is_not_called_deleted(archive):
    def said():
        folder = archive.reports.parent
        run = article_md("run", "in", "--no-prefect", "--newest-per-url", cwd=folder)
        return run.stdout, article_md("report", cwd=folder).stdout

    archive.story("a", "ponte")
    archive.story("b", "ponte", ending="Corrigido.")
    assert all("Deleted" not in text and "superseded        1" in text for text in said())
    archive.story("c", "ponte", ending="De novo.")
    assert all("Deleted: 1 file" in text for text in said())


def test_changed_rows_leave_out_a_duplicate_that_was_one_last_time(archive):
    def stored(*names):
        (manifest := archive.inputs / "list.txt").write_text("".join(f"{n}.json\n" for n in names))
        summary = archive.run(manifest, report_rows="changed")
        assert summary.run["duplicate"] == len(names) - len(set(names))
        rows = (row for row in archive.table("files") if row["run_id"] == summary.run["run_id"])
        return sorted(row["status"] for row in rows)

    archive.fill(2)
    assert stored("00") == ["converted"]
    assert stored("00", "00") == ["duplicate"]
    assert stored("00", "00") == []
    assert stored("00", "01", "01") == ["converted", "duplicate"]


def test_a_rebuilt_catalog_knows_which_inputs_have_gone(archive):
    archive.fill(3)
    (archive.inputs / "broken.json").write_text("{")
    archive.run()
    archive.remove("00", "broken")
    _, cursor = archive.feed()
    archive.run()
    before = archive.statuses()
    shutil.rmtree(archive.reports / "catalog")
    assert archive.failing() == [] and archive.statuses() == before
    assert archive.feed(cursor)[0] == {} and "00" in archive.feed()[0]
