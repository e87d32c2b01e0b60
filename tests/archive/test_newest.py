import shutil

import pytest

from article_md.model.addresses import address_id as page_key
from support.archive import counts, message

NEWEST = {"newest_per_url": True}
PAGE = "https://example.org/cidade/ponte?id=7"


@pytest.fixture
def archive(archive):
    """The older crawl is listed last, so only its age can make it lose."""
    archive.add("old", PAGE)
    archive.fill(2).run(**NEWEST)
    return archive


def crawls(archive):
    return archive.documents() - {"00", "01"}


@pytest.mark.parametrize(
    ("address", "is_same"),
    [
        ("http://example.org/cidade/ponte?id=7", True),
        ("https://WWW.Example.org/cidade/ponte/?id=7#fotos", True),
        ("https://example.org/cidade/ponte?utm_source=x&id=7&fbclid=1", True),
        ("https://example.org/cidade/ponte?id=8", False),
        ("https://example.org/cidade/Ponte?id=7", False),
        ("https://m.example.org/cidade/ponte?id=7", False),
        ("https://example.org/cidade/ponte", False),
    ],
)
def test_what_counts_as_one_address(address, is_same):
    assert (page_key(address) == page_key(PAGE)) == is_same


def test_the_latest_run_wins_and_within_it_the_later_entry(archive):
    archive.add("a", PAGE)
    archive.add("b", PAGE.replace("https://", "http://www."))
    assert archive.run(**NEWEST).removed == {"superseded": 2}
    assert crawls(archive) == {"b"}
    for removal in archive.table("removals"):
        assert removal["superseded_by"] == str(archive.inputs / "b.json")
    again = archive.run(**NEWEST)
    assert counts(again) == {"unchanged": 3, "superseded": 2} and not again.removed
    rows = [row for row in archive.table("files") if row["status"] == "superseded"]
    assert [row["output_path"] for row in rows] == [None, None]


def test_an_edit_does_not_make_a_crawl_newer(archive):
    archive.add("new", PAGE)
    archive.run(**NEWEST)
    archive.add("old", PAGE, "Corrigida")
    archive.run(**NEWEST)
    assert crawls(archive) == {"new"}
    archive.add("old", "another-page")
    archive.run(**NEWEST)
    assert crawls(archive) == {"new", "old"}


def test_a_short_or_rejected_crawl_does_not_replace_a_sound_one(archive):
    archive.add("short", PAGE, is_short=True)
    path = archive.add("empty", PAGE)
    path.write_text(path.read_text().replace("Primeira vers\\u00e3o do boletim.", ""))
    summary = archive.run(**NEWEST)
    assert (summary.warnings["short_body"], summary.errors["empty_body"]) == (1, 1)
    assert crawls(archive) == {"old"}
    archive.add("short", PAGE)
    archive.run(**NEWEST)
    assert crawls(archive) == {"short"}


@pytest.mark.parametrize("accident", ["none", "touched", "no catalog", "gone too", "broken"])
def test_the_older_crawl_is_back_in_the_run_that_prunes_the_newer(archive, accident):
    for name in ("between", "new"):
        archive.add(name, PAGE)
        archive.run(**NEWEST)
    archive.remove("new")
    if accident == "touched":
        (archive.inputs / "between.json").touch()
    elif accident == "no catalog":
        shutil.rmtree(archive.reports / "catalog")
    elif accident == "gone too":
        archive.remove("between")
    elif accident == "broken":
        (archive.inputs / "between.json").write_text("{")
    archive.run(prune=True, max_prune_rate=1, **NEWEST)
    assert crawls(archive) == {"old" if accident in ("gone too", "broken") else "between"}


def test_an_edited_document_is_neither_deleted_nor_rebuilt(archive):
    (archive.output / "old.md").write_text("Mine.")
    archive.add("new", PAGE)
    for _ in range(2):
        assert "were kept" in message(archive.run(**NEWEST))
        assert (archive.output / "old.md").read_text() == "Mine."


def test_a_document_does_not_give_way_to_one_that_is_not_there(archive):
    archive.add("new", PAGE)
    archive.run()
    (archive.output / "new.md").unlink()
    archive.run(paths="00.json", **NEWEST)
    assert crawls(archive) == {"old"}


def test_a_failing_input_still_fails_after_its_document_gave_way(archive):
    (archive.inputs / "old.json").write_text("{")
    archive.add("new", PAGE)
    archive.run(**NEWEST)
    assert crawls(archive) == {"new"} and archive.failing() == ["old"]
    assert counts(archive.run(**NEWEST)) == {"unchanged": 3, "rejected": 1}


def test_the_last_run_s_rows_are_enough_to_keep_the_newer_crawl(archive):
    archive.add("new", PAGE)
    archive.run(**NEWEST)
    for table in ("files", "removals"):
        shutil.rmtree(archive.reports / table)
    archive.run(**NEWEST)
    shutil.rmtree(archive.reports / "catalog")
    assert counts(archive.run(**NEWEST)) == {"unchanged": 3, "superseded": 1}
    assert crawls(archive) == {"new"}


def test_a_dry_run_only_lists(archive):
    archive.add("new", PAGE)
    assert archive.run(dry_run=True, **NEWEST).removed == {"superseded": 1}
    assert crawls(archive) == {"old"}


@pytest.mark.parametrize("is_rebuilt", [False, True])
def test_a_run_on_a_subfolder_does_not_make_an_old_crawl_new(archive, is_rebuilt):
    for month in ("nov", "dec"):
        archive.add(f"{month}/ponte", PAGE, month)
        archive.run(**NEWEST)
    archive.run(archive.inputs / "nov", **NEWEST)
    assert crawls(archive) == {"dec/ponte"}
    for _ in range(2):
        if is_rebuilt:
            shutil.rmtree(archive.reports / "catalog")
        archive.run(**NEWEST)
        assert crawls(archive) == {"dec/ponte"}


def test_a_file_under_a_second_root_is_warned_of_and_does_not_supersede_itself(archive):
    archive.add("dec/ponte", PAGE)
    archive.run(**NEWEST)
    assert "Give --input-root" in message(archive.run(archive.inputs / "dec", **NEWEST))
    assert crawls(archive) == {"dec/ponte", "ponte"}
