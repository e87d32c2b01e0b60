"""The archive against its model: random nights, and the stories that once told them apart."""

import signal

import pytest

from support.machine import play
from support.nights import Nights
from support.seeded import examples


@pytest.fixture
def nights(tmp_path, launchers):
    """Two documents, which the consumer has not yet fetched."""
    nights = Nights(tmp_path, launchers, max_prune_rate=1.0)
    nights.crawl("a", "bridge")
    nights.crawl("b", "harbour")
    nights.run(["a", "b"])
    return nights


def test_random_nights_end_as_the_model_says(launchers):
    play(launchers, archives=examples(4), steps=max(examples(12), 4))


def test_a_partial_run_prunes_nothing(nights):
    nights.delete_input("a")
    nights.run(["b"], prune=True)
    assert nights.files()["a"]


def test_a_withdrawn_document_stays_so_when_the_catalog_is_rebuilt(nights):
    nights.edit("a")
    nights.delete_input("a")
    nights.run(prune=True)
    nights.lose_catalog()
    nights.run()


def test_the_feed_has_a_document_that_a_killed_run_restored(nights):
    nights.write_file("a", None)
    nights.export()
    nights.interrupted_run("/a.md", ending=signal.SIGKILL)
    assert "a" in nights.files()
    nights.run()


def test_the_feed_takes_back_an_edit_that_was_overwritten(nights):
    nights.edit("a")
    nights.export()
    nights.run(overwrite=True)


def test_an_export_while_the_documents_are_away_loses_none(nights):
    nights.export()
    nights.crawl("a", "bridge", revision=1)
    nights.run(["a"])
    nights.move("output")
    nights.export()
    nights.run()


def test_no_document_gives_way_to_an_empty_file(nights):
    nights.crawl("c", "bridge", day=1)
    nights.write_file("a", None)
    nights.run(["c"], newest_per_url=True)
    nights.write_file("c", b"")
    nights.delete_input("c")
    nights.run(newest_per_url=True)
    assert nights.files()["a"]


def test_an_article_is_not_superseded_for_the_one_that_had_its_name(nights):
    nights.options["newest_per_url"] = True
    nights.set_rule("school", exclude=True)
    nights.crawl("a", "school")
    nights.crawl("c", "bridge", day=1)
    nights.run()
    nights.set_rule("school", exclude=False)
    nights.run()
    assert b"school" in nights.files()["a"]


def test_a_file_where_a_killed_run_was_about_to_write_is_not_the_archives(nights):
    nights.crawl("c", "school")
    nights.interrupted_run("/.journal/", ending=signal.SIGKILL)
    nights.put_own_file("c")
    nights.set_rule("school", exclude=True)
    nights.run()
    assert nights.files()["c"]
