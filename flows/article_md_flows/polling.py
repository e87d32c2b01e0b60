"""A run's side thread, which talks to the server so that a slow one never holds up work."""

import threading
from collections.abc import Callable, Iterable
from contextvars import copy_context
from itertools import count
from time import monotonic
from typing import Any, cast
from uuid import UUID

from prefect import get_client, get_run_logger
from prefect.artifacts import (
    create_markdown_artifact,
    create_progress_artifact,
    update_progress_artifact,
)
from prefect.exceptions import Pause
from prefect.states import Running

from article_md.engine.stop import Stop
from article_md_flows.progress import Progress

CANCELLED = "Cancelled from Prefect."
_ALIVE = "This run was marked Crashed, but it is alive and goes on."
_POLL_SECONDS = 2.0
_POLLS_PER_UPDATE = 3
_CHECK_SECONDS, _ANSWER_SECONDS = 3.0, 10.0
_LAST_UPDATE_SECONDS, _LAST_UPDATE_WHEN_STOPPED = 10.0, 1.0


class Poller:
    """Shows the progress, and turns Cancel and Pause into a request to `stop`."""

    def __init__(self, flow_run_id: UUID, progress: Progress) -> None:
        self.stop = Stop()  # until the run has its own
        self.is_cancelled = False
        self._flow_run_id = flow_run_id
        self._progress = progress
        self._bar: UUID | None = None
        self._shown = ""
        self._summary: tuple[str, str] | None = None
        self._over = threading.Event()
        self._thread = _in_background(self._poll)

    def finish(self, page: str, description: str) -> None:
        """End with this summary artifact."""
        self._summary = page, description
        self._over.set()

    def close(self) -> None:
        self._over.set()
        patience = _LAST_UPDATE_WHEN_STOPPED if self.stop.requested else _LAST_UPDATE_SECONDS
        self._thread.join(patience)

    def check_state_now(self) -> None:
        _in_background(lambda: _try(self._check_state)).join(_CHECK_SECONDS)

    def ask(self, question: Callable[[], Iterable[str]]) -> list[str]:
        """The answer, or as much of it as the server gives in a few seconds."""
        answers: list[str] = []
        _in_background(lambda: _try(lambda: answers.extend(question()))).join(_ANSWER_SECONDS)
        return answers[:]

    def _poll(self) -> None:
        progress = self._progress
        for poll in count():
            if poll % _POLLS_PER_UPDATE == 0:
                _try(self._show, progress.percent(), progress.line(monotonic()))
            if self._over.wait(_POLL_SECONDS):
                break
            if line := progress.take_due_line(monotonic()):
                get_run_logger().info("%s", line)
            _try(self._check_state)
        if self._summary:
            page, description = self._summary
            _try(create_markdown_artifact, page, "article-md-summary", description)
            _try(self._show, progress.percent() if self.stop.requested else 100.0, progress.count())
            _try(self._check_state)

    def _show(self, percent: float, description: str) -> None:
        if self._bar is None:
            self._bar = cast(UUID, create_progress_artifact(percent, description=description))
        elif description != self._shown:
            update_progress_artifact(self._bar, percent, description)
        self._shown = description

    def _check_state(self) -> None:
        """Ask the server whether the run was cancelled or paused. Nothing else says so in time."""
        with get_client(sync_client=True) as client:
            state = client.read_flow_run(self._flow_run_id).state
        if state and (state.is_cancelling() or state.is_cancelled()):
            self.is_cancelled = True
            self.stop.cancel(CANCELLED)
        elif state and state.is_paused():
            self.stop.because_of(Pause(state=state))
        elif state and state.is_crashed() and not (self.stop.requested or self._over.is_set()):
            # A server that was away has missed our heartbeats, and an automation took us for dead.
            with get_client(sync_client=True) as client:
                client.set_flow_run_state(self._flow_run_id, Running(message=_ALIVE), force=True)
            get_run_logger().warning(_ALIVE)


def _in_background(work: Callable[[], None]) -> threading.Thread:
    thread = threading.Thread(target=copy_context().run, args=[work], daemon=True)
    thread.start()
    return thread


def _try(request: Callable[..., Any], *arguments: Any) -> None:
    try:
        request(*arguments)
    except Exception as error:
        get_run_logger().warning("The Prefect server could not be updated: %r", error)
