"""Collecting the chunks' outcomes as they complete, and recording them in the report."""

import queue
from collections.abc import Callable, Iterable
from typing import Any

import pyarrow as pa

from article_md.archive.folders import note_folders
from article_md.archive.lock import LOCK_LOST
from article_md.engine.jobs import Chunk, ChunkOutcome
from article_md.engine.workers import Workers
from article_md.model.errors import RunError
from article_md.run.plan import Plan
from article_md.run.state import Run

_TICK_SECONDS = 0.2
_DOWNLOAD_SECONDS = 30

Future = Any  # the standard library's or Dask's
Unwrap = Callable[[Any], ChunkOutcome]


def collect(
    futures: Iterable[Future],
    run: Run,
    plan: Plan,
    workers: Workers,
    unwrap: Unwrap = lambda outcome: outcome,
) -> None:
    """Record the futures of the plan's chunks. After a stop, those under way still count."""
    collector = _Collector(dict(zip(futures, plan.chunks, strict=True)), workers, run, unwrap)

    def record_all() -> None:
        collector.carefully(lambda: _record_plan(run, plan))
        while collector.pending:
            # Workers that cannot see the lock are stopped from here.
            if run.archive.claim and not plan.settings.claim and not run.archive.claim.is_held():
                run.stop.fail(LOCK_LOST)
            collector.tick()
        for outcome in workers.after_loss(collector.lost):
            collector.record(outcome)
        run.recorder.flush()

    run.stop.shielding(record_all)


def _record_plan(run: Run, plan: Plan) -> None:
    """The rows that need no worker are stored while the workers begin."""
    if plan.chunks:  # so that a killed run's row says what it had taken on
        run.report.save_row()
    note_folders(run.catalog, plan.folders)
    lines = pa.array(run.entries.lines, pa.int64()).take(plan.standing)
    for _ in run.recorder.repeat(run.entries.names.take(plan.standing), lines):
        if run.stop.requested:
            break
    run.recorder.add(ChunkOutcome(list(plan.settled)))
    run.report.show_progress(len(run.recorder.waiting))  # only now is the rest what needs work


class _Collector:
    def __init__(
        self, pending: dict[Future, Chunk], workers: Workers, run: Run, unwrap: Unwrap
    ) -> None:
        self.pending = pending
        self.lost: list[Chunk] = []
        self._workers = workers
        self._run = run
        self._unwrap = unwrap
        self._has_cancelled = False
        self._done: queue.SimpleQueue[Future] = queue.SimpleQueue()
        for future in pending:
            future.add_done_callback(self._done.put)

    def tick(self) -> None:
        if self._run.stop.requested and not self._has_cancelled:
            self._has_cancelled = True
            for future in self._workers.cancel(self.pending):
                del self.pending[future]
        try:
            self._workers.check()
            self._receive(self._done.get(timeout=_TICK_SECONDS))
        except queue.Empty:
            self.record(ChunkOutcome())
        except RunError as error:  # pending files say what those chunks have written
            self._run.stop.because_of(error)
            self.pending.clear()
        self._run.report.show_progress(
            len(self._run.recorder.waiting) + self._workers.files_in_hand()
        )

    def record(self, outcome: ChunkOutcome) -> None:
        if outcome.fatal:
            self._run.stop.fail(outcome.fatal)
        self.carefully(lambda: self._run.recorder.add(outcome))
        outcome.rows.clear()  # its future keeps the outcome until the run ends

    def carefully(self, step: Callable[[], None]) -> None:
        """An error stops the run, but the chunks that are out must still be waited for."""
        try:
            step()
        except BaseException as error:
            self._run.stop.because_of(error)

    def _receive(self, future: Future) -> None:
        if (chunk := self.pending.pop(future, None)) is None:
            return
        try:
            self.record(self._unwrap(future.result(_DOWNLOAD_SECONDS)))
        except BaseException as error:
            if self._workers.was_lost(error):
                self.lost.append(chunk)
                return
            self._workers.check()  # a lost cluster explains the error better
            self._run.stop.because_of(error)
        self._workers.release(future)
