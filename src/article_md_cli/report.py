"""`article-md report`: a run and the trend in the terminal, and their exports."""

import os
from argparse import Namespace
from itertools import chain

from article_md import storage
from article_md.archive.history import IS_IN_TREND, failing_in, files_in
from article_md.archive.omitted import omitted_failures
from article_md.archive.reading import ReadArchive
from article_md.archive.rows import RunRow
from article_md.archive.summary import RunSummary, stored_only_changes, summarise
from article_md.model.errors import RunError
from article_md.model.text import printable
from article_md.views.spreadsheet import render_csv
from article_md_cli.reading import open_for_reading, warn
from article_md_cli.terminal import describe, state_and_kind

_TREND_RUNS = 10


def main(arguments: Namespace) -> int:
    if "-" in (arguments.html, arguments.csv):
        raise RunError("--html and --csv write files. Give each a name.")
    if arguments.html and arguments.csv and _is_one_file(arguments.html, arguments.csv):
        raise RunError(f"--html and --csv both name {arguments.csv}. Give each its own file.")
    warnings: list[str] = []
    try:
        archive = open_for_reading(arguments, arguments.html, arguments.csv, warn=warnings.append)
        return _show(archive, arguments, warnings)
    finally:
        for warning in dict.fromkeys(warnings):
            warn(warning)


def _show(archive: ReadArchive, arguments: Namespace, warnings: list[str]) -> int:
    """Show a run's report, and return the exit status: 1 if some of its rows are missing."""
    history = archive.history
    run = history.with_counts(history.find(arguments.run))
    omitted = omitted_failures(history, archive.catalog, run)
    summary = summarise(history, run, omitted)
    # Before any printing, so that a reader that stops early, such as `head`, loses no file.
    saved = []
    if arguments.html:
        from article_md.views.page import render_page

        page = render_page(archive, summary)
        saved.append(f"Page:     {_save(arguments.html, page)}")
    if arguments.csv:
        rows = render_csv(chain(history.rows(run), [omitted]), arguments.failures)
        saved.append(f"CSV:      {_save(arguments.csv, rows)}")
        if stored_only_changes(run) and not (arguments.failures and len(omitted)):
            saved.append("          This run stored only the rows whose outcome had changed.")
    recent = list(map(history.with_counts, history.runs(IS_IN_TREND, _TREND_RUNS)))
    lines = [*_run_lines(summary), *saved, *_trend(recent, run)]
    print("\n".join(map(printable, lines)))
    return int(any(f"{run['run_id']}-" in warning for warning in warnings))


def _is_one_file(one: str, other: str) -> bool:
    """A device, such as /dev/null, can take both."""
    one, other = storage.place(one), storage.place(other)
    if storage.is_remote(one) or storage.is_remote(other):
        return one == other
    is_replaced = os.path.isfile(one) or not os.path.exists(one)
    return is_replaced and os.path.realpath(one) == os.path.realpath(other)


def _save(target: str, data: bytes) -> str:
    address = storage.place(target)
    with storage.trying_to(f"write {address}"):
        storage.at(address).write(address, data)
    return address


def _run_lines(summary: RunSummary) -> list[str]:
    run = summary.run
    name = f" as {run['flow_run_name']}" if run["flow_run_name"] else ""
    manifest = f" on {run['manifest']}" if run["manifest"] else ""
    lines = [f"Started {run['started_at']:%Y-%m-%d %H:%M:%S} UTC{name}{manifest}"]
    if not run["finished_at"]:
        planned = f" of {run['files']:,}" if run["files"] else ""
        lines.append(
            "This run is still going, or it was killed. "
            f"Files reported: {summary.counts.total():,}{planned}."
        )
    if run["message"]:
        lines.append(run["message"])
    return lines + describe(summary).split("\n")


def _trend(runs: list[RunRow], chosen: RunRow) -> list[str]:
    if not runs:
        return []
    table = [["Recent runs (UTC)", "state", "files", "converted", "unchanged", "errors", "rate"]]
    for run in reversed(runs):
        files, errors = files_in(run), failing_in(run)
        numbers = [f"{n:,}" for n in (files, run["converted"], run["unchanged"], errors)]
        rate = f"{errors / files:.1%}" if files > run["cancelled"] else "-"
        mark = "*" if run["run_id"] == chosen["run_id"] else " "
        table.append([f"{mark} {run['run_id']}", state_and_kind(run), *numbers, rate])
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return [""] + ["  ".join(map("{:{}{}}".format, row, "<<>>>>>", widths)) for row in table]
