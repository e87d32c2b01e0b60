"""Where each known input of one archive stands now.

It is a checkpoint over the reports: read it, then replay the runs that it lacks.
"""

from collections.abc import Iterator
from itertools import chain
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from article_md.archive import changes
from article_md.archive.history import History
from article_md.archive.rows import RunRow
from article_md.archive.schema import with_column
from article_md.archive.shards import EMPTY, Head, Shards
from article_md.archive.store import DamagedFileError
from article_md.archive.summary import is_whole

SHARD_ROWS = 10_000  # changing a shard takes about ten times its size in memory
_HISTORY = (*changes.FIRST_SEEN, "failing_since")

Row = dict[str, Any]


class Catalog:
    """Only its head is read until it is opened."""

    def __init__(self, history: History, archive_id: str, stored_names: list[str]) -> None:
        self.archive_id = archive_id
        self._history = history
        self._shards = Shards(history.store, archive_id, stored_names)
        self._names: list[pa.ChunkedArray] = []  # of each shard's inputs
        self._pending: list[pa.Table] = []
        self._pending_rows = 0
        self.head = Head(is_being_rebuilt=True)
        if self._shards.is_stored:
            try:
                self.head = self._shards.read_head()
            except DamagedFileError as damage:
                self._note_damage(damage)

    def __len__(self) -> int:
        return sum(map(len, self._names))

    def places(self) -> tuple[str, str]:
        """The output and report folders, as the archive's last run knew them."""
        for run in reversed(self._missing_runs()):
            if run["output_dir"]:
                return run["output_dir"], run["report_dir"] or ""
        return self.head.output_dir, self.head.report_dir

    def allow_writing(self, may_write: bool) -> None:
        """Only the holder of the archive's turn may write."""
        self._shards.may_write = may_write

    def is_behind(self) -> bool:
        return self.head.is_being_rebuilt or bool(self._missing_runs())

    def open(self, may_write: bool) -> None:
        """Bring it up to date."""
        self.allow_writing(may_write)
        if not self.head.is_being_rebuilt:
            try:
                names = [self._shards.read(n, ["input_name"]) for n in range(self._shards.count)]
                self._names = [table["input_name"] for table in names]
            except DamagedFileError as damage:
                self._note_damage(damage)
        if self.head.is_being_rebuilt:
            self._start_again()
        if self.is_behind():
            runs = self._missing_runs()
            first_format = [run for run in runs if not run["sequence"] and is_whole(run)]
            for run in runs:
                self._replay(run)
                if first_format and run is first_format[-1]:
                    self._mark_unlisted(run)
            self.commit()

    def shards(self, columns: list[str] | None = None) -> Iterator[pa.Table]:
        self._apply_pending()
        return (self._shards.read(n, columns) for n, names in enumerate(self._names) if len(names))

    def matches(
        self, names: pa.Array, columns: list[str] | None = None
    ) -> Iterator[tuple[pa.Array, pa.Table]]:
        """Shard by shard, the rows of these inputs, each with its position among the names.

        Rows keep their places while inputs are added or changed, so that may go on meanwhile.
        """
        for number, positions in self._positions(names):
            rows = self._shards.read(number, columns).slice(0, len(positions))
            if positions.null_count:
                rows = rows.filter(positions.is_valid())
            yield positions.drop_null(), rows

    def add(self, rows: pa.Table, run: RunRow) -> None:
        """Take in a run's report rows."""
        self._pending.append(changes.changes_of(rows, run))
        self._pending_rows += len(rows)
        if self._pending_rows >= SHARD_ROWS:
            self._apply_pending()

    def mark(self, rows: pa.Table, status: str, run: RunRow) -> None:
        """Give inputs, named by `input_name` and `input_path`, a status or an event."""
        if len(rows):
            named = rows.select(["input_name", "input_path"])
            self.add(named.append_column("status", pa.repeat(status, len(rows))), run)

    def add_removals(self, removals: pa.Table, run: RunRow) -> None:
        self.mark(removals.filter(pc.field("reason") == "superseded"), "superseded", run)
        self.mark(removals, changes.DELETED, run)

    def follow_move(self, run: RunRow) -> None:
        """Give every row the paths that it has after the moves that this run found."""
        old_output, new_output = self.head.output_dir, run.get("output_dir") or ""
        old_root = run.get("moved_from")
        if old_root or (old_output and new_output and old_output != new_output):
            self._apply_pending()
            for number in range(len(self._names)):
                rows = _with_prefix(
                    self._shards.read(number), "output_path", old_output, new_output
                )
                if old_root:
                    rows = _under_new_root(rows, old_root, run["input_root"])
                self._shards.write(number, rows)
        self.head.output_dir = new_output or old_output
        self.head.report_dir = run.get("report_dir") or ""
        roots = [run["input_root"] if root == old_root else root for root in self.head.input_roots]
        self.head.input_roots = list(dict.fromkeys([*roots, run["input_root"]]))

    def forget_other_names(self, run: RunRow) -> int:
        """After a change of input root, an input has a row under each of its names.

        The others pass on their history, and go unless they have a document. Returns how many
        inputs now have two documents, unless the run has the archive's own root.
        """
        if len(self.head.input_roots) < 2:
            return 0
        is_ours = pc.field("input_root") == run["input_root"]
        columns = ["input_name", "input_path", "input_root", "output_bytes", *_HISTORY]
        rows = pa.concat_tables([EMPTY.select(columns), *self.shards(columns)])
        ours = rows.filter(is_ours)
        twins = rows.filter(~is_ours & pc.is_in(pc.field("input_path"), ours["input_path"]))
        ours = ours.take(pc.index_in(twins["input_path"], ours["input_path"]))
        is_older = pc.or_(changes.was_seen_before(twins, ours), twins["failing_since"].is_valid())
        older = twins.filter(is_older)
        for places, heirs in self.matches(ours["input_name"].filter(is_older).combine_chunks()):
            for name in _HISTORY:
                heirs = with_column(heirs, name, pc.coalesce(older[name].take(places), heirs[name]))
            self._pending.append(heirs)
        self.mark(twins.filter(twins["output_bytes"].is_null()), changes.GONE, run)
        if run["input_root"] == self.head.input_roots[0]:
            return 0
        return len(ours["output_bytes"].filter(twins["output_bytes"].is_valid()).drop_null())

    def commit(self, run: RunRow | None = None) -> None:
        self._apply_pending()
        if run:
            self.head.sequence = run["sequence"]
        self.head.is_being_rebuilt = False
        self._shards.write_head(self.head)

    def _note_damage(self, damage: DamagedFileError) -> None:
        self._history.warn(f"{damage}, so the catalog is rebuilt from the reports")
        self.head.is_being_rebuilt = True

    def _start_again(self) -> None:
        self.head = Head(mounts=self.head.mounts, is_being_rebuilt=True)
        if self._shards.count:
            self._shards.write_head(self.head)
        self._names = [EMPTY["input_name"]] * self._shards.count
        for number in range(self._shards.count):
            self._shards.write(number, EMPTY)

    def _missing_runs(self) -> list[RunRow]:
        sequence, run_id = pc.field("sequence"), pc.field("run_id")
        is_missing = (sequence > self.head.sequence) | (
            (sequence == 0) & (run_id > self.head.first_format_run)
        )
        is_ours = (pc.field("archive_id") == self.archive_id) & ~pc.field("dry_run")
        return self._history.runs(is_ours & is_missing)

    def _replay(self, run: RunRow) -> None:
        is_new_root = run["input_root"] not in self.head.input_roots
        self.follow_move(run)
        for rows in self._history.rows(run):
            self.add(rows, run)
        for removals in self._history.rows(run, "removals"):
            self.mark(removals.filter(pc.field("reason") == "input_gone"), changes.GONE, run)
            self.add_removals(removals, run)
        if is_new_root:
            self.forget_other_names(run)
        if run["sequence"]:
            self.head.sequence = run["sequence"]
        else:
            self.head.first_format_run = run["run_id"]

    def _mark_unlisted(self, run: RunRow) -> None:
        """Format 1 recorded no deletions. An input that a whole run of its folder lacks is gone."""
        parts = [rows["input_path"] for rows in self._history.rows(run, columns=["input_path"])]
        listed = pa.chunked_array(chain(*(part.chunks for part in parts)), pa.string())
        if len(listed) < run["files"]:  # some of its rows are lost
            return
        columns, path = ["input_name", "input_path"], pc.field("input_path")
        known = pa.concat_tables([EMPTY.select(columns), *self.shards(columns)])
        is_in_folder = pc.starts_with(path, f"{run['manifest']}/")
        self.mark(known.filter(is_in_folder & ~pc.is_in(path, listed)), changes.GONE, run)

    def _positions(self, names: pa.Array) -> Iterator[tuple[int, pa.Array]]:
        """For each shard that holds any of the names, where each of its rows is among them."""
        held = list(self._names)
        found = pc.index_in(pa.chunked_array(chain(*(n.chunks for n in held)), pa.string()), names)
        start = 0
        for number, shard in enumerate(held):
            positions = found.slice(start, len(shard))
            start += len(shard)
            if positions.null_count < len(positions):
                yield number, positions.combine_chunks()

    def _apply_pending(self) -> None:
        """After an error the changes are still pending, and applying one twice does no harm."""
        for layer in changes.in_layers(pa.concat_tables(self._pending)) if self._pending else ():
            known = [pa.array([], pa.int32())]
            for number, positions in self._positions(layer["input_name"]):
                self._update(number, positions, layer)
                known.append(positions.drop_null())
            is_known = pc.is_in(pa.arange(0, len(layer)), pa.concat_arrays(known))
            self._append(changes.new_entries(layer.filter(pc.invert(is_known))))
        self._pending, self._pending_rows = [], 0

    def _update(self, number: int, positions: pa.Array, layer: pa.Table) -> None:
        rows, is_changed = self._shards.read(number), positions.is_valid()
        before = rows.filter(is_changed)
        after = changes.merged(before, layer.take(positions.drop_null()))
        if not after.equals(before):
            places = pa.arange(len(rows), len(rows) + len(after))
            order = pc.replace_with_mask(pa.arange(0, len(rows)), is_changed, places)
            self._write(
                number, changes.without_forgotten(pa.concat_tables([rows, after]).take(order))
            )

    def _append(self, rows: pa.Table) -> None:
        number = 0
        while len(rows):
            if number == len(self._names):
                self._names.append(EMPTY["input_name"])
            if (room := SHARD_ROWS - len(self._names[number])) > 0:
                held = self._shards.read(number) if len(self._names[number]) else EMPTY
                self._write(number, pa.concat_tables([held, rows.slice(0, room)]))
                rows = rows.slice(room)
            number += 1

    def _write(self, number: int, rows: pa.Table) -> None:
        self._shards.write(number, rows)
        self._names[number] = pa.chunked_array([rows["input_name"].combine_chunks()])


def _with_prefix(rows: pa.Table, name: str, old: str, new: str) -> pa.Table:
    paths = rows[name]
    moved = pc.utf8_replace_slice(paths, 0, len(old), new)
    return with_column(rows, name, pc.if_else(pc.starts_with(paths, f"{old}/"), moved, paths))


def _under_new_root(rows: pa.Table, old: str, new: str) -> pa.Table:
    has_moved = pc.equal(rows["input_root"], old)
    paths = _with_prefix(rows, "input_path", old, new)["input_path"]
    rows = with_column(rows, "input_path", pc.if_else(has_moved, paths, rows["input_path"]))
    return with_column(rows, "input_root", pc.if_else(has_moved, new, rows["input_root"]))
