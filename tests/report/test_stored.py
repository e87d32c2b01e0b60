"""Stored samples keep their columns, and a report of version 1 opens in every later version."""

from pathlib import Path

import pyarrow.parquet as pq
import pytest

from article_md.archive.schema import SCHEMAS
from support.articles import last_run, save_many
from support.cli import article_md, run_here


@pytest.mark.parametrize(
    "sample", sorted(Path(__file__).parent.glob("*-v*")), ids=lambda path: path.name
)
def test_no_stored_column_has_gone_or_changed_type(sample):
    [runs] = sample.rglob("runs")
    version = pq.read_schema(next(runs.glob("*/*"))).metadata[b"schema_version"]
    assert sample.name.endswith(f"-v{version.decode()}")
    for path in runs.parent.rglob("*.parquet"):
        stored, table = pq.read_schema(path), path.relative_to(runs.parent).parts[0]
        table = {"withdrawals": "removals"}.get(table, table)
        assert [SCHEMAS[table].field(field.name).type for field in stored] == stored.types


def test_it_opens_beside_reports_with_more_and_fewer_columns(kept, tmp_path):
    save_many(tmp_path / "in", 2)
    run_here(tmp_path)
    run, _ = last_run(kept)
    for part in kept.glob(f"*/*/{run['run_id']}*"):
        table = pq.ParquetFile(part).read()
        unused = "host" if "host" in table.column_names else "deployment_name"
        pq.write_table(table.append_column("newer", table["run_id"]).drop_columns(unused), part)

    old = article_md("report", "--run", "20260902", "--html", "a", "--csv", "b", cwd=tmp_path)
    assert "CompletedWithFailures: 12 files" in old.stdout
    assert "Ponte Velha reabre após nove meses" in (tmp_path / "b").read_text("utf-8")
    new = article_md("report", "--output-dir", "markdown", "--html", "a", cwd=tmp_path)
    assert "Completed: 2 files" in new.stdout
    article_md("report", "--output-dir", "/srv/news/markdown", "--html", "a", cwd=tmp_path)
    assert "Failing now: 3 files" in (tmp_path / "a").read_text("utf-8")
    assert "unchanged         2" in run_here(tmp_path).stdout
