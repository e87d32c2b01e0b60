"""Deleting never costs a wanted document."""

import errno
import os
import shutil
from contextlib import suppress

import pytest

from support.archive import SITE, Archive, Killed, counts, digest, killed_after, message
from support.articles import outputs
from support.cli import run_here
from support.small_disk import small_disk

ANY_RATE = {"prune": True, "max_prune_rate": 1}


@pytest.fixture
def archive(archive):
    archive.fill(10).fill(10, "old/").run()
    return archive


def test_a_gone_input_loses_its_document_only_on_request_and_on_record(archive):
    before, document = archive.documents(), archive.output / "old/03.md"
    written = digest(document)
    archive.remove("old/03")
    archive.run()
    assert archive.documents() == before and archive.statuses()["old/03"] == "gone"

    run = archive.run(prune=True).run
    assert (run["state"], run["removed"], run["unchanged"]) == ("Completed", 1, 19)
    assert archive.documents() == set(archive.catalog()) == before - {"old/03"}
    expected = {
        "run_id": run["run_id"],
        "input_name": "old/03.json",
        "output_path": str(document),
        "output_sha256": written,
        "reason": "input_gone",
        "dry_run": False,
    }
    [removal] = archive.table("removals")
    assert {name: removal[name] for name in expected} == expected
    assert archive.run(prune=True).run["removed"] == 0


def test_a_dry_run_only_lists(archive):
    before = outputs(archive.output), outputs(archive.reports / "catalog")
    archive.remove("03")
    assert "1 would be deleted" in archive.run(prune=True, dry_run=True).headline()
    assert (outputs(archive.output), outputs(archive.reports / "catalog")) == before
    assert [row["dry_run"] for row in archive.table("removals")] == [True]
    shutil.rmtree(archive.reports / "catalog")
    assert "1 deleted" in archive.run(prune=True).headline()


@pytest.mark.parametrize(("gone", "state", "left"), [(2, "Completed", 18), (3, "Failed", 20)])
def test_past_the_rate_nothing_goes(archive, gone, state, left):
    archive.remove(*(f"{number:02d}" for number in range(gone)))
    summary = archive.run(prune=True)
    assert (summary.run["state"], len(archive.documents())) == (state, left)
    assert ("--max-prune-rate" in message(summary)) == (state == "Failed")
    assert archive.run(prune=True).run["state"] == state
    archive.run(prune=True, max_prune_rate=0.15)
    assert len(archive.documents()) == 20 - gone


@pytest.mark.parametrize("is_emptied", [True, False])
def test_an_empty_or_missing_root_costs_nothing_then_or_later(archive, tmp_path, is_emptied):
    archive.inputs.rename(tmp_path / "away")
    if is_emptied:
        archive.inputs.mkdir()
    assert archive.run(prune=True).run["state"] == "Failed"
    (tmp_path / "away").rename(archive.inputs)
    assert counts(archive.run(prune=True)) == {"unchanged": 20}


def test_a_larger_crawl_in_the_same_folders_does_not_hide_an_emptied_root(archive, tmp_path):
    small = Archive(tmp_path / "data", inputs="small").fill(2, "s")
    small.run()
    small.remove("s00", "s01")
    assert small.run(prune=True).run["state"] == "Failed"
    assert len(archive.documents()) == 22


def test_a_link_that_leads_nowhere_proves_nothing(archive, tmp_path):
    for name in ("old", "00.json"):
        shutil.move(archive.inputs / name, tmp_path / name)
        (archive.inputs / name).symlink_to(tmp_path / "unplugged" / name)
    archive.run(**ANY_RATE)
    assert len(archive.documents()) == 20


def test_a_disk_that_is_not_mounted_proves_nothing(archive):
    """The disk exists for the first run alone."""
    mount = small_disk(archive.inputs / "disk", "size=1m", archive.inputs / "00.json")
    run_here(archive.inputs.parent, prepare=mount)
    assert "disk/00" in archive.documents() and not os.listdir(archive.inputs / "disk")
    archive.remove("01")
    assert archive.run(**ANY_RATE).run["removed"] == 1
    assert "disk/00" in archive.documents()


@pytest.mark.parametrize("calls", [["scandir"], ["scandir", "stat", "lstat"]])
def test_an_unreadable_subfolder_proves_nothing(archive, monkeypatch, calls):
    def refusing(function):  # root may read any folder
        def call(path, **keywords):
            if f"{archive.inputs}/old/" in str(path):
                raise OSError(errno.EACCES, os.strerror(errno.EACCES))
            return function(path, **keywords)

        return call

    for name in calls:
        monkeypatch.setattr(os, name, refusing(getattr(os, name)))
    assert "could not be read" in message(archive.run(**ANY_RATE))
    assert len(archive.documents()) == 20 and "gone" not in archive.statuses().values()


def test_an_input_that_is_only_left_out_keeps_its_document(archive):
    (listed := archive.inputs / "list.txt").write_text("00.json\n01.json")
    archive.remove("01", "02")
    archive.run(listed, **ANY_RATE)
    assert sorted(row["input_name"] for row in archive.table("removals")) == ["01.json", "02.json"]
    assert len(archive.documents()) == 18 and archive.failing() == ["01"]


@pytest.mark.parametrize("part", [{"limit": 5}, {"only_failed": True}, {"paths": "03.json"}])
def test_a_partial_run_prunes_nothing(archive, part):
    archive.remove("01")
    assert archive.run(**part, **ANY_RATE).run["removed"] == 0
    assert "gone" not in archive.statuses().values()


def test_a_dry_run_past_the_rate_still_lists(archive):
    archive.remove("00", "01", "02")
    summary = archive.run(prune=True, dry_run=True)
    assert summary.removed == {"input_gone": 3} and "--max-prune-rate" in message(summary)
    assert "no run will" not in message(summary)
    assert not summary.run["alert"] and len(archive.documents()) == 20


def test_each_nights_manifest_may_lie_in_a_folder_of_its_own(tmp_path):
    archive = Archive(tmp_path / "nightly").fill(3)
    for night, names in (("monday", "00 01 02"), ("tuesday", "00")):
        (manifest := tmp_path / night / "list.txt").parent.mkdir()
        manifest.write_text("".join(f"{archive.inputs}/{name}.json\n" for name in names.split()))
        summary = archive.run(manifest, **ANY_RATE)
        (archive.inputs / "02.json").unlink(missing_ok=True)
    assert summary.removed == {"input_gone": 1} and len(archive.documents()) == 2


@pytest.mark.parametrize("is_rebuilt", [False, True])
def test_an_empty_folder_that_did_not_hold_the_inputs_proves_nothing(archive, tmp_path, is_rebuilt):
    (archive.inputs / "old").rename(tmp_path / "unplugged")
    (archive.inputs / "old").mkdir()
    if is_rebuilt:
        shutil.rmtree(archive.reports / "catalog")
    summary = archive.run(**ANY_RATE)
    assert len(archive.documents()) == 20 and "10 of the inputs are out of reach" in message(
        summary
    )
    (archive.inputs / "old").rmdir()
    (tmp_path / "unplugged").rename(archive.inputs / "old")
    archive.remove(*(f"old/{number:02d}" for number in range(10)))
    assert archive.run(**ANY_RATE).run["removed"] == 10


def test_a_folder_of_recrawls_is_no_move_of_the_inputs_that_it_lacks(archive, tmp_path):
    tuesday = Archive(tmp_path / "data", "tuesday").fill(9, text="Outra").fill(10, "old/", "Outra")
    assert tuesday.run(prune=True).run["removed"] == 0


def test_documents_that_a_restored_catalog_lacks_are_named(archive, tmp_path):
    backup = shutil.copytree(archive.reports, tmp_path / "backup")
    archive.add("later")
    archive.run()
    shutil.rmtree(archive.reports)
    backup.rename(archive.reports)
    archive.remove("later")
    assert str(archive.output / "later.md") in message(archive.run(prune=True))


def test_what_somebody_edited_linked_or_added_stays(archive, tmp_path):
    edited, linked = archive.output / "00.md", archive.output / "01.md"
    before = edited.stat()
    edited.write_text(edited.read_text().replace("Ponte", "Fonte"))
    os.utime(edited, ns=(before.st_atime_ns, before.st_mtime_ns))
    linked.symlink_to(linked.rename(tmp_path / "01.md"))
    (archive.output / "old/notes.md").write_text("Mine.")
    archive.remove("00", "01")
    shutil.rmtree(archive.inputs / "old")
    summary = archive.run(**ANY_RATE)
    assert "2 of the documents to delete were kept" in message(summary)
    assert archive.documents() == {"old/notes", *(f"{number:02d}" for number in range(10))}
    assert summary.run["removed"] == 10


def test_another_crawl_in_the_output_folder_keeps_its_documents(archive, tmp_path):
    other = Archive(tmp_path / "data", "other").fill(3, "other-", "Outra fonte")
    assert other.run(**ANY_RATE).run["removed"] == 0
    archive.remove("09")
    assert archive.run(**ANY_RATE).run["removed"] == 1
    assert "Outra fonte" in archive.text("other-00")
    assert counts(other.run(**ANY_RATE)) == {"unchanged": 3}


@pytest.mark.parametrize("inputs", ["in", "other"])
def test_another_archive_in_the_report_folder_keeps_its_documents(archive, tmp_path, inputs):
    other = Archive(tmp_path / "data", inputs, "other-markdown").fill(10)
    other.run()
    before = outputs(archive.output)
    other.remove("00")
    assert other.run(prune=True).run["removed"] == 1
    assert outputs(archive.output) == before and "00" not in other.documents()


@pytest.mark.parametrize("flags", [{"prune": True}, {"newest_per_url": True}])
def test_a_renamed_input_that_keeps_its_document_s_name_keeps_the_document(archive, flags):
    before = outputs(archive.output)
    (archive.inputs / "00.json").rename(archive.inputs / "00.JSON")
    assert archive.run(**flags).run["removed"] == 0
    assert outputs(archive.output) == before
    assert counts(archive.run(**flags)) == {"unchanged": 20}


def test_a_renamed_input_has_one_document(archive):
    (archive.inputs / "00.json").rename(archive.inputs / "new.json")
    archive.run(prune=True, newest_per_url=True)
    assert archive.documents() & {"00", "new"} == {"00"}  # the one that readers have
    archive.remove("new")
    archive.run(prune=True, newest_per_url=True)
    assert not archive.documents() & {"00", "new"}


@pytest.mark.parametrize("steps", range(0, 12, 2))
def test_after_a_kill_the_next_run_finishes_and_every_removal_is_recorded_once(archive, steps):
    wanted = archive.documents() - {"00", "01", "02"}
    archive.remove("00", "01")
    archive.add("new", "02", "Segunda versão")
    with suppress(Killed), killed_after(steps):
        archive.run(prune=True, newest_per_url=True)
    assert wanted <= archive.documents() and archive.documents() & {"02", "new"}
    assert archive.run(prune=True, newest_per_url=True).run["state"] == "Completed"
    assert archive.documents() == wanted | {"new"}
    removed = sorted(row["input_name"] for row in archive.table("removals"))
    assert removed == ["00.json", "01.json", "02.json"]


def test_a_vanished_input_leaves_failing_now(archive):
    for name in ("00", "never-good"):
        (archive.inputs / f"{name}.json").write_text("{")
    archive.run()
    assert archive.failing() == ["00", "never-good"]
    archive.remove("00", "never-good")
    archive.run()
    assert archive.failing() == [] and "00" in archive.documents()


def test_names_that_are_not_utf_8(tmp_path):
    odd = os.fsdecode(b"a\xe7\xe3o")
    archive = Archive(tmp_path / odd).fill(3, f"{odd}/{odd}")
    archive.run()
    assert counts(archive.run()) == {"unchanged": 3}
    archive = Archive((tmp_path / odd).rename(tmp_path / f"{odd}2"))
    archive.remove(f"{odd}/{odd}00")
    archive.add(f"{odd}/new", f"{SITE}/1")
    archive.add("new", f"{SITE}/1")
    summary = archive.run(newest_per_url=True, **ANY_RATE)
    assert counts(summary) == {"unchanged": 2, "converted": 1, "superseded": 1}
    assert archive.documents() == {"new", f"{odd}/{odd}01", f"{odd}/{odd}02"}
    assert summary.removed == {"input_gone": 1}


@pytest.mark.parametrize("between", [None, {}, {"limit": 1}])
def test_what_a_killed_run_wrote_and_never_reported_is_pruned_too(archive, between):
    archive.fill(30).run()
    for name in ("00", "new", "edited"):
        archive.add(name, None, "Segunda versão")
    with pytest.raises(Killed), killed_after(2):  # it saves its own row twice before any work
        archive.run()
    assert {"new", "edited"} <= archive.documents() and "new" not in archive.catalog()
    (archive.output / "edited.md").write_text("Somebody's own words.")
    archive.remove("00", "new", "edited")
    if between is not None:
        archive.run(**between)
    assert archive.run(prune=True).run["removed"] == 2
    assert archive.documents() & {"00", "new", "edited"} == {"edited"}
    assert not list(archive.reports.rglob("*.pending"))
