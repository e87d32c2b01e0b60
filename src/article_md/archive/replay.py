"""Opening a catalog, a checkpoint over the reports: read it, then replay the runs it lacks."""

from collections.abc import Iterator
from contextlib import nullcontext
from posixpath import basename

import pyarrow as pa
import pyarrow.compute as pc

from article_md import storage
from article_md.archive import entry, first_format
from article_md.archive.catalog import Catalog
from article_md.archive.history import History, is_whole, real_runs_of
from article_md.archive.lock import locked_if_free
from article_md.archive.rows import SCHEMA_VERSION, Row, RunRow
from article_md.archive.schema import rows_of, with_column
from article_md.archive.shards import EMPTY, Head, Shards
from article_md.archive.store import DamagedFileError
from article_md.archive.twins import forget_twins
from article_md.archive.upgrade import upgraded_entries, upgraded_rows

# In a smaller part, finding the rows that say nothing new would cost more than applying them.
_WORTH_COMPARING = 500
_OUTCOME_TABLES = ("recovered", "files")
_WITHOUT_AN_OUTCOME = pa.array(["duplicate", "cancelled"])


class StoredCatalog:
    """A catalog of which only the head has been read."""

    def __init__(self, history: History, archive_id: str, stored_names: list[str]) -> None:
        self.archive_id = archive_id
        self.shards = Shards(history.store, archive_id, stored_names)
        self.head = Head(is_being_rebuilt=True)
        self._history = history
        if self.shards.is_stored:
            try:
                self.head = self.shards.read_head()
            except DamagedFileError as damage:
                self._note_damage(damage)

    def places(self) -> tuple[str, str]:
        """The output and report folders, as the archive's last run knew them."""
        for run in reversed(self._missing_runs()):
            if run["output_dir"]:
                return run["output_dir"], run["report_dir"] or ""
        return self.head.output_dir, self.head.report_dir

    def is_behind(self) -> bool:
        return self.head.is_being_rebuilt or bool(self._missing_runs())

    def open(self, claim: storage.Claim | None) -> Catalog:
        """The catalog, up to date. Only with the lock's claim is anything saved."""
        self.shards.claim = claim
        is_old = self.head.format < SCHEMA_VERSION
        if (catalog := self._read()) is None:
            catalog = self._emptied()
        if is_old or self.is_behind():
            runs = self._missing_runs()
            last_whole = next(filter(is_whole, reversed(runs)), None)
            root_before = None
            for run in runs:
                self._replay(catalog, run)
                if run["input_root"] != root_before:
                    forget_twins(catalog, run)
                    root_before = run["input_root"]
                if run is last_whole:
                    first_format.mark_vanished(catalog, run, self._history.rows)
                # Without the lock, an unfinished run may still be adding rows.
                if claim or run["finished_at"]:
                    self.head.sequence = run["sequence"]
            if runs or self.shards.is_stored:
                catalog.commit()
        return catalog

    def _read(self) -> Catalog | None:
        if self.head.is_being_rebuilt:
            return None
        try:
            for number, entries in upgraded_entries(self.shards, self.head):
                self.shards.write(number, entries)
            return Catalog(self.archive_id, self.shards, self.head)
        except DamagedFileError as damage:
            self._note_damage(damage)
            return None

    def _emptied(self) -> Catalog:
        self.head = Head(is_being_rebuilt=True)
        if self.shards.count:
            self.shards.write_head(self.head)
        for number in range(self.shards.count):
            self.shards.write(number, EMPTY)
        return Catalog(self.archive_id, self.shards, self.head)

    def _note_damage(self, damage: DamagedFileError) -> None:
        self._history.warn(f"{damage}, so the catalog is rebuilt from the reports")
        self.head.is_being_rebuilt = True

    def _missing_runs(self) -> list[RunRow]:
        is_later = pc.field("sequence") > self.head.sequence
        return self._history.runs(real_runs_of(self.archive_id) & is_later)

    def _replay(self, catalog: Catalog, run: RunRow) -> None:
        follow_places(catalog, run)
        for table in _OUTCOME_TABLES:
            for part in self._history.rows(run, table):
                apply_rows(catalog, table, rows_of(_news_in(catalog, _named(part, run))), run)
        if run["moved_from"]:
            catalog.move_inputs(run["moved_from"], run["input_root"])
        for table in ("withdrawals", "removals"):
            for part in self._history.rows(run, table):
                apply_rows(catalog, table, rows_of(part), run)


def stored_catalogs(history: History) -> list[StoredCatalog]:
    names = history.store.names("catalog")
    stored = (basename(name).removesuffix(".parquet").partition("-")[0] for name in names)
    real = history.archive_ids()
    ids = dict.fromkeys([*real, *(text for text in stored if _is_archive_id(text))])
    return [StoredCatalog(history, archive_id, names) for archive_id in ids]


def current_catalogs(history: History) -> Iterator[Catalog]:
    """Every archive's catalog, for a reader. One that is behind is saved again if it is free."""
    for stored in stored_catalogs(history):
        lock = locked_if_free(stored.places()[0], history.store.folder)
        with lock if stored.is_behind() else nullcontext() as claim:
            if claim:
                stored = read_again(history, stored.archive_id)
            catalog = stored.open(claim)
            stored.shards.claim = None
        yield catalog


def follow_places(catalog: Catalog, run: RunRow) -> None:
    """Note the folders that a run used."""
    catalog.move_output(run.get("output_dir") or catalog.head.output_dir)
    catalog.head.report_dir = run.get("report_dir") or ""
    catalog.head.input_root = catalog.head.input_root or run["input_root"]


def apply_rows(catalog: Catalog, table: str, rows: list[Row], run: RunRow) -> None:
    """Change the catalog by some rows of a report's table, in a run and in a replay alike."""
    entries = catalog.get(row["input_name"] for row in rows)
    for row in rows:
        name = row["input_name"]
        if table in _OUTCOME_TABLES:
            entries[name] = entry.after_row(entries.get(name), row, run)
        elif name in entries:
            after = entry.after_removal if table == "removals" else entry.after_withdrawal
            entries[name] = after(entries[name], row, run)
    catalog.put(entries.values())


def read_again(history: History, archive_id: str) -> StoredCatalog:
    """A catalog as it stands once its lock is held. A run may have ended since `history`."""
    fresh = History(history.store, history.warn)
    return StoredCatalog(fresh, archive_id, history.store.names("catalog"))


def _is_archive_id(text: str) -> bool:
    return len(text) == 12 and not text.strip("0123456789abcdef")


def _named(rows: pa.Table, run: RunRow) -> pa.Table:
    """The rows that give an input's outcome, with the columns that an older format lacks."""
    rows = rows.filter(pc.invert(pc.is_in(rows["status"], _WITHOUT_AN_OUTCOME)))
    rows = upgraded_rows(rows, run)
    return rows.filter(rows["input_name"].is_valid())


def _news_in(catalog: Catalog, rows: pa.Table) -> pa.Table:
    """The rows, less the many that only repeat the catalog."""
    if len(rows) < _WORTH_COMPARING:
        return rows
    compared = [*entry.SAME_OUTCOME, "input_path", "converter_version", "options", "site_rules"]
    statuses = pc.replace_substring(rows["status"], "unchanged", "converted")
    ours = with_column(rows, "status", statuses).select(compared)
    repeats = [pa.array([], pa.int32())]
    for positions, known in catalog.matches(rows["input_name"].combine_chunks(), compared):
        is_same = pc.equal(_joined(known), _joined(ours.take(positions)))
        repeats.append(positions.filter(is_same.combine_chunks()))
    is_repeat = pc.is_in(pa.arange(0, len(rows)), pa.concat_arrays(repeats))
    is_restored = pc.equal(rows["change"], "restored").fill_null(False)
    return rows.filter(pc.or_(pc.invert(is_repeat), is_restored))


def _joined(rows: pa.Table) -> pa.ChunkedArray:
    return pc.binary_join_element_wise(*rows.columns, "\0", null_handling="replace")
