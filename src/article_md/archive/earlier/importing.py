"""One archive of an earlier format as a log: its inputs, its past documents and its head."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from article_md.archive import outcomes, pending
from article_md.archive.catalog import Catalog
from article_md.archive.earlier import first_format, stored
from article_md.archive.earlier.ids import NewIds
from article_md.archive.earlier.replay import identified, replay, with_output_names
from article_md.archive.history import History, is_whole, whole_run_record
from article_md.archive.input_state import HAS_DOCUMENT, IS_LIVE
from article_md.archive.lasting import lasting_options
from article_md.archive.log import Log
from article_md.archive.places import follow_output, follow_second_root
from article_md.archive.rows import Row, RunRow, parameters_of
from article_md.archive.schema import mask, rows_of, with_column
from article_md.archive.store import ScratchStore, StoredFile
from article_md.model.document import version_of

_OF_A_DOCUMENT = ["output_name", "output_path", "output_sha256", "input_name", "input_path"]


def import_archive(log: Log, history: History, runs: list[RunRow], id_prefix: str) -> None:
    """Write an empty log. `runs` are the archive's real ones, in order."""
    store, archive_id = history.store, log.archive_id
    old = stored.read_catalog(store, archive_id, history.warn)
    scratch = ScratchStore(store.folder)
    catalog = Catalog(scratch, Log(scratch, archive_id, {}, lambda _: None), lambda _: None)
    head = catalog.head
    placed = [run for run in runs if run["output_dir"]]
    head.output_dir = placed[-1]["output_dir"] if placed else old.get("output_dir", "")
    head.report_dir = (placed[-1]["report_dir"] if placed else old.get("report_dir")) or ""
    head.input_root = old.get("input_root") or next((run["input_root"] for run in runs), "")

    output_dirs = [old.get("output_dir", ""), head.output_dir]
    for shard in old.get("shards", ()):
        catalog.apply(catalog.inputs, with_output_names(_inputs_in(shard), output_dirs))
    lacking = [run for run in runs if not old or run["sequence"] > old["sequence"]]
    last_whole = next(filter(is_whole, reversed(runs)), None)
    for before, run in zip([None, *lacking], lacking, strict=False):
        replay(catalog, history, run)
        if not before or before["input_root"] != run["input_root"]:
            follow_second_root(catalog, run)
        if run is last_whole:
            first_format.mark_vanished(catalog, run, history.rows)

    head.is_imported, head.id_prefix = True, id_prefix
    head.sequence = max(history.next_sequence() - 1, old.get("sequence", 0))
    head.runs = {run["run_id"]: run["sequence"] for run in runs if run["finished_at"]}
    if last_whole:
        head.options = lasting_options(parameters_of(last_whole))
        head.last_whole_run = whole_run_record(last_whole)
    head.is_unfinished = bool(runs and runs[-1]["cancelled"])
    new_ids = NewIds(catalog)
    for inputs in catalog.inputs.tables(catalog.inputs.keys(pc.field("status").is_valid())):
        catalog.apply(
            catalog.inputs, new_ids.given_to(_with_new_columns(inputs, head.sequence + 1))
        )
    follow_output(catalog)
    for past in _past_documents(catalog, history, runs):
        catalog.apply(catalog.past, past)
    catalog.apply(catalog.folders, stored.folders(store, archive_id, old))
    catalog.commit()

    journal = stored.journal_rows(store, archive_id, old, head.output_dir, head.input_root)
    for rows in journal if log.store.is_durable else ():
        pending.write(f"{store.folder}/{log.folder}", pending.PendingFile(head.sequence + 1, rows))
    log.head = head
    log.compact(catalog.shard_files(), head.sequence)


def _inputs_in(shard: StoredFile) -> pa.Table:
    inputs = shard.read("catalog")
    if shard.format >= 3:
        return inputs
    is_source = pc.and_(inputs["error_code"].is_null(), inputs["output_sha256"].is_valid())
    source = pc.if_else(is_source, inputs["input_sha256"], None)
    inputs = with_column(identified(inputs), "source_sha256", source)
    return with_column(inputs, "source_root", inputs["input_root"])


def _with_new_columns(inputs: pa.Table, next_sequence: int) -> pa.Table:
    texts = zip(inputs["title"].to_pylist(), inputs["body_sha256"].to_pylist(), strict=True)
    versions = (digest and version_of(title, digest) for title, digest in texts)
    # Format 2 took different stories at one address for crawls of one, so those are judged again.
    was_judged_well = pc.greater_equal(inputs["schema_version"], 3)
    columns = {
        "version": pa.array(versions, pa.string()),
        "source_rules": pc.if_else(mask(inputs, HAS_DOCUMENT), inputs["site_rules"], None),
        "superseded_by": pc.if_else(was_judged_well, inputs["superseded_by"], None),
        # The feed's records have gained columns, so it sends each once more.
        "document_sequence": pc.if_else(
            mask(inputs, IS_LIVE), next_sequence, inputs["document_sequence"]
        ),
        "last_crawled_at": inputs["crawled_at"],
        "last_modified_at": inputs["modified_at"],
        "added_sequence": pa.nulls(len(inputs), pa.int64()),
    }
    for name, column in columns.items():
        inputs = with_column(inputs, name, column)
    return inputs


def _past_documents(catalog: Catalog, history: History, runs: list[RunRow]) -> Iterator[list[Row]]:
    """Run by run, the documents that it wrote and that are no longer there, and its deletions."""
    documents = catalog.inputs.where(HAS_DOCUMENT, ["output_name", "output_sha256"])
    current = set(map(outcomes.document_key, *(column.to_pylist() for column in documents.columns)))
    for run in runs:
        rows: list[tuple[Row, str]] = []
        folder = [run["output_dir"] or ""]
        for part in history.rows(run, columns=[*_OF_A_DOCUMENT, "status", "article_id"]):
            part = part.filter((pc.field("status") == "converted") & HAS_DOCUMENT)
            rows += ((row, "replaced") for row in rows_of(with_output_names(part, folder)))
        for table in ("withdrawals", "removals"):
            for part in history.rows(run, "removals", folder=table):
                if table == "withdrawals":  # only a renamed document left the catalog by one
                    part = part.filter(pc.field("reason") == "renamed")
                part = part.append_column("output_name", pa.nulls(len(part), pa.string()))
                rows += ((r, r["reason"]) for r in rows_of(with_output_names(part, folder)))
        past = [outcomes.past_document(row, reason, run) for row, reason in rows]
        past = [row for row in past if row["key"] not in current]
        # A removal did not name its article, but the row that wrote the document did.
        named = catalog.past.get(row["key"] for row in past if not row["article_id"])
        named |= {row["key"]: row for row in past if row["article_id"]}
        yield [row | {"article_id": named.get(row["key"], row)["article_id"]} for row in past]
