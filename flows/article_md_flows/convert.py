"""The flow that converts a manifest of articles: plan, map, remove, report."""

from typing import Annotated, Any, Literal

from prefect import State, Task, flow, unmapped
from pydantic import Field

from article_md.model.options import Extractor
from article_md.run.parameters import RunParameters, TaskMode
from article_md.run.report import open_report
from article_md.run.start import open_workers, start_run
from article_md_flows.deployed import check_deployed_run
from article_md_flows.event import announce_abrupt_end
from article_md_flows.task_runners import task_runner_for
from article_md_flows.ui import RunDisplay
from article_md_tasks.convert import convert_chunk, convert_file
from article_md_tasks.run import collect, plan_run, remove_documents, write_report

Count = Annotated[int, Field(ge=0)]
Rate = Annotated[float, Field(ge=0, le=1)]


@flow(
    name="convert-articles",
    description="Convert crawled news articles to Markdown, and write a Parquet run report.",
    persist_result=False,
    on_failure=[announce_abrupt_end],
    on_crashed=[announce_abrupt_end],
)
def convert_articles(
    manifest: str | None = None,
    *,
    paths: str | list[str] = "",
    only_failed: bool = False,
    dry_run: bool = False,
    force: bool = False,
    overwrite: bool = False,
    curate: bool = False,
    tidy: bool = False,
    extractor: Extractor | None = None,
    fallback_extractor: bool = False,
    site_rules: str | None = None,
    template: str = "standard",
    front_matter: bool = False,
    keep_field: list[str] | None = None,
    limit: Count | None = None,
    output_dir: str = "markdown",
    report_dir: str = "reports",
    input_root: str | None = None,
    prune: bool = False,
    max_prune_rate: Rate = 0.1,
    newest_per_url: bool = False,
    min_files: Count | None = None,
    max_failure_rate: Rate = 0.1,
    report_rows: Literal["all", "changed"] = "all",
    retries: Count = 2,
    file_timeout: Annotated[float, Field(ge=0.001)] = 60.0,
    workers: Annotated[int, Field(ge=1)] | None = None,
    task_mode: TaskMode = "auto",
    dask_address: str | None = None,
) -> State[Any]:
    """Convert articles.

    Args:
        manifest: A folder of articles, or a text, CSV, JSON or Parquet list of their paths.
        paths: A few article paths, one per line, to convert in place of the manifest's entries.
        only_failed: Take only entries that were rejected, failed or cancelled last time.
        dry_run: Write only the report. Later runs ignore it.
        force: Convert even what has not changed, and allow an option to be dropped.
        overwrite: Replace even edited documents, other files, and text with much less text.
        curate: Make the best article of all three extractions, and tidy it.
        tidy: Remove the junk that an editor would.
        extractor: Use this extractor, whichever the article selects.
        fallback_extractor: When the selected extractor has no body, use the longest other one.
        site_rules: A TOML file with a table of rules for each host or article.
        template: The document's layout: standard, english, body, or a Jinja file.
        front_matter: Put the metadata above the document as YAML.
        keep_field: Keys of the input to carry into reports and exports.
        limit: Take only this many entries, from the top (0 or more).
        output_dir: The folder or s3:// address for the Markdown.
        report_dir: The folder or s3:// address for the reports.
        input_root: Outputs mirror the paths below this. By default, the manifest's folder.
        prune: Delete the documents of inputs that no longer exist.
        max_prune_rate: Delete nothing, and fail, if more than this share would go (0 to 1).
        newest_per_url: Keep one document for each article: that of its latest sound crawl.
        min_files: Fail, and prune nothing, if the manifest has fewer entries (0 or more).
        max_failure_rate: The run fails when more than this share fails (0 to 1).
        report_rows: changed leaves out the rows whose outcome is the same as last time.
        retries: Further tries for a file after a storage hiccup or a lost worker (0 or more).
        file_timeout: Seconds of work that one try at a file may take (0.001 or more).
        workers: Worker processes (1 or more). By default, one for each core.
        task_mode: per-file shows each file's five stages, and auto does so for up to 50 files.
        dask_address: Convert on the Dask cluster with this scheduler, such as tcp://host:8786.
    """
    parameters = RunParameters.from_form(locals())
    display = RunDisplay(parameters)
    with display.showing():
        check_deployed_run(parameters, display.flow_run)
        with open_report(parameters, display, display.origin) as report:
            run = start_run(parameters, report)
            with open_workers(run, report.stop) as pool:
                plan = plan_run(run, pool)
                convert: Task[..., Any] = convert_chunk
                if plan.is_per_file:
                    convert = convert_file.with_options(retries=retries)
                with task_runner_for(parameters, pool, report.stop) as runner:
                    inputs = {"chunk": plan.chunks, "converter": unmapped(pool.converter)}
                    futures = report.stop.shielding(lambda: runner.map(convert, inputs))
                    collect(futures, run, plan, pool, report)
            fault = remove_documents(run, plan, report)
            write_report(report, fault)
    return display.final_state()
