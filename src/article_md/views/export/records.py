"""The records of an export: live documents, and the ids of those that went."""

from collections.abc import Iterator
from hashlib import sha256
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc

from article_md import storage
from article_md.archive.catalog import Catalog
from article_md.archive.entry import HAS_DOCUMENT, IS_LIVE, METADATA, with_warning
from article_md.archive.history import History, real_runs_of
from article_md.archive.identity import has_files
from article_md.archive.replay import current_catalogs
from article_md.archive.rows import Row, RunRow, from_storable
from article_md.archive.schema import SCHEMAS, rows_of
from article_md.archive.shards import BEFORE_ANY_RUN
from article_md.gfm.render import render, text_of
from article_md.model.errors import RunError
from article_md.views.export.cursor import START, cursor_of, sequence_at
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
_READ = [*_FROM_CATALOG, *BODY_COLUMNS, "output_bytes"]


class Export:
    """The records of every archive in a report. With `since`, only what changed after it."""

    def __init__(self, history: History, since: str | None, ready_only: bool) -> None:
        catalogs = current_catalogs(history)
        archives = {c.archive_id: _Archive(c, history, since, ready_only) for c in catalogs}
        reached = {archive_id: each.last_sequence() for archive_id, each in archives.items()}
        self.cursor = cursor_of(history, reached) or since or START
        self.left_out = 0
        self._archives = list(archives.values())

    def count(self) -> int:
        return sum(len(part) for archive in self._archives for part in archive.wanted(["status"]))

    def batches(self) -> Iterator[list[Row]]:
        """All the records. The first show every type, for readers such as Polars that guess."""
        leading = {archive: archive.typical_rows() for archive in self._archives}
        for archive, rows in leading.items():
            yield self._records(archive, rows)
        for archive, leading_rows in leading.items():
            sent = pa.array([row["output_path"] for row in leading_rows], pa.string())
            for part in archive.wanted(_READ):
                for rows in _in_batches(part.filter(~pc.field("output_path").isin(sent))):
                    yield self._records(archive, rows)
            yield from archive.deletions()

    def _records(self, archive: "_Archive", rows: list[Row]) -> list[Row]:
        found = storage.map_requests(archive.record, rows, storage.is_remote(archive.output_dir))
        self.left_out += found.count(None)
        return [record for record in found if record]


class _Archive:
    def __init__(
        self, catalog: Catalog, history: History, since: str | None, ready_only: bool
    ) -> None:
        self._catalog = catalog
        self._history = history
        self._documents = Documents(catalog, history)
        self._since = sequence_at(since, history, catalog.archive_id) if since else None
        self._is_exported = IS_LIVE
        if ready_only:
            self._is_exported &= pc.coalesce(pc.field("verdict"), "") == "ready"
        # Archives after the first may use the same names, so their ids must differ from its.
        is_first = history.archive_ids()[:1] in ([], [catalog.archive_id])
        self._id_prefix = "" if is_first else catalog.archive_id
        self.output_dir = catalog.head.output_dir

    def last_sequence(self) -> int:
        """Of the runs that this export covers. While the folder is away, its changes wait."""
        head = self._catalog.head
        folder = from_storable(self._documents.path_now(f"{head.output_dir}/"))
        if has_files(folder) or not any(map(len, self.wanted(["status"]))):
            return head.sequence
        return BEFORE_ANY_RUN if self._since is None else self._since

    def wanted(self, columns: list[str]) -> Iterator[pa.Table]:
        is_wanted = self._is_exported
        if self._since is not None:
            is_wanted &= pc.field("document_sequence") > self._since
        return self._catalog.shards(columns, is_wanted)

    def typical_rows(self) -> list[Row]:
        """A few of the wanted rows, in which each column and each kept field has a value."""
        shown: set[tuple[str, str]] = set()
        rows: dict[str, Row] = {}
        for part in self.wanted(_READ):
            for kind, position in _first_values(part):
                if kind not in shown:
                    shown.add(kind)
                    [row] = rows_of(part.slice(position, 1))
                    rows[row["output_path"]] = row
        return list(rows.values())

    def record(self, row: Row) -> Row | None:
        """None for a document that is left out, which is named in a warning."""
        path = self._documents.path_now(row["output_path"])
        try:
            # A feed would not get another chance, if the same file were put back.
            body, is_edited, title = self._documents.text_of(row, self._since is not None)
        except UnusableError as why:
            self._history.warn(f"{path} {why}, so it is left out")
            return None
        record = {"id": self._id(row["output_path"]), "deleted": False}
        record |= {name: row[name] for name in _FROM_CATALOG}
        record["warnings"] = with_warning(row["warnings"], "edited_output", is_edited)
        record["fields"] = dict(row["fields"]) if row["fields"] else None
        record |= {"title": title or row["title"], "output_path": path}
        return record | {"markdown": body, "text": _plain_text(body)}

    def deletions(self) -> Iterator[list[Row]]:
        if self._since is None:
            return
        catalog = self._catalog
        runs = self._history.runs(
            real_runs_of(catalog.archive_id) & (pc.field("sequence") > self._since)
        )
        gone = {
            self._id(path, run["output_dir"]): path for run in runs for path in self._removed(run)
        }
        # One that has not changed since it was first made has never been exported.
        sequence = pc.field("document_sequence")
        is_as_made = IS_LIVE & (sequence == pc.coalesce(pc.field("first_seen_sequence"), 0))
        has_left = HAS_DOCUMENT & ~self._is_exported & (sequence > self._since) & ~is_as_made
        gone |= {self._id(path): path for path in self._paths_where(has_left)}
        for path in self._paths_where(self._is_exported) if gone else ():  # it may have come back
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
        for part in self._history.rows(run, "withdrawals", ["output_path", "reason"]):
            paths += part.filter(pc.field("reason") == "renamed")["output_path"].to_pylist()
        return paths

    def _paths_where(self, condition: pc.Expression) -> Iterator[str]:
        for part in self._catalog.shards(["output_path"], condition):
            yield from part["output_path"].to_pylist()

    def _id(self, output_path: str, output_dir: str | None = None) -> str:
        """A digest of the document's name below the output folder."""
        name = output_path.removeprefix(output_dir or self.output_dir)
        return sha256(f"{self._id_prefix}{name}".encode()).hexdigest()[:32]


def _first_values(part: pa.Table) -> Iterator[tuple[tuple[str, str], int]]:
    """For each column, and each key of a map, the first row that has a value for it."""
    for name in METADATA:
        column = part[name].combine_chunks()
        if pa.types.is_map(column.type):
            entry = pa.list_(pa.struct([column.type.key_field, column.type.item_field]))
            pairs = column.cast(entry)
            keys, rows = pc.list_flatten(pairs).field(0), pc.list_parent_indices(pairs)
            for key in pc.unique(keys):
                yield (name, key.as_py()), rows[pc.index(keys, key).as_py()].as_py()
            continue
        is_list = pa.types.is_list(column.type)
        has_value = pc.greater(pc.list_value_length(column), 0) if is_list else column.is_valid()
        if (position := pc.index(has_value, True).as_py()) >= 0:
            yield (name, ""), position


def _plain_text(markdown: str) -> str:
    """What a reader sees, with a line for each block or cell."""
    return "\n".join(line for line in text_of(render(markdown)).split("\n") if line.strip())


def _in_batches(part: pa.Table) -> Iterator[list[Row]]:
    start = size = 0
    sizes = pc.coalesce(part["body_bytes"], part["output_bytes"], 0).to_pylist()
    for end, body_bytes in enumerate(sizes, 1):
        size += body_bytes
        if size >= _BATCH_BYTES or end - start == _BATCH_DOCUMENTS or end == len(part):
            yield rows_of(part.slice(start, end - start))
            start, size = end, 0
