"""The tasks that a run maps: one for each file of a small run, or for each chunk of a large one."""

from collections.abc import Iterator
from datetime import UTC, datetime
from functools import partial
from typing import Any, cast

from prefect import State, task
from prefect.cache_policies import NO_CACHE
from prefect.context import TaskRunContext
from prefect.runtime import task_run
from prefect.states import Failed
from prefect.transactions import CommitMode, transaction

from article_md.archive.rows import FAILING, storable
from article_md.archive.summary import cause_of
from article_md.engine.attempt import STAGES
from article_md.engine.batch import Tries
from article_md.engine.jobs import Chunk, ChunkOutcome, Job, JobSettings
from article_md.engine.process import WorkerLostError, WorkerProcess
from article_md.engine.retries import RETRY_DELAYS, RETRY_JITTER
from article_md.engine.stop import Stop, StoppedError
from article_md.engine.worker import Worker
from article_md.engine.workers import Converter, LocalWorkers
from article_md.model.draft import short_name
from article_md.model.text import printable


def _chunk_name() -> str:
    chunk = task_run.parameters["chunk"]
    return f"{chunk.size} files from entry {chunk.first_line}"


def _file_name(job: Job) -> str:
    return storable(job.input_path.rpartition("/")[2])


def _may_recover(task: Any, task_run: Any, state: State[Any]) -> bool:
    return isinstance(state.data, ChunkOutcome) and state.data.may_recover


def outcome_of(state: State[Any]) -> ChunkOutcome:
    """A mapped task's outcome, which a failed file has too."""
    result = state.result(raise_on_failure=False, _sync=True)  # type: ignore[call-overload]
    if isinstance(result, BaseException):
        raise result
    return cast(ChunkOutcome, result)


@task(task_run_name=_chunk_name, cache_policy=NO_CACHE, persist_result=False)
def convert_chunk(chunk: Chunk, converter: Converter) -> ChunkOutcome:
    """Convert many files in one task, which retries each of them itself."""
    return converter.convert(chunk)


@task(
    task_run_name=lambda: _file_name(task_run.parameters["chunk"].jobs()[0]),
    retries=2,
    retry_delay_seconds=list(RETRY_DELAYS),
    retry_jitter_factor=RETRY_JITTER,
    retry_condition_fn=_may_recover,
    cache_policy=NO_CACHE,
    persist_result=False,
)
def convert_file(chunk: Chunk, converter: LocalWorkers) -> ChunkOutcome | State[Any]:
    """Give a chunk of one file one try, with a subtask for each stage."""
    outcome = converter.try_once(chunk, _try_in_subtasks)
    this_run = cast(TaskRunContext, TaskRunContext.get()).task_run
    for row in outcome.rows:
        row["attempts"] = this_run.run_count
        if this_run.run_count > 1 and this_run.start_time:
            row["duration_ms"] = 1000 * (datetime.now(UTC) - this_run.start_time).total_seconds()
        if row["status"] in FAILING:
            return Failed(message=printable(f"{row['error_code']}: {cause_of(row)}"), data=outcome)
    return outcome


class _StagedTry:
    """A try in a worker process, which takes a stage whenever it is asked to."""

    def __init__(self, process: WorkerProcess, stop: Stop, job: Job, settings: JobSettings) -> None:
        self.ended: list[Tries] = []
        self.lost: WorkerLostError | StoppedError | None = None
        self._call = partial(process.run, stop, settings.file_timeout)
        list(self._call(Worker.begin_file, job, settings))

    def take_stage(self) -> str | None:
        """Returns why it failed, if it did."""
        try:
            self.ended += filter(lambda sent: sent.tries, self._call(Worker.take_stage))
        except (WorkerLostError, StoppedError) as lost:
            self.lost = lost
            return lost.error.cause if isinstance(lost, WorkerLostError) else str(lost)
        rows = [tried.row for sent in self.ended for tried in sent.tries]
        return next((cause_of(row) for row in rows if row["status"] in FAILING), None)


@task(task_run_name="{title}", cache_policy=NO_CACHE, persist_result=False)
def run_stage(attempt: _StagedTry, title: str) -> State[Any] | None:
    """One stage of one file, in a process that can be killed."""
    cause = attempt.take_stage()
    return Failed(message=printable(cause)) if cause else None


def _try_in_subtasks(
    process: WorkerProcess, stop: Stop, jobs: list[Job], settings: JobSettings
) -> Iterator[Tries]:
    [job] = jobs
    attempt = _StagedTry(process, stop, job, settings)
    steps = ", ".join(short_name(step.name) for step in settings.options.steps)
    for stage in (stage for stage in STAGES if stage != "step" or steps):
        title = f"{_file_name(job)}: {stage}" + (f" {steps}" if stage == "step" else "")
        # Or a later failure would have Prefect show the finished stages as rolled back.
        with transaction(commit_mode=CommitMode.EAGER):
            run_stage.with_options(name=stage)(attempt, title, return_state=True)
        yield from attempt.ended
        if attempt.lost:
            raise attempt.lost
        if attempt.ended:
            return
