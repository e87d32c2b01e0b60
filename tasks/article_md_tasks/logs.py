"""Keeping our tasks from burying a run's few real messages."""

import logging

from article_md.engine.attempt import STAGES
from article_md.model.errors import ArticleError, RunError

# The run names each of their faults once, in full.
_OF_A_RUN = {
    *STAGES,
    "plan_run",
    "convert_file",
    "convert_chunk",
    "remove_documents",
    "write_report",
}
_FOR_ANY_FLOW = {
    "load_article",
    "validate_article",
    "resolve_metadata",
    "convert_body",
    "write_markdown",
}


def quieten_task_logs() -> None:
    logging.getLogger("prefect.task_runs").addFilter(_is_worth_logging)


def _is_worth_logging(record: logging.LogRecord) -> bool:
    name = getattr(record, "task_name", None)
    if record.exc_info and isinstance(record.exc_info[1], ArticleError | RunError):
        record.exc_info = None  # an expected error says it all in its message
    if name in _OF_A_RUN:
        return bool(record.exc_info and record.exc_info[0])
    return name not in _FOR_ANY_FLOW or not str(record.msg).startswith(
        "Finished in state Completed"
    )
