"""Bringing what an earlier release stored up to today's format. No stored value is changed."""

import json
from collections.abc import Iterator
from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc

from article_md import storage
from article_md.archive.rows import SCHEMA_VERSION, FolderRow, Row, RunRow, storable
from article_md.archive.schema import has_warning, with_column
from article_md.archive.shards import Head, Shards
from article_md.archive.store import DamagedFileError, ReportStore, encoded
from article_md.inputs.naming import input_namer
from article_md.model.addresses import address_id
from article_md.model.codes import DOUBTS

_FORMAT_FILE = ".format"


def add_new_columns(store: ReportStore) -> None:
    """Give older reports today's columns, since Polars refuses a folder that mixes formats."""
    marker, current = f"{store.folder}/{_FORMAT_FILE}", f"{SCHEMA_VERSION}\n".encode()
    with suppress(OSError):
        if storage.at(marker).read(marker) == current:
            return
    for table in ("runs", "files", "removals"):
        for name in store.names(table):
            with suppress(DamagedFileError):  # whatever needs it names it
                if 0 < (file := store.load(name)).format < SCHEMA_VERSION:
                    store.save(name, encoded(file.read(table)))
    store.save(_FORMAT_FILE, current)


def upgraded_entries(shards: Shards, head: Head) -> Iterator[tuple[int, pa.Table]]:
    """Each shard of an older catalog, with the new columns that can be worked out."""
    if head.format >= SCHEMA_VERSION:
        return
    for number in range(shards.count):
        entries = shards.read(number)
        if shards.format_of(number) < SCHEMA_VERSION:
            is_source = pc.and_(
                entries["error_code"].is_null(), entries["output_sha256"].is_valid()
            )
            source = pc.if_else(is_source, entries["input_sha256"], None)
            entries = with_column(_identified(entries), "source_sha256", source)
            yield number, with_column(entries, "source_root", entries["input_root"])
    head.format = SCHEMA_VERSION


def upgraded_rows(rows: pa.Table, run: RunRow) -> pa.Table:
    """A run's report rows, with the new columns that can be worked out."""
    if (run["schema_version"] or 0) >= SCHEMA_VERSION:
        return rows
    rows = rows.filter(pc.not_equal(rows["input_path"], ""))
    names = map(input_namer(run["input_root"]), rows["input_path"].to_pylist())
    return with_column(_identified(rows), "input_name", pa.array(names, pa.string()))


def _identified(rows: pa.Table) -> pa.Table:
    addresses = pc.unique(rows["original_url"].drop_null())
    ids = pa.array(map(address_id, addresses.to_pylist()), pa.string())
    ids = ids.take(pc.index_in(rows["original_url"], addresses))
    rows = with_column(with_column(rows, "article_id", ids), "address_id", ids)
    verdicts = pc.if_else(has_warning(rows, DOUBTS), "review", "ready")
    verdicts = pc.if_else(rows["output_sha256"].is_valid(), verdicts, None)
    return with_column(rows, "verdict", verdicts)


def mounts_in(shards: Shards) -> list[FolderRow]:
    """The mount points that a catalog of format 2 kept in its head."""
    with suppress(DamagedFileError):
        paths = shards.read_head_note().get("mounts", ()) if shards.is_stored else ()
        return [{"path": storable(path), "identity": None, "is_mount": True} for path in paths]
    return []


def rows_in_old_journal(path: str, input_root: str) -> list[Row]:
    """What a killed run of format 2 noted of the documents that it was about to write."""
    name_of, rows = input_namer(input_root), []
    with suppress(OSError), open(path, "rb") as lines:
        for line in lines:
            with suppress(ValueError, TypeError):
                source, document, digest, size = json.loads(line)
                row = {"input_path": storable(source), "output_path": storable(document)}
                row |= {"input_name": name_of(row["input_path"]), "status": "converted"}
                rows.append(row | {"output_sha256": digest, "output_bytes": size})
    return rows


def old_journal(report_dir: str, archive_id: str) -> str:
    return f"{report_dir}/.journal-{archive_id}"
