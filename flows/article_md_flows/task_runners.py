"""Prefect's task runners, which do the fan-out: threads on this machine, or a Dask cluster."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, cast

from prefect import Task, unmapped
from prefect.context import FlowRunContext
from prefect.futures import PrefectFutureList
from prefect.task_runners import TaskRunner, ThreadPoolTaskRunner

from article_md.engine.jobs import Chunk
from article_md.engine.stop import Stop
from article_md.engine.workers import Workers
from article_md.model.errors import needing_extra
from article_md.run.start import open_workers
from article_md.run.state import Run

_PAUSE_REQUEST = "flow_run_suspension_request"


class Runner:
    """A task runner, and the workers that its tasks drive."""

    def __init__(self, task_runner: TaskRunner[Any], workers: Workers, stop: Stop) -> None:
        self.workers = workers
        self._task_runner = task_runner
        self._stop = stop

    def map(self, convert: Task[..., Any], chunks: list[Chunk]) -> PrefectFutureList[Any]:
        """Submit a task for each chunk.

        A signal waits until all are in, or their rows would be lost.
        """
        inputs = {"chunk": chunks, "converter": unmapped(self.workers.converter)}
        return self._stop.shielding(partial(self._task_runner.map, convert, inputs))


@contextmanager
def open_runner(run: Run) -> Iterator[Runner]:
    with open_workers(run) as workers:
        task_runner: TaskRunner[Any] = ThreadPoolTaskRunner(max_workers=workers.lanes())
        if address := run.parameters.dask_address:
            with needing_extra("A Dask address", "dask"):
                from prefect_dask.task_runners import DaskTaskRunner
            task_runner = DaskTaskRunner(address=address)
        with _unaware_of_a_pause(), task_runner, run.stop.on_error():
            yield Runner(task_runner, workers, run.stop)


def _unaware_of_a_pause() -> FlowRunContext:
    """A context for tasks whose results must not be lost.

    After a pause, Prefect raises in place of a task's result, though its documents are written.
    The run notices the pause itself, stops its tasks, and raises once it has their rows.
    """
    context = cast(FlowRunContext, FlowRunContext.get())
    # The field is private to Prefect. Without it, a pause leaves those rows to the next run.
    request = getattr(context, _PAUSE_REQUEST, None)
    return context.model_copy(update={} if request is None else {_PAUSE_REQUEST: type(request)()})
