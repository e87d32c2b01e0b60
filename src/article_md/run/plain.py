"""A run with no Prefect: the flow's steps, on a plain thread pool or Dask client."""

from functools import partial

from article_md.archive.summary import RunSummary
from article_md.engine.process import ProcessPool
from article_md.run.collect import collect
from article_md.run.ending import end_run
from article_md.run.parameters import RunParameters
from article_md.run.plan import plan_run
from article_md.run.removal import remove_documents
from article_md.run.start import NotStartedError, open_run, open_workers
from article_md.run.watcher import Watcher


def run_without_prefect(
    parameters: RunParameters, watcher: Watcher, processes: ProcessPool | None = None
) -> RunSummary:
    """The flow's steps, with no Prefect. A caller with many small runs may lend its `processes`."""
    try:
        with open_run(parameters, watcher) as run:
            with (
                open_workers(run, processes) as workers,
                workers.executor() as pool,
                run.stop.on_error(),
            ):
                plan = plan_run(run, workers)
                submissions = map(partial(pool.submit, workers.converter.convert), plan.chunks)
                collect(run.stop.shielding(partial(list, submissions)), run, plan, workers)
            end_run(run, remove_documents(run, plan))
    except NotStartedError as error:
        return error.summary
    return run.report.summary
