"""The records of an export: live documents, and the ids of those that went."""

from collections.abc import Iterator
from hashlib import sha256

import pyarrow as pa
import pyarrow.compute as pc

from article_md import storage
from article_md.archive import pending
from article_md.archive.input_state import (
    HAS_DOCUMENT,
    IS_LIVE,
    METADATA,
    WAS_NEVER_LIVE,
    with_warning,
)
from article_md.archive.reading import ReadArchive
from article_md.archive.rows import DELETIONS, Row, storable
from article_md.archive.schema import SCHEMAS, rows_of
from article_md.gfm.render import render, text_of
from article_md.views.export.articles import choose_documents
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
        ("reason", pa.string()),
        ("story_id", pa.string()),
    ]
)
_OF_A_LOSS = ["output_name", "article_id", "reason"]
_BATCH_DOCUMENTS, _BATCH_BYTES = 2_000, 4 << 20
_READ = list(
    dict.fromkeys([*_FROM_CATALOG, *BODY_COLUMNS, "input_name", "output_bytes", "story_id"])
)


class Export:
    """The records of one archive. With `since`, only what changed after it."""

    def __init__(
        self, archive: ReadArchive, since: str | None, ready_only: bool, by_article: bool = False
    ) -> None:
        self.left_out = 0
        self._archive = archive
        self._catalog = archive.catalog
        self._documents = Documents(archive)
        self._since = sequence_at(since, archive) if since else None
        self._unforeseen: list[str] = []  # inputs whose documents are not as the catalog says
        self._by_article = by_article
        self._is_shown = IS_LIVE
        if ready_only:
            self._is_shown &= pc.coalesce(pc.field("verdict"), "") == "ready"
        self._lost = self._losses()
        left_out = self._to_send = pa.array([], pa.string())
        if by_article:
            with_losses = self._lost["article_id"].unique().drop_null()
            left_out, self._to_send = choose_documents(self._catalog, self._since, with_losses)
        self._is_exported = self._is_shown & ~pc.field("input_name").isin(left_out)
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
        for shard in self._wanted(_READ):
            yield from map(
                self._records, _in_batches(shard.filter(~pc.field("output_name").isin(sent)))
            )
        yield from self._deletions()
        self._note_unforeseen()

    def _wanted(self, columns: list[str]) -> Iterator[pa.Table]:
        is_wanted = self._is_exported
        if self._since is not None and self._since >= (
            self._catalog.head.first_linked or self._since
        ):
            has_changed = pc.field("document_sequence") > self._since
            has_changed |= pc.field("story_sequence") > self._since
            is_wanted &= has_changed | pc.field("input_name").isin(self._to_send)
        return filter(len, self._catalog.inputs.scan(columns, is_wanted))

    def _typical_rows(self) -> list[Row]:
        """A few of the wanted rows, in which each column and each kept field has a value."""
        shown: set[tuple[str, str]] = set()
        rows: dict[str, Row] = {}
        for shard in self._wanted(_READ):
            for kind, position in _first_values(shard):
                if kind not in shown:
                    shown.add(kind)
                    [row] = rows_of(shard.slice(position, 1))
                    rows[row["output_name"]] = row
        return list(rows.values())

    def _records(self, rows: list[Row]) -> list[Row]:
        found = storage.map_requests(self._record, rows, storage.is_remote(self._folder))
        self.left_out += found.count(None)
        return [record for record in found if record]

    def _record(self, row: Row) -> Row | None:
        """A document's record. None if it is left out, which a warning then says."""
        own = self._named(row)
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
        record["reason"] = None
        record["story_id"] = row["story_id"] or row["article_id"]
        return record | text.columns | own | {"markdown": text.body, "text": _plain_text(text.body)}

    def _losses(self) -> pa.Table:
        """The documents that have left the export since the cursor, and why, the last one last."""
        if self._since is None:
            return SCHEMAS["past"].empty_table().select(_OF_A_LOSS)
        is_later = pc.field("sequence") > self._since
        was_sent = is_later & ~pc.coalesce(pc.field("was_candidate"), False)
        if not self._by_article:
            was_sent &= pc.field("reason").isin(DELETIONS)
        past = self._catalog.past.where(was_sent, [*_OF_A_LOSS, "sequence"]).sort_by("sequence")
        sequence = pc.field("document_sequence")
        # One that has not changed since it was first made has never been exported.
        is_as_made = IS_LIVE & (sequence == pc.coalesce(pc.field("first_seen_sequence"), 0))
        has_left = HAS_DOCUMENT & ~self._is_shown & (sequence > self._since) & ~is_as_made
        has_left &= ~WAS_NEVER_LIVE
        left = self._catalog.inputs.where(
            has_left, [*_OF_A_LOSS[:2], "withdrawn", "superseded_by", "is_candidate"]
        )
        gave_way = pc.or_(left["superseded_by"].is_valid(), left["is_candidate"].fill_null(False))
        reasons = pc.if_else(gave_way, "superseded", "input_gone")
        reasons = pc.if_else(left["withdrawn"].fill_null(False), reasons, "review")
        left = left.select(_OF_A_LOSS[:2]).append_column(past.field("reason"), reasons)
        return pa.concat_tables([past.select(_OF_A_LOSS), left])

    def _deletions(self) -> Iterator[list[Row]]:
        key, inputs = "article_id" if self._by_article else "output_name", self._catalog.inputs
        gone = self._lost
        if self._by_article and len(self._to_send):  # another crawl may stand for it, for review
            is_hidden = pc.field("input_name").isin(self._to_send) & ~self._is_shown
            hidden = inputs.where(is_hidden, _OF_A_LOSS[:2])
            hidden = hidden.append_column(gone.field("reason"), pa.repeat("review", len(hidden)))
            gone = pa.concat_tables([gone, hidden])
        gone = gone.filter(gone[key].is_valid())
        for exported in inputs.scan([key], self._is_exported) if len(gone) else ():
            gone = gone.filter(pc.invert(pc.is_in(gone[key], exported[0])))  # it may have come back
        last = gone.append_column("place", pa.arange(0, len(gone))).group_by(key, use_threads=False)
        gone = gone.take(last.aggregate([("place", "max")])["place_max"])
        blank = dict.fromkeys(SCHEMA.names) | {"deleted": True}
        for batch in gone.to_batches(_BATCH_DOCUMENTS):
            yield [
                blank | self._named(row) | {name: row[name] for name in ("article_id", "reason")}
                for row in batch.to_pylist()
            ]

    def _named(self, row: Row) -> Row:
        """A record's path, and its id: its article's, or a digest of its name."""
        name = row["output_name"]
        digest = sha256(f"{self._catalog.head.id_prefix}/{name}".encode()).hexdigest()
        path = name and storable(self._catalog.address_of(name))
        return {"id": row["article_id"] if self._by_article else digest[:32], "output_path": path}

    def _note_unforeseen(self) -> None:
        """Note edits that no run has seen, so that the feed is told if one is undone."""
        if not self._unforeseen:
            return
        folder = f"{self._catalog.store.folder}/{self._catalog.log.folder}"
        try:
            pending.write(folder, pending.PendingFile(0, [], tuple(self._unforeseen)))
        except OSError as error:
            self._archive.warn(
                f"{len(self._unforeseen):,} of the documents were edited since the last run, and "
                f"that cannot be noted in {folder} ({storage.reason(error)}). If such an edit is "
                "undone before the next run, export everything again"
            )


def _first_values(shard: pa.Table) -> Iterator[tuple[tuple[str, str], int]]:
    """For each column, and each key of a map, the first row that has a value for it."""
    for name in METADATA:
        column = shard[name].combine_chunks()
        if pa.types.is_map(column.type):
            known = pa.list_(pa.struct([column.type.key_field, column.type.item_field]))
            pairs = column.cast(known)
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


def _in_batches(shard: pa.Table) -> Iterator[list[Row]]:
    start = size = 0
    sizes = pc.coalesce(shard["body_bytes"], shard["output_bytes"], 0).to_pylist()
    for end, body_bytes in enumerate(sizes, 1):
        size += body_bytes
        if size >= _BATCH_BYTES or end - start == _BATCH_DOCUMENTS or end == len(shard):
            yield rows_of(shard.slice(start, end - start))
            start, size = end, 0
