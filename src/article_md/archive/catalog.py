"""Where each known input of one archive stands now, as a table of entries by input name."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc

from article_md.archive.entry import is_forgotten
from article_md.archive.rows import Row
from article_md.archive.schema import SCHEMAS, rows_of, table_of, with_column
from article_md.archive.shards import EMPTY, Head, Shards

SHARD_ROWS = 10_000  # changing a shard takes about ten times its size in memory


class Catalog:
    """The entries. Changed ones wait in memory until there are many, or a table is asked for."""

    def __init__(self, archive_id: str, shards: Shards, head: Head) -> None:
        self.archive_id = archive_id
        self.head = head
        self._shards = shards
        self._names = [shards.read(n, ["input_name"])["input_name"] for n in range(shards.count)]
        self._changed: dict[str, Row] = {}

    def __len__(self) -> int:
        self._save_changes()
        return sum(map(len, self._names))

    def shards(
        self, columns: list[str] = EMPTY.column_names, condition: pc.Expression | None = None
    ) -> Iterator[pa.Table]:
        """Shard by shard, these columns of every entry, or of those that meet a condition."""
        self._save_changes()
        read = list(dict.fromkeys([*columns, *_columns_in(condition)]))
        for number, names in enumerate(self._names):
            if len(names):
                part = self._shards.read(number, read)
                yield part if condition is None else part.filter(condition).select(columns)

    def where(self, condition: pc.Expression, columns: list[str]) -> pa.Table:
        return pa.concat_tables([EMPTY.select(columns), *self.shards(columns, condition)])

    def names(self, condition: pc.Expression) -> pa.Array:
        return self.where(condition, ["input_name"])[0].combine_chunks()

    def count(self, condition: pc.Expression) -> int:
        return sum(map(len, self.shards(["status"], condition)))

    def matches(
        self, names: pa.Array, columns: list[str] | None = None
    ) -> Iterator[tuple[pa.Array, pa.Table]]:
        """Shard by shard, the entries of these inputs, each with its position among the names."""
        self._save_changes()
        return self._stored(names, columns and list(dict.fromkeys(columns)))

    def get(self, names: Iterable[str]) -> dict[str, Row]:
        """The entries of those inputs that are known."""
        wanted = dict.fromkeys(names)
        found = {name: self._changed[name] for name in wanted if name in self._changed}
        others = pa.array([name for name in wanted if name not in found], pa.string())
        for _, entries in self._stored(others, None) if len(others) else ():
            found |= {entry["input_name"]: entry for entry in rows_of(entries)}
        return {name: entry for name, entry in found.items() if not is_forgotten(entry)}

    def each(self, names: pa.Array | pa.ChunkedArray) -> Iterator[list[Row]]:
        """The entries of these inputs, a few thousand at a time. They may be changed meanwhile."""
        for start in range(0, len(names), SHARD_ROWS // 2):
            yield list(self.get(names.slice(start, SHARD_ROWS // 2).to_pylist()).values())

    def put(self, entries: Iterable[Row]) -> None:
        self._changed |= {entry["input_name"]: entry for entry in entries}
        if len(self._changed) >= SHARD_ROWS // 2:
            self._save_changes()

    def move_output(self, new: str) -> None:
        """Give every document the path that it has in the output folder's new place."""
        old, self.head.output_dir = self.head.output_dir, new
        if old and old != new:
            self._rewrite(lambda entries: _with_prefix(entries, "output_path", old, new))

    def move_inputs(self, old: str, new: str) -> None:
        """Give the inputs of one root the paths that they have below another."""

        def moved(entries: pa.Table) -> pa.Table:
            paths = _with_prefix(entries, "input_path", old, new)["input_path"]
            paths = pc.if_else(pc.equal(entries["input_root"], old), paths, entries["input_path"])
            for name in ("input_root", "source_root"):
                roots = pc.if_else(pc.equal(entries[name], old), new, entries[name])
                entries = with_column(entries, name, roots)
            return with_column(entries, "input_path", paths)

        self._rewrite(moved)
        if self.head.input_root == old:
            self.head.input_root = new

    def copy_from(self, original: "Catalog", output_dir: str) -> None:
        """Start as another archive's catalog, for a copy of its documents in this folder."""
        for number, entries in enumerate(original.shards()):
            own = with_column(entries, "archive_id", pa.repeat(self.archive_id, len(entries)))
            self._write(number, own)
        self.head.output_dir = original.head.output_dir
        self.head.input_root = original.head.input_root
        self.move_output(output_dir)
        self.commit()

    def commit(self) -> None:
        self._save_changes()
        self.head.is_being_rebuilt = False
        self._shards.write_head(self.head)

    def _rewrite(self, change: Callable[[pa.Table], pa.Table]) -> None:
        self._save_changes()
        for number in range(len(self._names)):
            self._write(number, change(self._shards.read(number)))

    def _stored(
        self, names: pa.Array, columns: list[str] | None
    ) -> Iterator[tuple[pa.Array, pa.Table]]:
        for number, positions in self._positions(names):
            entries = self._shards.read(number, columns)
            if positions.null_count:
                entries = entries.filter(positions.is_valid())
            yield positions.drop_null(), entries

    def _positions(self, names: pa.Array) -> Iterator[tuple[int, pa.Array]]:
        """For each shard that holds any of the names, where each of its entries is among them."""
        held = list(self._names)
        found = pc.index_in(pa.chunked_array(chain(*(n.chunks for n in held)), pa.string()), names)
        start = 0
        for number, shard in enumerate(held):
            positions = found.slice(start, len(shard))
            start += len(shard)
            if positions.null_count < len(positions):
                yield number, positions.combine_chunks()

    def _save_changes(self) -> None:
        """After an error the changes still wait, and saving one twice does no harm."""
        if not self._changed:
            return
        entries = list(self._changed.values())
        changes = table_of(entries, SCHEMAS["catalog"])
        is_kept = pa.array([not is_forgotten(entry) for entry in entries])
        stored = [pa.array([], pa.int32())]
        for number, positions in self._positions(changes["input_name"].combine_chunks()):
            self._update(number, positions, changes, is_kept)
            stored.append(positions.drop_null())
        is_stored = pc.is_in(pa.arange(0, len(changes)), pa.concat_arrays(stored))
        self._append(changes.filter(pc.and_not(is_kept, is_stored)))
        self._changed = {}

    def _update(
        self, number: int, positions: pa.Array, changes: pa.Table, is_kept: pa.Array
    ) -> None:
        before = self._shards.read(number)
        order = pc.coalesce(pc.add(positions, len(before)), pa.arange(0, len(before)))
        order = order.filter(is_kept.take(positions).fill_null(True))
        after = pa.concat_tables([before, changes]).take(order)
        if not after.equals(before):
            self._write(number, after)

    def _append(self, entries: pa.Table) -> None:
        number = 0
        while len(entries):
            held = len(self._names[number]) if number < len(self._names) else 0
            if (room := SHARD_ROWS - held) > 0:
                before = self._shards.read(number) if held else EMPTY
                self._write(number, pa.concat_tables([before, entries.slice(0, room)]))
                entries = entries.slice(room)
            number += 1

    def _write(self, number: int, entries: pa.Table) -> None:
        self._shards.write(number, entries)
        names = pa.chunked_array([entries["input_name"].combine_chunks()])
        self._names[number : number + 1] = [names]


def _columns_in(condition: pc.Expression | None) -> list[str]:
    """Arrow names an expression's columns only in its text. One too many does no harm."""
    return [word for word in re.findall(r"\w+", str(condition)) if word in EMPTY.column_names]


def _with_prefix(entries: pa.Table, name: str, old: str, new: str) -> pa.Table:
    paths = entries[name]
    moved = pc.utf8_replace_slice(paths, 0, len(old), new)
    return with_column(entries, name, pc.if_else(pc.starts_with(paths, f"{old}/"), moved, paths))
