"""The catalog is built from reports of format version 1."""

import shutil
from pathlib import Path

import pytest

from support.archive import FIRST_FORMAT, Archive, as_first_format, counts, message
from support.articles import outputs


def test_the_stored_report_gives_a_catalog(archive):
    shutil.copytree(FIRST_FORMAT, archive.reports)
    assert {"cortado", "perdido"} < set(archive.failing())
    statuses = archive.statuses()
    assert (statuses["articles/faro"], statuses["articles/cortado"]) == ("converted", "rejected")
    assert outputs(FIRST_FORMAT) == outputs(archive.reports)  # only a run upgrades it


@pytest.mark.parametrize("spellings", ["relative", "absolute", "relative absolute"])
@pytest.mark.parametrize("is_moved", [False, True])
def test_the_history_goes_on(archive, tmp_path, monkeypatch, spellings, is_moved):
    (archive.fill(10).fill(2, "deep/").inputs / "bad.json").write_text("{")
    monkeypatch.chdir(tmp_path / "data")
    for spelling in spellings.split():
        (Archive(Path()) if spelling == "relative" else archive).run()
    as_first_format(archive.reports)
    if is_moved:
        archive = Archive((tmp_path / "data").rename(tmp_path / "moved"))

    assert counts(archive.run(only_failed=True)) == {"rejected": 1}
    archive.remove("deep/00")
    summary = archive.run(prune=True)
    assert (summary.run["removed"], message(summary)) == (1, "")
    assert archive.failing() == ["bad"] and len(archive.catalog()) == 12


def test_an_input_that_the_last_whole_run_lacks_is_gone(archive):
    for name in ("bad", "deleted"):
        (archive.fill(2).inputs / f"{name}.json").write_text("{")
    archive.run()
    archive.remove("deleted", "00")
    archive.run()
    archive.run(limit=1)
    as_first_format(archive.reports)
    assert archive.failing() == ["bad"]
    assert archive.statuses() == {"00": "gone", "01": "converted", "bad": "rejected"}
    assert archive.run(prune=True, max_prune_rate=1).run["removed"] == 1


def test_an_archive_that_was_moved_between_its_runs_counts_once(archive, tmp_path):
    (archive.fill(2).inputs / "bad.json").write_text("{")
    archive.run()
    archive = Archive((tmp_path / "data").rename(tmp_path / "moved"))
    archive.run()
    as_first_format(archive.reports)
    assert archive.failing() == ["bad"] and len(archive.entries()) == 3


def test_two_archives_with_the_same_relative_folders_stay_two(tmp_path, monkeypatch):
    for name in "ab":
        Archive(tmp_path / name).fill(10, text=name)
        monkeypatch.chdir(tmp_path / name)
        Archive(Path(), reports="../reports").run()
    as_first_format(tmp_path / "reports")
    archive = Archive(tmp_path / "a", reports="../reports")
    archive.remove("00")
    assert archive.run(prune=True).run["removed"] == 1
    assert len(archive.table("catalog")) == 19 and (tmp_path / "b/markdown/00.md").exists()
