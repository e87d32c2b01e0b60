"""A run's report. However the run ends, the run and each of its entries get a row."""

import json
import os
import traceback
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from datetime import UTC, datetime
from functools import partial
from itertools import islice
from typing import cast

import pyarrow as pa
import pyarrow.compute as pc

from article_md import storage
from article_md.archive.entry import HAS_DOCUMENT, IS_FAILING
from article_md.archive.folders import identity_of
from article_md.archive.history import History
from article_md.archive.opening import Archive
from article_md.archive.recovery import Recovery
from article_md.archive.rows import (
    FAILING,
    GONE,
    SCHEMA_VERSION,
    STATUSES,
    FileRow,
    RunRow,
    storable,
)
from article_md.archive.schema import SCHEMAS, table_of
from article_md.archive.store import ReportStore, encoded
from article_md.archive.summary import RunSummary, previous_run
from article_md.engine.jobs import ChunkOutcome
from article_md.engine.stop import Stop, StoppedError, signals_raising
from article_md.model.errors import RunError
from article_md.run.ending import Ending, ending_of
from article_md.run.entries import Entries
from article_md.run.parameters import RunParameters
from article_md.run.parts import Parts
from article_md.run.watcher import Watcher
from article_md.version import converter_version, library_versions

_CANCELLED_PER_PART = 25_000
_MOST_WARNINGS = 8
_OLD_FAILURES_SHOWN = 100


@contextmanager
def open_report(
    parameters: RunParameters, watcher: Watcher, origin: RunRow | None = None
) -> Iterator["RunReport"]:
    """An error in the block becomes the run's ending. An interruption is raised again afterwards.

    Raises RunError if no report can be begun. `origin` has the run's Prefect columns.
    """
    parameters.check()
    report = RunReport(parameters, watcher, origin or {})
    with signals_raising(), report.held:
        report.save_row()
        try:
            watcher.began(report.stop)
            yield report
        except BaseException as error:
            report.stop.because_of(error)
            if isinstance(error, Exception) and not isinstance(error, RunError):
                watcher.note(traceback.format_exc())
        if not report.row.get("finished_at"):
            report.write()
    if report.stop.interruption:
        raise report.stop.interruption


class RunReport:
    """What a run has done so far. It lasts longest, so it has the `stop` and keeps the lock."""

    def __init__(self, parameters: RunParameters, watcher: Watcher, origin: RunRow) -> None:
        self.watcher = watcher
        self.stop = Stop()
        self.held = ExitStack()  # until the report is written
        self.store = ReportStore(storage.place(parameters.report_dir))
        self.row = origin | _first_row(parameters)
        self.summary = RunSummary(self.row, self.store.folder, storage.place(parameters.output_dir))
        names = ("run_id", "dry_run", "converter_version", "schema_version")
        self.shared_columns = cast(FileRow, {n: v for n, v in self.row.items() if n in names})
        self.shared_columns["options"] = str(parameters.options)
        omits_repeats = parameters.report_rows == "changed"
        self.parts = Parts(self.store, self.summary, self.shared_columns, omits_repeats)
        self.has_swept_output = False
        self._parameters = parameters
        self._archive: Archive | None = None
        self._entries: Entries | None = None
        self._selected: Sequence[int] = ()
        self._has_row = bytearray()  # by manifest line
        self._needless_journal: list[str] = []
        self._known_inputs = 0
        self._warnings: list[str] = []
        self._has_waited = False

    def warn(self, text: str | None) -> None:
        if text and text not in self._warnings:
            self._warnings.append(text)

    def wait_for_lock(self) -> None:
        if not self._has_waited:
            self.watcher.note(f"Waiting for another run to finish with {self.summary.output_dir}.")
            self.watcher.step("Waiting for the archive's lock")
            self._has_waited = True
        self.stop.sleep(1)
        if self.stop.requested:
            raise StoppedError

    def expect(self, entries: Entries, selected: Sequence[int]) -> None:
        """Name the entries that must each get a row."""
        self._entries, self._selected = entries, selected
        self._has_row = bytearray(max(entries.lines, default=0) + 1)
        self.row |= {"files": len(selected), "entries": len(entries)}

    def attach(self, archive: Archive) -> None:
        """From now on, rows reach the archive's catalog: first those in its journal."""
        self.parts.catalog = archive.catalog
        if archive.copied_from:  # its catalog could not be rebuilt without all of this run's rows
            self.parts.omits_repeats = False
        record = partial(self.parts.record, "recovered")
        self._recovery = Recovery(archive, self.row["input_root"], record)
        self._recovery.recover()
        self._archive = archive

    def add(self, outcome: ChunkOutcome) -> None:
        for row in outcome.rows:
            self._has_row[row["manifest_line"]] = True
        self.parts.add(outcome.rows)
        self._needless_journal += outcome.journal_parts
        if failing := [row for row in outcome.rows if row["status"] in FAILING]:
            self.watcher.failing(failing)
        if self.parts.is_due():
            self.flush()

    def add_standing(self, indexes: pa.Array) -> None:
        """Give rows to entries whose outcome is the catalog's."""
        assert self._entries is not None
        lines = pa.array(self._entries.lines, pa.int64()).take(indexes)
        unshown = _OLD_FAILURES_SHOWN
        parts = self.parts.repeat(self._entries.names.take(indexes), lines)
        for rows in parts:
            for line in rows["manifest_line"].to_pylist():
                self._has_row[line] = True
            if failing := rows.filter(IS_FAILING).slice(0, unshown).to_pylist():
                self.watcher.failing(failing)
                unshown -= len(failing)
            if self.stop.requested:
                return

    def flush(self) -> None:
        self.parts.flush()
        if self._needless_journal:
            self._recovery.discard(self._needless_journal)
            self._needless_journal = []

    def show_progress(self, unrecorded: int = 0) -> None:
        self.watcher.progress(len(self.parts) + unrecorded, len(self._selected))

    def save_row(self) -> None:
        """Save the run's own row: at the start, and again at the end under the same name."""
        name = f"runs/run_date={self.row['started_at'].date()}/{self.row['run_id']}.parquet"
        self.store.save(name, encoded(table_of([self.row], SCHEMAS["runs"])))

    def write(self, fault: str = "") -> RunSummary:
        """Write the rest of the report. `fault` is why a run that went on to its end has failed."""
        self.stop.shielding(lambda: self._write(fault))
        return self.summary

    def _write(self, fault: str) -> None:
        self.show_progress()
        self.watcher.step("Updating the archive and the report")
        try:
            self._finish_rows()
        except Exception as error:
            self.stop.because_of(error)
        if self.stop.requested:
            self.watcher.stopping(self.stop)
        try:
            history = self._archive.history if self._archive else History(self.store, self.warn)
            self.row.setdefault("sequence", history.next_sequence())
            self._conclude(fault)
            self.save_row()
            self.summary.previous = previous_run(history, self.row)
        except RunError as error:
            # What stopped the run is likely to be why its report cannot be written.
            is_second_fault = self.stop.state == "Failed"
            self._conclude(fault)
            self.row |= {"state": "Failed", "alert": not self._parameters.dry_run}
            if not is_second_fault:
                self.row["message"] = str(error)
        self._clear_temporary_files()
        self.watcher.finished(self.summary)

    def _finish_rows(self) -> None:
        self._cancel_the_rest()
        self.flush()
        self.parts.close()
        if (archive := self._archive) is None:
            return
        self._recovery.recover()
        catalog = archive.catalog
        self.row["documents"] = catalog.count(HAS_DOCUMENT)
        self.row["failing"] = catalog.count(IS_FAILING)
        self._known_inputs = catalog.count(pc.field("status") != GONE)
        catalog.head.sequence = catalog.head.recovered = self.row["sequence"]
        catalog.head.output_folder = identity_of(archive.output_dir)
        catalog.commit()

    def _cancel_the_rest(self) -> None:
        if (entries := self._entries) is None or len(self.parts) == len(self._selected):
            return
        rest = (index for index in self._selected if not self._has_row[entries.lines[index]])
        while part := list(islice(rest, _CANCELLED_PER_PART)):
            paths = [storable(entries.inputs[index]) for index in part]
            names = [entries.inputs.name(index) for index in part]
            self.parts.add_cancelled([entries.lines[index] for index in part], paths, names)

    def _conclude(self, fault: str) -> None:
        row, summary, counts, tally = self.row, self.summary, self.summary.counts, self.parts.tally
        row |= cast(RunRow, {status: counts[status] for status in STATUSES})
        row |= {"files": counts.total(), "finished_at": datetime.now(UTC)}
        row |= {"errors": dict(summary.errors), "warnings": dict(summary.warnings)}
        row |= {"newly_failing": tally["newly_failing"], "added": tally["added"]}
        row["removed"] = summary.removed.total()
        if self.stop.requested:
            ending = Ending(self.stop.state, self.stop.message, self.stop.state == "Failed")
        elif fault:
            ending = Ending("Failed", fault, True)
        else:
            ending = ending_of(row, tally["tried"], self._known_inputs, self._parameters)
        row |= {"state": ending.state, "alert": ending.is_news and not row["dry_run"]}
        warnings = [f"Warning: {text}." for text in self._warnings[:_MOST_WARNINGS]]
        if len(self._warnings) > _MOST_WARNINGS:
            warnings.append(f"There are {len(self._warnings) - _MOST_WARNINGS:,} more warnings.")
        if message := " ".join(filter(None, [ending.reason, *warnings])):
            row["message"] = storable(message)

    def _clear_temporary_files(self) -> None:
        """A run over a small part of the archive leaves this walk to the next whole one."""
        if self._archive is None or not self._archive.claim:
            return
        if self.stop.requested or 2 * len(self._selected) >= self._known_inputs:
            storage.clear_abandoned(self.store.folder)
            if not self.has_swept_output:
                storage.clear_abandoned(self._archive.output_dir)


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
