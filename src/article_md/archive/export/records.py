"""The records of an export: live documents, and the ids of those that went."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from hashlib import sha256
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from article_md import storage
from article_md.archive.catalog import Catalog
from article_md.archive.export.bodies import Row, UnusableError, body_of, plain_text
from article_md.archive.identity import current_catalogs
from article_md.report.history import History
from article_md.report.rows import RunRow, parameters_of
from article_md.report.schema import SCHEMAS

_FROM_CATALOG = [
    *("title", "subtitle", "authors", "published_at", "published_date", "original_url", "host"),
    *("site_name", "categories", "tags", "keywords", "language", "top_image", "word_count"),
    *("warnings", "output_path", "document_changed_at"),
]
SCHEMA = pa.schema(
    [
        ("id", pa.string()),
        ("deleted", pa.bool_()),
        *map(SCHEMAS["catalog"].field, _FROM_CATALOG),
        ("markdown", pa.string()),
        ("text", pa.string()),
    ]
)
_TO_FIND_THE_BODY = [
    *("run_id", "input_path", "output_sha256", "output_bytes"),
    *("body_sha256", "body_start", "body_bytes"),
]
_BATCH_DOCUMENTS, _BATCH_BYTES = 2_000, 16 << 20
_REMOTE_READS = 24
_IS_LIVE = pc.field("output_sha256").is_valid() & (pc.field("status") != "superseded")


class Export:
    """With `since`, only what changed after that run."""

    def __init__(self, history: History, since: RunRow | None) -> None:
        self._history = history
        self._since = since
        self._catalogs = list(current_catalogs(history))
        self._parameters = cache(self._parameters_of)
        self.left_out: list[str] = []  # a sentence about each document

    def count(self) -> int:
        return sum(len(part) for catalog in self._catalogs for part in self._wanted(catalog, []))

    def batches(self) -> Iterator[list[Row]]:
        with ThreadPoolExecutor(_REMOTE_READS) as threads:
            for catalog in self._catalogs:
                yield from self._deletions(catalog)
                each = threads.map if storage.is_remote(catalog.head.output_dir) else map
                for part in self._wanted(catalog, _FROM_CATALOG + _TO_FIND_THE_BODY):
                    for rows in _in_batches(part):
                        records = each(self._record, [catalog] * len(rows), rows)
                        yield [record for record in records if record]

    def _wanted(self, catalog: Catalog, columns: list[str]) -> Iterator[pa.Table]:
        is_wanted = _IS_LIVE
        if self._since:
            is_wanted &= self._is_later("document_sequence", "document_changed_at")
        needed = ["status", "output_sha256", "document_sequence", "document_changed_at", *columns]
        return (part.filter(is_wanted) for part in catalog.shards(list(dict.fromkeys(needed))))

    def _is_later(self, sequence: str, start: str) -> pc.Expression:
        """Runs of format version 1 share a sequence, so there the clock decides."""
        assert self._since
        is_after = pc.field(sequence) > self._since["sequence"]
        is_level = pc.field(sequence) == self._since["sequence"]
        return is_after | (is_level & (pc.field(start) > self._since["started_at"]))

    def _record(self, catalog: Catalog, row: Row) -> Row | None:
        try:
            body = body_of(row, lambda: self._parameters(row["run_id"]))
        except UnusableError as why:
            self.left_out.append(f"{row['output_path']} {why}")
            return None
        identifier = self._id(catalog, row["output_path"], catalog.head.output_dir)
        metadata = {name: row[name] for name in _FROM_CATALOG}
        return {"id": identifier, "deleted": False, **metadata} | {
            "markdown": body,
            "text": plain_text(body),
        }

    def _deletions(self, catalog: Catalog) -> Iterator[list[Row]]:
        if not self._since:
            return
        is_ours = (pc.field("archive_id") == catalog.archive_id) & ~pc.field("dry_run")
        gone = {
            self._id(catalog, path, run["output_dir"]): path
            for run in self._history.runs(is_ours & self._is_later("sequence", "started_at"))
            for part in self._history.rows(run, "removals", ["output_path"])
            for path in part["output_path"].to_pylist()
        }
        for part in catalog.shards(["status", "output_sha256", "output_path"]) if gone else ():
            for path in part.filter(_IS_LIVE)["output_path"].to_pylist():  # it may have come back
                gone.pop(self._id(catalog, path, catalog.head.output_dir), None)
        blank = dict.fromkeys(SCHEMA.names)
        yield [blank | {"id": id, "deleted": True, "output_path": p} for id, p in gone.items()]

    def _id(self, catalog: Catalog, output_path: str, output_dir: str) -> str:
        """A digest of the document's name. Archives after the first may use the same names."""
        archive = "" if catalog is self._catalogs[0] else catalog.archive_id
        return sha256(f"{archive}{output_path.removeprefix(output_dir)}".encode()).hexdigest()[:32]

    def _parameters_of(self, run_id: str) -> dict[str, Any]:
        runs = self._history.runs(pc.field("run_id") == run_id)
        return parameters_of(runs[0]) if runs else {}


def _in_batches(part: pa.Table) -> Iterator[list[Row]]:
    start = size = 0
    for end, document_bytes in enumerate(part["output_bytes"].to_pylist(), 1):
        size += document_bytes or 0
        if size >= _BATCH_BYTES or end - start == _BATCH_DOCUMENTS or end == len(part):
            yield part.slice(start, end - start).to_pylist()
            start, size = end, 0
