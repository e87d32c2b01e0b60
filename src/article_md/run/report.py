"""A run's report. However the run ends, the run and each of its entries get a row."""

import json
import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from itertools import islice
from typing import cast

import pyarrow as pa

from article_md import storage
from article_md.archive.input_state import IS_FAILING
from article_md.archive.rows import (
    FAILING,
    SCHEMA_VERSION,
    STATUSES,
    Row,
    RunRow,
    WrittenRow,
    storable,
)
from article_md.archive.schema import SCHEMAS, conformed, table_of
from article_md.archive.store import ReportStore, encoded
from article_md.archive.summary import RunSummary
from article_md.run.entries import Entries
from article_md.run.parameters import RunParameters
from article_md.run.parts import Parts
from article_md.run.watcher import WAITING, Watcher
from article_md.version import converter_version, library_versions

_CANCELLED_PER_PART = 25_000
_MOST_WARNINGS = 8
_OLD_FAILURES_SHOWN = 100


class RunReport:
    """What a run has done so far, as it is told to the report folder and to the watcher."""

    def __init__(self, parameters: RunParameters, watcher: Watcher) -> None:
        self.watcher = watcher
        self.store = ReportStore(storage.place(parameters.report_dir))
        self.row = watcher.origin | _first_row(parameters)
        self.summary = RunSummary(self.row, self.store.folder, storage.place(parameters.output_dir))
        names = ("run_id", "dry_run", "converter_version", "schema_version")
        self.shared_columns = cast(WrittenRow, {n: v for n, v in self.row.items() if n in names})
        self.shared_columns["options"] = str(parameters.options)
        self.parts = Parts(self.store, self.summary, parameters.report_rows == "changed")
        self.tally = Counter[str]()  # of entries, such as those `tried` or `newly_failing`
        self._entries: Entries | None = None
        self._selected: Sequence[int] = ()
        self._has_row = bytearray()  # by manifest line
        self._warnings: list[str] = []
        self._unshown_failures = _OLD_FAILURES_SHOWN
        self._has_waited = False

    def warn(self, text: str | None) -> None:
        if text and text not in self._warnings:
            self._warnings.append(text)

    def warn_first(self, texts: list[str]) -> None:
        self._warnings[:0] = texts

    def show_waiting(self) -> None:
        if not self._has_waited:
            self.watcher.note(f"Waiting for another run to finish with {self.summary.output_dir}.")
            self.watcher.step(WAITING)
            self._has_waited = True

    def show_progress(self, unreported: int = 0) -> None:
        self.watcher.progress(self.summary.counts.total() + unreported, len(self._selected))

    def expect(self, entries: Entries, selected: Sequence[int]) -> None:
        """Name the entries that must each get a row."""
        self._entries, self._selected = entries, selected
        self._has_row = bytearray(max(entries.lines, default=0) + 1)
        self.row |= {"files": len(selected), "entries": len(entries)}

    def add_rows(self, rows: list[Row]) -> None:
        self._add(table_of(rows, SCHEMAS["files"]))
        for row in rows:
            is_news = row["status"] != "duplicate" and row.get("change") != "same"
            self.tally["tried"] += is_news or row["status"] == "converted"
            if row["status"] in FAILING and "input_name" in row:
                self.tally["newly_failing"] += row["previous_status"] not in FAILING

    def add_repeated(self, columns: Row, count: int) -> None:
        """Many rows at once, without a Python object for each."""
        columns = columns | self.shared_columns | {"processed_at": datetime.now(UTC)}
        self._add(rows := conformed(columns, SCHEMAS["files"], count))
        if failing := rows.filter(IS_FAILING).slice(0, self._unshown_failures).to_pylist():
            self.watcher.failing(failing)
            self._unshown_failures -= len(failing)

    def cancel_the_rest(self) -> None:
        """Give a row to each entry that has none."""
        if (entries := self._entries) and self.summary.counts.total() < len(self._selected):
            rest = (index for index in self._selected if not self._has_row[entries.lines[index]])
            while part := list(islice(rest, _CANCELLED_PER_PART)):
                columns: Row = {"status": "cancelled", "attempts": 0, "warnings": ()}
                columns["manifest_line"] = [entries.lines[index] for index in part]
                columns["input_path"] = [storable(entries.inputs[index]) for index in part]
                columns["input_name"] = [entries.inputs.name(index) for index in part]
                self.add_repeated(columns, len(part))
        self.parts.close()

    def count_up(self) -> None:
        """Put the counts so far in the run's own row."""
        row, summary, counts = self.row, self.summary, self.summary.counts
        row |= cast(RunRow, {status: counts[status] for status in STATUSES})
        row |= {"files": counts.total(), "removed": summary.removed.total()}
        row |= {"errors": dict(summary.errors), "warnings": dict(summary.warnings)}
        row["newly_failing"] = self.tally["newly_failing"]
        row["new_inputs"] = self.tally["new_inputs"]
        row.setdefault("added", 0)

    def conclude(self, state: str, reason: str, is_news: bool) -> None:
        self.row |= {"state": state, "alert": is_news and not self.row["dry_run"]}
        self.row["finished_at"] = datetime.now(UTC)
        warnings = [f"Warning: {text}." for text in self._warnings[:_MOST_WARNINGS]]
        if len(self._warnings) > _MOST_WARNINGS:
            warnings.append(f"There are {len(self._warnings) - _MOST_WARNINGS:,} more warnings.")
        if message := " ".join(filter(None, [reason, *warnings])):
            self.row["message"] = storable(message)

    def save_row(self) -> None:
        """Save the run's own row: at the start, and again later under the same name."""
        name = f"runs/run_date={self.row['started_at'].date()}/{self.row['run_id']}.parquet"
        self.store.save(name, encoded(table_of([self.row], SCHEMAS["runs"])))

    def _add(self, rows: pa.Table) -> None:
        self.parts.add_files(rows)
        for line in rows["manifest_line"].to_pylist():
            self._has_row[line] = True


def _first_row(parameters: RunParameters) -> RunRow:
    now = datetime.now(UTC)
    row: RunRow = {
        "run_id": f"{now:%Y%m%dT%H%M%S.%f}Z-{os.urandom(3).hex()}",
        "state": "Running",
        "started_at": now,
        "parameters": storable(json.dumps(asdict(parameters), ensure_ascii=False)),
        "library_versions": library_versions(),
        "converter_version": converter_version(),
        "dry_run": parameters.dry_run,
        "schema_version": SCHEMA_VERSION,
        "output_dir": storable(storage.place(parameters.output_dir)),
        "report_dir": storable(storage.place(parameters.report_dir)),
    }
    if parameters.manifest and not parameters.pasted_paths:
        row["manifest"] = storable(storage.place(parameters.manifest))
    return row
