"""Where a run's chunks are converted: what that must offer, and this machine's processes."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from typing import Any, Protocol

from article_md.engine.jobs import Chunk, ChunkOutcome
from article_md.engine.process import ProcessPool, usable_cores
from article_md.engine.retries import ChunkConverter, TryJobs, try_in_batches
from article_md.engine.stop import Stop


class Converter(Protocol):
    """What a task is given, to convert its chunk wherever it runs."""

    def convert(self, chunk: Chunk) -> ChunkOutcome: ...


class Workers(Protocol):
    smallest_chunk: int

    @property
    def converter(self) -> Converter: ...

    def executor(self) -> AbstractContextManager[Any]:
        """What a run with no Prefect submits its chunks to."""

    def lanes(self) -> int:
        """How many chunks can be converted at once."""

    def files_in_hand(self) -> int:
        """Files that are finished, as far as is known, in chunks that are not."""

    def check(self) -> None:
        """Called often while chunks are out. Raises RunError if they will never come back."""

    def cancel(self, futures: dict[Any, Chunk]) -> Iterable[Any]:
        """After a stop, call off the chunks that have not begun, and return their futures."""

    def release(self, future: Any) -> None:
        """Its result has been recorded."""

    def was_lost(self, error: BaseException) -> bool:
        """Whether a chunk ended in this error because its host went down."""

    def after_loss(self, chunks: list[Chunk]) -> Iterator[ChunkOutcome]:
        """Convert such chunks, once no others are out."""


class LocalWorkers:
    """This machine's worker processes. Each thread that converts a chunk drives one."""

    smallest_chunk = 100

    def __init__(self, count: int | None, stop: Stop, pool: ProcessPool | None = None) -> None:
        self.converter = self
        self.pool = pool or ProcessPool()
        self._count = count or usable_cores()
        self._stop = stop
        self._going: list[ChunkOutcome] = []

    def convert(self, chunk: Chunk) -> ChunkOutcome:
        return self._convert(chunk, chunk.settings.retries, try_in_batches)

    def try_once(self, chunk: Chunk, try_jobs: TryJobs) -> ChunkOutcome:
        """Give a chunk one try, for a caller that does the retrying itself."""
        return self._convert(chunk, 0, try_jobs)

    def executor(self) -> ThreadPoolExecutor:
        return ThreadPoolExecutor(self._count)

    def lanes(self) -> int:
        return self._count

    def files_in_hand(self) -> int:
        return sum(len(outcome.rows) for outcome in self._going)

    def check(self) -> None:
        """A chunk's own thread watches its worker."""

    def cancel(self, futures: dict[Any, Chunk]) -> Iterable[Any]:
        return [future for future in futures if future.cancel()]

    def release(self, future: Any) -> None:
        """A thread's result is nowhere else."""

    def was_lost(self, error: BaseException) -> bool:
        return False  # a thread outlives its worker

    def after_loss(self, chunks: list[Chunk]) -> Iterator[ChunkOutcome]:
        return iter(())

    def _convert(self, chunk: Chunk, retries: int, try_jobs: TryJobs) -> ChunkOutcome:
        with self.pool.borrow() as process:
            converter = ChunkConverter(chunk, retries, process, self._stop)
            self._going.append(converter.outcome)
            try:
                return converter.convert(try_jobs)
            finally:
                self._going.remove(converter.outcome)
