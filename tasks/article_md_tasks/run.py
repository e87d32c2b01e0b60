"""The steps of a whole run, as tasks."""

from collections.abc import Iterable
from typing import Any

from prefect import Task, task
from prefect.cache_policies import NO_CACHE

from article_md.archive.summary import RunSummary
from article_md.engine.workers import Workers
from article_md.run import collect as collecting
from article_md.run import plan, removal
from article_md.run.ending import end_run
from article_md.run.state import Run
from article_md_tasks.convert import convert_chunk, convert_file, outcome_of


@task(cache_policy=NO_CACHE, persist_result=False)
def plan_run(run: Run, workers: Workers) -> plan.Plan:
    """Find the entries that need work, and divide them into chunks."""
    return plan.plan_run(run, workers, run.parameters.task_mode)


def convert_task(plan: plan.Plan) -> Task[..., Any]:
    """The task to map over the plan's chunks."""
    if plan.is_per_file:
        return convert_file.with_options(retries=plan.settings.retries)
    return convert_chunk


def collect(futures: Iterable[Any], run: Run, plan: plan.Plan, workers: Workers) -> None:
    """Record the mapped tasks' outcomes as they complete."""
    # The executor's own futures, which can be called off after a stop, as in a plain run.
    wrapped = [future.wrapped_future for future in futures]
    collecting.collect(wrapped, run, plan, workers, outcome_of)


@task(cache_policy=NO_CACHE, persist_result=False)
def remove_documents(run: Run, plan: plan.Plan) -> str:
    """Delete what is taken down, pruned or superseded. Returns why that was refused, if it was."""
    return removal.remove_documents(run, plan)


@task(cache_policy=NO_CACHE, persist_result=False)
def write_report(run: Run, fault: str) -> RunSummary:
    """Commit the catalog, and write the run's own row."""
    return end_run(run, fault)
