"""Updating the Prefect UI from a side thread, so that a slow server never holds up work."""

import logging
import threading
from collections.abc import Callable, Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from itertools import count
from time import monotonic
from typing import Any, cast
from uuid import UUID

from prefect import State, get_client, get_run_logger
from prefect.artifacts import (
    create_markdown_artifact,
    create_progress_artifact,
    update_progress_artifact,
)
from prefect.client.schemas.objects import FlowRun
from prefect.context import FlowRunContext, get_run_context
from prefect.exceptions import Pause, TerminationSignal
from prefect.runtime import deployment, flow_run
from prefect.states import Cancelled, Completed, Failed

from article_md.archive.rows import FileRow, RunRow
from article_md.archive.summary import RunSummary
from article_md.engine.stop import Stop
from article_md.model.errors import RunError
from article_md.model.text import printable
from article_md.run.parameters import RunParameters
from article_md.run.watcher import Watcher
from article_md_flows.event import announce, announce_abrupt_end
from article_md_flows.progress import Progress
from article_md_flows.summary_page import summary_page
from article_md_flows.wording import failure_line, for_the_form, shortened

_POLL_SECONDS = 2.0
_TICKS_PER_PROGRESS = 3
_LAST_UPDATE_SECONDS, _LAST_UPDATE_WHEN_STOPPED = 10.0, 1.0
_CANCEL_CHECK_SECONDS = 3.0
_CANCELLED = "Cancelled from Prefect."
_PAUSED = "Paused from Prefect. Resuming it, or the next run, goes on from here."
# Prefect Cloud cuts a log message at 25,000 characters. Prefect logs a state's message, escaped.
_MESSAGE_CHARACTERS, _FAILURE_CHARACTERS, _FAILURES_PER_LOG = 10_000, 1_200, 20


# Who else is told how the run goes: the terminal, when a command has called the flow.
terminal = ContextVar("terminal", default=Watcher())  # noqa: B039


class RunDisplay(Watcher):
    """Shows a run in the UI, and passes everything on to the terminal."""

    def __init__(self, parameters: RunParameters) -> None:
        self.origin: RunRow = {
            "flow_run_id": flow_run.id,
            "flow_run_name": flow_run.name,
            "deployment_name": deployment.name if deployment.id else None,
        }
        self._parameters = parameters
        self._terminal = terminal.get()
        self.flow_run = cast(FlowRun, cast(FlowRunContext, get_run_context()).flow_run)
        self._log = get_run_logger()
        logging.getLogger("prefect.flow_runs").addFilter(_is_not_about_our_hook)
        self._progress = Progress(monotonic())
        self._stop = Stop()
        self._summary: RunSummary | None = None
        self._refusal = ""
        self._is_cancelled = False
        self._over = threading.Event()

    @contextmanager
    def showing(self) -> Iterator[None]:
        """Around the whole run. SIGTERM and a pause go on to Prefect, which sets the state."""
        thread = _in_background(self._follow)
        try:
            yield
        except RunError as error:
            self._refuse(error)
        except KeyboardInterrupt:
            if not self._summary:
                raise
        finally:
            self._over.set()
            thread.join(_LAST_UPDATE_WHEN_STOPPED if self._stop.requested else _LAST_UPDATE_SECONDS)

    def began(self, stop: Stop) -> None:
        self._stop = stop

    def step(self, activity: str, entries: Sized = ()) -> None:
        self._progress.step(activity, entries, monotonic())

    def progress(self, done: int, total: int) -> None:
        if self._progress.advance(done, total, monotonic()) and not self._stop.requested:
            self._log.info("%s", self._progress.line(monotonic()))
        self._terminal.progress(done, total)

    def note(self, message: str) -> None:
        self._terminal.note(message)
        text = "\n".join(map(printable, message.splitlines()))
        self._log.warning("%s", shortened(text, _MESSAGE_CHARACTERS))

    def failing(self, rows: list[FileRow]) -> None:
        lines = [shortened(failure_line(row), _FAILURE_CHARACTERS) for row in rows]
        for start in range(0, len(lines), _FAILURES_PER_LOG):
            self._log.warning("%s", "\n".join(lines[start : start + _FAILURES_PER_LOG]))

    def stopping(self, stop: Stop) -> None:
        """A worker passes on a Cancel as a signal, and only the server knows the difference."""
        if isinstance(stop.interruption, Pause):
            stop.message = _PAUSED
        elif isinstance(stop.interruption, TerminationSignal) and self.flow_run.deployment_id:
            _in_background(lambda: _try(self._notice_stop)).join(_CANCEL_CHECK_SECONDS)
        if self._is_cancelled and stop.state == "Cancelled":
            stop.message = _CANCELLED

    def finished(self, summary: RunSummary) -> None:
        self._summary = summary
        self._terminal.finished(summary)
        headline = self._headline(summary)
        state, level = summary.run["state"], logging.WARNING
        if state == "Failed":
            level = logging.ERROR
        elif state == "Completed" and not summary.run.get("message"):
            level = logging.INFO
        if last_good := summary.about_last_good():
            self._log.info("%s", last_good)
        self._log.log(level, "%s", headline)
        if isinstance(self._stop.interruption, TerminationSignal) and not self._is_cancelled:
            state = "Crashed"  # as Prefect is about to call it
        elif isinstance(self._stop.interruption, Pause):
            state = "Paused"
        announce(self.flow_run, state, headline, summary)

    def final_state(self) -> State[Any]:
        if not (summary := self._summary):
            return Failed(message=self._refusal)
        name, headline = summary.run["state"], self._headline(summary)
        if (
            name == "Cancelled" or self._is_cancelled
        ):  # a run that is Cancelling can end no other way
            return Cancelled(message=headline)
        if name == "Failed":
            return Failed(message=headline)
        return Completed(name=name, message=headline, data=summary.run)

    def _refuse(self, error: RunError) -> None:
        """The end of a run that could not begin a report."""
        self._terminal.refused(str(error))
        self._refusal = shortened(for_the_form(str(error), self._parameters), _MESSAGE_CHARACTERS)
        self._log.error("%s", self._refusal)
        announce(self.flow_run, "Failed", self._refusal)

    def _headline(self, summary: RunSummary) -> str:
        message = for_the_form(summary.run.get("message") or "", self._parameters)
        return shortened(f"{summary.headline()} {message}".strip(), _MESSAGE_CHARACTERS)

    def _follow(self) -> None:
        self._bar: UUID | None = None
        self._shown = ""
        for tick in count():
            if tick % _TICKS_PER_PROGRESS == 0:
                _try(lambda: self._show(self._progress.percent(), self._progress.line(monotonic())))
            if self._over.wait(_POLL_SECONDS):
                break
            if not self._summary and (line := self._progress.take_due_line(monotonic())):
                self._log.info("%s", line)
            _try(self._notice_stop)
        if summary := self._summary:
            page = summary_page(summary, self._headline(summary))
            _try(lambda: create_markdown_artifact(page, "article-md-summary", summary.headline()))
            percent = self._progress.percent() if self._stop.requested else 100.0
            _try(lambda: self._show(percent, self._progress.count()))
            _try(self._notice_stop)

    def _show(self, percent: float, description: str) -> None:
        if self._bar is None:
            self._bar = cast(UUID, create_progress_artifact(percent, description=description))
        elif description != self._shown:
            update_progress_artifact(self._bar, percent, description)
        self._shown = description

    def _notice_stop(self) -> None:
        """No runner watches a run that began on the command line, and a runner polls slowly."""
        with get_client(sync_client=True) as client:
            state = client.read_flow_run(self.flow_run.id).state
        if state and (state.is_cancelling() or state.is_cancelled()):
            self._is_cancelled = True
            self._stop.cancel(_CANCELLED)
        elif state and state.is_paused():
            self._stop.because_of(Pause(state=state))


def _in_background(work: Callable[[], None]) -> threading.Thread:
    thread = threading.Thread(target=copy_context().run, args=[work], daemon=True)
    thread.start()
    return thread


def _try(update: Callable[[], Any]) -> None:
    try:
        update()
    except Exception as error:
        get_run_logger().warning("The Prefect server could not be updated: %r", error)


def _is_not_about_our_hook(record: logging.LogRecord) -> bool:
    return record.levelno > logging.INFO or announce_abrupt_end.__name__ not in str(record.msg)
