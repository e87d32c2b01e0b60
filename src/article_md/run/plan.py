"""Planning a run: take its turn, list its entries, and find those that need work."""

from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import filterfalse, islice

import pyarrow as pa
import pyarrow.compute as pc

from article_md import storage
from article_md.archive.catalog import Catalog
from article_md.archive.removal import mounts_seen
from article_md.archive.rows import FAILING
from article_md.inputs.folder import batches_warning
from article_md.model.errors import RunError
from article_md.run.entries import Entries
from article_md.run.jobs import Job, JobSettings
from article_md.run.record import Run
from article_md.run.rerun import Rerun
from article_md.run.strays import adopt_strays
from article_md.run.upkeep import Upkeep

_INPUTS_SAMPLED = 20
_FOLDERS_NAMED = 3


class Plan:
    """The `count` jobs of a run, made as they are asked for."""

    def __init__(self, settings: JobSettings, inputs: Iterable[str]) -> None:
        self.settings = settings
        self.jobs: Iterator[Job] = iter(())
        self.count = 0
        # Called whenever the jobs are done, until it is None. It gives jobs that depend on them.
        self.then: Callable[[], None] | None = None
        self.waiting = 0  # at most so many of them
        self._inputs = inputs

    def readable_input(self) -> str | None:
        sample = islice(self._inputs, _INPUTS_SAMPLED)
        return next((path for path in sample if storage.at(path).is_readable_file(path)), None)


def plan_run(run: Run) -> Plan:
    # Arrow's own allocator keeps what one step has freed, where Python cannot use it for the next.
    pa.set_memory_pool(pa.system_memory_pool())
    parameters = run.parameters
    entries = Entries(parameters)
    run.take_turn()
    run.watcher.step("Listing the inputs", entries.inputs)
    try:
        entries.read(run.stop)
    finally:  # a run that is stopped from here on still gives each entry a row
        if not parameters.only_failed and (entries.is_read or run.stop.requested):
            run.expect(entries, range(len(entries.inputs))[: parameters.limit])
    run.watcher.step("Looking for what has changed", entries.inputs)
    _check_size(run, entries)
    with run.stop.interruptible():  # it may have much to catch up on, and survives even a kill
        catalog = run.open_catalog(entries.root)
    selected = _select(run, entries, catalog)
    run.expect(entries, selected)
    run.ledger.write_run()
    _check_output_dir(run)

    settled = entries.settled_rows(selected)
    run.record(list(settled.values()))
    others = array("q", filterfalse(settled.__contains__, selected)) if settled else selected
    rerun = Rerun(run, entries, others, catalog)
    if parameters.prune:
        adopt_strays(run, entries, catalog)
    upkeep = Upkeep(run, entries, catalog)
    upkeep.find_gone(rerun.absent_inputs())
    run.before_report = upkeep.finish
    to_do = rerun.settle_unchanged()
    catalog.head.mounts = mounts_seen(catalog.head.mounts, rerun.existing_inputs(to_do))
    run.show_progress()

    plan = Plan(_settings(run, entries), entries.inputs)
    plan.jobs, plan.count = rerun.jobs(to_do), len(to_do)

    def after_new_crawls() -> None:
        run.ledger.flush()
        if winners := rerun.take_winners({old["input_name"] for old, _ in upkeep.superseded()}):
            # One may turn out to be broken, and then the next in line is needed.
            plan.jobs, plan.count = rerun.jobs(winners), len(winners)
        else:
            touched = rerun.settle_superseded()
            plan.jobs = rerun.jobs(touched, may_stay_superseded=True)
            plan.count, plan.then = len(touched), None

    if rerun.waiting_for_newest:
        plan.then, plan.waiting = after_new_crawls, len(rerun.waiting_for_newest)
    return plan


def _settings(run: Run, entries: Entries) -> JobSettings:
    return JobSettings(
        output_dir=run.output_dir,
        options=run.parameters.options,
        retries=run.parameters.retries,
        file_timeout=run.parameters.file_timeout,
        dry_run=run.parameters.dry_run,
        is_remote=entries.is_remote(),
        journal=run.journal,
    )


def _select(run: Run, entries: Entries, catalog: Catalog) -> Sequence[int]:
    """The entries that the run takes, with a warning for any that it surprisingly does not."""
    candidates: Sequence[int] = range(len(entries.inputs))
    never_tried = 0
    if run.parameters.only_failed:
        candidates, never_tried = _failed_last_time(entries, catalog)
    if folders := entries.unreadable_folders:
        named = ", ".join(folders[:_FOLDERS_NAMED])
        run.warn(f"{len(folders):,} of the folders could not be read, such as {named}")
    if entries.batches_passed_over:
        run.warn(batches_warning(entries.batches_passed_over))
    if never_tried:
        run.warn(
            f"{never_tried:,} of the entries have no earlier row in {run.store.folder}, "
            "so they were left out. Run without --only-failed to convert them"
        )
    elif not entries.inputs:
        run.warn("the manifest is empty, or is a folder with no .json file below it")
    elif run.parameters.limit == 0:
        run.warn("--limit is 0")
    elif not candidates:
        run.warn("no entry failed last time")
    return candidates[: run.parameters.limit]


def _failed_last_time(entries: Entries, catalog: Catalog) -> tuple[list[int], int]:
    """Those entries, and the number of inputs that the catalog does not know."""
    failed: list[int] = []
    unknown = pc.count_distinct(entries.names.filter(pc.not_equal(entries.names, ""))).as_py()
    for indexes, known in catalog.matches(entries.names, ["status", "unfinished"]):
        unknown -= len(known)
        has_failed = pc.or_(pc.is_in(known["status"], pa.array(FAILING)), known["unfinished"])
        failed += indexes.filter(has_failed.combine_chunks()).to_pylist()
    return sorted(failed), unknown


def _check_size(run: Run, entries: Entries) -> None:
    """The manifest counts whole, however few of its entries the run takes."""
    found, wanted = len(entries.inputs), run.parameters.min_files or 0
    if found < wanted and not run.parameters.pasted_paths:
        run.fault = (
            f"The manifest has too few entries: {found:,}, where --min-files is {wanted:,}. "
            "Check that the crawler is running."
        )


def _check_output_dir(run: Run) -> None:
    try:
        if not run.parameters.dry_run:
            storage.at(run.output_dir).check_writable(run.output_dir)
    except OSError as error:
        fault = storage.folder_fault(error, "--output-dir")
        raise RunError(f"Cannot write in {run.output_dir}: {fault}") from None
