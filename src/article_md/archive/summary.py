"""What a person is told about a run, in the terminal or in the Prefect UI."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from article_md.archive.history import History, counts_of, is_whole, kind_of
from article_md.archive.input_state import IS_FAILING
from article_md.archive.rows import (
    DONE,
    FAILING,
    STATUSES,
    FileRow,
    RemovalRow,
    RunRow,
    parameters_of,
)
from article_md.model.errors import REMEDIES

MAX_FAILURES = 50
MAX_REMOVALS = 50
_MAX_WRITTEN = 50
FAILURE_COLUMNS = ["input_path", "status", "stage", "error_code", "error_message"]
EXAMPLES_PER_ERROR = 2
_IN_A_DRY_RUN = {name: f"would be {name}" for name in ("converted", "fixed", "deleted")}


@dataclass
class RunSummary:
    run: RunRow
    report_dir: str
    output_dir: str | None = None
    previous: Mapping[str, Any] | None = None  # the last whole run's counts
    counts: Counter[str] = field(default_factory=Counter)
    errors: Counter[str] = field(default_factory=Counter)
    warnings: Counter[str] = field(default_factory=Counter)
    failures: list[FileRow] = field(default_factory=list)
    removed: Counter[str] = field(default_factory=Counter)  # by reason
    removals: list[RemovalRow] = field(default_factory=list)  # the first few
    written: list[str] = field(default_factory=list)  # empty unless they are few
    still_published: int = 0  # failing files that have a document from an earlier run

    def count(self, rows: pa.Table) -> None:
        self.counts.update(_counts(rows["status"]))
        self.warnings.update(_counts(pc.list_flatten(rows["warnings"])))
        if self.counts["converted"] > _MAX_WRITTEN:
            self.written.clear()
        elif "output_path" in rows.column_names and not self.run["dry_run"]:
            paths = rows["output_path"].filter(pc.equal(rows["status"], "converted"))
            self.written = sorted(self.written + paths.to_pylist())
        failing = rows.select(["manifest_line", *FAILURE_COLUMNS]).filter(IS_FAILING)
        failing = failing.sort_by("manifest_line")
        for code, count in _counts(failing["error_code"]).items():
            wanted = max(MAX_FAILURES - len(self.failures), EXAMPLES_PER_ERROR - self.errors[code])
            examples = failing.filter(pc.equal(failing["error_code"], code))
            self.failures += examples.slice(0, max(wanted, 0)).to_pylist()
            self.errors[code] += count

    def recount(self, before: pa.Table, after: pa.Table) -> None:
        """Correct the counts, after some rows have had their status or their warnings changed."""
        self.counts += _counts(after["status"])
        self.counts -= _counts(before["status"])
        self.warnings += _counts(pc.list_flatten(after["warnings"]))
        self.warnings -= _counts(pc.list_flatten(before["warnings"]))
        gone = set(before["output_path"].to_pylist()) - set(after["output_path"].to_pylist())
        self.written = [path for path in self.written if path not in gone]

    def count_removals(self, removals: pa.Table) -> None:
        self.removed.update(_counts(removals["reason"]))
        self.removals += removals.slice(0, MAX_REMOVALS - len(self.removals)).to_pylist()

    def headline(self) -> str:
        """What kind of run it was and what it did, without its `message`."""
        kind = kind_of(parameters_of(self.run)).capitalize()
        text = ": ".join(filter(None, (kind, self.tally())))
        return f"{text}." if text else ""

    def tally(self) -> str:
        counts = {status: self.counts[status] for status in STATUSES}
        if parameters_of(self.run).get("only_failed"):
            counts = {
                "retried": sum(counts.values()) - counts["cancelled"],
                "fixed": sum(counts.pop(status) for status in DONE),
                "still failing": sum(counts.pop(status) for status in FAILING),
                **counts,
            }
        if entries := self.run.get("entries"):
            counts["left alone"] = entries - self.run["files"]
        counts["deleted"] = self.removed.total()
        words = _IN_A_DRY_RUN if self.run["dry_run"] else {}
        shown = (name for name in counts if counts[name] or (name == "fixed" and counts["retried"]))
        return ", ".join(f"{counts[name]:,} {words.get(name, name)}" for name in shown)

    def about_last_good(self) -> str:
        """A sentence for a run whose failing files still have documents."""
        if not self.still_published:
            return ""
        return (
            f"Failing files that keep their last good document: {self.still_published:,}. "
            "If an option fixed them once, make it last: put it in article-md.toml, "
            "or in the deployment's parameters."
        )

    def changes(self) -> dict[str, int]:
        """How each count differs from the previous run's."""
        before = self.previous or {}
        return {name: self.counts[name] - before[name] for name in STATUSES if name in before}

    def top_errors(self) -> list[tuple[str, int, str]]:
        return [(code, n, REMEDIES.get(code, "")) for code, n in self.errors.most_common(5)]


def _counts(values: pa.ChunkedArray) -> Counter[str]:
    return Counter(
        {n["values"]: n["counts"] for n in values.drop_null().value_counts().to_pylist()}
    )


def summarise(history: History, run: RunRow, omitted: pa.Table) -> RunSummary:
    """The summary that the run itself ended with, rebuilt from its report and `omitted` rows."""
    summary = RunSummary(run, history.store.folder, previous=_previous_run(history, run))
    columns = ["manifest_line", *FAILURE_COLUMNS, "warnings"]
    for rows in history.rows(run, columns=columns):
        summary.count(rows)
    summary.count(omitted)
    for removals in history.rows(run, "removals"):
        summary.count_removals(removals)
    if run["finished_at"]:  # its own counts are whole even where its rows are not
        summary.counts = Counter(counts_of(run))
        summary.errors = Counter(run["errors"]) or summary.errors
        summary.warnings = Counter(run["warnings"]) or summary.warnings
    return summary


def cause_of(row: FileRow) -> str:
    """The error's message without its remedy, for where that is shown once for all."""
    return (row["error_message"] or "").removesuffix(REMEDIES.get(row["error_code"], "")).strip()


def _previous_run(history: History, run: RunRow) -> RunRow | None:
    """The last real, whole run of the same manifest. A partial run has none to compare with."""
    if not is_whole(run) or not run.get("manifest"):
        return None
    sequence, run_id = pc.field("sequence"), pc.field("run_id")
    is_earlier = (sequence < run["sequence"]) | (
        (sequence == run["sequence"]) & (run_id < run["run_id"])
    )
    is_comparable = (pc.field("manifest") == run["manifest"]) & ~pc.field("dry_run")
    archive = pc.coalesce(pc.field("archive_id"), run["archive_id"] or "")
    is_comparable &= archive == (run["archive_id"] or "")
    earlier = history.latest_first(is_earlier & is_comparable & (run_id != run["run_id"]))
    return next(filter(is_whole, earlier), None)


def stored_only_changes(run: RunRow) -> bool:
    return parameters_of(run).get("report_rows") == "changed"
