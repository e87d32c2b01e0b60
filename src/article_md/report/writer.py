"""Writing one run's report as the run goes, so that a killed run still leaves most of it."""

import time
from collections.abc import Mapping, Sequence
from typing import Any

import pyarrow as pa

from article_md.report.carried import CarriedRows
from article_md.report.rows import FileRow, RunRow
from article_md.report.schema import SCHEMAS, table_of
from article_md.report.store import ReportStore

_PART_ROWS = 10_000
_MIN_SECONDS, _MAX_SECONDS = 1.0, 60.0


class ReportWriter:
    def __init__(self, store: ReportStore, run: RunRow, options: str) -> None:
        self._store = store
        self._run_id, self._day = run["run_id"], run["started_at"].date()
        self.converter: FileRow = {"converter_version": run["converter_version"]}
        self.converter["options"] = options
        self._shared = self.converter | {"run_id": self._run_id, "dry_run": run["dry_run"]}
        self._shared["schema_version"] = run["schema_version"]
        self._rows: list[FileRow] = []
        self.carried = CarriedRows()
        self._parts = 0
        self._started = self._flushed = time.monotonic()

    def write_run(self, run: RunRow) -> None:
        """Written at the start and again at the end, under one name."""
        self._store.write("runs", self._day, self._run_id, table_of([run], SCHEMAS["runs"]))

    def add(self, rows: Sequence[FileRow]) -> None:
        """Parts come often at first, then more rarely, so that a long run leaves few files."""
        self._rows += rows
        now = time.monotonic()
        interval = min(max((now - self._started) / 2, _MIN_SECONDS), _MAX_SECONDS)
        if len(self._rows) >= _PART_ROWS or (self._rows and now - self._flushed > interval):
            self.flush()

    def flush(self) -> None:
        """A run with no entries still gets one part, so that queries find the table."""
        if self._rows or not self._parts:
            fresh = [row for row in self._rows if row["status"] != "unchanged"]
            unchanged = self.carried.complete(r for r in self._rows if r["status"] == "unchanged")
            table = pa.concat_tables([table_of(fresh, SCHEMAS["files"]), *unchanged])
            self._write_part(
                dict(zip(table.column_names, table.columns, strict=True)), {}, len(table)
            )
            self.carried.release(self._rows)
            self._rows = []
        self._flushed = time.monotonic()

    def add_repeated(self, lines: list[int], input_paths: list[str], shared: FileRow) -> None:
        """Many rows that differ only in their entry, without a Python object for each."""
        columns = {"manifest_line": lines, "input_path": input_paths}
        self._write_part(columns, shared, len(lines))

    def _write_part(self, columns: Mapping[str, Any], shared: FileRow, count: int) -> None:
        constants: dict[str, Any] = {**self._shared, **shared}
        schema = SCHEMAS["files"]
        arrays = [
            columns[field.name]
            if field.name in columns and field.name not in constants
            else pa.repeat(pa.scalar(constants.get(field.name), field.type), count)
            for field in schema
        ]
        name = f"{self._run_id}-{self._parts:06d}"
        self._store.write("files", self._day, name, pa.table(arrays, schema=schema))
        self._parts += 1
