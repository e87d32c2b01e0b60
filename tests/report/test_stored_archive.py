"""A whole archive, as each release left it, goes on in every later one.

Each sample is two runs with the flags below. Before the second, comet.json was deleted, faro.json
was crawled again and safra.json was cut short. Afterwards ponte.md was edited. Format 2 took the
stories at `#/news/1` and `#/news/2` for one page.
"""

import json
import shutil
from pathlib import Path

import pandas
import polars
import pyarrow.parquet as pq
import pytest

from article_md.archive.rows import SCHEMA_VERSION
from article_md.archive.schema import SCHEMAS
from support.archive import Archive, digest, message
from support.articles import save_many
from support.cli import run_here

SAMPLES = sorted(Path(__file__).parent.glob("archive-v*"))
FLAGS = {"tidy": True, "prune": True, "max_prune_rate": 1, "newest_per_url": True}


@pytest.fixture(params=SAMPLES, ids=lambda sample: sample.name)
def archive(request, tmp_path):
    folder = shutil.copytree(request.param, tmp_path / "news")
    return Archive(folder, "articles", "documents", "records")


def stored_values(reports):
    paths = reports.glob("*/run_date=*/*.parquet")
    return {path: pq.ParquetFile(path).read().to_pylist() for path in paths}


def assert_kept(before):
    for path, rows in before.items():
        table = pq.ParquetFile(path).read()
        assert table.schema.names == SCHEMAS[path.parts[-3]].names
        assert all(
            old.items() <= new.items() for old, new in zip(rows, table.to_pylist(), strict=True)
        )


@pytest.mark.parametrize("lost", [None, "catalog", "files"])
def test_it_goes_on_with_no_false_alarm(archive, lost):
    if lost:
        shutil.rmtree(archive.reports / lost)
    before, (records, cursor) = stored_values(archive.reports), archive.feed()
    assert {"ponte", "faro-again", "safra", "sequia"} < set(records)
    assert "--tidy" in message(archive.run(prune=True))

    archive.inputs.with_name("safra.json.whole").rename(archive.inputs / "safra.json")
    summary = archive.run(**FLAGS)
    assert (summary.run["state"], message(summary)) == ("Completed", "")
    assert summary.warnings["edited_output"] == 1 and archive.text("ponte").endswith("à mão.\n")
    assert archive.documents() == {"ponte", "faro-again", "safra", "sequia", "route-1", "route-2"}
    assert "ponte" in archive.feed(cursor)[0]
    assert all(archive.feed()[0][name]["id"] == record["id"] for name, record in records.items())
    assert_kept(before)


def test_a_document_that_only_the_journal_of_format_2_names_is_ours(tmp_path):
    folder = shutil.copytree(SAMPLES[0], tmp_path / "news")
    archive = Archive(folder, "articles", "documents", "records")
    (document := archive.output / "sequia.md").write_text("As a killed run left it.\n")
    known = archive.catalog()["sequia"]
    note = [known["input_path"], known["output_path"], digest(document), 25]
    archive_id = known["archive_id"]
    (archive.reports / f".journal-{archive_id}").write_text(f'\n{json.dumps(note)}\n["cut')
    assert archive.rows(archive.run(**FLAGS))["sequia"]["status"] == "converted"
    assert "killed" not in archive.text("sequia") and not list(archive.reports.glob(".journal*"))


def test_pandas_and_polars_read_a_folder_that_began_in_format_1(kept):
    before = stored_values(kept)
    save_many(kept.parent / "in", 2)
    run_here(kept.parent)
    assert_kept(before)
    for read in (pandas.read_parquet, polars.read_parquet):
        assert [len(read(kept / table)) for table in ("files", "catalog")] == [70, 29]
        assert list(read(kept / "runs")["schema_version"]) == [1] * 6 + [SCHEMA_VERSION]
        assert "article_id" in read(kept / "files").columns
