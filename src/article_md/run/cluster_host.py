"""What runs on a Dask worker. It converts in child processes, exactly as a local run does."""

from collections import defaultdict
from typing import NamedTuple, cast

import distributed

from article_md import storage
from article_md.model.errors import RunError
from article_md.run.jobs import Chunk, ChunkOutcome
from article_md.run.policy import ChunkConverter
from article_md.run.process import ProcessPool
from article_md.run.stop import Stop
from article_md.version import converter_version


class Needs(NamedTuple):
    """What a run needs of every Dask worker."""

    run: str
    converter_version: str
    sample_input: str | None
    output_dir: str | None


class _Host(distributed.WorkerPlugin):
    """What a Dask worker keeps from chunk to chunk."""

    def __init__(self) -> None:
        self.pool = ProcessPool()
        self.stops = defaultdict[str, Stop](Stop)
        self.checked_runs: set[str] = set()
        self.going: dict[ChunkOutcome, str] = {}  # with the run of each


def _host_on(dask_worker: distributed.Worker) -> _Host:
    return cast(_Host, dask_worker.plugins.setdefault("article-md", _Host()))


def problem(needs: Needs) -> str | None:
    """Why this worker cannot take part, as the rest of a sentence about it."""
    if converter_version() != needs.converter_version:
        return (
            f"has converter {converter_version()}, but this run has {needs.converter_version}. "
            "Install the same article-md and libraries everywhere."
        )
    remedy = "Mount the files at the same path on every worker, or use s3:// with its AWS settings."
    try:
        if (path := needs.sample_input) and not storage.at(path).is_readable_file(path):
            return f"cannot read {path}. {remedy}"
        folder = needs.output_dir
        if folder and not storage.is_remote(folder) and not storage.at(folder).is_folder(folder):
            return f"cannot see {folder}. {remedy}"
    except (OSError, RunError) as error:
        return f"cannot reach the files: {error}"
    return None


def convert(needs: Needs, chunk: Chunk) -> ChunkOutcome:
    host = _host_on(distributed.get_worker())
    # This worker may have joined after the run began.
    if needs.run not in host.checked_runs and (found := problem(needs)):
        refusal = ChunkOutcome()
        refusal.fatal = f"A Dask worker {found}"
        return refusal
    host.checked_runs.add(needs.run)
    with host.pool.borrow() as process:
        converter = ChunkConverter(chunk, process, host.stops[needs.run])
        host.going[converter.outcome] = needs.run
        try:
            return converter.convert()
        finally:
            del host.going[converter.outcome]


def files_in_hand(run: str, dask_worker: distributed.Worker) -> int:
    going = _host_on(dask_worker).going.copy()
    return sum(len(outcome.rows) for outcome, owner in going.items() if owner == run)


def release(run: str, dask_worker: distributed.Worker) -> None:
    host = _host_on(dask_worker)
    host.stops[run].cancel("The run is over.")
    host.pool.close()
