"""Updating the Prefect UI from a side thread, so that a slow server never holds up work."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import copy_context
from itertools import count
from typing import Any, cast
from uuid import UUID

from prefect import State, get_client, get_run_logger
from prefect.artifacts import (
    create_markdown_artifact,
    create_progress_artifact,
    update_progress_artifact,
)
from prefect.events import emit_event
from prefect.runtime import deployment, flow_run
from prefect.states import Cancelled, Completed, Failed

from article_md.errors import RunError
from article_md.report.rows import STATUSES, RunRow
from article_md.report.summary import RunSummary
from article_md.run.stop import Stop
from article_md.run.watcher import Watcher
from article_md_flows.summary_page import summary_page

FINISHED_EVENT = "article-md.run.finished"
_POLL_SECONDS = 2.0
_TICKS_PER_PROGRESS = 3
_LAST_UPDATE_SECONDS, _LAST_UPDATE_WHEN_STOPPED = 10.0, 1.0


def origin_of_run() -> RunRow:
    return {
        "flow_run_id": flow_run.id,
        "flow_run_name": flow_run.name,
        "deployment_name": deployment.name if deployment.id else None,
    }


class RunDisplay(Watcher):
    """Shows a run in the UI, and passes everything on to the terminal."""

    def __init__(self, terminal: Watcher) -> None:
        self._terminal = terminal
        self._log = get_run_logger()
        self._done, self._total = 0, 0
        self._summary: RunSummary | None = None
        self._over = threading.Event()

    @contextmanager
    def following(self, stop: Stop) -> Iterator[None]:
        self._stop = stop
        thread = threading.Thread(target=copy_context().run, args=[self._follow], daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._over.set()
            thread.join(_LAST_UPDATE_WHEN_STOPPED if stop.requested else _LAST_UPDATE_SECONDS)

    def progress(self, done: int, total: int) -> None:
        self._done, self._total = done, total
        self._terminal.progress(done, total)

    def note(self, message: str) -> None:
        self._terminal.note(message)
        self._log.warning("%s", message)

    def finished(self, summary: RunSummary) -> None:
        self._summary = summary
        self._terminal.finished(summary)
        is_clean = summary.run["state"] == "Completed" and not summary.run.get("message")
        self._log.log(logging.INFO if is_clean else logging.WARNING, "%s", summary.headline())
        _emit_counts(summary)

    def final_state(self, summary: RunSummary) -> State[Any]:
        name = summary.run["state"]
        if name == "Cancelled":
            return Cancelled(message=summary.headline())
        if name == "Failed":
            return Failed(message=summary.headline())
        return Completed(name=name, message=summary.headline(), data=summary.run)

    def refusal(self, error: RunError) -> State[Any]:
        """The end of a run that could not begin a report."""
        self._log.error("%s", error)
        return Failed(message=str(error))

    def _follow(self) -> None:
        self._bar: UUID | None = None
        self._shown = 0.0
        with get_client(sync_client=True) as self._client:
            for tick in count():
                if tick % _TICKS_PER_PROGRESS == 0:
                    _try(self._update_progress)
                if self._over.wait(_POLL_SECONDS):
                    break
                _try(self._notice_cancel)
        if summary := self._summary:
            page = summary_page(summary)
            _try(lambda: create_markdown_artifact(page, "article-md-summary", "Run summary"))
            _try(self._update_progress)

    def _update_progress(self) -> None:
        is_empty = self._summary is not None and not self._stop.requested
        percent = round(100 * self._done / self._total, 1) if self._total else 100.0 * is_empty
        description = f"{self._done:,} of {self._total:,} files"
        if self._bar is None:
            self._bar = cast(UUID, create_progress_artifact(percent, description=description))
        elif percent != self._shown:
            update_progress_artifact(self._bar, percent, description)
        self._shown = percent

    def _notice_cancel(self) -> None:
        """No runner watches a run that began on the command line, and a runner polls slowly."""
        state = self._client.read_flow_run(UUID(flow_run.id)).state
        if state and (state.is_cancelling() or state.is_cancelled()):
            self._stop.cancel("Cancelled from Prefect.")


def _try(update: Callable[[], Any]) -> None:
    try:
        update()
    except Exception as error:
        get_run_logger().warning("The Prefect server could not be updated: %r", error)


def _emit_counts(summary: RunSummary) -> None:
    run = summary.run
    emit_event(
        FINISHED_EVENT,
        resource={
            "prefect.resource.id": f"article-md.run.{run['run_id']}",
            "prefect.resource.name": run["flow_run_name"] or run["run_id"],
            "article-md.state": run["state"],
        },
        payload={
            **{name: summary.counts[name] for name in STATUSES},
            "files": run["files"],
            "state": run["state"],
            "run_id": run["run_id"],
            "errors": dict(summary.errors),
            "report_dir": summary.report_dir,
        },
    )
