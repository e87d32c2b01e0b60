"""A run with no Prefect: the flow's steps, on a plain thread pool or Dask client."""

from functools import partial

from article_md.archive.summary import RunSummary
from article_md.run.collect import collect
from article_md.run.parameters import RunParameters
from article_md.run.plan import plan_run
from article_md.run.removal import remove_documents
from article_md.run.report import open_report
from article_md.run.start import open_workers, start_run
from article_md.run.watcher import Watcher


def run_without_prefect(parameters: RunParameters, watcher: Watcher) -> RunSummary:
    with open_report(parameters, watcher) as report:
        run = start_run(parameters, report)
        with open_workers(run, report.stop) as workers:
            plan = plan_run(run, workers)
            with workers.executor() as executor, report.stop.on_error():
                submit = partial(executor.submit, workers.converter.convert)
                futures = report.stop.shielding(lambda: list(map(submit, plan.chunks)))
                collect(futures, run, plan, workers, report)
        report.write(remove_documents(run, plan, report))
    return report.summary
