"""Recording the outcomes of a run's entries, some at a time, in the report and in the archive."""

import time
from collections import Counter
from collections.abc import Iterator
from typing import cast

import pyarrow as pa
import pyarrow.compute as pc

from article_md.archive import input_state, outcomes, settling
from article_md.archive.catalog import Catalog
from article_md.archive.outcomes import Outcome
from article_md.archive.rows import DONE, FAILING, Row
from article_md.archive.schema import release_memory
from article_md.archive.summary import FAILURE_COLUMNS
from article_md.engine.jobs import ChunkOutcome
from article_md.model.codes import FROM_OTHER_CRAWLS
from article_md.run.report import RunReport

# Parts come often at first, then more rarely, so that a long run leaves few files.
_MIN_SECONDS, _MAX_SECONDS = 1.0, 60.0
_PART_ROWS = 2_000
_COUNTED = [*FAILURE_COLUMNS, "warnings", "output_sha256"]
_NO_DOCUMENT = dict.fromkeys(
    ("output_path", "output_name", "output_bytes", "output_sha256", "edited_sha256")
)


class Recorder:
    def __init__(self, catalog: Catalog, report: RunReport) -> None:
        self.found_from = Counter[str]()  # inputs that are as they were under another root
        self.waiting: list[Row] = []
        self._catalog = catalog
        self._report = report
        self._candidates = outcomes.Candidates(catalog)
        self._pending_files: list[str] = []
        self._started = self._flushed = time.monotonic()

    def add(self, outcome: ChunkOutcome) -> None:
        self.waiting += cast(list[Row], outcome.rows)
        self._pending_files += outcome.pending_files
        if failing := [row for row in outcome.rows if row["status"] in FAILING]:
            self._report.watcher.failing(failing)
        now = time.monotonic()
        interval = min(max((now - self._started) / 2, _MIN_SECONDS), _MAX_SECONDS)
        if len(self.waiting) >= _PART_ROWS or now - self._flushed > interval:
            self.flush()

    def flush(self) -> None:
        """Record the waiting rows. If the report cannot take them, they go on waiting."""
        if not self.waiting:
            return
        names = (row["input_name"] for row in self.waiting if "input_name" in row)
        known, rows = self._catalog.inputs.get(names), self.waiting
        for row in rows:
            row |= self._report.shared_columns
        ended = [self._outcome(known.get(r["input_name"]), r) for r in rows if "input_name" in r]
        self._candidates.mark(ended)
        nameless = [row for row in rows if "input_name" not in row]
        self._report.add_rows([*map(self._reported, ended), *nameless])
        needless, self._pending_files = self._pending_files, []
        self.waiting, self._flushed = [], time.monotonic()
        self._report.summary.still_published += sum(
            after["status"] in FAILING and bool(after["output_sha256"]) for *_, after in ended
        )
        self._report.tally["new_inputs"] += sum(
            after["modified_at"] != (before and before["modified_at"]) for _, before, after in ended
        )
        self._report.tally.update(filter(None, map(_effect_of_options, ended)))
        outcomes.record(self._catalog, ended, self._report.row)
        settling.discard(self._catalog, needless)
        release_memory()

    def repeat(self, names: pa.Array, lines: pa.Array) -> Iterator[None]:
        """Report entries that were not opened, from the catalog's rows. Yields after each shard."""
        read = _COUNTED if self._report.parts.omits_repeats else None
        for positions, known in self._catalog.inputs.matches(names, read):
            columns: Row = input_state.as_repeated(known)
            is_failing = pc.is_in(known["status"], pa.array(FAILING))
            columns["stage"] = pc.if_else(is_failing, known["stage"], "load")
            columns |= {"manifest_line": lines.take(positions), "attempts": 1, "duration_ms": 0.0}
            self._report.add_repeated(columns | {"change": "same", "added": False}, len(known))
            published = known["output_sha256"].filter(is_failing).drop_null()
            self._report.summary.still_published += len(published)
            yield

    def amend(self, names: pa.Array) -> None:
        """Bring these inputs' stored rows in line with what comparing their crawls has decided."""

        def amended(rows: list[Row]) -> list[Row]:
            inputs = self._catalog.inputs.get(row["input_name"] for row in rows)
            return [row | self._decided(row, inputs.get(row["input_name"])) for row in rows]

        self._report.parts.amend(names, amended)

    def _decided(self, row: Row, known: Row | None) -> Row:
        if known is None:
            return {}
        if row["status"] in FAILING:
            return {"warnings": [c for c in known["warnings"] or () if c in FROM_OTHER_CRAWLS]}
        columns = {
            name: known[name] for name in (*_NO_DOCUMENT, "article_id", "warnings", "verdict")
        }
        columns["added"] = known["added_sequence"] == self._catalog.sequence
        if known["status"] == "superseded" and row["status"] == "converted":
            return columns | _NO_DOCUMENT | {"status": "superseded"}
        return columns if known["status"] == "converted" and row["status"] in DONE else {}

    def _outcome(self, known: Row | None, row: Row) -> Outcome:
        run = self._report.row
        is_unopened = "output_sha256" not in row and "error_code" not in row
        if known and row["status"] in ("unchanged", "superseded") and is_unopened:
            row = known | row | {"stage": "load", "warnings": known["warnings"]}
        is_elsewhere = known and known["source_root"] not in (None, run["input_root"])
        if known and is_elsewhere and known["source_sha256"] == row.get("input_sha256", ""):
            self.found_from[known["source_root"]] += 1
        return Outcome(row, known, input_state.after_row(known, row, run))

    def _reported(self, outcome: Outcome) -> Row:
        """The report's row, which also says what has changed."""
        row, known, after = outcome
        row["previous_status"] = known and known["status"]
        row["change"] = row.get("change") or input_state.change_between(known, after)
        row["added"] = row["status"] in DONE and not (known and known["output_sha256"])
        row["added"] &= not after["is_candidate"]
        if row["previous_status"] == "excluded" and row["dry_run"]:  # the takedown still stands
            return row | dict.fromkeys(input_state.CONTENT)
        return row | _NO_DOCUMENT if row["status"] == "superseded" else row


def _effect_of_options(outcome: Outcome) -> str | None:
    """What became of a document that other options or rules had made, as the tally names it."""
    row, before, after = outcome
    if not before or before["status"] != "converted" or before["edited_sha256"]:
        return None
    if row["status"] in FAILING:
        has_same_input = row.get("input_sha256") == before["input_sha256"]
        return (
            "failed_by_options" if has_same_input and row["options"] != before["options"] else None
        )
    is_remade = any(after[name] != before[name] for name in ("options", "site_rules"))
    return "remade" if is_remade and row["status"] in DONE else None
