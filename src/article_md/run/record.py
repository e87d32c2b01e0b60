"""One run and its report. However the run ends, every entry gets a row."""

import json
import os
import traceback
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Self, cast

from article_md import storage
from article_md.errors import RunError
from article_md.report.rows import FAILING, SCHEMA_VERSION, STATUSES, FileRow, RunRow, storable
from article_md.report.store import ReportStore
from article_md.report.summary import RunSummary, previous_run
from article_md.report.writer import ReportWriter
from article_md.run.entries import Entries
from article_md.run.parameters import RunParameters
from article_md.run.stop import Stop
from article_md.run.watcher import Watcher
from article_md.version import converter_version, library_versions

_CANCELLED_PER_PART = 250_000


class Run:
    """Entering it begins the report, and raises RunError if that cannot be done."""

    def __init__(self, parameters: RunParameters, watcher: Watcher, origin: RunRow) -> None:
        """`origin` holds the run's Prefect columns."""
        parameters.check()
        self.parameters = parameters
        self.watcher = watcher
        self.stop = Stop()
        self.store = ReportStore(storage.place(parameters.report_dir))
        self.output_dir = storage.place(parameters.output_dir)
        self.row = origin | _first_row(parameters)
        self.summary = RunSummary(self.row, self.store.folder, self.output_dir)
        self.writer = ReportWriter(self.store, self.row, str(parameters.options))
        self.held = ExitStack()  # until the report is written
        self.warnings: list[str] = []
        self._entries: Entries | None = None
        self._selected: Sequence[int] = ()
        self._is_reported = bytearray()  # by manifest line

    def __enter__(self) -> Self:
        self.writer.write_run(self.row)
        self.held.enter_context(self.stop.on_signals())
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        with self.held:
            if error and not self.row.get("finished_at"):
                self.stop.fail(error)
                self.finish()

    @contextmanager
    def failing_on_errors(self) -> Iterator[None]:
        """An error in this block becomes the reason why the run failed."""
        try:
            yield
        except Exception as error:
            self.stop.fail(error)
            if not isinstance(error, RunError):
                self.watcher.note(traceback.format_exc())

    def expect(self, entries: Entries, selected: Sequence[int]) -> None:
        """Name the entries that must each get a row."""
        self._entries, self._selected = entries, selected
        self._is_reported = bytearray(max(entries.lines, default=0) + 1)
        self.row["files"] = len(selected)

    def record(self, rows: list[FileRow]) -> None:
        for row in rows:
            self._is_reported[row["manifest_line"]] = True
            self.summary.count(row)
        try:
            self.writer.add(rows)
        except RunError as error:
            self.stop.fail(error)  # the rows stay with the writer, for one more try

    def show_progress(self, unrecorded: int = 0) -> None:
        self.watcher.progress(self.summary.counts.total() + unrecorded, len(self._selected))

    def finish(self) -> RunSummary:
        """Write the rest of the report."""
        self.show_progress()
        try:
            self._cancel_the_rest()
            self.writer.flush()
            self._conclude()
            self.writer.write_run(self.row)
            self.summary.previous = previous_run(self.store, self.row)
        except RunError as error:
            # What stopped the run is likely to be why its report cannot be written.
            is_second_fault = self.stop.state == "Failed"
            self._conclude()
            self.row["state"] = "Failed"
            if not is_second_fault:
                self.row["message"] = str(error)
        self._clear_temporary_files()
        self.watcher.finished(self.summary)
        return self.summary

    def _cancel_the_rest(self) -> None:
        if (entries := self._entries) is None:
            return
        rest = [index for index in self._selected if not self._is_reported[entries.lines[index]]]
        self.summary.counts["cancelled"] += len(rest)
        shared: FileRow = {"status": "cancelled", "attempts": 0, "warnings": []}
        shared["processed_at"] = datetime.now(UTC)
        for start in range(0, len(rest), _CANCELLED_PER_PART):
            part = rest[start : start + _CANCELLED_PER_PART]
            paths = [storable(entries.inputs[index]) for index in part]
            self.writer.add_repeated([entries.lines[index] for index in part], paths, shared)

    def _conclude(self) -> None:
        row, counts = self.row, self.summary.counts
        row |= cast(RunRow, {status: counts[status] for status in STATUSES})
        row |= {"files": counts.total(), "finished_at": datetime.now(UTC)}
        failing = sum(counts[status] for status in FAILING)
        allowed = self.parameters.max_failure_rate
        if self.stop.requested:
            row |= {"state": self.stop.state, "message": storable(self.stop.message)}
        elif failing and (rate := failing / row["files"]) > allowed:
            row["state"] = "Failed"
            row["message"] = (
                f"{rate:.1%} of the files were rejected or failed; the limit is {allowed:.1%}."
            )
        else:
            row["state"] = "CompletedWithFailures" if failing else "Completed"
            if self.warnings:
                row["message"] = storable(" ".join(f"Warning: {text}." for text in self.warnings))

    def _clear_temporary_files(self) -> None:
        folders = [self.store.folder]
        if not self.parameters.dry_run:
            folders.append(self.output_dir)
        for folder in folders:
            with suppress(RunError):
                storage.at(folder).clear_abandoned(folder)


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
    }
    if parameters.manifest and not parameters.pasted_paths:
        row["manifest"] = storable(storage.place(parameters.manifest))
    return row
