"""What runs on a Dask worker. It converts in child processes, exactly as a local run does."""

import os
from dataclasses import dataclass
from typing import Any, cast

import distributed

from article_md import storage
from article_md.engine.jobs import Chunk, ChunkOutcome
from article_md.engine.stop import Stop
from article_md.engine.workers import LocalWorkers
from article_md.model.errors import RunError
from article_md.version import converter_version


@dataclass(frozen=True)
class HostConverter:
    """Converts a chunk on the Dask worker that it is sent to, if that has what the run needs."""

    run_id: str
    converter_version: str
    sample_input: str | None
    output_dir: str | None

    def convert(self, chunk: Chunk) -> ChunkOutcome:
        worker = distributed.get_worker()
        share = _share_of(self.run_id, worker)
        share.tasks.add(worker.get_current_task())
        # This worker may have joined after the run began.
        if not share.begun and (problem := self.problem()):
            return ChunkOutcome(fatal=f"A Dask worker {problem}")
        share.begun.add(chunk.first_line)
        return share.workers.convert(chunk)

    def problem(self) -> str | None:
        """Why this worker cannot take part, as the rest of a sentence about it."""
        if converter_version() != self.converter_version:
            return (
                f"has converter {converter_version()}, but this run has {self.converter_version}. "
                "Install the same article-md and libraries everywhere."
            )
        remedy = "Mount the files at the same path on every worker, or use s3:// with its settings."
        try:
            if (path := self.sample_input) and not storage.at(path).is_readable_file(path):
                return f"cannot read {path}. {remedy}"
            folder = self.output_dir
            if folder and not storage.is_remote(folder) and not os.path.isdir(folder):
                return f"cannot see {folder}. {remedy}"
        except (OSError, RunError) as error:
            return f"cannot reach the files: {error}"
        return None


class _Share(distributed.WorkerPlugin):
    """One Dask worker's state for a run, which it keeps from chunk to chunk."""

    def __init__(self) -> None:
        self.stop = Stop()
        self.workers = LocalWorkers(1, self.stop)
        self.begun: set[int] = set()  # each chunk's first line
        self.tasks: set[object] = set()

    def transition(self, key: object, start: str, finish: str, **kwargs: Any) -> None:
        """A chunk under way is released only when its run has died, and so has lost the lock."""
        if (start, finish) == ("executing", "released") and key in self.tasks:
            self.end()

    def end(self) -> None:
        self.stop.cancel("The run is over.")
        self.workers.pool.close()


def _share_of(run_id: str, dask_worker: distributed.Worker) -> _Share:
    return cast(_Share, dask_worker.plugins.setdefault(f"article-md-{run_id}", _Share()))


def files_in_hand(run_id: str, dask_worker: distributed.Worker) -> int:
    return _share_of(run_id, dask_worker).workers.files_in_hand()


def release(run_id: str, dask_worker: distributed.Worker) -> set[int]:
    """End this worker's part in the run. Returns the first line of each chunk that it began."""
    share = _share_of(run_id, dask_worker)
    share.end()
    return set(share.begun)
