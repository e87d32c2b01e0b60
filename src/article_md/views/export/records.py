"""The records of an export: live documents, and the ids of those that went."""

from collections.abc import Iterator
from hashlib import sha256
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc

from article_md import storage
from article_md.archive import pending
from article_md.archive.entry import HAS_DOCUMENT, IS_LIVE, METADATA, with_warning
from article_md.archive.reading import ReadArchive
from article_md.archive.rows import DELETIONS, Row, storable
from article_md.archive.schema import SCHEMAS, rows_of
from article_md.gfm.render import render, text_of
from article_md.views.export.cursor import START, sequence_at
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
_READ = list(dict.fromkeys([*_FROM_CATALOG, *BODY_COLUMNS, "input_name", "output_bytes"]))


class Export:
    """The records of one archive. With `since`, only what changed after it."""

    def __init__(self, archive: ReadArchive, since: str | None, ready_only: bool) -> None:
        self.left_out = 0
        self._archive = archive
        self._catalog = archive.catalog
        self._documents = Documents(archive)
        self._since = sequence_at(since, archive) if since else None
        self._unforeseen: list[str] = []  # inputs whose documents are not as the catalog says
        self._is_exported = IS_LIVE
        if ready_only:
            self._is_exported &= pc.coalesce(pc.field("verdict"), "") == "ready"
        self._folder = folder = self._catalog.address_of("")
        # While the folder is away, its changes wait.
        is_covered = storage.at(folder).is_folder(folder.rstrip("/")) or not self.count()
        last_run = next(reversed(self._catalog.head.runs), None) if is_covered else None
        self.cursor = last_run or since or START

    def count(self) -> int:
        return sum(map(len, self._wanted(["status"])))

    def batches(self) -> Iterator[list[Row]]:
        """All the records. The first show every type, for readers such as Polars that guess."""
        leading = self._typical_rows()
        yield self._records(leading)
        sent = pa.array([row["output_name"] for row in leading], pa.string())
        for part in self._wanted(_READ):
            yield from map(
                self._records, _in_batches(part.filter(~pc.field("output_name").isin(sent)))
            )
        yield from self._deletions()
        self._note_unforeseen()

    def _wanted(self, columns: list[str]) -> Iterator[pa.Table]:
        is_wanted = self._is_exported
        if self._since is not None:
            is_wanted &= pc.field("document_sequence") > self._since
        return filter(len, self._catalog.entries.parts(columns, is_wanted))

    def _typical_rows(self) -> list[Row]:
        """A few of the wanted rows, in which each column and each kept field has a value."""
        shown: set[tuple[str, str]] = set()
        rows: dict[str, Row] = {}
        for part in self._wanted(_READ):
            for kind, position in _first_values(part):
                if kind not in shown:
                    shown.add(kind)
                    [row] = rows_of(part.slice(position, 1))
                    rows[row["output_name"]] = row
        return list(rows.values())

    def _records(self, rows: list[Row]) -> list[Row]:
        found = storage.map_requests(self._record, rows, storage.is_remote(self._folder))
        self.left_out += found.count(None)
        return [record for record in found if record]

    def _record(self, row: Row) -> Row | None:
        """None for a document that is left out, which is named in a warning."""
        own = self._named(row["output_name"])
        try:
            # A feed would not get another chance, if the same file were put back.
            text = self._documents.text_of(row, even_if_missing=self._since is not None)
        except UnusableError as why:
            self._archive.warn(f"{own['output_path']} {why}, so it is left out")
            return None
        if text.edited_sha256 != row["edited_sha256"]:
            self._unforeseen.append(row["input_name"])
        record = {"id": own["id"], "deleted": False} | {name: row[name] for name in _FROM_CATALOG}
        record["warnings"] = with_warning(
            row["warnings"], "edited_output", bool(text.edited_sha256)
        )
        record["fields"] = dict(row["fields"]) if row["fields"] else None
        return record | text.columns | own | {"markdown": text.body, "text": _plain_text(text.body)}

    def _deletions(self) -> Iterator[list[Row]]:
        if self._since is None:
            return
        entries, sequence = self._catalog.entries, pc.field("document_sequence")
        is_deleted = pc.field("reason").isin(DELETIONS) & (pc.field("sequence") > self._since)
        # One that has not changed since it was first made has never been exported.
        is_as_made = IS_LIVE & (sequence == pc.coalesce(pc.field("first_seen_sequence"), 0))
        has_left = HAS_DOCUMENT & ~self._is_exported & (sequence > self._since) & ~is_as_made
        parts = (
            self._catalog.past.where(is_deleted, ["output_name"]),
            entries.where(has_left, ["output_name"]),
        )
        gone = pa.concat_tables(parts)[0].unique()
        for exported in entries.parts(["output_name"], self._is_exported) if len(gone) else ():
            gone = gone.filter(pc.invert(pc.is_in(gone, exported[0])))  # it may have come back
        blank = dict.fromkeys(SCHEMA.names) | {"deleted": True}
        records = (blank | self._named(name.as_py()) for name in gone)
        while batch := list(islice(records, _BATCH_DOCUMENTS)):
            yield batch

    def _named(self, output_name: str) -> Row:
        """A record's path, and its id, which is a digest of its name below the output folder."""
        digest = sha256(f"{self._catalog.head.id_prefix}/{output_name}".encode()).hexdigest()
        return {"id": digest[:32], "output_path": storable(self._catalog.address_of(output_name))}

    def _note_unforeseen(self) -> None:
        """An edit may be undone before a run sees it. The feed must then send the text again."""
        if not self._unforeseen:
            return
        folder = f"{self._catalog.store.folder}/{self._catalog.log.folder}"
        try:
            pending.write_part(folder, pending.Part(0, [], tuple(self._unforeseen)))
        except OSError as error:
            self._archive.warn(
                f"{len(self._unforeseen):,} of the documents were edited since the last run, and "
                f"that cannot be noted in {folder} ({storage.reason(error)}). If such an edit is "
                "undone before the next run, export everything again"
            )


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
