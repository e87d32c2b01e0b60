"""Retries and blame, which are the same in every mode.

- A try is the five stages from the start, and the file timeout bounds its work.
- A passing storage error or a dead worker earns another try, after a backoff. Nothing else does.
- A crash or hang counts against a file only if the worker held no other. Otherwise, each of
  those files is tried alone.
- While the storage as a whole is down, no try counts. If it stays down, the run stops.
"""

import random
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress

from article_md.engine import columns
from article_md.engine.attempt import Try
from article_md.engine.batch import Tries
from article_md.engine.jobs import Chunk, ChunkOutcome, Job, JobSettings
from article_md.engine.process import WorkerLostError, WorkerProcess
from article_md.engine.stop import Stop, StoppedError
from article_md.engine.worker import Worker
from article_md.model.errors import ArticleError, CredentialsError, LockLostError

# Seconds before the first retry, the second, and so on. The last one repeats.
RETRY_DELAYS = (0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 10.0)
RETRY_JITTER = 0.25
_OUTAGE_SECONDS, _PROBE_SECONDS = 20, 25
_MAX_FALSE_STARTS = 3

# Gives some or all of the jobs one try each.
TryJobs = Callable[[WorkerProcess, Stop, list[Job], JobSettings], Iterable[Tries]]


def backoff(retry: int) -> float:
    """Seconds to wait before the given retry, counted from 1."""
    delay = RETRY_DELAYS[min(retry, len(RETRY_DELAYS)) - 1]
    return delay * random.uniform(1 - RETRY_JITTER, 1 + RETRY_JITTER)


def can_recover(error: object) -> bool:
    return isinstance(error, ArticleError) and error.retryable


def try_in_batches(
    process: WorkerProcess, stop: Stop, jobs: list[Job], settings: JobSettings
) -> Iterable[Tries]:
    return process.run(stop, settings.file_timeout, Worker.try_files, jobs, settings)


class ChunkConverter:
    """Tries a chunk's files in rounds, until each has a row or the run stops."""

    def __init__(self, chunk: Chunk, retries: int, process: WorkerProcess, stop: Stop) -> None:
        self.outcome = ChunkOutcome()
        self._settings = chunk.settings
        self._retries = retries
        self._process = process
        self._stop = stop
        self._waiting = {job.line: job for job in chunk.jobs()}
        self._attempts = Counter[int]()
        self._seconds = defaultdict[int, float](float)
        self._suspects: set[int] = set()
        self._false_starts = 0

    def convert(self, try_jobs: TryJobs = try_in_batches) -> ChunkOutcome:
        with suppress(StoppedError):
            while self._waiting and not self.outcome.fatal:
                faults = self._round(try_jobs)
                if faults and not self._has_met_outage(faults[0]):
                    self._retry_or_give_up(faults)
        return self.outcome

    def _round(self, try_jobs: TryJobs) -> list[Try]:
        """Finish what can be finished, and return the tries that may not be the file's fault."""
        self._suspects &= self._waiting.keys()
        lines = [min(self._suspects)] if self._suspects else self._waiting
        jobs = [self._waiting[line] for line in lines]
        faults: dict[int, Try] = {}
        try:
            for tries, part in try_jobs(self._process, self._stop, jobs, self._settings):
                self._false_starts = 0
                self.outcome.pending_files += [part] if part else []
                for tried in tries:
                    if can_recover(tried.error):
                        faults[_line(tried)] = tried
                    else:
                        self._finish(tried)
        except WorkerLostError as lost:
            if (blamed := self._blame(lost)) is not None:
                faults[_line(blamed)] = blamed
        return list(faults.values())

    def _blame(self, lost: WorkerLostError) -> Try | None:
        """The try of the one file that a lost worker held. If it held more, all are suspects."""
        marks = [mark for mark in lost.marks if mark.line in self._waiting]
        if len(marks) == 1:
            [(line, stage, started)] = marks
            row = columns.of_job(self._waiting[line], self._settings) | columns.of_error(lost.error)
            return Try(row | {"stage": stage}, lost.error, time.monotonic() - started)
        self._suspects.update(mark.line for mark in marks)
        self._false_starts += not marks
        if self._false_starts > _MAX_FALSE_STARTS:
            self.outcome.fatal = "Worker processes die before they start a file. Check the memory."
        return None

    def _retry_or_give_up(self, faults: list[Try]) -> None:
        retried = []
        for tried in faults:
            if can_recover(tried.error) and self._attempts[_line(tried)] < self._retries:
                self._attempts[_line(tried)] += 1
                retried.append(tried)
            else:
                self._finish(tried)
        pause = max((backoff(self._attempts[_line(tried)]) for tried in retried), default=0.0)
        for tried in retried:
            self._seconds[_line(tried)] += tried.seconds + pause
        self._stop.sleep(pause)

    def _finish(self, tried: Try) -> None:
        if tried.error and tried.error.ends_run:
            self.outcome.fatal = self.outcome.fatal or str(tried.error)
        if isinstance(tried.error, CredentialsError | LockLostError):
            return  # the file is not at fault, and is left for the next run
        line, row = _line(tried), tried.row
        row["attempts"] = self._attempts[line] + 1
        row["duration_ms"] = 1000 * (self._seconds.pop(line, 0.0) + tried.seconds)
        self.outcome.rows.append(row)
        self.outcome.may_recover = can_recover(tried.error)
        del self._waiting[line]

    def _has_met_outage(self, fault: Try) -> bool:
        """Whether the storage around the file was down. If so, this waits a while for it."""
        job, folder = self._waiting[_line(fault)], self._settings.pending_folder
        if fault.row["stage"] == "load":
            return self._waits_for(job.input_path, writing=False)
        if fault.row["stage"] != "write":
            return False
        places = [job.output_path, *([f"{folder}/part"] if folder else [])]
        return any(self._waits_for(address, writing=True) for address in places)

    def _waits_for(self, address: str, writing: bool) -> bool:
        deadline = time.monotonic() + _OUTAGE_SECONDS
        was_down = False
        while cause := self._probe(address, writing):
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
            causes = self._process.run(self._stop, _PROBE_SECONDS, Worker.probe, address, writing)
            return "".join(causes)
        except WorkerLostError:
            return "it does not answer"


def _line(tried: Try) -> int:
    return tried.row["manifest_line"]
