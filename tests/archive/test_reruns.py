"""What a later run opens, writes and recognises."""

import os
import shutil
from datetime import datetime, timedelta
from pathlib import Path

import duckdb
import pandas
import polars
import pytest

from article_md.archive.marker import MARKER
from support.archive import SITE, Archive, counts, message
from support.articles import article, comparable, outputs, save
from support.cli import article_md, run_here
from support.servers import clean_env

LOG_OPENS = """
import os, sys
def note(event, arguments):
    if event == "open" and str(arguments[0]).endswith((".json", ".md")):
        with open(os.environ["OPENS"], "a") as log:
            print(arguments[0], file=log)
sys.addaudithook(note)
"""


def rows_of(archive, summary):
    rows = (row for row in archive.table("files") if row["run_id"] == summary.run["run_id"])
    return sorted(rows, key=lambda row: row["manifest_line"])


def test_only_what_changed_is_opened(archive, tmp_path):
    archive.fill(6).add("recrawl", "00")
    save(archive.inputs / "no-body.json", article(""))
    archive.run(newest_per_url=True)
    (archive.inputs / "01.json").write_text("{")
    archive.run(newest_per_url=True)
    (archive.inputs / "02.json").touch()

    (tmp_path / "sitecustomize.py").write_text(LOG_OPENS)
    log, data = tmp_path / "opens", archive.inputs.parent
    path = os.pathsep.join(filter(None, [str(tmp_path), clean_env().get("PYTHONPATH")]))
    for expected in ({"in/02.json", "markdown/02.md"}, set()):
        log.write_text("")
        run_here(data, "--newest-per-url", "--prune", env=clean_env(PYTHONPATH=path, OPENS=log))
        opened = (line for line in log.read_text().splitlines() if line.startswith(str(data)))
        assert {os.path.relpath(line, data) for line in opened} - {f"markdown/{MARKER}"} == expected


@pytest.mark.parametrize("had_document", [True, False])
def test_a_repeated_rejection_has_the_row_of_a_fresh_one(archive, had_document):
    if had_document:
        archive.fill(4).run()
    for number, data in enumerate([{}, article(title=""), article(""), article()]):
        address = {"crawled_url": f"{SITE}/0{number}"}  # a repeat has the last good document's
        path = save(archive.inputs / f"0{number}.json", data | address)
    path.write_bytes(path.read_bytes()[:-5])
    first, second = (comparable(rows_of(archive, archive.run())) for _ in range(2))
    assert len(first) == 4
    for fresh, repeated in zip(first, second, strict=True):
        assert (repeated.pop("change"), repeated.pop("previous_status")) == ("same", "rejected")
        # Beside a document, the catalog has no room for a rejected input's own metadata.
        names = ["status", "stage", "error_message", "input_sha256"] if had_document else repeated
        assert [repeated[name] for name in names] == [fresh[name] for name in names]
        assert repeated["output_sha256"] is repeated["word_count"] is None


def test_changed_rows_alone_leave_the_counts_whole_and_rebuild_the_catalog(archive):
    flags = {"report_rows": "changed", "newest_per_url": True}
    archive.fill(5).add("recrawl", "00")
    (archive.inputs / "bad.json").write_text("{")
    assert len(rows_of(archive, archive.run(**flags))) == 7
    archive.add("01", None, "Corrigida")
    for name in ("00", "02", "bad"):
        (archive.inputs / f"{name}.json").touch()
    summary = archive.run(**flags)
    assert counts(summary) == {"converted": 1, "unchanged": 4, "rejected": 1, "superseded": 1}
    assert [row["status"] for row in rows_of(archive, summary)] == ["converted"]
    shown = article_md("report", archive.reports, cwd=archive.inputs).stdout
    assert "7 files" in shown and "invalid_json" in shown

    before = archive.statuses()
    shutil.rmtree(archive.reports / "catalog")
    assert archive.failing() == ["bad"] and archive.statuses() == before


@pytest.mark.parametrize("carry", [shutil.move, shutil.copytree])
@pytest.mark.parametrize("parts", ["inputs", "output", "reports", "inputs output reports"])
def test_a_move_or_copy_converts_nothing_and_counts_nothing_twice(archive, tmp_path, carry, parts):
    (archive.fill(10).inputs / "bad.json").write_text("{")
    first = archive.run()
    for part in parts.split():
        setattr(archive, part, carry(getattr(archive, part), tmp_path / f"new-{part}"))
    archive.remove("00")
    summary = archive.run(prune=True)
    assert counts(summary) == {"unchanged": 9, "rejected": 1} and not message(summary)
    entries = archive.table("catalog")
    assert (summary.run["removed"], summary.run["failing"], len(entries)) == (1, 1, 10)
    assert {row["first_seen_at"] for row in entries} == {first.run["started_at"]}
    if carry is shutil.copytree and "output" in parts:
        assert (tmp_path / "data/markdown/00.md").exists()


def test_of_a_folder_and_its_copy_the_one_that_ran_last_is_the_archive(archive, tmp_path):
    def exported():
        return {r["id"]: Path(r["output_path"]).parent for r in archive.export_of_the_only_one()}

    archive.fill(4).run(tidy=True)
    ids = exported().keys()
    copy = Archive(tmp_path / "data", output="copy")
    shutil.copytree(archive.output, copy.output)
    assert "--tidy" in message(copy.run()) and exported() == dict.fromkeys(ids, archive.output)
    assert counts(copy.run(tidy=True)) == {"unchanged": 4}
    assert exported() == dict.fromkeys(ids, copy.output)
    archive.remove("00")
    archive.add("01", None, "Corrigida")
    copy.run(tidy=True, prune=True, max_prune_rate=1)
    assert not archive.run(tidy=True).warnings and outputs(archive.output) == outputs(copy.output)


def test_a_move_of_everything_is_found_however_many_inputs_changed(archive, tmp_path):
    archive.fill(6).run()
    archive = Archive((tmp_path / "data").rename(tmp_path / "moved"))
    archive.fill(2, text="Outra versão").remove("02", "03", "04")
    summary = archive.run(prune=True, max_prune_rate=1)
    assert counts(summary) == {"converted": 2, "unchanged": 1} and not message(summary)
    assert archive.documents() == set(archive.catalog()) == {"00", "01", "05"}


@pytest.mark.parametrize("dry_run", [True, False])
@pytest.mark.parametrize("root", ["..", "deep"])
def test_a_root_that_makes_second_copies_is_named(archive, root, dry_run):
    archive.fill(3, "deep/").run()
    flags = {"input_root": str(archive.inputs / root), "dry_run": dry_run, "prune": True}
    said = message(archive.run(archive.inputs / "deep", **flags))
    assert f"is not this archive's, {archive.inputs}, so 3 of the inputs" in said
    assert not message(archive.run(prune=True))


def test_another_crawl_earns_no_warning(archive, tmp_path):
    archive.fill(3).run()
    assert not message(Archive(tmp_path / "data", "other").fill(3, "other-").run())


def test_old_rows_can_be_deleted(archive):
    archive.fill(10).run()
    shutil.rmtree(archive.reports / "files")
    assert counts(archive.run()) == {"unchanged": 10}


@pytest.mark.parametrize("keeps_catalog", [True, False])
def test_a_clock_a_year_ahead_misleads_nobody(archive, monkeypatch, keeps_catalog):
    class Ahead(datetime):
        @classmethod
        def now(cls, zone):
            return datetime.now(zone) + timedelta(days=365)

    (archive.fill(3).inputs / "00.json").write_text("{")
    with monkeypatch.context() as patch:
        patch.setattr("article_md.run.report.datetime", Ahead)
        ahead = archive.run()
    archive.add("00")
    (archive.inputs / "01.json").write_text("{")
    latest = archive.run()
    assert ahead.run["run_id"] > latest.run["run_id"]
    if not keeps_catalog:
        shutil.rmtree(archive.reports / "catalog")
    assert archive.history().find(None)["run_id"] == latest.run["run_id"]
    assert archive.failing() == ["01"]
    [row] = rows_of(archive, archive.run(only_failed=True))
    assert row["input_path"].endswith("01.json")


def test_other_programs_read_the_catalog_with_one_call(archive):
    archive.fill(20).run()
    folder = archive.reports / "catalog"
    tables = (
        duckdb.sql(f"FROM '{folder}/*.parquet'").pl(),
        pandas.read_parquet(folder),
        polars.read_parquet(folder),
    )
    for table in tables:
        assert sorted(table["input_name"]) == [f"{number:02d}.json" for number in range(20)]
