"""Mapping over a run's jobs in chunks, with a bounded number in flight."""

import queue
from collections import deque
from collections.abc import Callable
from itertools import islice
from typing import Any, Protocol

from article_md.model.errors import ArticleError, RunError
from article_md.run import columns
from article_md.run.jobs import Chunk, ChunkOutcome
from article_md.run.plan import Plan
from article_md.run.process import died
from article_md.run.record import Run
from article_md.run.workers import Workers

# A chunk of this size takes seconds, against the milliseconds that a server spends on its task.
LARGEST_CHUNK = 2000
_TICK_SECONDS = 0.2
_DOWNLOAD_SECONDS = 30
_UNKNOWN = ArticleError("worker_died", "Its worker never answered, so it may have been written")


class Future(Protocol):
    """What the futures of Prefect, Dask and the standard library share."""

    def add_done_callback(self, fn: Callable[[Any], None], /) -> None: ...

    def result(self, timeout: float, /) -> Any: ...


def chunk_size(remaining: int, total: int, lanes: int, smallest: int) -> int:
    """Chunks shrink towards the end, so that the lanes finish together."""
    smallest = min(smallest, -(-total // lanes))
    return min(max(2 * remaining // (3 * lanes), smallest), remaining)


class Window:
    """Submits chunks as lanes come free, and records each one's rows in the run."""

    def __init__(
        self,
        workers: Workers,
        submit: Callable[[Chunk], Future],
        largest_chunk: int = LARGEST_CHUNK,
    ) -> None:
        self._workers = workers
        self._submit = submit
        self._largest_chunk = largest_chunk
        self._in_flight: dict[Future, Chunk] = {}
        self._done: queue.SimpleQueue[Future] = queue.SimpleQueue()
        # Chunks whose host died. Each goes alone, so that a second death is its own doing.
        self._suspects: deque[Chunk] = deque()
        self._alone: Chunk | None = None

    def map(self, plan: Plan, run: Run) -> None:
        try:
            self._map_jobs(plan, run)
            while plan.then and not run.stop.requested:
                plan.then()
                self._map_jobs(plan, run)
        except BaseException as error:
            run.stop.fail(error)
            raise
        finally:
            while self._in_flight:  # their files may be written, so their rows must be too
                self._collect(run)
            for chunk in self._suspects:
                self._record_lost(chunk, _UNKNOWN, run)

    def _map_jobs(self, plan: Plan, run: Run) -> None:
        self._remaining = plan.count
        while self._fill(plan, run):
            self._collect(run)

    def _fill(self, plan: Plan, run: Run) -> bool:
        """Returns whether any chunk is in flight."""
        while not run.stop.requested and (chunk := self._next_chunk(plan)):
            future = self._submit(chunk)
            self._in_flight[future] = chunk
            future.add_done_callback(self._done.put)
        return bool(self._in_flight)

    def _next_chunk(self, plan: Plan) -> Chunk | None:
        if self._suspects or self._alone in self._in_flight.values():
            self._alone = self._alone if self._in_flight else self._suspects.popleft()
            return None if self._in_flight else self._alone
        lanes = self._workers.lanes()
        # One more chunk waits ready, so that no lane idles while this thread writes the report.
        if not self._remaining or len(self._in_flight) > lanes:
            return None
        size = chunk_size(self._remaining, plan.count, lanes, self._workers.smallest_chunk)
        size = min(size, self._largest_chunk)
        self._remaining -= size
        return Chunk(list(islice(plan.jobs, size)), plan.settings)

    def _collect(self, run: Run) -> None:
        try:
            self._workers.check()
            self._receive(self._done.get(timeout=_TICK_SECONDS), run)
        except queue.Empty:
            run.record([])
        except RunError as error:
            run.stop.fail(error)
            while self._in_flight:
                self._record_lost(self._in_flight.popitem()[1], _UNKNOWN, run)
        run.show_progress(self._workers.files_in_hand())

    def _receive(self, future: Future, run: Run) -> None:
        chunk = self._in_flight.pop(future)
        try:
            outcome: ChunkOutcome = future.result(_DOWNLOAD_SECONDS)
        except Exception as error:
            if self._workers.was_killed(error):
                self._suspect(chunk, run)
                return
            self._record_lost(chunk, _UNKNOWN, run)
            self._workers.check()  # a lost cluster explains the error better
            run.stop.fail(error)
            return
        if outcome.fatal:
            run.stop.fail(outcome.fatal)
        run.record(outcome.rows)
        outcome.rows.clear()  # Prefect's reference cycles keep the outcome until a full collection

    def _suspect(self, chunk: Chunk, run: Run) -> None:
        """Halve a chunk that keeps killing its hosts, until one file is left to blame."""
        if len(chunk.jobs) == 1 and chunk is self._alone:
            self._record_lost(chunk, died(), run)
            return
        half = len(chunk.jobs) // 2
        parts = filter(None, (chunk.jobs[:half], chunk.jobs[half:]))
        self._suspects += (Chunk(jobs, chunk.settings) for jobs in parts)

    def _record_lost(self, chunk: Chunk, error: ArticleError, run: Run) -> None:
        if self._workers.may_have_worked():
            rows = [columns.of_failure(j.line, j.input_path, "load", error) for j in chunk.jobs]
            run.record([row | {"attempts": 1} for row in rows])
