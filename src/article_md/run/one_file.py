"""One try at one file: the five stages in order, however each of them is called."""

import time
from collections.abc import Callable, Generator
from typing import Any, NamedTuple

from article_md import stages
from article_md.archive.rows import FileRow
from article_md.model.errors import ArticleError
from article_md.run import columns
from article_md.run.jobs import Job, JobSettings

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
    trying = Trying(job, settings)
    while (tried := trying.take_stage(call_stage)) is None:
        pass
    return tried


class Trying:
    """A try that is under way. Its `seconds` count only the time in its own stages."""

    def __init__(self, job: Job, settings: JobSettings) -> None:
        self.job = job
        self.seconds = 0.0
        self.learnt = columns.of_job(job)
        self._stages = _stages(job, settings, self.learnt)
        self._next = next(self._stages)

    def take_stage(self, call_stage: CallStage) -> Try | None:
        """Returns the try once it has ended."""
        started = time.monotonic()
        self.learnt["stage"] = self._next[0].__name__
        result = error = None
        try:
            self._next = self._stages.send(call_stage(*self._next))
        except StopIteration as end:
            result = end.value
        except ArticleError as fault:
            error = fault
        self.seconds += time.monotonic() - started
        return Try(self.learnt, result, error, self.seconds) if result or error else None


def _stages(
    job: Job, settings: JobSettings, learnt: FileRow
) -> Generator[tuple[Any, ...], Any, FileRow]:
    """Yields each stage with its arguments, and is sent its result."""
    loaded = yield stages.load, job.input_path, job.previous
    learnt.update(loaded.facts)
    if job.previous and loaded.unchanged:
        return {"status": "superseded" if job.previous.is_superseded else "unchanged"}
    article = yield stages.validate, loaded, settings.options
    learnt["selected_extractor"] = article.selected
    del loaded  # the keys that we ignore may be most of it
    resolution = yield stages.resolve, article, settings.options
    learnt.update(columns.of_metadata(resolution.metadata))
    document = yield stages.convert, article, resolution, settings.options
    written = yield stages.write, document, job.output_path, settings.output_dir, settings.dry_run
    return columns.of_document(document, written, job.previous)
