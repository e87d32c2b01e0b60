"""The failures that a run with `--report-rows changed` counted, but did not store again."""

import pyarrow as pa
import pyarrow.compute as pc

from article_md.archive.catalog import Catalog
from article_md.archive.changes import without_kept_document
from article_md.archive.history import History
from article_md.archive.rows import FAILING, RunRow
from article_md.archive.schema import SCHEMAS, columns_of, conformed
from article_md.archive.summary import stored_only_changes


def omitted_failures(history: History, catalogs: list[Catalog], run: RunRow) -> pa.Table:
    """Report rows made from the catalog. Empty if it has moved on, or has other failures."""
    nothing = SCHEMAS["files"].empty_table()
    place = run["archive_id"], run["sequence"]
    catalog = next((c for c in catalogs if (c.archive_id, c.head.sequence) == place), None)
    if catalog is None or not len(catalog) or not stored_only_changes(run):
        return nothing
    is_failing = pc.field("status").isin(FAILING)
    parts = history.rows(run, columns=["input_path", "status"])
    stored = [path for part in parts for path in part.filter(is_failing)["input_path"].to_pylist()]
    is_omitted = is_failing & ~pc.field("input_path").isin(pa.array(stored, pa.string()))
    rows = pa.concat_tables(part.filter(is_omitted) for part in catalog.shards())
    if len(stored) + len(rows) != run["rejected"] + run["failed"]:
        return nothing
    columns = columns_of(without_kept_document(rows)) | {"run_id": run["run_id"], "dry_run": False}
    return conformed(columns, SCHEMAS["files"], len(rows))
