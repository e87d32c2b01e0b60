"""A run with no Prefect: the flow's three steps, on a plain thread pool or Dask client."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

from article_md.archive.summary import RunSummary
from article_md.run.parameters import RunParameters
from article_md.run.plan import Plan, plan_run
from article_md.run.record import Run
from article_md.run.watcher import Watcher
from article_md.run.window import Window
from article_md.run.workers import LocalWorkers


def run_without_prefect(parameters: RunParameters, watcher: Watcher) -> RunSummary:
    map_plan = _map_on_cluster if parameters.dask_address else _map_here
    with Run(parameters, watcher, origin={}) as run:
        with run.failing_on_errors():
            map_plan(plan_run(run), run)
        return run.finish()


def _map_here(plan: Plan, run: Run) -> None:
    with (
        LocalWorkers(run.parameters.workers, run.stop) as workers,
        ThreadPoolExecutor(workers.lanes()) as threads,
    ):
        Window(workers, lambda chunk: threads.submit(workers.convert, chunk)).map(plan, run)


def _map_on_cluster(plan: Plan, run: Run) -> None:
    from article_md.run.cluster import cluster_for

    with cluster_for(run, plan) as cluster:
        Window(cluster, partial(cluster.client.submit, cluster.convert, pure=False)).map(plan, run)
