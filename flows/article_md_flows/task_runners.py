"""Prefect's task runners, which do the fan-out: threads on this machine, or a Dask cluster."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

from prefect.task_runners import TaskRunner, ThreadPoolTaskRunner

from article_md.model.errors import needing_extra
from article_md.run.jobs import Chunk
from article_md.run.plan import Plan
from article_md.run.record import Run
from article_md.run.window import Future, Window
from article_md.run.workers import LocalWorkers
from article_md_tasks.run import convert_chunk, convert_file

# A server records about 25 task runs a second, and each file takes six.
_MOST_PER_FILE = 50


def task_runner_for(plan: Plan, run: Run) -> AbstractContextManager[Window]:
    """A task runner, behind a window that bounds the tasks in flight."""
    return _on_cluster(plan, run) if run.parameters.dask_address else _on_threads(plan, run)


@contextmanager
def _on_threads(plan: Plan, run: Run) -> Iterator[Window]:
    """Each thread drives one worker process."""
    mode = run.parameters.task_mode
    with (
        LocalWorkers(run.parameters.workers, run.stop) as workers,
        ThreadPoolTaskRunner[Any](max_workers=workers.lanes()) as runner,
    ):
        if mode == "per-file" or (mode == "auto" and plan.count + plan.waiting <= _MOST_PER_FILE):
            yield Window(
                workers,
                lambda chunk: runner.submit(convert_file, {"chunk": chunk, "workers": workers}),
                largest_chunk=1,
            )
        else:
            yield Window(workers, _chunk_submitter(runner, workers.convert))


@contextmanager
def _on_cluster(plan: Plan, run: Run) -> Iterator[Window]:
    with needing_extra("A Dask address", "dask"):
        from prefect_dask.task_runners import DaskTaskRunner

        from article_md.run.cluster import CONNECT_SECONDS, cluster_for
    options = {"timeout": CONNECT_SECONDS}
    with (
        DaskTaskRunner(address=run.parameters.dask_address, client_kwargs=options) as runner,
        cluster_for(run, plan, lambda _: nullcontext(runner.client)) as cluster,
    ):
        yield Window(cluster, _chunk_submitter(runner, cluster.convert))


def _chunk_submitter(runner: TaskRunner[Any], convert: Any) -> Callable[[Chunk], Future]:
    return lambda chunk: runner.submit(convert_chunk, {"chunk": chunk, "convert": convert})
