"""Prefect's task runners, which do the fan-out: threads on this machine, or a Dask cluster."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, cast

from prefect.context import FlowRunContext
from prefect.task_runners import TaskRunner, ThreadPoolTaskRunner

from article_md.engine.stop import Stop
from article_md.engine.workers import Workers
from article_md.model.errors import needing_extra
from article_md.run.parameters import RunParameters


@contextmanager
def task_runner_for(
    parameters: RunParameters, workers: Workers, stop: Stop
) -> Iterator[TaskRunner[Any]]:
    runner: TaskRunner[Any] = ThreadPoolTaskRunner(max_workers=workers.lanes())
    if parameters.dask_address:
        with needing_extra("A Dask address", "dask"):
            from prefect_dask.task_runners import DaskTaskRunner
        runner = DaskTaskRunner(address=parameters.dask_address)
    with _unaware_of_a_pause(), runner, stop.on_error():
        yield runner


def _unaware_of_a_pause() -> FlowRunContext:
    """A context for tasks whose results must not be lost.

    After a pause, Prefect raises in place of a task's result, though its documents are written.
    The run notices the pause itself, stops its tasks, and raises once it has their rows.
    """
    context = cast(FlowRunContext, FlowRunContext.get())
    never_made = type(context.flow_run_suspension_request)()
    return context.model_copy(update={"flow_run_suspension_request": never_made})
