"""Starting a run: lock the archive, read the manifest, and choose the entries to take."""

import os
import traceback
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from functools import partial

import pyarrow as pa

from article_md import storage
from article_md.archive.history import is_partial
from article_md.archive.lasting import flags_beyond, lasting_options
from article_md.archive.marker import MARKER, carried_along
from article_md.archive.opening import Archive, open_archive
from article_md.archive.places import follow_output, move_inputs
from article_md.archive.rows import from_storable, storable
from article_md.archive.settling import settle
from article_md.archive.summary import RunSummary
from article_md.engine.process import ProcessPool
from article_md.engine.stop import Stop, StoppedError, signals_raising
from article_md.engine.workers import LocalWorkers, Workers
from article_md.model.errors import RunError
from article_md.run.ending import end_report, end_run
from article_md.run.entries import Entries
from article_md.run.output_folder import OutputFolder
from article_md.run.parameters import RunParameters
from article_md.run.recorder import Recorder
from article_md.run.report import RunReport
from article_md.run.rules import follow_copies
from article_md.run.selection import select
from article_md.run.state import Run
from article_md.run.watcher import Watcher
from article_md.storage import local
from article_md.version import converter_version

_TO_LAST = "in article-md.toml, or in the deployment's parameters"


class NotStartedError(RunError):
    """The run ended before it had its entries. Its report is written, and says why."""

    def __init__(self, summary: RunSummary) -> None:
        super().__init__(summary)
        self.summary = summary


@contextmanager
def open_run(parameters: RunParameters, watcher: Watcher) -> Iterator[Run]:
    """Hold the archive for a run, and write the run's report however the block ends.

    An error in the block becomes the run's ending, and an interruption is raised again afterwards.
    Raises RunError if no report can be begun.
    """
    watcher.check()
    parameters.check()
    stop, report, run = Stop(), RunReport(parameters, watcher), None
    with signals_raising(), ExitStack() as locks:
        report.save_row()
        try:
            watcher.began(stop)
            run = _start(parameters, report, stop, locks)
            yield run
        except BaseException as error:
            stop.because_of(error)
            if isinstance(error, Exception) and not isinstance(error, RunError):
                watcher.note(traceback.format_exc())
        if run is None:
            stop.shielding(partial(end_report, report, stop))
        elif not report.row.get("finished_at"):
            end_run(run)
    if stop.interruption:
        raise stop.interruption
    if run is None:
        raise NotStartedError(report.summary)


@contextmanager
def open_workers(run: Run, lent: ProcessPool | None = None) -> Iterator[Workers]:
    """This machine's processes, or a Dask cluster."""
    if address := run.parameters.dask_address:
        from article_md.engine.cluster import open_cluster
        from article_md.engine.cluster_host import HostConverter

        output_dir = None if run.parameters.dry_run else run.archive.output_dir
        sample = run.entries.readable_input()
        needs = HostConverter(run.report.row["run_id"], converter_version(), sample, output_dir)
        with open_cluster(address, needs, run.stop) as cluster:
            yield cluster
        return
    workers = LocalWorkers(run.parameters.workers, run.stop, lent)
    try:
        # New inputs are sure to need them, and they can start while the run is being planned.
        workers.pool.warm_up(min(workers.lanes(), len(run.selected) - len(run.catalog.inputs)))
        yield workers
    finally:
        if not lent:
            workers.pool.close()


def _start(parameters: RunParameters, report: RunReport, stop: Stop, locks: ExitStack) -> Run:
    # Arrow's own allocator keeps what one step has freed, where Python cannot use it for the next.
    pa.set_memory_pool(pa.system_memory_pool())

    def wait() -> None:
        report.show_waiting()
        stop.sleep(1)
        if stop.requested:
            raise StoppedError

    output_dir = storage.place(parameters.output_dir)
    archive = locks.enter_context(
        open_archive(output_dir, report.store.folder, parameters.dry_run, wait, report.warn)
    )
    catalog = archive.catalog
    report.row["sequence"] = catalog.sequence
    if catalog.log.exists:
        report.row["archive_id"] = catalog.archive_id
    entries = Entries(parameters)
    report.watcher.step("Listing the inputs", entries)
    entries.read()
    if not parameters.only_failed:  # from here on, even a stopped run gives each entry a row
        report.expect(entries, range(len(entries))[: parameters.limit])
    report.watcher.step("Looking for what has changed", entries)
    _check_options(parameters, archive, report)
    report.row |= {"archive_id": catalog.archive_id, "input_root": storable(entries.root)}
    _join(parameters, archive, report)
    follow_copies(parameters.options.rules, catalog)
    selected = select(parameters, entries, catalog, report.warn)
    report.expect(entries, selected)
    output = OutputFolder(output_dir, not is_partial(asdict(parameters)), bool(archive.claim))
    return Run(
        parameters, entries, selected, archive, output, Recorder(catalog, report), report, stop
    )


def _check_options(parameters: RunParameters, archive: Archive, report: RunReport) -> None:
    """Raises RunError if the run lacks an option of the archive's last whole one."""
    head = archive.catalog.head
    if archive.marker:  # either folder may have come from a backup, so both count
        head.options = archive.marker.options | head.options
    ours = lasting_options(asdict(parameters))
    if (lacking := flags_beyond(head.options, ours)) and not parameters.force:
        cause = f"the archive was made with {' '.join(lacking)}, which this run lacks"
        remedy = f"Give it again (to make it last, put it {_TO_LAST}), or drop it with --force"
        if not parameters.dry_run:
            raise RunError(f"Nothing was written: {cause}. {remedy}.")
        report.warn(f"{cause}, so a real run would stop. {remedy}")
    extra = flags_beyond(ours, head.options)
    if extra and head.last_whole_run and is_partial(asdict(parameters)):
        report.warn(
            f"the next whole run will not use {' '.join(extra)} unless you put it {_TO_LAST}"
        )


def _join(parameters: RunParameters, archive: Archive, report: RunReport) -> None:
    """Make this folder the archive's, and take in what earlier runs left pending."""
    catalog, head, rules = archive.catalog, archive.catalog.head, parameters.options.rules
    if archive.claim and not storage.is_remote(archive.output_dir):
        with storage.writing_in(archive.output_dir, "--output-dir"):
            local.check_writable(archive.output_dir)
    row, last_place = report.row, from_storable(head.output_dir)
    if last_place not in ("", archive.output_dir) and os.path.exists(f"{last_place}/{MARKER}"):
        report.watcher.note(
            f"This folder is a copy of {last_place}. The one that ran last is the archive, and is "
            f"exported. To keep both, delete {MARKER} from one."
        )
    if row.get("is_review") and head.report_dir != row["report_dir"]:
        # It sees too few inputs to tell by their bytes that they moved with the reports.
        root = carried_along(head.input_root, head.report_dir, from_storable(row["report_dir"]))
        if root and storage.at(root).is_folder(root):
            move_inputs(catalog, head.input_root, storable(root))
    before = head.output_dir, head.report_dir, head.cleared, head.is_imported
    head.output_dir, head.report_dir = row["output_dir"], row["report_dir"]
    head.input_root, head.is_imported = head.input_root or row["input_root"], False
    # The reports are about to tell of any article whose takedown has been lifted.
    head.cleared = sorted(rules.takedowns().intersection(head.cleared)) if rules else []
    archive.update_marker()
    if before != (head.output_dir, head.report_dir, head.cleared, head.is_imported):
        catalog.commit()
    follow_output(catalog)
    settle(catalog, archive.records.listing, row)
