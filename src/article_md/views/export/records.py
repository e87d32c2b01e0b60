"""The records of an export: live documents, and the ids of those that went."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from hashlib import sha256
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc

from article_md import storage
from article_md.archive.catalog import Catalog, Row
from article_md.archive.changes import GONE, METADATA
from article_md.archive.history import History
from article_md.archive.identity import current_catalogs
from article_md.archive.rows import RunRow
from article_md.archive.schema import SCHEMAS
from article_md.gfm.render import render, text_of
from article_md.model.errors import RunError
from article_md.views.export.documents import BODY_COLUMNS, Documents, UnusableError

_FROM_CATALOG = [*METADATA, "output_path", "document_changed_at"]
SCHEMA = pa.schema(
    [
        ("id", pa.string()),
        ("deleted", pa.bool_()),
        *map(SCHEMAS["catalog"].field, _FROM_CATALOG),
        ("markdown", pa.string()),
        ("text", pa.string()),
    ]
)
_BATCH_DOCUMENTS, _BATCH_BYTES = 2_000, 4 << 20
_REMOTE_READS = 24
_IS_LIVE = pc.field("output_sha256").is_valid() & (pc.field("status") != "superseded")


class Export:
    """The records of every archive in a report. With `since`, only what changed after that run."""

    def __init__(self, history: History, since: RunRow | None) -> None:
        self._archives = [_Archive(found, history, since) for found in current_catalogs(history)]
        self.left_out = 0

    def count(self) -> int:
        return sum(len(part) for archive in self._archives for part in archive.wanted([]))

    def batches(self) -> Iterator[list[Row]]:
        with ThreadPoolExecutor(_REMOTE_READS) as threads:
            for archive in self._archives:
                yield from archive.deletions()
                each = threads.map if archive.is_remote else map
                for part in archive.wanted([*_FROM_CATALOG, *BODY_COLUMNS, "output_bytes"]):
                    for rows in _in_batches(part):
                        records = [record for record in each(archive.record, rows) if record]
                        self.left_out += len(rows) - len(records)
                        yield records


class _Archive:
    def __init__(self, catalog: Catalog, history: History, since: RunRow | None) -> None:
        self._catalog = catalog
        self._history = history
        self._since = since
        self._documents = Documents(catalog, history)
        # Archives after the first may use the same names, so their ids must differ from its.
        started = history.runs(pc.field("archive_id").is_valid() & ~pc.field("dry_run"))
        is_first = not started or started[0]["archive_id"] == catalog.archive_id
        self._id_prefix = "" if is_first else catalog.archive_id
        self.is_remote = storage.is_remote(catalog.head.output_dir)

    def wanted(self, columns: list[str]) -> Iterator[pa.Table]:
        is_taken_over = (pc.field("status") == GONE) & pc.field("output_path").isin(self._reused)
        is_wanted = ~is_taken_over
        if self._since:
            is_wanted &= _is_after(self._since, "document_sequence", "document_changed_at")
        parts = self._live(["output_path", "document_sequence", "document_changed_at", *columns])
        return (part.filter(is_wanted) for part in parts)

    def record(self, row: Row) -> Row | None:
        """None for a document that is left out, which is named in a warning."""
        path = self._documents.path_now(row["output_path"])
        try:
            body = self._documents.body_of(row)
        except UnusableError as why:
            self._history.warn(f"{path} {why}, so it is left out")
            return None
        record = {"id": self._id(row["output_path"]), "deleted": False}
        record |= {name: row[name] for name in _FROM_CATALOG}
        return record | {"output_path": path, "markdown": body, "text": _plain_text(body)}

    def deletions(self) -> Iterator[list[Row]]:
        if not self._since:
            return
        is_ours = (pc.field("archive_id") == self._catalog.archive_id) & ~pc.field("dry_run")
        runs = self._history.runs(is_ours & _is_after(self._since, "sequence", "started_at"))
        gone = {
            self._id(path, run["output_dir"]): path for run in runs for path in self._removed(run)
        }
        for part in self._live(["output_path"]) if gone else ():
            for path in part["output_path"].to_pylist():  # it may have come back
                gone.pop(self._id(path), None)
        blank = dict.fromkeys(SCHEMA.names) | {"deleted": True}
        records = (blank | {"id": id, "output_path": path} for id, path in gone.items())
        while batch := list(islice(records, _BATCH_DOCUMENTS)):
            yield batch

    def _removed(self, run: RunRow) -> list[str]:
        parts = self._history.rows(run, "removals", ["output_path"])
        paths = [path for part in parts for path in part["output_path"].to_pylist()]
        if len(paths) < (run["removed"] or 0):
            raise RunError(
                f"The report has lost the record of what run {run['run_id']} deleted. "
                "Leave out --since, to export everything."
            )
        return paths

    def _live(self, columns: list[str]) -> Iterator[pa.Table]:
        parts = self._catalog.shards(list(dict.fromkeys(["status", "output_sha256", *columns])))
        return (part.filter(_IS_LIVE) for part in parts)

    @cached_property
    def _reused(self) -> pa.Array:
        """Documents of vanished inputs that are now another's, as when `a.JSON` became `a.json`."""
        is_gone = pc.field("status") == GONE
        orphans = self._paths_where(is_gone)
        return self._paths_where(~is_gone & pc.field("output_path").isin(orphans))

    def _paths_where(self, condition: pc.Expression) -> pa.Array:
        columns = (part.filter(condition)["output_path"] for part in self._live(["output_path"]))
        chunks = [chunk for column in columns for chunk in column.chunks]
        return pa.chunked_array(chunks, pa.string()).combine_chunks()

    def _id(self, output_path: str, output_dir: str | None = None) -> str:
        """A digest of the document's name below the output folder."""
        name = output_path.removeprefix(output_dir or self._catalog.head.output_dir)
        return sha256(f"{self._id_prefix}{name}".encode()).hexdigest()[:32]


def _is_after(run: RunRow, sequence: str, start: str) -> pc.Expression:
    """Runs of format version 1 share a sequence, so there the clock decides."""
    is_level = pc.field(sequence) == run["sequence"]
    is_later = pc.field(start) > run["started_at"]
    return (pc.field(sequence) > run["sequence"]) | (is_level & is_later)


def _plain_text(markdown: str) -> str:
    """What a reader sees, with a line for each block or cell."""
    return "\n".join(line for line in text_of(render(markdown)).split("\n") if line.strip())


def _in_batches(part: pa.Table) -> Iterator[list[Row]]:
    start = size = 0
    sizes = pc.coalesce(part["body_bytes"], part["output_bytes"], 0).to_pylist()
    for end, body_bytes in enumerate(sizes, 1):
        size += body_bytes
        if size >= _BATCH_BYTES or end - start == _BATCH_DOCUMENTS or end == len(part):
            yield part.slice(start, end - start).to_pylist()
            start, size = end, 0
