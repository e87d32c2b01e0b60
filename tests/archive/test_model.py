"""The archive against its model: random nights, and the stories that once told them apart."""

import signal

import pytest

from support.bucket import Bucket
from support.crawls import Crawl
from support.machine import play
from support.nights import FOR_PEOPLE, Nights
from support.places import InBucket
from support.seeded import examples
from support.servers import IS_QUICK


@pytest.fixture
def nights(tmp_path, launchers):
    if IS_QUICK:
        pytest.skip("a story takes several runs, and the random nights stand for them all")
    return begun(Nights(tmp_path, launchers, max_prune_rate=1.0))


def begun(nights):
    """Two documents, which the consumer has not yet fetched."""
    nights.crawl("a", "bridge")
    nights.crawl("b", "harbour")
    nights.run(["a", "b"])
    return nights


def test_random_nights_end_as_the_model_says(launchers):
    play(launchers, archives=examples(3), steps=max(examples(12), 4))


def test_a_takedown_in_a_small_run_clears_the_temporary_files_of_a_killed_one(nights):
    nights.crawl("c", "school")
    nights.run()
    nights.place.write("reports", ".c.parquet.article-md-0123456789ab.tmp", nights.files()["c"])
    nights.set_rule("school", exclude=True)
    nights.run(["b"])


def test_pruning_one_of_two_articles_at_an_address_leaves_the_versions_of_the_other(nights):
    nights.options["newest_per_url"] = True
    nights.crawl("c", "school", "error")
    nights.run()
    nights.crawl("d", "school", "paywalled")
    assert nights.interrupted_run("/d.md", ending=signal.SIGKILL)  # before it has its own id
    nights.crawl("d", "school")
    nights.run()
    nights.delete_input("c")
    nights.run(prune=True)
    assert Crawl("school", "paywalled").text in nights.versions()


def test_no_crawl_gives_way_to_a_document_that_an_excluded_one_has_replaced(nights):
    nights.options["newest_per_url"] = True
    nights.run()
    nights.write_file("b", nights.files()["a"])
    nights.set_rule("bridge", exclude=True)
    nights.crawl("b", "harbour", revision=1)
    nights.crawl("c", "harbour", "paywalled")
    nights.run()
    assert list(nights.files()) == ["c"]


def test_a_dismissed_input_saves_no_copy_of_its_earlier_document_from_pruning(nights):
    nights.copy_input("a", "c")
    nights.run()
    nights.crawl("c", "market")
    nights.dismiss("c")
    nights.delete_input("a")
    nights.run(prune=True)
    assert "a" not in nights.files()


def test_an_excluded_document_in_the_place_of_a_pruned_one_is_taken_down(nights):
    nights.write_file("b", nights.files()["a"])
    nights.set_rule("bridge", exclude=True)
    nights.crawl("c", "school")
    nights.delete_input("b")
    nights.run(prune=True)
    assert list(nights.files()) == ["c"]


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
    nights.crawl("a", "bridge", revision=1)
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
    nights.crawl("c", "bridge", revision=1, day=1)
    nights.run()
    nights.set_rule("school", exclude=False)
    nights.run()
    assert b"school" in nights.files()["a"]


def test_a_file_where_a_killed_run_was_about_to_write_is_not_the_archives(nights):
    nights.crawl("c", "school")
    nights.interrupted_run(".pending", ending=signal.SIGKILL)
    nights.put_own_file("c")
    nights.set_rule("school", exclude=True)
    nights.run()
    assert nights.files()["c"]


def test_an_edit_that_is_undone_before_the_next_run_leaves_the_feed(nights):
    file = nights.files()["a"]
    nights.edit("a")
    nights.export()
    nights.write_file("a", file)
    nights.run()
    assert "Edit" not in str(nights.consumer.texts())


def test_a_takedown_spares_the_versions_of_the_article_that_had_its_name(nights):
    nights.crawl("a", "bridge", revision=1)
    nights.run()
    nights.crawl("a", "school")
    nights.set_rule("school", exclude=True)
    nights.run()
    assert nights.versions() == {Crawl("bridge").text}


def test_a_crawl_that_loses_to_an_edit_of_the_same_version_is_kept(nights):
    nights.edit("a")
    nights.crawl("c", "bridge", day=-1)
    nights.run(newest_per_url=True)
    assert nights.versions() == {Crawl("bridge").text}


def test_an_overwritten_file_outlives_the_article_that_took_its_name(nights):
    nights.put_own_file("c")
    nights.crawl("c", "school")
    nights.run(overwrite=True)
    nights.set_rule("school", exclude=True)
    nights.run()
    assert len(nights.versions()) == 1


def test_a_takedown_finds_an_unknown_document_that_was_overwritten(nights):
    nights.write_file("c", nights.files()["a"])
    nights.crawl("c", "school")
    nights.run(overwrite=True)
    nights.set_rule("bridge", exclude=True)
    nights.run()
    assert not nights.versions()


def test_a_superseded_document_that_comes_back_alone_is_kept(nights):
    backup = nights.back_up()
    nights.crawl("c", "bridge", day=1)
    nights.run(newest_per_url=True)
    nights.restore_output(backup)
    nights.crawl("c", "bridge", revision=1, day=1)
    nights.run(newest_per_url=True)
    assert nights.versions() == {Crawl("bridge").text}


@pytest.mark.parametrize("kind", ["whole", "broken"])
def test_a_takedown_holds_where_another_article_has_taken_the_name(nights, kind):
    backup = nights.back_up()
    nights.crawl("a", "school")
    nights.run(overwrite=True)
    nights.set_rule("bridge", exclude=True)
    nights.run()
    nights.restore_output(backup)
    nights.crawl("a", "school", kind)
    nights.run()
    assert b"bridge" not in nights.files().get("a", b"")


def test_a_retitled_document_outlives_the_copy_that_gave_it(nights):
    nights.options["newest_per_url"] = True
    nights.copy_input("a", "c")
    nights.run()
    nights.set_rule("bridge", retitle=True)
    nights.run()
    nights.delete_input("a")
    nights.run(prune=True)
    assert list(nights.files().keys() - {"b"}) == ["a"]


def test_a_takedown_finds_an_amp_document_that_restored_reports_lack(nights):
    backup = nights.back_up()
    nights.crawl("c", "school", "amp")
    nights.run()
    nights.restore_reports(backup)
    nights.set_rule("school", exclude=True)
    nights.run()
    assert "c" not in nights.files()


def test_an_edit_reaches_the_feed_when_most_inputs_changed_as_they_moved(nights):
    nights.export()
    nights.delete_input("a")
    nights.edit("a")
    nights.move("inputs")
    nights.run()
    assert "Edit" in str(nights.consumer.texts())


def test_the_feed_deletes_a_superseded_document_that_has_since_lost_again(nights):
    nights.options["newest_per_url"] = True
    nights.export()
    nights.crawl("c", "bridge", revision=1, day=1)
    nights.run(["c"])
    nights.run(force=True)
    assert {name for name, *_ in nights.consumer.texts()} == {"b", "c"}


def test_a_version_comes_back_with_our_line_ends(nights):
    file = nights.files()["a"]
    nights.use_crlf("a")
    nights.crawl("a", "bridge", revision=1)
    nights.run()
    nights.dismiss("a")
    nights.run()
    assert nights.files()["a"] == file


def test_a_version_comes_back_under_the_name_of_the_input_that_takes_it(nights):
    nights.options["newest_per_url"] = True
    nights.copy_input("a", "c")
    nights.run()
    nights.crawl("d", "bridge", revision=1, day=1)
    nights.run()
    nights.crawl("a", "school")
    nights.run()
    nights.dismiss("d")
    nights.run()
    assert b"bridge" in nights.files()["c"]


# Stories that are played on disk and in a bucket


def correct_prune_and_take_down(nights):
    nights.crawl("a", "bridge", revision=1)
    nights.set_rule("harbour", exclude=True)
    nights.delete_input("c")


def restored_output(nights):
    nights.crawl("c", "school")
    nights.run()
    backup = nights.back_up()
    correct_prune_and_take_down(nights)
    nights.run(prune=True)
    files = nights.files()
    nights.restore_output(backup)
    nights.use_crlf("a", "b", "c")
    nights.run()
    assert nights.files() == files


def restored_reports(nights):
    backup = nights.back_up()
    nights.crawl("c", "school")
    nights.crawl("d", "market")
    nights.run()
    nights.edit("a")
    nights.edit("c")
    nights.set_rule("market", exclude=True)
    nights.restore_reports(backup)
    nights.run()
    assert nights.files().keys() == set("abc")
    assert b"Edit" in nights.files()["a"]
    assert ["Edit" in text.body for text in nights.versions()] == [True]


def a_copy_and_then_the_original(nights):
    nights.switch_to_copy()
    nights.crawl("a", "bridge", revision=1)
    nights.set_rule("harbour", exclude=True)
    nights.run()
    files = nights.files()
    nights.switch_to_copy()
    nights.run()
    assert nights.files() == files


def lost_records(nights):
    nights.edit("a")
    nights.delete_reports(*FOR_PEOPLE)
    nights.damage("log", seed=1)
    nights.run()
    nights.delete_marker()
    nights.lose_catalog()
    assert nights.run()["unchanged"] == 2


def a_kill_among_writes_and_one_among_deletions(nights):
    nights.crawl("c", "school")
    assert nights.interrupted_run("/c.md", ending=signal.SIGKILL)
    correct_prune_and_take_down(nights)
    assert nights.interrupted_run("/versions/", ending=signal.SIGKILL, prune=True)
    nights.run(prune=True)
    assert list(nights.files()) == ["a"]


STORIES = [
    restored_output,
    restored_reports,
    a_copy_and_then_the_original,
    lost_records,
    a_kill_among_writes_and_one_among_deletions,
]


@pytest.mark.parametrize("story", STORIES)
def test_on_disk(nights, story):
    story(nights)


@pytest.mark.parametrize("story", STORIES)
def test_in_a_bucket(settings, tmp_path, launchers, monkeypatch, story):
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    place = InBucket(Bucket(settings, f"model-{STORIES.index(story)}"))
    story(begun(Nights(tmp_path, launchers, place, max_prune_rate=1.0)))
