"""A run's progress bar and closing summary."""

import json
import os
import sys
from collections import Counter
from collections.abc import Mapping
from datetime import datetime
from typing import Any, TextIO

from tqdm import tqdm

from article_md.archive.history import kind_of, seconds_of, state_of
from article_md.archive.rows import STATUSES, RunRow, parameters_of, storable
from article_md.archive.summary import EXAMPLES_PER_ERROR, RunSummary, cause_of
from article_md.model.text import printable
from article_md.run.watcher import Watcher

_EXIT_STATUS = {"Failed": 1, "Cancelled": 130}
_MOST_PATHS = 10


class Terminal(Watcher):
    def __init__(self, as_json: bool) -> None:
        self._as_json = as_json
        self._bar: Any = None
        self.has_finished = False
        self.refusal = ""
        self.exit_status = 1

    def progress(self, done: int, total: int) -> None:
        if not sys.stderr.isatty():
            return
        if self._bar is None:
            self._bar = tqdm(total=total, unit=" files", leave=False, smoothing=0)
        self._bar.update(max(done - self._bar.n, 0))

    def note(self, message: str) -> None:
        _tell("\n".join(map(printable, message.splitlines())), sys.stderr)

    def finished(self, summary: RunSummary) -> None:
        if self._bar is not None:
            self._bar.close()
        self.exit_status = _EXIT_STATUS.get(summary.run["state"], 0)
        self.has_finished = True
        _tell(_json(summary.run) if self._as_json else describe(summary), sys.stdout)
        if message := summary.run.get("message"):
            _tell(f"article-md: {printable(message)}", sys.stderr)

    def refused(self, message: str) -> None:
        self.refusal = message

    def ended_without_report(self, state: str, message: str) -> None:
        if self._as_json and not self.has_finished:
            counts = dict.fromkeys(("files", *STATUSES, "removed"), 0)
            print(_json({**counts, "state": state, "message": storable(message)}), flush=True)


def _tell(text: str, stream: TextIO) -> None:
    """Print a line. A reader that has left, as `head` does, must not change how the run ends."""
    try:
        tqdm.write(text, stream)
        stream.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _json(run: Mapping[str, object]) -> str:
    """Every column, so that a reader finds the same keys however the run ended."""
    row = {column: run.get(column) for column in RunRow.__annotations__}
    return json.dumps(row, default=datetime.isoformat)


def state_and_kind(run: RunRow) -> str:
    kind = kind_of(parameters_of(run))
    return f"{state_of(run)} ({kind})" if kind else state_of(run)


def describe(summary: RunSummary) -> str:
    run, changes, seconds = summary.run, summary.changes(), seconds_of(summary.run)
    took = "" if seconds is None else f" in {seconds:,.1f} s"
    lines = [f"{state_and_kind(run)}: {_files(summary.counts.total())}{took}"]
    if kind_of(parameters_of(run)) and (tally := summary.tally()):
        lines.append(f"{tally}.")
    for status in STATUSES:
        change = f"  ({changes[status]:+,} since the previous run)" if changes.get(status) else ""
        if summary.counts[status] or change:
            lines.append(f"  {status:<10}{summary.counts[status]:>9,}{change}")

    failures = sorted(summary.failures, key=lambda row: row["manifest_line"] or 0)
    for code, count, remedy in summary.top_errors():
        lines += ["", f"{code}, {_files(count)}. {remedy}"]
        for row in [row for row in failures if row["error_code"] == code][:EXAMPLES_PER_ERROR]:
            name = row["input_path"] or f"entry {row['manifest_line']}"
            lines.append(f"  {name}: {cause_of(row)}")

    if last_good := summary.about_last_good():
        lines += ["", last_good]

    if removed := summary.removed.total():
        lines += ["", f"{'To delete' if run['dry_run'] else 'Deleted'}: {_files(removed)}"]
        lines += [f"  {row['output_path']} ({row['reason']})" for row in summary.removals]
        if removed > len(summary.removals):
            lines.append(f"  The whole list is in {summary.report_dir}/removals.")

    lines.append("")
    lines += _warning_lines(summary.warnings)
    if summary.output_dir and summary.counts.total() and not run["dry_run"]:
        lines.append(f"Markdown: {summary.output_dir}")
    if len(summary.written) <= _MOST_PATHS:
        lines += [f"  {path}" for path in summary.written]
    lines.append(f"Report:   {summary.report_dir} (run {run['run_id']})")
    return "\n".join(map(printable, lines))


def _warning_lines(warnings: Counter[str]) -> list[str]:
    """Routine edits are only added up, or they would bury the warnings that deserve a look."""
    edits = {code: n for code, n in warnings.items() if code.startswith(("tidy_", "curate_"))}
    others = [f"{code} {n:,}" for code, n in warnings.most_common() if code not in edits]
    lines = [f"Warnings: {', '.join(others)}"] if others else []
    if edits:
        lines.append(f"Tidied:   {sum(edits.values()):,} routine changes, named in the report")
    return lines


def _files(count: int) -> str:
    return f"{count:,} file{'s' * (count != 1)}"
