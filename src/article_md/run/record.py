"""One run and its report. However the run ends, every entry gets a row."""

import json
import os
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict
from datetime import UTC, datetime
from functools import cached_property
from itertools import islice
from typing import Self, cast

from article_md import storage
from article_md.archive import journal
from article_md.archive.catalog import SHARD_ROWS, Catalog
from article_md.archive.history import History
from article_md.archive.identity import catalog_for, moved_root
from article_md.archive.rows import FAILING, SCHEMA_VERSION, STATUSES, FileRow, RunRow, storable
from article_md.archive.store import ReportStore
from article_md.archive.summary import RunSummary, is_whole, previous_run
from article_md.archive.turns import turn
from article_md.model.errors import RunError
from article_md.run.entries import Entries
from article_md.run.ledger import Ledger
from article_md.run.parameters import RunParameters
from article_md.run.stop import Stop, StoppedError
from article_md.run.watcher import Watcher
from article_md.version import converter_version, library_versions

_CANCELLED_PER_PART = 100_000
_MOST_WARNINGS = 5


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
        self.row |= {"output_dir": storable(self.output_dir)}
        self.row |= {"report_dir": storable(self.store.folder)}
        self.summary = RunSummary(self.row, self.store.folder, self.output_dir)
        self.ledger = Ledger(self.store, self.summary, parameters)
        self.before_report: Callable[[], None] | None = None
        self.fault = ""  # why a run that went on to its end has failed
        self.journal: str | None = None
        self._held = ExitStack()  # until the report is written
        self._warnings: list[str] = []
        self._entries: Entries | None = None
        self._selected: Sequence[int] = ()

    def __enter__(self) -> Self:
        self.ledger.write_run()
        self._held.enter_context(self.stop.on_signals())
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        with self._held:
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

    def warn(self, text: str) -> None:
        if text not in self._warnings:
            self._warnings.append(text)

    def take_turn(self) -> None:
        has_said_so = False

        def wait() -> None:
            nonlocal has_said_so
            if not has_said_so:
                self.watcher.note(f"Waiting for another run to finish with {self.output_dir}.")
                self.watcher.step("Waiting for its turn")
                has_said_so = True
            self.stop.sleep(1)
            if self.stop.requested:
                raise StoppedError

        if not self.parameters.dry_run:
            self._held.enter_context(turn(self.output_dir, self.store.folder, wait))

    def open_catalog(self, input_root: str) -> Catalog:
        turns = None if self.parameters.dry_run else self._held
        catalog = catalog_for(self._history, self.output_dir, turns)
        self.row["sequence"] = max(self._history.next_sequence(), catalog.head.sequence + 1)
        self.row |= {"archive_id": catalog.archive_id, "input_root": storable(input_root)}
        if old_root := moved_root(catalog, input_root, self.store.folder):
            self.row["moved_from"] = old_root
        self.ledger.write_run()  # first, so that a replay makes the same moves
        catalog.follow_move(self.row)
        self.ledger.catalog = catalog
        if not self.parameters.dry_run and not storage.is_remote(self.store.folder):
            self.journal = journal.begin(self.store.folder, catalog.archive_id)
        return catalog

    @cached_property
    def _history(self) -> History:
        return History(self.store, self.warn)

    def expect(self, entries: Entries, selected: Sequence[int]) -> None:
        """Name the entries that must each get a row."""
        self._entries, self._selected = entries, selected
        self.ledger.has_row = bytearray(max(entries.lines, default=0) + 1)
        self.row |= {"files": len(selected), "entries": len(entries.inputs)}

    def record(self, rows: list[FileRow]) -> None:
        with self.failing_on_errors():  # the rows stay in the ledger, for one more try
            self.ledger.add(rows)

    def show_progress(self, unrecorded: int = 0) -> None:
        self.watcher.progress(len(self.ledger) + unrecorded, len(self._selected))

    def finish(self) -> RunSummary:
        """Write the rest of the report."""
        self.show_progress()
        self.watcher.step("Updating the archive and the report")
        try:
            self._finish_rows()
            if "sequence" not in self.row:
                self.row["sequence"] = self._history.next_sequence()
            self._conclude()
            self.ledger.write_run()
            if self.journal and is_whole(self.row) and not self.stop.requested:
                journal.clear(self.journal)
            self.summary.previous = previous_run(self._history, self.row)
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

    def _finish_rows(self) -> None:
        catalog = self.ledger.catalog
        if len(self._selected) - len(self.ledger) > SHARD_ROWS:
            self.ledger.flush()
            self.ledger.catalog = catalog = None  # a stop must be quick; the next run catches up
        self._cancel_the_rest()
        self.ledger.flush(is_last=True)
        if catalog is None:
            return
        with self.failing_on_errors():
            if self.before_report:
                self.before_report()
            if copies := catalog.forget_other_names(self.row):
                self.warn(
                    f"the input root {self.row['input_root']} is not this archive's, "
                    f"{catalog.head.input_roots[0]}, so {copies:,} of the inputs have a second "
                    "document under another name. Give --input-root"
                )
            catalog.commit(self.row)

    def _cancel_the_rest(self) -> None:
        if (entries := self._entries) is None or len(self.ledger) == len(self._selected):
            return
        rest = (index for index in self._selected if not self.ledger.has_row[entries.lines[index]])
        while part := list(islice(rest, _CANCELLED_PER_PART)):
            paths = [storable(entries.inputs[index]) for index in part]
            self.ledger.add_cancelled([entries.lines[index] for index in part], paths)

    def _conclude(self) -> None:
        row, summary, counts = self.row, self.summary, self.summary.counts
        row |= cast(RunRow, {status: counts[status] for status in STATUSES})
        row |= {"files": counts.total(), "finished_at": datetime.now(UTC)}
        row |= {"errors": dict(summary.errors), "warnings": dict(summary.warnings)}
        row["removed"] = summary.removed.total()
        failing = sum(counts[status] for status in FAILING)
        allowed = self.parameters.max_failure_rate
        if self.stop.requested:
            row["state"], reason = self.stop.state, self.stop.message
        elif self.fault:
            row["state"], reason = "Failed", self.fault
        elif failing and (rate := failing / row["files"]) > allowed:
            row["state"] = "Failed"
            reason = f"{rate:.1%} of the files were rejected or failed; the limit is {allowed:.1%}."
        else:
            row["state"], reason = "CompletedWithFailures" if failing else "Completed", ""
        warnings = [f"Warning: {text}." for text in self._warnings[:_MOST_WARNINGS]]
        if len(self._warnings) > _MOST_WARNINGS:
            warnings.append(f"There are {len(self._warnings) - _MOST_WARNINGS:,} more warnings.")
        if message := " ".join(filter(None, [reason, *warnings])):
            row["message"] = storable(message)

    def _clear_temporary_files(self) -> None:
        """A run over a small part of the archive leaves this walk to the next whole one."""
        catalog = self.ledger.catalog
        if catalog is None or self.parameters.dry_run:
            return
        if self.stop.requested or 2 * len(self._selected) >= len(catalog):
            for folder in (self.store.folder, self.output_dir):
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
