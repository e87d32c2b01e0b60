"""The flow that converts a manifest of articles: plan, map, report."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from prefect import Flow, State, flow

from article_md.model.errors import RunError
from article_md.run.parameters import RunParameters
from article_md.run.record import Run
from article_md.run.watcher import Watcher
from article_md_flows.deployed import check_deployed_run
from article_md_flows.event import announce_abrupt_end
from article_md_flows.form import with_a_parameter_for_each_field
from article_md_flows.task_runners import task_runner_for
from article_md_flows.ui import RunDisplay, origin_of_run
from article_md_tasks.run import plan_run, write_report


def flow_for(terminal: Watcher, first: Sequence[str] = ()) -> Flow[..., State[Any]]:
    """The flow, which shows each run in the Prefect UI and to this watcher."""

    @flow(
        name="convert-articles",
        description="Convert crawled news articles to Markdown, and write a Parquet run report.",
        persist_result=False,
        on_failure=[announce_abrupt_end],
        on_crashed=[announce_abrupt_end],
    )
    @partial(with_a_parameter_for_each_field, first=first)
    def convert_articles(parameters: RunParameters) -> State[Any]:
        display = RunDisplay(parameters, terminal)
        try:
            check_deployed_run(parameters)
            with Run(parameters, display, origin_of_run()) as run, display.following(run.stop):
                with run.failing_on_errors():
                    plan = plan_run(run)
                    with task_runner_for(plan, run) as runner:
                        runner.map(plan, run)
                display.look_into_stop()
                return display.final_state(write_report(run))
        except RunError as error:
            return display.refusal(error)

    return convert_articles


convert_articles = flow_for(Watcher())
