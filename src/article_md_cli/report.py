"""`article-md report`: a run and the trend in the terminal, and their exports."""

from argparse import Namespace
from dataclasses import replace

from article_md import storage
from article_md.errors import RunError
from article_md.report.analysis import summarise
from article_md.report.archive import Archive, counts_of, state_of
from article_md.report.page import render_page
from article_md.report.rows import RunRow
from article_md.report.spreadsheet import render_csv
from article_md.report.store import ReportStore
from article_md.report.summary import RunSummary
from article_md.text import printable
from article_md_cli.terminal import describe

_TREND_RUNS = 10


def main(arguments: Namespace) -> int:
    for address in filter(None, (arguments.report_dir, arguments.html, arguments.csv)):
        storage.check_address(address)
    if "-" in (arguments.html, arguments.csv):
        raise RunError("--html and --csv write files. Give each a name.")
    archive = Archive(ReportStore(storage.place(arguments.report_dir)))
    run = archive.find(arguments.run)
    summary = summarise(archive, run)
    # Before any printing, so that a reader that stops early, such as `head`, loses no file.
    saved = []
    if arguments.html:
        saved.append(f"Page:     {_save(arguments.html, render_page(archive, summary))}")
    if arguments.csv:
        saved.append(f"CSV:      {_save(arguments.csv, render_csv(archive, run))}")
    lines = [*_run_lines(summary), *saved, *_trend(archive.real_runs[-_TREND_RUNS:], run)]
    print("\n".join(map(printable, lines)))
    return 0


def _save(target: str, data: bytes) -> str:
    address = storage.place(target)
    try:
        storage.at(address).write(address, data)
    except OSError as error:
        raise RunError(
            f"Cannot write {address}: {storage.reason(error)}. Choose another file."
        ) from None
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
    return lines + describe(replace(summary, run=run | {"state": state_of(run)})).split("\n")


def _trend(runs: list[RunRow], chosen: RunRow) -> list[str]:
    if not runs:
        return []
    table = [["Recent runs (UTC)", "state", "files", "converted", "unchanged", "errors", "rate"]]
    for run in reversed(runs):
        files, errors = sum(counts_of(run).values()), run["rejected"] + run["failed"]
        numbers = [f"{n:,}" for n in (files, run["converted"], run["unchanged"], errors)]
        rate = f"{errors / files:.1%}" if files > run["cancelled"] else "-"
        table.append(
            [f"{'*' if run is chosen else ' '} {run['run_id']}", state_of(run), *numbers, rate]
        )
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return [""] + ["  ".join(map("{:{}{}}".format, row, "<<>>>>>", widths)) for row in table]
