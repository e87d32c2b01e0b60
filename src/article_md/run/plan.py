"""Planning a run: take its turn, list its entries, and find those that need work."""

from collections.abc import Iterator, Sequence
from itertools import islice

from article_md import storage
from article_md.archive.history import History
from article_md.archive.turns import turn
from article_md.errors import RunError
from article_md.run.entries import Entries
from article_md.run.jobs import Job, JobSettings
from article_md.run.record import Run
from article_md.run.stop import StoppedError

_INPUTS_SAMPLED = 20
_FOLDERS_NAMED = 3


class Plan:
    """The `count` jobs of a run, made as they are asked for."""

    def __init__(
        self, jobs: Iterator[Job], count: int, settings: JobSettings, inputs: list[str]
    ) -> None:
        self.jobs = jobs
        self.count = count
        self.settings = settings
        self._inputs = inputs

    def readable_input(self) -> str | None:
        sample = islice(self._inputs, _INPUTS_SAMPLED)
        return next((path for path in sample if storage.at(path).is_readable_file(path)), None)


def plan_run(run: Run) -> Plan:
    parameters = run.parameters
    entries = Entries(parameters)
    if not parameters.dry_run:
        _wait_for_turn(run)
    try:
        entries.read(run.stop)
    except StoppedError:
        if not parameters.only_failed:
            run.expect(entries, range(len(entries.inputs))[: parameters.limit])
        raise
    history = History(run.store, entries, run.stop, run.row["run_id"])
    selected = _select(run, entries, history)
    run.expect(entries, selected)
    run.writer.write_run(run.row)
    _check_output_dir(run)

    entries.claim_names(run.stop)
    to_do = []
    for index in run.stop.until_requested(selected):
        if entries.is_settled(index):
            run.record([entries.settled_row(index)])
        else:
            to_do.append(index)
    run.show_progress()
    if parameters.force:
        jobs: Iterator[Job] = map(entries.job, to_do)
    else:
        jobs = history.jobs(to_do, run.writer.converter, run.writer.carried)
    settings = JobSettings(
        output_dir=run.output_dir,
        options=parameters.options,
        retries=parameters.retries,
        file_timeout=parameters.file_timeout,
        dry_run=parameters.dry_run,
        is_remote=entries.is_remote(),
    )
    return Plan(jobs, 0 if run.stop.requested else len(to_do), settings, entries.inputs)


def _wait_for_turn(run: Run) -> None:
    has_said_so = False

    def wait() -> None:
        nonlocal has_said_so
        if not has_said_so:
            run.watcher.note(f"Waiting for another run to finish with {run.output_dir}.")
            has_said_so = True
        run.stop.sleep(1)
        if run.stop.requested:
            raise StoppedError

    run.held.enter_context(turn(run.output_dir, run.store.folder, wait))


def _select(run: Run, entries: Entries, history: History) -> Sequence[int]:
    """The entries that the run takes, with a warning for any that it surprisingly does not."""
    candidates: Sequence[int] = range(len(entries.inputs))
    never_tried = 0
    if run.parameters.only_failed:
        candidates, never_tried = history.last_failed()
    if folders := entries.unreadable_folders:
        named = ", ".join(folders[:_FOLDERS_NAMED])
        run.warnings.append(f"{len(folders):,} of the folders could not be read, such as {named}")
    if never_tried:
        run.warnings.append(
            f"{never_tried:,} of the entries have no earlier row in {run.store.folder}, "
            "so they were left out. Run without --only-failed to convert them"
        )
    elif not entries.inputs:
        run.warnings.append("the manifest is empty, or is a folder with no .json file below it")
    elif run.parameters.limit == 0:
        run.warnings.append("--limit is 0")
    elif not candidates:
        run.warnings.append("no entry failed last time")
    return candidates[: run.parameters.limit]


def _check_output_dir(run: Run) -> None:
    try:
        if not run.parameters.dry_run:
            storage.at(run.output_dir).check_writable(run.output_dir)
    except OSError as error:
        fault = storage.folder_fault(error, "--output-dir")
        raise RunError(f"Cannot write in {run.output_dir}: {fault}") from None
