"""The fault policy, which is the same in every mode.

- A try is the five stages from the start, and the file timeout bounds its work.
- A passing storage error or a dead worker earns another try, after a backoff. Nothing else does.
- A crash or hang counts against a file only if the worker held no other. Otherwise, each of
  those files is tried alone.
- While the storage as a whole is down, no try counts. If it stays down, the run stops.
"""

import random
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress

from article_md.model.errors import ArticleError, CredentialsError
from article_md.run import columns, worker
from article_md.run.jobs import Chunk, ChunkOutcome, Job, JobSettings
from article_md.run.one_file import Try
from article_md.run.process import WorkerLostError, WorkerProcess
from article_md.run.stop import Stop, StoppedError

_FIRST_DELAY, _MAX_DELAY = 0.25, 10.0
_OUTAGE_SECONDS, _PROBE_SECONDS = 20, 25
_MAX_FALSE_STARTS = 3

# Gives some or all of the jobs one try each. The flag asks for one at a time.
TryJobs = Callable[[WorkerProcess, Stop, list[Job], JobSettings, bool], Iterator[Try]]


def backoff(retry: int) -> float:
    """Seconds to wait before the given retry, counted from 1."""
    delay = min(_FIRST_DELAY * 2.0 ** min(retry - 1, 16), _MAX_DELAY)
    return delay * random.uniform(0.75, 1.25)


def can_recover(error: object) -> bool:
    return isinstance(error, ArticleError) and error.retryable


def try_in_worker(
    process: WorkerProcess, stop: Stop, jobs: list[Job], settings: JobSettings, one_by_one: bool
) -> Iterator[Try]:
    arguments = (jobs, settings, one_by_one)
    for tries in process.run(stop, settings.file_timeout, worker.try_files, *arguments):
        yield from tries


class ChunkConverter:
    """Tries a chunk's files in rounds, until each has a row or the run stops."""

    def __init__(self, chunk: Chunk, process: WorkerProcess, stop: Stop) -> None:
        self.outcome = ChunkOutcome()
        self._settings = chunk.settings
        self._process = process
        self._stop = stop
        self._waiting = {job.line: job for job in chunk.jobs}
        self._attempts = Counter[int]()
        self._seconds = defaultdict[int, float](float)
        self._suspects: set[int] = set()
        self._false_starts = 0

    def convert(self, try_jobs: TryJobs = try_in_worker) -> ChunkOutcome:
        with suppress(StoppedError):
            while self._waiting and not self.outcome.fatal:
                faults = self._round(try_jobs)
                if faults and not self._has_met_outage(faults[0]):
                    self._retry_or_give_up(faults)
        return self.outcome

    def _round(self, try_jobs: TryJobs) -> list[Try]:
        """Finish what can be finished, and return the tries that may not be the file's fault."""
        self._suspects &= self._waiting.keys()
        jobs = [self._waiting[line] for line in self._suspects or self._waiting]
        faults: dict[int, Try] = {}
        try:
            for tried in try_jobs(
                self._process, self._stop, jobs, self._settings, bool(self._suspects)
            ):
                self._false_starts = 0
                if can_recover(tried.error):
                    faults[tried.line] = tried
                else:
                    self._finish(tried)
        except WorkerLostError as lost:
            if (tried_alone := self._pin(lost)) is not None:
                faults[tried_alone.line] = tried_alone
        return list(faults.values())

    def _pin(self, lost: WorkerLostError) -> Try | None:
        """The try of the file that a lost worker's end can be blamed on."""
        marks = [mark for mark in lost.marks if mark.line in self._waiting]
        if len(marks) == 1:
            [(line, stage, started)] = marks
            learnt = columns.of_entry(line, self._waiting[line].input_path)
            return Try(learnt | {"stage": stage}, None, lost.error, time.monotonic() - started)
        self._suspects.update(mark.line for mark in marks)
        self._false_starts += not marks
        if self._false_starts > _MAX_FALSE_STARTS:
            self.outcome.fatal = "Worker processes die before they start a file. Check the memory."
        return None

    def _retry_or_give_up(self, faults: list[Try]) -> None:
        retried = []
        for tried in faults:
            if can_recover(tried.error) and self._attempts[tried.line] < self._settings.retries:
                self._attempts[tried.line] += 1
                retried.append(tried)
            else:
                self._finish(tried)
        pause = max((backoff(self._attempts[tried.line]) for tried in retried), default=0.0)
        for tried in retried:
            self._seconds[tried.line] += tried.seconds + pause
        self._stop.sleep(pause)

    def _finish(self, tried: Try) -> None:
        if tried.error and tried.error.ends_run:
            self.outcome.fatal = self.outcome.fatal or str(tried.error)
        if isinstance(tried.error, CredentialsError):
            return  # the file is not at fault, and is left for the next run
        row = tried.row()
        row["attempts"] = self._attempts[tried.line] + 1
        row["duration_ms"] = 1000 * (self._seconds.pop(tried.line, 0.0) + tried.seconds)
        self.outcome.rows.append(row)
        del self._waiting[tried.line]

    def _has_met_outage(self, fault: Try) -> bool:
        """Whether the storage around the file was down. If so, this waits a while for it."""
        job, stage = self._waiting[fault.line], fault.learnt["stage"]
        if stage not in ("load", "write"):
            return False
        address = job.output_path if stage == "write" else job.input_path
        deadline = time.monotonic() + _OUTAGE_SECONDS
        was_down = False
        while cause := self._probe(address, writing=stage == "write"):
            was_down = True
            if time.monotonic() > deadline:
                self.outcome.fatal = (
                    f"The storage at {address.rpartition('/')[0]} is down: {cause}. "
                    "When it is back, run again to go on."
                )
                break
            self._stop.sleep(1)
        return was_down

    def _probe(self, address: str, writing: bool) -> str:
        try:
            return "".join(
                self._process.run(self._stop, _PROBE_SECONDS, worker.probe, address, writing)
            )
        except WorkerLostError:
            return "it does not answer"
