"""Before format 4 the reports were the log: replaying the runs that a stored catalog lacks."""

import pyarrow as pa
import pyarrow.compute as pc

from article_md.archive import input_state
from article_md.archive.catalog import Catalog
from article_md.archive.history import History
from article_md.archive.places import move_inputs
from article_md.archive.rows import GONE, Row, RunRow
from article_md.archive.schema import has_warning, rows_of, with_column
from article_md.inputs.naming import input_namer
from article_md.model.addresses import address_id
from article_md.model.codes import DOUBTS

# In a smaller part, finding the rows that say nothing new would cost more than applying them.
_WORTH_COMPARING = 500
_HAS_OUTCOME = ~pc.field("status").isin(["duplicate", "cancelled"])


def replay(catalog: Catalog, history: History, run: RunRow) -> None:
    for folder in ("recovered", "files"):
        for part in history.rows(run, "files", folder=folder):
            rows = rows_of(_news_in(catalog, _completed(part.filter(_HAS_OUTCOME), run)))
            inputs = catalog.inputs.get(row["input_name"] for row in rows)
            for row in rows:
                name = row["input_name"]
                inputs[name] = input_state.after_row(inputs.get(name), row, run)
            catalog.apply(catalog.inputs, list(inputs.values()))
    if run["moved_from"]:
        move_inputs(catalog, run["moved_from"], run["input_root"])
    for folder in ("withdrawals", "removals"):
        for part in history.rows(run, "removals", folder=folder):
            rows = [row for row in rows_of(part) if row["reason"] != "renamed"]
            inputs = catalog.inputs.get(row["input_name"] for row in rows)
            known = ((inputs[r["input_name"]], r) for r in rows if r["input_name"] in inputs)
            catalog.apply(catalog.inputs, [_after(*pair, folder, run) for pair in known])


def with_output_names(rows: pa.Table, output_dirs: list[str]) -> pa.Table:
    """Each document's name below the first of these folders that holds it."""
    paths = rows["output_path"]
    names = (
        pc.if_else(pc.starts_with(paths, top), pc.utf8_slice_codeunits(paths, len(top)), None)
        for top in (f"{folder.rstrip('/')}/" for folder in (*output_dirs, ""))
    )
    return with_column(rows, "output_name", pc.coalesce(*names))


def identified(rows: pa.Table) -> pa.Table:
    """Rows of format 1 or 2, with the ids and the verdict that came with format 3."""
    addresses = pc.unique(rows["original_url"].drop_null())
    ids = pa.array(map(address_id, addresses.to_pylist()), pa.string())
    ids = ids.take(pc.index_in(rows["original_url"], addresses))
    rows = with_column(with_column(rows, "article_id", ids), "address_id", ids)
    verdicts = pc.if_else(has_warning(rows, DOUBTS), "review", "ready")
    verdicts = pc.if_else(rows["output_sha256"].is_valid(), verdicts, None)
    return with_column(rows, "verdict", verdicts)


def _after(known: Row, removal: Row, folder: str, run: RunRow) -> Row:
    if removal["reason"] == "vanished":
        return input_state.changed(known, {"status": GONE}, run)
    after = input_state.after_deletion if folder == "removals" else input_state.after_withdrawal
    return after(known, removal["reason"], removal["superseded_by"], run)


def _completed(rows: pa.Table, run: RunRow) -> pa.Table:
    if run["schema_version"] < 3:
        rows = rows.filter(pc.not_equal(rows["input_path"], ""))
        names = map(input_namer(run["input_root"]), rows["input_path"].to_pylist())
        rows = with_column(identified(rows), "input_name", pa.array(names, pa.string()))
    return with_output_names(rows.filter(rows["input_name"].is_valid()), [run["output_dir"] or ""])


def _news_in(catalog: Catalog, rows: pa.Table) -> pa.Table:
    """The rows, less the many that only repeat the catalog."""
    if len(rows) < _WORTH_COMPARING:
        return rows
    compared = [
        *input_state.SAME_OUTCOME,
        "input_path",
        "converter_version",
        "options",
        "site_rules",
    ]
    statuses = pc.replace_substring(rows["status"], "unchanged", "converted")
    ours = with_column(rows, "status", statuses).select(compared)
    repeats = [pa.array([], pa.int32())]
    for positions, known in catalog.inputs.matches(rows["input_name"].combine_chunks(), compared):
        is_same = pc.equal(_joined(known.select(compared)), _joined(ours.take(positions)))
        repeats.append(positions.filter(is_same.combine_chunks()))
    is_repeat = pc.is_in(pa.arange(0, len(rows)), pa.concat_arrays(repeats))
    is_restored = pc.equal(rows["change"], "restored").fill_null(False)
    return rows.filter(pc.or_(pc.invert(is_repeat), is_restored))


def _joined(rows: pa.Table) -> pa.ChunkedArray:
    return pc.binary_join_element_wise(*rows.columns, "\0", null_handling="replace")
