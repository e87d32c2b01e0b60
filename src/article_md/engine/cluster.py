"""A Dask cluster as a run's workers."""

import logging
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from typing import Any

import distributed

from article_md.engine import cluster_host, columns
from article_md.engine.cluster_host import HostConverter
from article_md.engine.jobs import Chunk, ChunkOutcome
from article_md.engine.process import died
from article_md.engine.stop import Stop
from article_md.model.errors import ArticleError, RunError

CONNECT_SECONDS = 5
# An adaptive cluster starts its workers only once it has work.
_WAIT_FOR_WORKERS = 120
_WAIT_AFTER_STOP = 10
_SECONDS_BETWEEN_COUNTS = 1
_SECONDS_BETWEEN_ASKING = 3


@contextmanager
def open_cluster(address: str, converter: HostConverter, stop: Stop) -> Iterator["Cluster"]:
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # we name each fault ourselves
    with ExitStack() as stack:
        try:
            client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            raise RunError(_why_not_connected(address, error)) from None
        cluster = Cluster(stack.enter_context(client), address, converter, stop)
        stack.callback(cluster.ask_hosts, cluster_host.release)
        cluster.check_hosts()
        yield cluster


def _why_not_connected(address: str, error: Exception) -> str:
    if isinstance(error, TypeError) and address.startswith(("tls://", "wss://")):
        return (
            f"{address} needs TLS settings. Set DASK_DISTRIBUTED__COMM__TLS__CA_FILE, "
            "and …__TLS__CLIENT__CERT and …__TLS__CLIENT__KEY likewise."
        )
    return (
        f"No Dask scheduler answers at {address}. Check the address, "
        "and that `dask scheduler` runs there."
    )


class Cluster:
    # Setting up a Prefect task on a Dask worker costs as much as converting a hundred files.
    smallest_chunk = 600

    def __init__(
        self, client: distributed.Client, address: str, converter: HostConverter, stop: Stop
    ) -> None:
        self.client = client
        self.converter = converter
        self._address = address
        self._stop = stop
        self._threads = sum(client.nthreads().values())
        self._counted_at = self._asked_at = self._saw_workers_at = time.monotonic()
        self._stopped_at: float | None = None

    def check_hosts(self) -> None:
        try:
            problems = self.client.run(HostConverter.problem, self.converter)
        except Exception as error:
            raise RunError(
                f"The Dask workers cannot run article-md ({error!r:.200}). "
                f"Install version {self.converter.converter_version} on each."
            ) from None
        for worker, problem in problems.items():
            if problem:
                raise RunError(f"The Dask worker {worker} {problem}")

    def ask_hosts(self, function: Callable[..., Any]) -> list[Any]:
        """Call a function on each Dask worker, and return the answers of those still there."""
        with suppress(Exception):
            run_id = self.converter.run_id
            answers = self.client.run(function, run_id, on_error="ignore", callback_timeout=2)
            return list(answers.values())
        return []

    def executor(self) -> AbstractContextManager[Any]:
        return nullcontext(self.client)

    def lanes(self) -> int:
        """Two chunks a thread, so that workers which join later find some."""
        return 2 * max(self._threads, 1)

    def files_in_hand(self) -> int:
        """Counted now and then. An old count would take in chunks that have come back since."""
        if self._stop.requested or time.monotonic() - self._asked_at < _SECONDS_BETWEEN_ASKING:
            return 0
        counts = self.ask_hosts(cluster_host.files_in_hand)
        self._asked_at = time.monotonic()
        return sum(counts)

    def check(self) -> None:
        now = time.monotonic()
        if self._stopped_at and now - self._stopped_at > _WAIT_AFTER_STOP:
            raise RunError("The Dask workers did not stop.")
        if self.client.status != "running" or not self._count_threads(now):
            raise RunError(f"The Dask scheduler at {self._address} went away. Run again.")
        if now - self._saw_workers_at > _WAIT_FOR_WORKERS:
            raise RunError(
                f"The Dask cluster at {self._address} has had no workers for two minutes. "
                "Start some, and run again."
            )

    def cancel(self, futures: dict[Any, Chunk]) -> Iterable[Any]:
        self._stopped_at = time.monotonic()
        begun = set[int]().union(*self.ask_hosts(cluster_host.release))
        waiting = [future for future, chunk in futures.items() if chunk.first_line not in begun]
        with suppress(Exception):  # the scheduler may be gone
            self.client.cancel(waiting)
        return waiting

    def release(self, future: Any) -> None:
        future.release()

    def was_lost(self, error: BaseException) -> bool:
        return isinstance(error, distributed.KilledWorker | TimeoutError)

    def after_loss(self, chunks: list[Chunk]) -> Iterator[ChunkOutcome]:
        """Dask gives up on a chunk that keeps killing its hosts. Halve it, to find the one file."""
        suspects = deque(chunks)
        while suspects and not self._stop.requested:
            chunk = suspects.popleft()
            try:
                yield self._convert_alone(chunk)
            except distributed.KilledWorker:
                jobs = chunk.jobs()
                if len(jobs) == 1:
                    yield _failed(chunk, died())
                else:
                    halves = jobs[: len(jobs) // 2], jobs[len(jobs) // 2 :]
                    suspects += (Chunk(half, chunk.settings) for half in halves)

    def _convert_alone(self, chunk: Chunk) -> ChunkOutcome:
        future = self.client.submit(self.converter.convert, chunk, pure=False)
        while not self._stop.requested:
            with suppress(TimeoutError):
                outcome: ChunkOutcome = future.result(timeout=0.2)
                return outcome
            self.check()
        return ChunkOutcome()

    def _count_threads(self, now: float) -> bool:
        """Returns whether the scheduler answered."""
        if now - self._counted_at > _SECONDS_BETWEEN_COUNTS:
            try:
                self._threads, self._counted_at = sum(self.client.nthreads().values()), now
            except OSError:
                return False
        if self._threads:
            self._saw_workers_at = now
        return True


def _failed(chunk: Chunk, error: ArticleError) -> ChunkOutcome:
    failure = columns.of_error(error) | {"stage": "load", "attempts": 1}
    return ChunkOutcome([columns.of_job(job, chunk.settings) | failure for job in chunk.jobs()])
