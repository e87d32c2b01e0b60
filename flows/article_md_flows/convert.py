"""The flow that converts a manifest of articles: plan, map, remove, report."""

from typing import Any

from prefect import State, Task, flow, unmapped
from prefect.utilities.hashing import file_hash

from article_md.run.parameters import RunParameters
from article_md.run.report import open_report
from article_md.run.start import open_workers, start_run
from article_md_flows.deployed import check_deployed_run
from article_md_flows.event import announce_abrupt_end
from article_md_flows.form import with_form
from article_md_flows.task_runners import task_runner_for
from article_md_flows.ui import RunDisplay
from article_md_tasks.convert import convert_chunk, convert_file
from article_md_tasks.run import collect, plan_run, remove_documents, write_report


@flow(
    name="convert-articles",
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
    with display.showing():
        check_deployed_run(parameters, display.flow_run)
        with open_report(parameters, display, display.origin) as report:
            run = start_run(parameters, report)
            with open_workers(run, report.stop) as pool:
                plan = plan_run(run, pool)
                convert: Task[..., Any] = convert_chunk
                if plan.is_per_file:
                    convert = convert_file.with_options(retries=parameters.retries)
                with task_runner_for(parameters, pool, report.stop) as runner:
                    inputs = {"chunk": plan.chunks, "converter": unmapped(pool.converter)}
                    futures = report.stop.shielding(lambda: runner.map(convert, inputs))
                    collect(futures, run, plan, pool, report)
            fault = remove_documents(run, plan, report)
            write_report(report, fault)
    return display.final_state()
