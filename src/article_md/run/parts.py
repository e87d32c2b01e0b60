"""A run's rows: counted, stored in parts as the run goes, and then passed on to the catalog."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any, cast

import pyarrow as pa
import pyarrow.compute as pc

from article_md.archive import entry
from article_md.archive.catalog import Catalog
from article_md.archive.entry import with_warning
from article_md.archive.replay import apply_rows
from article_md.archive.rows import DONE, FAILING, FileRow, Row
from article_md.archive.schema import SCHEMAS, conformed, release_memory, table_of, with_column
from article_md.archive.store import ReportStore, encoded
from article_md.archive.summary import FAILURE_COLUMNS, RunSummary
from article_md.run.crawls import SHARED_ADDRESS

_PART_ROWS = 2_000
# Parts come often at first, then more rarely, so that a long run leaves few files.
_MIN_SECONDS, _MAX_SECONDS = 1.0, 60.0
_FILES = SCHEMAS["files"]
_COUNTED = [*FAILURE_COLUMNS, "warnings", "output_sha256"]
_NO_DOCUMENT = dict.fromkeys(("output_path", "output_bytes", "output_sha256", "edited_sha256"))


class Parts:
    """Stores a run's rows, and only then tells the catalog, so that it is never ahead."""

    catalog: Catalog  # once the run has the archive. Until then, it can only cancel its entries

    def __init__(
        self, store: ReportStore, summary: RunSummary, shared: FileRow, omits_repeats: bool
    ) -> None:
        self.omits_repeats = omits_repeats
        self.tally = Counter[str]()  # tried, newly_failing and added
        self.found_from = Counter[str]()  # inputs that are as they were under another root
        self._store = store
        self._summary = summary
        self._run = summary.run
        self._shared: Row = dict(shared)
        self._waiting: list[Row] = []
        self._names = defaultdict[str, list[str]](list)
        self._started = self._flushed = time.monotonic()

    def __len__(self) -> int:
        return self._summary.counts.total() + len(self._waiting)

    def add(self, rows: list[FileRow]) -> None:
        self._waiting += cast(list[Row], rows)

    def is_due(self) -> bool:
        now = time.monotonic()
        interval = min(max((now - self._started) / 2, _MIN_SECONDS), _MAX_SECONDS)
        return len(self._waiting) >= _PART_ROWS or now - self._flushed > interval

    def flush(self) -> None:
        """Store the waiting rows. After an error, they still wait."""
        if not self._waiting:
            return
        known = self.catalog.get(row["input_name"] for row in self._waiting if "input_name" in row)
        rows, entries = [], []
        for row in self._waiting:
            row = self._shared | row
            if "input_name" in row:
                row, after = self._completed(known.get(row["input_name"]), row)
                entries.append(after)
            rows.append(row)
        self._store_rows(table_of(rows, _FILES))
        self._waiting, self._flushed = [], time.monotonic()
        self.tally.update(name for row in rows for name in _tallied(row))
        self._summary.still_published += sum(
            after["status"] in FAILING and bool(after["output_sha256"]) for after in entries
        )
        self.catalog.put(entries)
        release_memory()

    def repeat(self, names: pa.Array, lines: pa.Array) -> Iterator[pa.Table]:
        """Store rows for entries that were not opened, from the catalog's. Yields each part."""
        read = _COUNTED if self.omits_repeats else None
        for positions, known in self.catalog.matches(names, read):
            columns: dict[str, Any] = entry.as_repeated(known)
            is_failing = pc.is_in(known["status"], pa.array(FAILING))
            columns["stage"] = pc.if_else(is_failing, known["stage"], "load")
            columns |= {"manifest_line": lines.take(positions), "attempts": 1, "duration_ms": 0.0}
            rows = self._stamped(columns | {"change": "same", "added": False}, len(known))
            self._store_rows(rows)
            self._summary.still_published += (
                known["output_sha256"].filter(is_failing).drop_null().length()
            )
            yield rows

    def add_cancelled(self, lines: list[int], paths: list[str], names: list[str]) -> None:
        """Many rows that differ only in their entry, without a Python object for each."""
        columns = {"manifest_line": lines, "input_path": paths, "input_name": names}
        own = {"status": "cancelled", "attempts": 0, "warnings": ()}
        self._store_rows(self._stamped(columns | own, len(lines)))

    def record(self, table: str, rows: list[Row]) -> None:
        """Store and apply rows of any table but `files`. A dry run stores only `removals`."""
        if not rows:
            return
        rows = [row | {"run_id": self._run["run_id"]} for row in rows]
        stored = table_of(rows, SCHEMAS[table])
        if table == "removals" or not self._run["dry_run"]:
            self._save(table, stored)
        if table == "removals":
            self._summary.count_removals(stored)
        apply_rows(self.catalog, table, rows, self._run)

    def set_warning(self, code: str, applies: dict[str, bool]) -> None:
        """Give a warning to some inputs' stored rows, or take it away."""
        names = pa.array(applies, pa.string())
        for name in self._names["files"] if applies else ():
            rows = self._store.load(name).read("files")
            found = pc.indices_nonzero(pc.is_in(rows["input_name"], names)).to_pylist()
            warnings = rows["warnings"].to_pylist() if found else []
            for at in found:
                self._summary.warnings[code] -= code in warnings[at]
                input_name = rows["input_name"][at].as_py()
                warnings[at] = with_warning(warnings[at], code, applies[input_name])
                self._summary.warnings[code] += code in warnings[at]
            if found:
                column = pa.array(warnings, _FILES.field("warnings").type)
                self._store.save(name, encoded(with_column(rows, "warnings", column)))
        self._summary.warnings = +self._summary.warnings

    def close(self) -> None:
        """Store the rest. A run with no rows still gets a part, so that queries find the table."""
        self.flush()
        if not self._names["files"]:
            self._save("files", _FILES.empty_table())

    def _completed(self, known: Row | None, row: Row) -> tuple[Row, Row]:
        """A row, completed with what it changes, and the catalog's entry after it."""
        if known and row["status"] in ("unchanged", "superseded") and "output_sha256" not in row:
            row = known | row | {"stage": "load", "warnings": known["warnings"]}
        elif known and row.get("text_signature") and SHARED_ADDRESS in (known["warnings"] or ()):
            row["warnings"] = with_warning(row["warnings"], SHARED_ADDRESS, True)  # until compared
        after = entry.after_row(known, row, self._run)
        is_elsewhere = known and known["source_root"] not in (None, self._run["input_root"])
        if known and is_elsewhere and known["source_sha256"] == row.get("input_sha256", ""):
            self.found_from[known["source_root"]] += 1
        row["previous_status"] = known and known["status"]
        row["change"] = row.get("change") or entry.change_between(known, after)
        row["added"] = row["status"] in DONE and not (known and known["output_sha256"])
        return row | _NO_DOCUMENT if row["status"] == "superseded" else row, after

    def _store_rows(self, rows: pa.Table) -> None:
        stored = rows
        if self.omits_repeats:
            is_news = pc.coalesce(pc.field("change"), "") != "same"
            stored = rows.filter(is_news | (pc.field("status") == "converted"))
        if len(stored):
            self._save("files", stored)
        self._summary.count(rows)

    def _stamped(self, columns: dict[str, Any], count: int) -> pa.Table:
        return conformed(
            columns | self._shared | {"processed_at": datetime.now(UTC)}, _FILES, count
        )

    def _save(self, table: str, rows: pa.Table) -> None:
        day, number = self._run["started_at"].date(), len(self._names[table])
        name = f"{table}/run_date={day}/{self._run['run_id']}-{number:06d}.parquet"
        self._store.save(name, encoded(rows))
        self._names[table].append(name)


def _tallied(row: Row) -> Iterator[str]:
    """The counts in the tally that a row adds to."""
    is_news = row["status"] != "duplicate" and row.get("change") != "same"
    if is_news or row["status"] == "converted":
        yield "tried"
    if row["status"] in FAILING and "input_name" in row and row["previous_status"] not in FAILING:
        yield "newly_failing"
    if row.get("added"):
        yield "added"
