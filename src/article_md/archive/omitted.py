"""The failures that a run with `--report-rows changed` counted, but did not store again."""

import pyarrow as pa
import pyarrow.compute as pc

from article_md.archive.catalog import Catalog
from article_md.archive.history import History, failing_in
from article_md.archive.input_state import IS_FAILING, as_repeated
from article_md.archive.rows import RunRow
from article_md.archive.schema import SCHEMAS, conformed
from article_md.archive.summary import stored_only_changes


def omitted_failures(history: History, catalog: Catalog, run: RunRow) -> pa.Table:
    """The old failures that `--report-rows changed` left out, if the catalog still has them."""
    nothing = SCHEMAS["files"].empty_table()
    if run["run_id"] != next(reversed(catalog.head.runs), None) or not stored_only_changes(run):
        return nothing
    parts = history.rows(run, columns=["input_path", "status"])
    stored = [path for part in parts for path in part.filter(IS_FAILING)["input_path"].to_pylist()]
    is_omitted = IS_FAILING & ~pc.field("input_path").isin(pa.array(stored, pa.string()))
    inputs = catalog.inputs.where(is_omitted, SCHEMAS["catalog"].names)
    if not len(inputs) or len(stored) + len(inputs) != failing_in(run):
        return nothing
    own = {"run_id": run["run_id"], "dry_run": False, "change": "same"}
    return conformed(as_repeated(inputs) | own, SCHEMAS["files"], len(inputs))
