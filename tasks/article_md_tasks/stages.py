"""One thin task for each stage, for a flow of the user's own."""

import os

from prefect import task
from prefect.cache_policies import NO_CACHE

from article_md import stages, storage
from article_md.engine.retries import RETRY_DELAYS, RETRY_JITTER, can_recover
from article_md.model.article import Article
from article_md.model.document import Document
from article_md.model.metadata import Resolution
from article_md.model.options import DEFAULTS, Options
from article_md_tasks.logs import quieten_task_logs

quieten_task_logs()

_stage = task(
    cache_policy=NO_CACHE,
    persist_result=False,
    retries=2,
    retry_delay_seconds=list(RETRY_DELAYS),
    retry_jitter_factor=RETRY_JITTER,
    retry_condition_fn=lambda task, task_run, state: can_recover(state.data),
)


@_stage
def load_article(path: str | os.PathLike[str]) -> stages.Loaded:
    """Read and parse an article's JSON, from a path or an s3:// address."""
    return stages.load(storage.absolute(os.fspath(path)))


@_stage
def validate_article(loaded: stages.Loaded, options: Options = DEFAULTS) -> Article:
    """Check the article's shape."""
    return stages.validate(loaded, options)


@_stage
def resolve_metadata(article: Article, options: Options = DEFAULTS) -> Resolution:
    """Take each metadata field from its first valid source."""
    return stages.resolve(article, options)


@_stage
def convert_body(article: Article, resolution: Resolution, options: Options = DEFAULTS) -> Document:
    """Convert the body, and lay out the document."""
    return stages.convert(article, resolution, options)


@_stage
def write_markdown(document: Document, path: str | os.PathLike[str]) -> stages.Written:
    """Write the document atomically, to a path or an s3:// address."""
    return stages.write(document, storage.absolute(os.fspath(path)))
