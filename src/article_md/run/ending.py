"""The end of a run: commit the catalog, judge the run, and finish its report."""

from collections import Counter
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from typing import NamedTuple

import pyarrow.compute as pc

from article_md import storage
from article_md.archive.history import failing_in, is_partial, whole_run_record
from article_md.archive.input_state import HAS_DOCUMENT, IS_FAILING
from article_md.archive.lasting import lasting_options
from article_md.archive.rows import GONE, RunRow
from article_md.archive.settling import settle_lost_workers
from article_md.archive.summary import RunSummary
from article_md.engine.stop import Stop
from article_md.model.errors import RunError
from article_md.run.config import placed
from article_md.run.parameters import RunParameters
from article_md.run.report import RunReport
from article_md.run.state import Run
from article_md.run.stories import link_stories
from article_md.run.watch import note_news, watch_the_crawl

_FEWEST_FOR_A_BROKEN_NIGHT = 5


class Ending(NamedTuple):
    """The run's state and its reason. `is_news` is false where only old failures are to blame."""

    state: str
    reason: str
    is_news: bool


def end_run(run: Run, fault: str = "") -> RunSummary:
    """Commit the catalog and finish the report. `fault` is why the run has failed, if it has."""
    run.stop.shielding(partial(end_report, run.report, run.stop, partial(_close, run, fault)))
    return run.report.summary


def end_report(report: RunReport, stop: Stop, close: Callable[[], Ending] | None = None) -> None:
    """Write the rest of the report. Only a run that has its archive has something to `close`."""
    report.show_progress()
    report.watcher.step("Updating the archive and the report")
    ending = None
    try:
        ending = close() if close else None
    except Exception as error:
        stop.because_of(error)
    try:
        report.cancel_the_rest()
    except Exception as error:
        stop.because_of(error)
    if ending is None or stop.requested:
        report.watcher.stopping(stop)
        # What began to fail in a stopped run is no news to the next one.
        is_news = stop.state == "Failed" or bool(ending and ending.is_news)
        ending = Ending(stop.state, stop.message, is_news)
    report.count_up()
    report.conclude(*ending)
    try:
        report.save_row()
    except RunError as error:
        # What stopped the run is likely to be why its report cannot be written.
        if stop.state != "Failed":
            report.conclude("Failed", str(error), True)
    report.watcher.finished(report.summary)


def _close(run: Run, fault: str) -> Ending:
    """Commit the catalog, and judge the run as if nothing had stopped it."""
    catalog, report, row = run.catalog, run.report, run.report.row
    run.recorder.flush()
    if run.stop.requested:  # workers were cut off
        settle_lost_workers(catalog, row)
    # Linking reads every sample, which an editor should wait for only if a document has gone.
    is_put_off = row.get("is_review") and not report.summary.removed
    if not (run.stop.requested or run.parameters.dry_run or is_put_off):
        link_stories(catalog)
        catalog.head.linked = catalog.sequence
        catalog.head.first_linked = catalog.head.first_linked or catalog.sequence
    report.count_up()
    row["documents"] = catalog.inputs.count(HAS_DOCUMENT)
    row["failing"] = catalog.inputs.count(IS_FAILING)
    # With those of a killed run, which could not count its own.
    row["added"] = catalog.inputs.count(pc.field("added_sequence") > catalog.head.sequence)
    known = catalog.inputs.count(pc.field("status") != GONE)
    if (remade := report.tally["remade"]) and not row.get("is_review"):
        report.warn(
            f"the options or site rules have changed, so {remade:,} of the documents are made again"
        )
    _note_in_head(run)
    is_whole = not is_partial(asdict(run.parameters)) and not run.stop.requested
    has_gone_wrong = is_whole and watch_the_crawl(run)
    catalog.commit()
    run.archive.update_marker()
    # A run over a small part of the archive leaves these walks to the next whole one.
    if run.archive.claim and (run.stop.requested or 2 * len(run.selected) >= known):
        storage.clear_abandoned(report.store.folder)
        if not run.output.was_swept:
            storage.clear_abandoned(run.archive.output_dir)
    if fault := fault or (_too_few_new(run) if is_whole else ""):
        return Ending("Failed", fault, True)
    ending = ending_of(row, report.tally, known, run.parameters)
    return ending._replace(is_news=ending.is_news or has_gone_wrong)


def _too_few_new(run: Run) -> str:
    found, wanted = run.report.row["new_inputs"], run.parameters.min_new or 0
    if found >= wanted:
        return ""
    return (
        f"Too few inputs are new or changed: {found:,}, where --min-new is {wanted:,}. "
        "Check that the crawler is running."
    )


def _note_in_head(run: Run) -> None:
    head, row, parameters = run.catalog.head, run.report.row, run.parameters
    head.sequence = head.runs[row["run_id"]] = row["sequence"]
    if row["new_inputs"]:
        note_news(head, row["started_at"])
    if row["files"] < len(run.selected):
        head.is_unfinished = True
        return
    if row["files"] and not parameters.pasted_paths and parameters.limit is None:
        head.is_unfinished = False
    if row["files"] and not is_partial(asdict(parameters)):
        if head.last_whole_run.get("manifest") == row.get("manifest"):
            run.report.summary.previous = head.last_whole_run
        head.last_whole_run = whole_run_record(row)
        head.options = lasting_options(placed(asdict(parameters)))


def ending_of(run: RunRow, tally: Counter[str], known: int, parameters: RunParameters) -> Ending:
    """A finished run's state, by its failure rates. The archive has `known` inputs."""
    allowed, new = parameters.max_failure_rate, run["newly_failing"]
    limit = f"the limit is {allowed:.1%}"
    failing = failing_in(run)
    if parameters.only_failed:
        share, whose = run["failing"] / max(known, 1), "the archive's files"
    else:
        share, whose = failing / max(run["files"], 1), "the files"
    if failing and share > allowed:
        reason = f"{share:.1%} of {whose} were rejected or failed; {limit}."
        return Ending("Failed", reason, new > 0)
    # A file that only another option could convert says nothing of tonight's crawl.
    broken, tried = (
        tally[name] - tally["failed_by_options"] for name in ("newly_failing", "tried")
    )
    if broken >= _FEWEST_FOR_A_BROKEN_NIGHT and broken / tried > allowed:
        reason = f"{broken:,} of the {tried:,} new or changed files began to fail; {limit}."
        return Ending("Failed", reason, True)
    return Ending("CompletedWithFailures" if failing else "Completed", "", new > 0)
