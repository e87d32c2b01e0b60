"""Keeping our tasks from burying a run's few real messages."""

import logging

from article_md.model.errors import ArticleError, RunError

_TASK_NAMES = {
    *("load_article", "validate_article", "resolve_metadata", "convert_body", "write_markdown"),
    *("plan_run", "convert_file", "convert_chunk", "write_report"),
}


class ReportedError(RunError):
    """Fails a task without a line in the log, where the run names the fault once, in full."""


def quieten_task_logs() -> None:
    logging.getLogger("prefect.task_runs").addFilter(_is_worth_logging)


def _is_worth_logging(record: logging.LogRecord) -> bool:
    if record.exc_info and isinstance(record.exc_info[1], ArticleError | RunError):
        record.exc_info = None  # an expected error says it all in its message
    if getattr(record, "task_name", None) not in _TASK_NAMES:
        return True
    if ReportedError.__name__ in str(record.msg):
        return False
    return not str(record.msg).startswith("Finished in state Completed")
