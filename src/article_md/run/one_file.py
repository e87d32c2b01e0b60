"""One try at one file: the five stages in order, however each of them is called."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar, cast

from article_md import stages
from article_md.errors import ArticleError
from article_md.report.rows import FileRow
from article_md.run import columns
from article_md.run.jobs import Job, JobSettings

T = TypeVar("T")
# Calls a stage with its arguments: directly in a worker, or as a Prefect task.
CallStage = Callable[..., Any]


class Try(NamedTuple):
    """How a try ended: what was `learnt` on the way, and then a `result` or an `error`."""

    learnt: FileRow
    result: FileRow | None
    error: ArticleError | None
    seconds: float

    @property
    def line(self) -> int:
        return self.learnt["manifest_line"]

    def row(self) -> FileRow:
        return self.learnt | (columns.of_error(self.error) if self.error else self.result or {})


def try_file(job: Job, settings: JobSettings, call_stage: CallStage) -> Try:
    learnt, started = columns.of_entry(job.line, job.input_path), time.monotonic()
    fingerprints = {
        name: getattr(job, name) for name in ("input_fingerprint", "output_fingerprint")
    }
    learnt.update(cast(FileRow, fingerprints))
    try:
        result = _run_stages(job, settings, call_stage, learnt)
    except ArticleError as error:
        return Try(learnt, None, error, time.monotonic() - started)
    return Try(learnt, result, None, time.monotonic() - started)


def _run_stages(job: Job, settings: JobSettings, call_stage: CallStage, learnt: FileRow) -> FileRow:
    def run(stage: Callable[..., T], *arguments: Any) -> T:
        learnt["stage"] = stage.__name__
        return cast(T, call_stage(stage, *arguments))

    loaded = run(stages.load, job.input_path, job.previous)
    learnt.update(cast(FileRow, loaded.facts))
    if job.previous and loaded.unchanged:
        return {"status": "superseded" if job.previous.is_superseded else "unchanged"}
    article = run(stages.validate, loaded, settings.options)
    learnt["selected_extractor"] = article.selected
    del loaded  # the keys that we ignore may be most of it
    resolution = run(stages.resolve, article, settings.options)
    learnt.update(columns.of_metadata(resolution.metadata))
    document = run(stages.convert, article, resolution, settings.options)
    written = run(stages.write, document, job.output_path, settings.output_dir, settings.dry_run)
    return columns.of_document(document, written, job.previous)
