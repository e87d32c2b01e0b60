"""The files that formats 2 and 3 kept besides their reports: catalog, folders and journals."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec

from article_md import storage
from article_md.archive.rows import SCHEMA_VERSION, Row, WrittenRow, from_storable, storable
from article_md.archive.store import DamagedFileError, MissingFileError, ReportStore, Warn, encoded
from article_md.inputs.naming import input_namer

_HEAD = re.compile(r"catalog/([0-9a-f]{12})\.parquet")


def archive_ids(store: ReportStore) -> list[str]:
    return [match[1] for match in map(_HEAD.fullmatch, store.names("catalog")) if match]


def read_catalog(store: ReportStore, archive_id: str, warn: Warn) -> dict[str, Any]:
    """Its head, with the stored files as `shards`. Empty if it must be rebuilt from the reports."""
    try:
        note = store.load(f"catalog/{archive_id}.parquet").checked().note("article-md.head")
        head: dict[str, Any] = json.loads(note or "{}")
        if head.get("is_being_rebuilt", True):
            return {}
        listed = [name for name in store.names("catalog") if f"/{archive_id}-" in name]
        names = (
            f"catalog/{archive_id}-{n:05d}.parquet" for n in range(max(head["shards"], len(listed)))
        )
        head.setdefault("input_root", next(iter(head.get("input_roots", ())), ""))
        return head | {"shards": [store.load(name).checked() for name in names]}
    except DamagedFileError as damage:
        if not isinstance(damage, MissingFileError):
            warn(f"{damage}, so the catalog is rebuilt from the reports")
        return {}


def folders(store: ReportStore, archive_id: str, head: dict[str, Any]) -> list[Row]:
    """Format 2 kept the mount points in its head, and format 3 every folder in a file."""
    rows: list[Row] = [
        {"path": storable(path), "is_mount": True} for path in head.get("mounts", ())
    ]
    with suppress(DamagedFileError):
        rows += store.load(f"folders/{archive_id}.parquet").read("folders").to_pylist()
    return rows


def journal_rows(
    store: ReportStore, archive_id: str, head: dict[str, Any], output_dir: str, input_root: str
) -> Iterator[list[WrittenRow]]:
    """What a killed run noted of the documents that it was about to write, a part at a time."""
    for folder in filter(None, (store.folder, from_storable(output_dir))):
        if folder != store.folder and storage.is_remote(store.folder):
            continue
        for address in storage.fingerprints_below(f"{folder}/.journal/{archive_id}"):
            with suppress(FileNotFoundError, ValueError):
                if int(address.rpartition("/")[2].partition("-")[0]) > head.get("recovered", 0):
                    data = storage.at(address).read(address)
                    old_dir, rows = msgspec.msgpack.decode(data, type=tuple[str, list[WrittenRow]])
                    yield [_with_name(row, old_dir) for row in rows]
    with suppress(MissingFileError):
        lines = store.read(f".journal-{archive_id}").splitlines()
        yield [_with_name(row, output_dir) for row in _rows_of_format_2(lines, input_root)]


def _rows_of_format_2(lines: list[bytes], input_root: str) -> Iterator[WrittenRow]:
    name_of = input_namer(input_root)
    for line in lines:
        with suppress(ValueError, TypeError):
            source, document, digest, size = json.loads(line)
            row: WrittenRow = {"input_path": storable(source), "output_path": storable(document)}
            row |= {"input_name": name_of(row["input_path"]), "status": "converted"}
            yield row | {"output_sha256": digest, "output_bytes": size}


def _with_name(row: WrittenRow, output_dir: str) -> WrittenRow:
    return row | {"output_name": row["output_path"].removeprefix(f"{output_dir}/")}


def add_new_columns(store: ReportStore) -> None:
    """Give older reports today's columns, since Polars refuses a folder that mixes formats."""
    for table in ("runs", "files", "removals"):
        for name in store.names(table):
            with suppress(DamagedFileError):  # whatever needs it names it
                if 0 < (file := store.load(name)).format < SCHEMA_VERSION:
                    store.save(name, encoded(file.read(table)))


def delete_what_the_log_replaces(store: ReportStore) -> None:
    """Above all the journals and `recovered/`, whose titles a takedown would otherwise miss."""
    names = [*store.listing(".journal"), *store.listing("recovered")]
    for archive_id in archive_ids(store):
        names += (f".journal-{archive_id}", f"folders/{archive_id}.parquet")
    store.delete(names)
