"""The tasks of a whole run: plan it, convert its files or chunks, and write its report."""

from collections.abc import Callable, Iterator
from typing import Any

from prefect import Task, get_run_logger, task
from prefect.cache_policies import NO_CACHE
from prefect.runtime import task_run

from article_md.archive.rows import FAILING, storable
from article_md.archive.summary import RunSummary
from article_md.model.errors import ArticleError, RunError
from article_md.model.text import printable
from article_md.run import plan, worker
from article_md.run.jobs import Chunk, ChunkOutcome, Job, JobSettings
from article_md.run.one_file import Try, try_file
from article_md.run.process import WorkerLostError, WorkerProcess
from article_md.run.record import Run
from article_md.run.stop import Stop, StoppedError
from article_md.run.workers import LocalWorkers
from article_md_tasks import stages
from article_md_tasks.logs import ReportedError
from article_md_tasks.wording import failure_line, for_the_form

_FAILURES_PER_LOG = 100
_STAGE_TASKS: dict[str, Task[..., Any]] = {
    "load": stages.load_article,
    "validate": stages.validate_article,
    "resolve": stages.resolve_metadata,
    "convert": stages.convert_body,
    "write": stages.write_markdown,
}
_task = task(cache_policy=NO_CACHE, persist_result=False)


@_task
def plan_run(run: Run) -> plan.Plan:
    """Wait for the archive, list the inputs, and find those that need work."""
    try:
        return plan.plan_run(run)
    except RunError as error:
        run.stop.fail(error)
        raise ReportedError(for_the_form(str(error), run.parameters)) from None


@_task
def write_report(run: Run) -> RunSummary:
    """Give every remaining entry its row, and write the run's own."""
    return run.finish()


def _chunk_name() -> str:
    jobs = task_run.parameters["chunk"].jobs
    return f"{len(jobs)} files from entry {jobs[0].line}"


@task(task_run_name=_chunk_name, cache_policy=NO_CACHE, persist_result=False)
def convert_chunk(chunk: Chunk, convert: Callable[[Chunk], ChunkOutcome]) -> ChunkOutcome:
    """Convert many files in one task."""
    return _with_failures_logged(convert(chunk))


def _file_name(job: Job) -> str:
    return storable(job.input_path.rpartition("/")[2])


@task(
    task_run_name=lambda: _file_name(task_run.parameters["chunk"].jobs[0]),
    cache_policy=NO_CACHE,
    persist_result=False,
)
def convert_file(chunk: Chunk, workers: LocalWorkers) -> ChunkOutcome:
    """Convert a chunk of one file, with a subtask for each stage of each try."""
    return _with_failures_logged(workers.convert(chunk, _try_as_tasks))


def _try_as_tasks(
    process: WorkerProcess, stop: Stop, jobs: list[Job], settings: JobSettings, one_by_one: bool
) -> Iterator[Try]:
    [job] = jobs
    spent = 0.0

    def in_worker(stage: Any, *arguments: Any) -> Any:
        nonlocal spent
        try:
            [(result, spent)] = process.run(
                stop, settings.file_timeout, worker.run_stage, job.line, spent, stage, *arguments
            )
        except StoppedError as stopped:
            raise ReportedError(str(stopped)) from stopped
        except WorkerLostError as lost:
            raise ReportedError(printable(lost.error.cause)) from lost
        if isinstance(result, ArticleError):
            raise ReportedError(printable(result.cause)) from result
        return result

    def as_task(stage: Any, *arguments: Any) -> Any:
        name = f"{_file_name(job)}: {stage.__name__}"
        # The run's fault policy does the retrying, as it does in every other mode.
        subtask = _STAGE_TASKS[stage.__name__].with_options(task_run_name=lambda: name, retries=0)
        try:
            return subtask(*arguments, call=in_worker)
        except ReportedError as reported:
            raise reported.__cause__ or reported from None

    yield try_file(job, settings, as_task)


def _with_failures_logged(outcome: ChunkOutcome) -> ChunkOutcome:
    failures = [failure_line(row) for row in outcome.rows if row["status"] in FAILING]
    for start in range(0, len(failures), _FAILURES_PER_LOG):
        get_run_logger().warning("%s", "\n".join(failures[start : start + _FAILURES_PER_LOG]))
    return outcome
