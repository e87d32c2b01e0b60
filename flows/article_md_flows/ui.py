"""What a run shows in Prefect: its log, its summary, its event and its final state."""

import logging
from collections.abc import Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from time import monotonic
from typing import Any, cast

from prefect import State, get_run_logger
from prefect.client.schemas.objects import FlowRun
from prefect.context import FlowRunContext, get_run_context
from prefect.exceptions import CancelledRun, FailedRun, Pause, TerminationSignal
from prefect.runtime import deployment, flow_run
from prefect.states import Cancelled, Completed, Failed

from article_md.archive.rows import WrittenRow
from article_md.archive.summary import RunSummary
from article_md.engine.stop import Stop
from article_md.model.errors import RunError
from article_md.model.text import printable
from article_md.run.parameters import RunParameters
from article_md.run.start import NotStartedError
from article_md.run.state import Run
from article_md.run.watcher import Watcher
from article_md_flows.deployed import check_deployed_run
from article_md_flows.event import announce, announce_abrupt_end
from article_md_flows.polling import CANCELLED, Poller
from article_md_flows.progress import Progress
from article_md_flows.schedules import deployment_warnings
from article_md_flows.summary_page import summary_page
from article_md_flows.wording import failure_line, for_the_form, shortened

_PAUSED = "Suspended from Prefect. Resume it to go on from here."
# Prefect Cloud cuts a log message at 25,000 characters. Prefect logs a state's message, escaped.
_MESSAGE_CHARACTERS, _FAILURE_CHARACTERS, _FAILURES_PER_LOG = 10_000, 1_200, 20


# Who else is told how the run goes: the terminal, when a command has called the flow.
terminal = ContextVar("terminal", default=Watcher())  # noqa: B039


class RunDisplay(Watcher):
    """Shows a run in the UI, and passes everything on to the terminal."""

    def __init__(self, parameters: RunParameters) -> None:
        self.origin = {
            "flow_run_id": flow_run.id,
            "flow_run_name": flow_run.name,
            "deployment_name": deployment.name if deployment.id else None,
        }
        self._parameters = parameters
        self._terminal = terminal.get()
        self.flow_run = cast(FlowRun, cast(FlowRunContext, get_run_context()).flow_run)
        self._log = get_run_logger()
        logging.getLogger("prefect.flow_runs").addFilter(_is_worth_logging)
        self._progress = Progress(monotonic())
        self._poller = Poller(self.flow_run.id, self._progress)
        self._summary: RunSummary | None = None
        self._refusal = ""

    @contextmanager
    def showing(self) -> Iterator[None]:
        """Show the run while the block lasts. SIGTERM and a pause go on to Prefect."""
        try:
            yield
        except NotStartedError:
            pass  # its summary says why
        except RunError as error:
            self._refuse(error)
        except KeyboardInterrupt:
            if not self._summary:
                raise
        finally:
            self._poller.close()

    def check(self) -> None:
        check_deployed_run(self._parameters, self.flow_run)

    def warn_of_deployments(self, run: Run) -> None:
        if self.flow_run.deployment_id and not run.stop.requested:
            question = partial(deployment_warnings, self.flow_run, self._parameters)
            run.report.warn_first(self._poller.ask(question))

    def began(self, stop: Stop) -> None:
        self._poller.stop = stop

    def step(self, activity: str, entries: Sized = ()) -> None:
        self._progress.step(activity, entries, monotonic())

    def progress(self, done: int, total: int) -> None:
        if self._progress.advance(done, total, monotonic()) and not self._poller.stop.requested:
            self._log.info("%s", self._progress.line(monotonic()))
        self._terminal.progress(done, total)

    def note(self, message: str) -> None:
        self._terminal.note(message)
        text = "\n".join(map(printable, message.splitlines()))
        self._log.warning("%s", shortened(text, _MESSAGE_CHARACTERS))

    def failing(self, rows: list[WrittenRow]) -> None:
        lines = [shortened(failure_line(row), _FAILURE_CHARACTERS) for row in rows]
        for start in range(0, len(lines), _FAILURES_PER_LOG):
            self._log.warning("%s", "\n".join(lines[start : start + _FAILURES_PER_LOG]))

    def stopping(self, stop: Stop) -> None:
        """A worker passes on a Cancel as a signal, and only the server knows the difference."""
        if isinstance(stop.interruption, Pause):
            stop.message = _PAUSED
        elif isinstance(stop.interruption, TerminationSignal) and self.flow_run.deployment_id:
            self._poller.check_state_now()
        if self._poller.is_cancelled and stop.state == "Cancelled":
            stop.message = CANCELLED

    def finished(self, summary: RunSummary) -> None:
        self._summary = summary
        self._terminal.finished(summary)
        headline = self._headline(summary)
        self._poller.finish(summary_page(summary, headline), summary.headline())
        state, level = summary.run["state"], logging.WARNING
        if state == "Failed":
            level = logging.ERROR
        elif state == "Completed" and not summary.run.get("message"):
            level = logging.INFO
        if last_good := summary.about_last_good():
            self._log.info("%s", last_good)
        self._log.log(level, "%s", headline)
        announce(self.flow_run, self._interrupted_state() or state, headline, summary)

    def final_state(self) -> State[Any]:
        if not (summary := self._summary):
            return Failed(message=self._refusal)
        name, headline = summary.run["state"], self._headline(summary)
        # A run that is Cancelling can end in no other way, even if its work was done.
        if name == "Cancelled" or self._poller.is_cancelled:
            return Cancelled(message=headline)
        if name == "Failed":
            return Failed(message=headline)
        return Completed(name=name, message=headline, data=summary.run)

    def _interrupted_state(self) -> str | None:
        """What Prefect is about to call a run that its report calls Cancelled."""
        interruption = self._poller.stop.interruption
        if isinstance(interruption, TerminationSignal) and not self._poller.is_cancelled:
            return "Crashed"
        return "Paused" if isinstance(interruption, Pause) else None

    def _refuse(self, error: RunError) -> None:
        """The end of a run that could not begin a report."""
        self._terminal.refused(str(error))
        self._refusal = shortened(for_the_form(str(error), self._parameters), _MESSAGE_CHARACTERS)
        self._log.error("%s", self._refusal)
        announce(self.flow_run, "Failed", self._refusal)

    def _headline(self, summary: RunSummary) -> str:
        message = for_the_form(summary.run.get("message") or "", self._parameters)
        # That every entry was cancelled would only hide why.
        never_began = 0 < summary.counts["cancelled"] == summary.counts.total()
        tally = "" if never_began and summary.run["state"] == "Failed" else summary.headline()
        return shortened(f"{tally} {message}".strip(), _MESSAGE_CHARACTERS)


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """Prefect would announce our hook, and log a Failed or Cancelled state again, as a crash."""
    if record.exc_info and record.exc_info[0] in (FailedRun, CancelledRun):
        return False
    return record.levelno > logging.INFO or announce_abrupt_end.__name__ not in str(record.msg)
