"""One table of a catalog: rows by key, stored in shards.

A row stays in its shard, so a reader never sees it twice, and a run rewrites only the shards that
it changed. Changed rows wait in memory until they are saved. Reading never writes.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc

from article_md import storage
from article_md.archive.rows import Row
from article_md.archive.schema import SCHEMAS, rows_of
from article_md.archive.shard_memory import load_shard
from article_md.archive.store import (
    DamagedFileError,
    MissingFileError,
    ReportStore,
    StoredFile,
    Warn,
    encoded,
)

SHARD_ROWS = 10_000  # changing a shard takes about ten times its size in memory

_REVISION = "article-md.revision"
_MOST_CACHED_BYTES, _MOST_DOWNLOADED_BYTES = 4 << 20, 48 << 20
_NONE = pc.scalar(False)


class Table:
    """Rows by key. Storing a row that meets `is_forgotten` deletes the one with its key."""

    def __init__(
        self,
        store: ReportStore,
        archive_id: str,
        name: str,
        key: str,
        is_forgotten: pc.Expression = _NONE,
    ) -> None:
        self.name = name
        self.revisions: list[int] = []  # of the head, when each shard was written
        self.fingerprints: dict[str, int] = {}
        self._store = store
        self._stem = f"{name}/{archive_id}-"
        self.key = key
        self._is_forgotten = is_forgotten
        self._empty = self._waiting = SCHEMAS[name].empty_table()
        self._changed = self._empty  # the waiting rows, less the forgotten ones
        self._keys: list[pa.Array] = []  # by shard
        self._cached: dict[int, StoredFile] = {}

    def open(self, revisions: list[int], is_as_saved: bool, warn: Warn) -> list[int]:
        """Read the keys. Returns the shards that are missing, damaged or older than they were."""
        count, lost = len(revisions), []
        if not is_as_saved:  # a killed run may have added shards
            listing = self._store.listing(self.name).items()
            self.fingerprints = {name: seen for name, seen in listing if self._stem in name}
            numbers = (re.findall(r"-(\d+)\.parquet$", name) for name in self.fingerprints)
            count = max([count, *(int(number) + 1 for number in chain(*numbers))])
        for number, expected in enumerate([*revisions, *[0] * (count - len(revisions))]):
            revision, keys = -1, self._empty[self.key]
            try:
                revision = int(self._load(number).note(_REVISION) or -1)
                keys = self._read(number, [self.key])[0]
            except DamagedFileError as damage:
                if not isinstance(damage, MissingFileError):
                    warn(f"{damage}, so it is rebuilt from the log")
                revision = -1
            if revision < expected:
                lost.append(number)
            self.revisions.append(revision)
            self._keys.append(keys.combine_chunks())
        return lost

    def __len__(self) -> int:
        stored = sum(len(keys) - self._is_waiting(keys).true_count for keys in self._keys)
        return int(stored) + len(self._changed)

    def scan(
        self, columns: list[str] | None = None, condition: pc.Expression | None = None
    ) -> Iterator[pa.Table]:
        """Shard by shard, these columns of every row, or of those that meet a condition."""
        columns = columns or self._empty.column_names
        # Arrow names an expression's columns only in its text. One too many does no harm.
        words = re.findall(r"\w+", str(condition))
        read = [name for name in self._empty.column_names if name in {self.key, *columns, *words}]
        stored = (self._unchanged(self._read(n, read)) for n in range(len(self._keys)))
        for shard in filter(len, chain(stored, [self._changed])):
            yield (shard if condition is None else shard.filter(condition)).select(columns)

    def where(self, condition: pc.Expression, columns: list[str]) -> pa.Table:
        return pa.concat_tables([self._empty.select(columns), *self.scan(columns, condition)])

    def whole_rows(self, condition: pc.Expression) -> pa.Table:
        """Every column of the few rows that meet a condition. Other shards are not decoded."""
        return pa.concat_tables([self._empty, *self.tables(self.keys(condition))])

    def keys(self, condition: pc.Expression) -> pa.Array:
        return self.where(condition, [self.key])[0].combine_chunks()

    def count(self, condition: pc.Expression) -> int:
        return sum(map(len, self.scan([self.key], condition)))

    def matches(
        self, keys: pa.Array, columns: list[str] | None = None
    ) -> Iterator[tuple[pa.Array, pa.Table]]:
        """Shard by shard, the rows of these keys, each with its position among the keys."""
        columns = list(dict.fromkeys([*(columns or self._empty.column_names), self.key]))
        for number, positions in self._positions(keys):
            rows = self._read(number, columns)
            if not rows[self.key].combine_chunks().equals(self._keys[number]):
                positions = pc.index_in(rows[self.key], keys)  # a run has rewritten it meanwhile
            rows = self._unchanged(rows.append_column("position", positions))
            yield from _found(rows)
        changed = self._changed.select(columns)
        if len(changed):
            positions = pc.index_in(changed[self.key], keys)
            yield from _found(changed.append_column("position", positions))

    def get(self, keys: Iterable[str], columns: list[str] | None = None) -> dict[str, Row]:
        """The rows of those keys that are known."""
        wanted = pa.array(dict.fromkeys(keys), pa.string())
        shards = self.matches(wanted, columns) if len(wanted) else ()
        return {row[self.key]: row for _, shard in shards for row in rows_of(shard)}

    def tables(self, keys: pa.Array | pa.ChunkedArray) -> Iterator[pa.Table]:
        """The rows of these keys, a few thousand at a time. They may be changed meanwhile."""
        for start in range(0, len(keys), SHARD_ROWS // 2):
            some = pa.array(keys.slice(start, SHARD_ROWS // 2), pa.string())
            yield pa.concat_tables([self._empty, *(rows for _, rows in self.matches(some))])

    def each(self, keys: pa.Array | pa.ChunkedArray) -> Iterator[list[Row]]:
        return map(rows_of, self.tables(keys))

    def files(self) -> Iterator[bytes]:
        """Each shard that has rows, as it is stored."""
        return (self._load(n).data for n, keys in enumerate(self._keys) if len(keys))

    # Only `Catalog` calls the rest, since a change must reach the log first.

    def put(self, rows: pa.Table, revision: int) -> None:
        """Change rows, which have one key each."""
        is_replaced = pc.is_in(self._waiting[self.key], rows[self.key])
        self._waiting = pa.concat_tables([self._waiting.filter(pc.invert(is_replaced)), rows])
        self._changed = self._waiting.filter(~self._is_forgotten)
        if len(self._waiting) >= SHARD_ROWS // 2:
            self.save(revision)

    def save(self, revision: int) -> None:
        """Write the changed shards.

        After an error the changes still wait, and a repeat does no harm.
        """
        if not len(self._waiting):
            return
        rest = self._changed
        for number, _ in self._positions(self._waiting[self.key].combine_chunks()):
            is_here = pc.is_in(rest[self.key], self._keys[number])
            rows = pa.concat_tables([self._unchanged(self._read(number)), rest.filter(is_here)])
            in_place = pc.sort_indices(pc.index_in(rows[self.key], self._keys[number]))
            self.write(number, rows.take(in_place), revision)
            rest = rest.filter(pc.invert(is_here))
        number = 0
        while len(rest):
            held = len(self._keys[number]) if number < len(self._keys) else 0
            if (room := SHARD_ROWS - held) > 0:
                before = self._read(number) if held else self._empty
                self.write(number, pa.concat_tables([before, rest.slice(0, room)]), revision)
                rest = rest.slice(room)
            number += 1
        self._waiting = self._changed = self._empty

    def write(self, number: int, rows: pa.Table, revision: int) -> None:
        name = self._name(number)
        self._cached.pop(number, None)
        self.fingerprints[name] = self._store.save(name, encoded(rows, {_REVISION: str(revision)}))
        self._keys[number : number + 1] = [pa.concat_arrays([rows[self.key].combine_chunks()])]
        self.revisions[number : number + 1] = [revision]

    def _is_waiting(self, keys: pa.Array | pa.ChunkedArray) -> pa.Array:
        return pc.is_in(keys, self._waiting[self.key].combine_chunks())

    def _unchanged(self, rows: pa.Table) -> pa.Table:
        if not len(self._waiting):
            return rows
        return rows.filter(pc.invert(self._is_waiting(rows[self.key])))

    def _positions(self, keys: pa.Array) -> Iterator[tuple[int, pa.Array]]:
        """For each shard that holds any of the keys, where each of its rows is among them."""
        held = list(self._keys)
        found, start = pc.index_in(pa.chunked_array(held, pa.string()), keys), 0
        for number, shard in enumerate(held):
            positions = found.slice(start, len(shard))
            start += len(shard)
            if positions.null_count < len(positions):
                yield number, positions.combine_chunks()

    def _name(self, number: int) -> str:
        return f"{self._stem}{number:05d}.parquet"

    def _read(self, number: int, columns: list[str] | None = None) -> pa.Table:
        return self._load(number).read(self.name, columns)

    def _load(self, number: int) -> StoredFile:
        file = self._cached.get(number) or load_shard(self._store, self._name(number)).checked()
        room = _MOST_DOWNLOADED_BYTES if storage.is_remote(file.address) else _MOST_CACHED_BYTES
        if sum(len(each.data) for each in self._cached.values()) < room:
            self._cached[number] = file  # a run reads each shard several times
        return file


def _found(rows: pa.Table) -> Iterator[tuple[pa.Array, pa.Table]]:
    if rows["position"].null_count:
        rows = rows.filter(rows["position"].is_valid())
    if len(rows):
        yield rows["position"].combine_chunks(), rows.drop_columns("position")
