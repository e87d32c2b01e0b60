"""Every way a file or a run can go wrong, and what to do about it."""

import shlex
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

MOST_NAMED = 10
SPLIT_ADVICE = "use `article-md split` to make one file per article"
EXTRACT_ADVICE = "use `article-md extract` to make article files from saved pages"

# The article is at fault, so trying again cannot help.
DISMISSED = "dismissed"  # no fault, so its entry is reported as superseded
REJECTIONS = {
    "invalid_json": "Save the file again as complete UTF-8 JSON, or crawl the page again.",
    "not_an_object": f"Save one JSON object per file. For an array of articles, {SPLIT_ADVICE}.",
    "batch_file": f"First {SPLIT_ADVICE}.",
    "invalid_extractor": "Set selected_extractor to trafilatura, newspaper4k or readability.",
    "missing_block": "Select an extractor that the file holds, or use --fallback-extractor.",
    "empty_body": "Use --fallback-extractor if another extractor has a body, or crawl again.",
    "stub_body": "Use --fallback-extractor or --curate, or name the extractor to keep the stub.",
    "missing_title": "Add a title, for example as input_meta.titulo.",
    "missing_url": "Add the page's http(s) address as crawled_url or input_meta.url.",
    "too_large": f"Check that the file holds a single article. For a batch, {SPLIT_ADVICE}.",
    "too_deep": "Crawl the page again, or choose another extractor with --extractor.",
    "output_collision": "Rename one of the two files.",
    "shrunk_recrawl": "The longer text stays. To take the short one, use `review` or --overwrite.",
    "doubtful_recrawl": "The sound text stays. To take the new one, use `review` or --overwrite.",
    "older_recrawl": "The later text stays. If the older one is right, use --overwrite.",
}
FAILURES = {
    "input_not_found": "Check the path (in a manifest, relative ones start at its folder).",
    "unreadable": "Check that it is a regular file and that this user may read it.",
    "write_error": "Check the output's path, and its folder's free space and permissions.",
    "output_edited": "The edit stays. To give it up, delete the document or use --overwrite.",
    "output_taken": "That file stays. Rename the input, move the file away, or use --overwrite.",
    "timeout": "Run again with --only-failed and a larger --file-timeout.",
    "worker_died": "Check the machine's memory, then run again with --only-failed.",
    "step_failed": "Change the step so that it allows for such an article.",
    "template_error": "Change the template so that it allows for such an article.",
    "internal_error": "Report this as a bug, with the file.",
}
REMEDIES = (
    REJECTIONS
    | FAILURES
    | {"excluded": "To bring it back, remove `exclude` from the rules."}
    | {DISMISSED: "To bring it back, remove its version from `dismissed` in the rules."}
)


def some_of(names: Sequence[str], total: int | None = None) -> str:
    """The first few names, for a message, and how many more there are."""
    named = ", ".join(names[:MOST_NAMED])
    more = (total or len(names)) - MOST_NAMED
    return f"{named} and {more:,} more" if more > 0 else named


class ArticleError(Exception):
    """One article could not be converted; `code` is the report's `error_code`.

    `facts` holds report columns that were learnt before the error.
    """

    retryable = False
    ends_run = False

    def __init__(self, code: str, cause: str, facts: dict[str, Any] | None = None) -> None:
        super().__init__(code, cause, facts)  # all arguments, so that it unpickles
        self.code = code
        self.cause = cause
        self.facts = facts or {}

    def __str__(self) -> str:
        return f"{self.cause.rstrip('.')}. {REMEDIES[self.code]}"


class ExcludedError(ArticleError):
    """The site rules take the article down. Its `facts` say nothing of its content."""


class TransientError(ArticleError):
    """A storage hiccup or a lost worker, which a later try may not meet."""

    retryable = True


class OutputUnavailableError(ArticleError):
    """The destination is full or read-only, so every other file would fail too."""

    ends_run = True


class CredentialsError(ArticleError):
    """The storage refuses our credentials. The cause says what to do."""

    ends_run = True

    def __str__(self) -> str:
        return f"{self.cause.rstrip('.')}."


class LockLostError(ArticleError):
    """Another run may be writing the archive now. The cause says what to do."""

    ends_run = True

    def __str__(self) -> str:
        return self.cause


class RunError(Exception):
    """The run as a whole cannot start or go on."""


class BadFileError(RunError, ValueError):
    """A template, a file of site rules or a settings file cannot be used."""


@contextmanager
def needing_extra(feature: str, extra: str) -> Iterator[None]:
    """Around the import of what an optional extra installs."""
    try:
        yield
    except ImportError:
        command = f"{shlex.quote(sys.executable)} -m pip install 'article-md[{extra}]'"
        raise RunError(f"{feature} needs the {extra} extra. Install it with: {command}") from None
