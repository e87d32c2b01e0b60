"""Starting a run: lock the archive, read the manifest, and choose the entries to take."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from article_md import storage
from article_md.archive.entry import IS_FAILING
from article_md.archive.history import History, real_runs_of
from article_md.archive.identity import carried_along
from article_md.archive.journal import Journal
from article_md.archive.opening import Archive, open_archive
from article_md.archive.replay import follow_places
from article_md.archive.rows import parameters_of, storable
from article_md.archive.schema import joined_column
from article_md.engine.jobs import JobSettings
from article_md.engine.stop import Stop
from article_md.engine.workers import LocalWorkers, Workers
from article_md.model.errors import SPLIT_ADVICE, some_of
from article_md.run.entries import Entries
from article_md.run.lasting_options import check_options
from article_md.run.parameters import RunParameters
from article_md.run.report import RunReport
from article_md.run.rules import follow_copies
from article_md.version import converter_version


@dataclass(frozen=True)
class Run:
    """What a run was asked, and what it found. `selected` are the indexes of its entries."""

    parameters: RunParameters
    entries: Entries
    selected: Sequence[int]
    archive: Archive
    settings: JobSettings


def start_run(parameters: RunParameters, report: RunReport) -> Run:
    """Open the archive and read the manifest. The lock is held until the report is written."""
    # Arrow's own allocator keeps what one step has freed, where Python cannot use it for the next.
    pa.set_memory_pool(pa.system_memory_pool())
    entries = Entries(parameters)
    opening = open_archive(
        entries.output_dir, report.store, parameters.dry_run, report.wait_for_lock, report.warn
    )
    archive = report.held.enter_context(opening)
    report.watcher.step("Listing the inputs", entries)
    entries.read()
    if not parameters.only_failed:  # from here on, even a stopped run gives each entry a row
        report.expect(entries, range(len(entries))[: parameters.limit])
    report.watcher.step("Looking for what has changed", entries)
    _join(archive, storable(entries.root), report)
    selected = _select(parameters, entries, archive, report)[: parameters.limit]
    report.expect(entries, selected)
    for warning in check_options(parameters, archive):
        report.warn(warning)
    follow_copies(parameters.options.rules, archive.catalog)
    if not parameters.dry_run:
        with storage.writing_in(entries.output_dir, "--output-dir"):
            storage.at(entries.output_dir).check_writable(entries.output_dir)
    settings = _settings(parameters, entries, archive, report)
    return Run(parameters, entries, selected, archive, settings)


@contextmanager
def open_workers(run: Run, stop: Stop) -> Iterator[Workers]:
    """This machine's processes, or a Dask cluster."""
    if address := run.parameters.dask_address:
        from article_md.engine.cluster import open_cluster
        from article_md.engine.cluster_host import HostConverter

        run_id = run.settings.shared_columns["run_id"]
        output_dir = None if run.parameters.dry_run else run.settings.output_dir
        needs = HostConverter(run_id, converter_version(), run.entries.readable_input(), output_dir)
        with open_cluster(address, needs, stop) as cluster:
            yield cluster
        return
    workers = LocalWorkers(run.parameters.workers, stop)
    try:
        # New inputs are sure to need them, and they can start while the run is being planned.
        workers.pool.warm_up(min(workers.lanes(), len(run.selected) - len(run.archive.catalog)))
        yield workers
    finally:
        workers.pool.close()


def _join(archive: Archive, root: str, report: RunReport) -> None:
    """Become the archive's next run, and take in what earlier ones left unreported."""
    catalog, head, row = archive.catalog, archive.catalog.head, report.row
    history = archive.history
    if catalog.archive_id not in history.archive_ids():
        # An export's ids follow the archives' order, and another may have begun during the listing.
        history = History(history.store, history.warn)
    row["sequence"] = max(history.next_sequence(), head.sequence + 1)
    row |= {"archive_id": catalog.archive_id, "input_root": root}
    if archive.copied_from:
        row["copied_from"] = archive.copied_from
    carried_to = carried_along(head.input_root, head.report_dir, report.store.folder)
    if carried_to == root and root != head.input_root:
        row["moved_from"] = head.input_root
    report.save_row()  # first, so that a replay makes the same moves
    follow_places(catalog, row)
    if row.get("moved_from"):
        catalog.move_inputs(row["moved_from"], root)
    report.attach(archive)


def _settings(
    parameters: RunParameters, entries: Entries, archive: Archive, report: RunReport
) -> JobSettings:
    # Dask workers need not see a local report folder, but they must see the output folder.
    sees_reports = not parameters.dask_address or storage.is_remote(report.store.folder)
    in_reports, in_output = archive.journal_folders
    journal = Journal(in_reports if sees_reports else in_output, report.row["sequence"])
    return JobSettings(
        output_dir=entries.output_dir,
        options=parameters.options,
        shared_columns=report.shared_columns,
        retries=parameters.retries,
        file_timeout=parameters.file_timeout,
        overwrite=parameters.overwrite,
        stores_text_signature=parameters.newest_per_url,
        is_remote=entries.is_remote(),
        journal=None if parameters.dry_run else journal,
        claim=archive.claim if sees_reports else None,
    )


def _select(
    parameters: RunParameters, entries: Entries, archive: Archive, report: RunReport
) -> Sequence[int]:
    """The entries that the run may take, with a warning for any that it surprisingly does not."""
    candidates: Sequence[int] = range(len(entries))
    never_tried = 0
    if parameters.only_failed:
        candidates, never_tried = _failed_last_time(entries, archive)
    if folders := entries.unreadable_folders:
        report.warn(f"{len(folders):,} of the folders could not be read, such as {folders[0]}")
    if batches := entries.batches_passed_over:
        named = some_of(batches)
        report.warn(f"batch files were passed over: {named}. To convert them, {SPLIT_ADVICE}")
    if never_tried:
        report.warn(
            f"{never_tried:,} of the entries have no earlier row in {report.store.folder}, "
            "so they were left out. Run without --only-failed to convert them"
        )
    elif not len(entries):
        report.warn("the manifest is empty, or is a folder with no .json file below it")
    elif parameters.limit == 0:
        report.warn("--limit is 0")
    elif not candidates:
        report.warn("no entry failed last time")
    return candidates


def _failed_last_time(entries: Entries, archive: Archive) -> tuple[list[int], int]:
    """Those entries, and the number of inputs that no run has taken."""
    names, cancelled = entries.names, _cancelled_last_time(archive)
    failing = archive.catalog.names(IS_FAILING)
    is_chosen = pc.or_(pc.is_in(names, failing), pc.is_in(names, cancelled))
    others = pc.unique(names.filter(pc.and_not(pc.not_equal(names, ""), is_chosen)))
    known = sum(len(found) for found, _ in archive.catalog.matches(others, ["status"]))
    is_chosen = pc.and_(is_chosen, pc.equal(pc.index_in(names, names), pa.arange(0, len(names))))
    return pc.indices_nonzero(is_chosen).to_pylist(), len(others) - known


def _cancelled_last_time(archive: Archive) -> pa.ChunkedArray:
    """The inputs that stopped runs have left, since a run last took all of them."""
    cancelled: list[pa.Table] = []
    for run in archive.history.latest_first(real_runs_of(archive.catalog.archive_id)):
        was_refused = run["state"] == "Failed" and run["cancelled"] == run["files"]
        if run["cancelled"] and not was_refused:
            parts = archive.history.rows(run, columns=["input_name", "status"])
            cancelled += (part.filter(pc.field("status") == "cancelled") for part in parts)
        asked = parameters_of(run)
        takes_all = not asked.get("paths") and asked.get("limit") is None
        if takes_all and run["finished_at"] and run["files"] and not was_refused:
            break
    return joined_column(cancelled, "input_name")
