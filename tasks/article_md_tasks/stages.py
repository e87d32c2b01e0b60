"""One thin task for each stage.

Each runs its stage in the task's own thread, unless `call` says how to run it elsewhere.
"""

import operator
import os
from typing import Any, cast

from prefect import task
from prefect.cache_policies import NO_CACHE

from article_md import stages, storage
from article_md.model.article import Article
from article_md.model.metadata import Resolution
from article_md.model.options import DEFAULTS, Options
from article_md.run.one_file import CallStage
from article_md.run.policy import backoff, can_recover
from article_md_tasks.logs import quieten_task_logs

quieten_task_logs()


def _is_worth_retrying(task: Any, task_run: Any, state: Any) -> bool:
    return can_recover(state.data)


_stage = task(
    cache_policy=NO_CACHE,
    persist_result=False,
    retries=2,
    retry_delay_seconds=[backoff(retry) for retry in range(1, 8)],
    retry_condition_fn=_is_worth_retrying,
)


@_stage
def load_article(
    path: str | os.PathLike[str],
    earlier: stages.PreviousOutput | None = None,
    *,
    call: CallStage = operator.call,
) -> stages.Loaded:
    """Read and parse an article's JSON, from a path or an s3:// address."""
    return cast(stages.Loaded, call(stages.load, storage.absolute(os.fspath(path)), earlier))


@_stage
def validate_article(
    loaded: stages.Loaded, options: Options = DEFAULTS, *, call: CallStage = operator.call
) -> Article:
    """Check the article's shape."""
    return cast(Article, call(stages.validate, loaded, options))


@_stage
def resolve_metadata(
    article: Article, options: Options = DEFAULTS, *, call: CallStage = operator.call
) -> Resolution:
    """Take each metadata field from its first valid source."""
    return cast(Resolution, call(stages.resolve, article, options))


@_stage
def convert_body(
    article: Article,
    resolution: Resolution,
    options: Options = DEFAULTS,
    *,
    call: CallStage = operator.call,
) -> stages.Document:
    """Convert the body, and lay out the document."""
    return cast(stages.Document, call(stages.convert, article, resolution, options))


@_stage
def write_markdown(
    document: stages.Document,
    path: str | os.PathLike[str],
    root: str | None = None,
    dry_run: bool = False,
    *,
    call: CallStage = operator.call,
) -> stages.Written:
    """Write the document atomically, to a path or an s3:// address."""
    address = storage.absolute(os.fspath(path))
    return cast(stages.Written, call(stages.write, document, address, root, dry_run))
