"""Where a run's chunks are converted: what that must offer, and this machine's processes."""

from collections.abc import Callable
from typing import Protocol, Self

from article_md.run.jobs import Chunk, ChunkOutcome
from article_md.run.policy import ChunkConverter, TryJobs, try_in_worker
from article_md.run.process import ProcessPool
from article_md.run.stop import Stop


class Workers(Protocol):
    smallest_chunk: int

    @property
    def convert(self) -> Callable[[Chunk], ChunkOutcome]:
        """The function to submit with each chunk."""

    def lanes(self) -> int:
        """How many chunks can be converted at once."""

    def files_in_hand(self) -> int:
        """Files that are finished, as far as is known, in chunks that are not."""

    def check(self) -> None:
        """Called often while chunks are out. Raises RunError if they will never come back."""

    def was_killed(self, error: BaseException) -> bool:
        """Whether a chunk ended in this error because it took its host down with it."""

    def may_have_worked(self) -> bool:
        """Whether a chunk that never came back may have been started."""


class LocalWorkers:
    smallest_chunk = 100

    def __init__(self, count: int | None, stop: Stop) -> None:
        self._count = count or _usable_cores()
        self._stop = stop
        self._pool = ProcessPool()
        self._going: list[ChunkOutcome] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.close()

    def convert(self, chunk: Chunk, try_jobs: TryJobs = try_in_worker) -> ChunkOutcome:
        with self._pool.borrow() as process:
            converter = ChunkConverter(chunk, process, self._stop)
            self._going.append(converter.outcome)
            try:
                return converter.convert(try_jobs)
            finally:
                self._going.remove(converter.outcome)

    def lanes(self) -> int:
        return self._count

    def files_in_hand(self) -> int:
        return sum(len(outcome.rows) for outcome in self._going)

    def check(self) -> None:
        """A chunk's own thread watches its worker."""

    def was_killed(self, error: BaseException) -> bool:
        return False

    def may_have_worked(self) -> bool:
        return True


def _usable_cores() -> int:
    import loky  # it knows about CPU affinity and a container's quota

    return int(loky.cpu_count())
