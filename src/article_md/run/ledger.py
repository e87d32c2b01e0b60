"""A run's rows: counted, written as the run goes, and passed on to the catalog."""

import time
from collections import Counter
from datetime import UTC, datetime
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from article_md.archive.catalog import Catalog
from article_md.archive.changes import has_same_outcome
from article_md.archive.rows import FAILING, FileRow, RunRow
from article_md.archive.schema import SCHEMAS, columns_of, conformed, table_of
from article_md.archive.store import ReportStore, encoded
from article_md.archive.summary import RunSummary
from article_md.inputs.naming import input_namer
from article_md.run.parameters import RunParameters
from article_md.run.rule_digests import rule_digests

_PART_ROWS = 5_000
# Parts come often at first, then more rarely, so that a long run leaves few files.
_MIN_SECONDS, _MAX_SECONDS = 1.0, 60.0
_FINGERPRINTS = ("input_fingerprint", "output_fingerprint")
_WORKERS_ROW = pa.schema([*SCHEMAS["files"], *map(SCHEMAS["catalog"].field, _FINGERPRINTS)])
_OF_THIS_RUN = ("manifest_line", "input_path", "status", "attempts", "duration_ms", *_FINGERPRINTS)
_ONLY_WITH_A_DOCUMENT = ("output_path", "output_bytes", "output_sha256")


class Ledger:
    def __init__(self, store: ReportStore, summary: RunSummary, parameters: RunParameters) -> None:
        self.catalog: Catalog | None = None
        self._store = store
        self._summary = summary
        self._run: RunRow = summary.run
        self._options = parameters.options
        self._omits_repeats = parameters.report_rows == "changed"
        self._fresh: list[FileRow] = []
        self._unwritten: list[pa.Table] = []
        self._parts = Counter[str]()
        self._started = self._flushed = time.monotonic()
        self.has_row = bytearray()  # by manifest line

    def __len__(self) -> int:
        return self._summary.counts.total() + len(self._fresh)

    def write_run(self) -> None:
        """Written at the start and again at the end, under one name."""
        self._save("runs", self._run["run_id"], table_of([self._run], SCHEMAS["runs"]))

    def add(self, rows: list[FileRow]) -> None:
        for row in rows:
            self.has_row[row["manifest_line"]] = True
        self._fresh += rows
        now = time.monotonic()
        interval = min(max((now - self._started) / 2, _MIN_SECONDS), _MAX_SECONDS)
        if len(self._fresh) >= _PART_ROWS or (self._fresh and now - self._flushed > interval):
            self.flush()

    def repeat(self, known: pa.Table, lines: pa.Array, status: str | None = None) -> None:
        """Rows for entries that were not opened, from the catalog's."""
        for line in lines.to_pylist():
            self.has_row[line] = True
        statuses = status or pc.replace_substring(known["status"], "converted", "unchanged")
        own = {"manifest_line": lines, "status": statuses, "attempts": 1, "duration_ms": 0.0}
        rows = self._from_catalog(known, own)
        self._summary.count(rows)
        is_new = pc.not_equal(known["status"], status) if status else pa.repeat(False, len(known))
        if status and self.catalog is not None:
            self.catalog.mark(known.filter(is_new), status, self._run)
        self._hold(rows.filter(is_new) if self._omits_repeats else rows)

    def add_cancelled(self, lines: list[int], paths: list[str]) -> None:
        """Many rows that differ only in their entry, without a Python object for each."""
        columns = {"manifest_line": lines, "input_path": paths, "status": "cancelled"}
        columns |= {"attempts": 0, "processed_at": datetime.now(UTC)}
        rows = self._stamped(columns | {"warnings": ()}, len(lines))
        self._take_in(rows)
        self._hold(rows)

    def add_removals(self, removals: pa.Table) -> None:
        self._summary.count_removals(removals)
        self._save_part("removals", removals)

    def flush(self, is_last: bool = False) -> None:
        """A run with no entries still gets one part, so that queries find the table."""
        fresh, self._fresh = self._fresh, []
        if fresh:
            self._take_fresh(self._stamped(columns_of(table_of(fresh, _WORKERS_ROW)), len(fresh)))
        if self._unwritten or (is_last and not self._parts["files"]):
            empty = SCHEMAS["files"].empty_table()
            self._save_part("files", pa.concat_tables([empty, *self._unwritten]))
            self._unwritten = []
        self._flushed = time.monotonic()

    def _take_fresh(self, rows: pa.Table) -> None:
        """Only a conversion is certain to be new. Other rows are set beside the catalog's."""
        is_converted = pc.equal(rows["status"], "converted")
        others, tables = rows.filter(pc.invert(is_converted)), [rows.filter(is_converted)]
        names = map(input_namer(self._run["input_root"]), others["input_path"].to_pylist())
        repeats, completed = [], [pa.array([], pa.int32())]
        assert self.catalog is not None
        for positions, known in self.catalog.matches(pa.array(names, pa.string())):
            own = others.take(positions)
            is_skipped = pc.is_in(own["status"], pa.array(["unchanged", "superseded"]))
            skipped = own.filter(is_skipped).select(_OF_THIS_RUN)
            repeats.append(self._from_catalog(known.filter(is_skipped), columns_of(skipped)))
            is_failing = pc.is_in(own["status"], pa.array(FAILING))
            fails_again = pc.and_(is_failing, has_same_outcome(known, own))
            repeats.append(own.filter(fails_again))
            completed.append(positions.filter(pc.or_(is_skipped, fails_again).combine_chunks()))
        is_completed = pc.is_in(pa.arange(0, len(others)), pa.concat_arrays(completed))
        tables.append(others.filter(pc.invert(is_completed)))
        # Held first, so that they are not lost if the catalog cannot be written.
        self._unwritten += map(_for_report, tables if self._omits_repeats else tables + repeats)
        self._take_in(pa.concat_tables(tables + repeats))

    def _take_in(self, rows: pa.Table) -> None:
        self._summary.count(rows)
        if self.catalog is not None:
            self.catalog.add(rows, self._run)

    def _hold(self, rows: pa.Table) -> None:
        if len(rows):
            self._unwritten.append(_for_report(rows))
        if sum(map(len, self._unwritten)) >= _PART_ROWS:
            self.flush()

    def _from_catalog(self, known: pa.Table, own: dict[str, Any]) -> pa.Table:
        rows = self._stamped(
            columns_of(known) | own | {"processed_at": datetime.now(UTC)}, len(known)
        )
        columns = columns_of(rows)
        is_failing = pc.is_in(rows["status"], pa.array(FAILING))
        columns["stage"] = pc.if_else(is_failing, rows["stage"], "load")
        is_superseded = pc.equal(rows["status"], "superseded")
        if pc.any(is_superseded).as_py():
            for name in (*_ONLY_WITH_A_DOCUMENT, "error_code", "error_message"):
                columns[name] = pc.if_else(is_superseded, None, rows[name])
        return conformed(columns, _WORKERS_ROW, len(rows))

    def _stamped(self, columns: dict[str, Any], count: int) -> pa.Table:
        names = ("run_id", "dry_run", "converter_version", "schema_version")
        shared = {name: value for name, value in self._run.items() if name in names}
        if "host" in columns:
            columns = columns | {"site_rules": rule_digests(columns["host"], self._options)}
        return conformed(columns | shared | {"options": str(self._options)}, _WORKERS_ROW, count)

    def _save_part(self, table: str, rows: pa.Table) -> None:
        self._save(table, f"{self._run['run_id']}-{self._parts[table]:06d}", rows)
        self._parts[table] += 1

    def _save(self, table: str, name: str, rows: pa.Table) -> None:
        day = self._run["started_at"].date()
        self._store.save(f"{table}/run_date={day}/{name}.parquet", encoded(rows))


def _for_report(rows: pa.Table) -> pa.Table:
    return conformed(columns_of(rows), SCHEMAS["files"], len(rows))
