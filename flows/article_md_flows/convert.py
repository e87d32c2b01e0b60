"""The flow that converts a manifest of articles: plan, map, remove, report."""

from typing import Any

from prefect import State, flow
from prefect.utilities.hashing import file_hash

from article_md.run.parameters import RunParameters
from article_md.run.start import open_run
from article_md_flows.event import announce_abrupt_end
from article_md_flows.form import with_form
from article_md_flows.saved import FLOW_NAME
from article_md_flows.task_runners import open_runner
from article_md_flows.ui import RunDisplay
from article_md_tasks.run import collect, convert_task, plan_run, remove_documents, write_report


@flow(
    name=FLOW_NAME,
    description="Convert crawled news articles to Markdown, and write a Parquet run report.",
    version=file_hash(__file__),  # by default, Prefect would hash the decorator's file
    persist_result=False,
    on_failure=[announce_abrupt_end],
    on_crashed=[announce_abrupt_end],
)
@with_form
def convert_articles(parameters: RunParameters) -> State[Any]:
    """Convert articles."""
    display = RunDisplay(parameters)
    with display.showing(), open_run(parameters, display) as run:
        with open_runner(run) as runner:
            plan = plan_run(run, runner.workers)
            futures = runner.map(convert_task(plan), plan.chunks)
            collect(futures, run, plan, runner.workers)
        fault = remove_documents(run, plan)
        display.warn_of_deployments(run)
        write_report(run, fault)
    return display.final_state()
