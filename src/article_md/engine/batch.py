"""Trying files in batches, inside a worker process.

A batch takes each stage together, which keeps its code in the processor's cache. It then lists
its documents in a pending file of the log and writes them, waiting for the disk once.
"""

import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import NamedTuple, cast

from article_md import stages, storage
from article_md.archive import pending
from article_md.archive.lock import LOCK_LOST
from article_md.archive.rows import WrittenRow
from article_md.engine.attempt import Attempt, Try
from article_md.engine.jobs import Job, JobSettings
from article_md.engine.worker_status import SLOTS, WorkerStatus
from article_md.model.errors import ArticleError, LockLostError
from article_md.storage import local

_BATCH_FILES, _BATCH_BYTES, _BATCH_SECONDS = 48, 3 << 20, 0.15
# On S3, a few batches and many requests are under way at once, to hide the latency.
_REMOTE_BATCHES, _REMOTE_FILES = 3, 16
# After this many, the parent must find out whether the storage as a whole is down.
_MOST_PASSING_ERRORS = 8


class Tries(NamedTuple):
    """Tries that have ended, and the pending file that their rows make needless."""

    tries: list[Try]
    pending_file: str | None = None


class Batches:
    """Converts a worker's jobs, a batch at a time. Those that it does not reach are sent again."""

    def __init__(
        self,
        jobs: list[Job],
        settings: JobSettings,
        status: WorkerStatus,
        send: Callable[[Tries], None],
    ) -> None:
        self._jobs = deque(jobs)
        self._settings = settings
        self._status = status
        self._send_tries = send
        self._free_slots = list(range(SLOTS))
        self._slots: dict[int, int] = {}  # by thread
        self._passing_errors = 0
        self._requests: ThreadPoolExecutor | None = None

    def try_all(self) -> None:
        if not self._settings.is_remote or len(self._jobs) == 1:
            self._try_batches()
            return
        with (
            ThreadPoolExecutor(SLOTS - _REMOTE_BATCHES) as self._requests,
            ThreadPoolExecutor(_REMOTE_BATCHES) as lanes,
        ):
            for lane in [lanes.submit(self._try_batches) for _ in range(_REMOTE_BATCHES)]:
                lane.result()

    def take_stage(self, attempt: Attempt) -> None:
        started = self._begin(attempt)
        attempt.take_stage()
        attempt.seconds = time.monotonic() - started
        self._end()
        if attempt.error:  # at once, so that it counts even if the next file kills us
            self._send([attempt])

    def commit(self, attempts: list[Attempt]) -> None:
        """Write their documents. A try is sent only when its document is safe."""
        ended = [attempt for attempt in attempts if attempt.is_over and not attempt.error]
        writing, address = [attempt for attempt in ended if attempt.data], None
        if writing and self._settings.pending_folder and (address := self._announce(writing)):
            self._write(writing)
        self._send(ended, address)

    def _try_batches(self) -> None:
        while batch := self._load_batch():
            while not self._status.is_winding_up and (going := _unfinished(batch)):
                self._each(self.take_stage, going, waits=going[0].stage == "write")
            self.commit(batch)

    def _load_batch(self) -> list[Attempt]:
        batch: list[Attempt] = []
        size, deadline = 0, time.monotonic() + _BATCH_SECONDS
        while more := self._next_attempts(_REMOTE_FILES if self._requests else 1):
            self._each(self.take_stage, more, waits=True)
            batch += more
            size += sum(attempt.row.get("input_bytes", 0) for attempt in more)
            if len(batch) >= _BATCH_FILES or size > _BATCH_BYTES or time.monotonic() > deadline:
                break
        return batch

    def _next_attempts(self, count: int) -> list[Attempt]:
        attempts = []
        if self._passing_errors < _MOST_PASSING_ERRORS and not self._status.is_winding_up:
            with suppress(IndexError):
                for _ in range(count):
                    attempts.append(Attempt(self._jobs.popleft(), self._settings))
        return attempts

    def _each(self, step: Callable[[Attempt], None], attempts: list[Attempt], waits: bool) -> None:
        """Take one step for each try. Those that wait for a bucket go side by side."""
        each = self._requests.map if waits and self._requests else map
        list(each(step, attempts))

    def _announce(self, attempts: list[Attempt]) -> str | None:
        """Write the pending file, or fail the tries if their documents may not follow."""
        settings, rows = self._settings, [attempt.ended().row for attempt in attempts]
        assert settings.pending_folder
        self._begin(attempts[0])
        try:
            address = pending.write(
                settings.pending_folder, pending.PendingFile(settings.sequence, rows)
            )
            # Checked last, so that whoever takes the lock next finds the pending file.
            if not settings.claim or settings.claim.is_held():
                return address
            error: ArticleError = LockLostError("write_error", LOCK_LOST)
        except OSError as fault:
            error = stages.write_error(settings.pending_folder, fault)
        finally:
            self._end()
        for attempt in attempts:
            attempt.fail(error)
        return None

    def _write(self, attempts: list[Attempt]) -> None:
        root = self._settings.output_dir
        if storage.is_remote(root):
            self._each(self._put, attempts, waits=True)
            return
        by_path = {attempt.job.output_path: attempt for attempt in attempts}
        files = {path: attempt.data or b"" for path, attempt in by_path.items()}
        ends = local.write_together(files, root, lambda path: self._begin(by_path[path]))
        self._end()
        for path, end in ends.items():
            _record_write(by_path[path], end)

    def _put(self, attempt: Attempt) -> None:
        path, claim = attempt.job.output_path, self._settings.claim
        if claim and not claim.is_held():  # a batch of requests may outlast a lease
            attempt.fail(LockLostError("write_error", LOCK_LOST))
            return
        started = self._begin(attempt)
        try:
            _record_write(attempt, storage.at(path).write(path, attempt.data or b""))
        except OSError as error:
            _record_write(attempt, error)
        attempt.seconds = time.monotonic() - started
        self._end()

    def _send(self, attempts: list[Attempt], pending_file: str | None = None) -> None:
        errors = [attempt.error for attempt in attempts if attempt.error]
        self._passing_errors += sum(error.retryable for error in errors)
        if any(error.ends_run for error in errors):
            self._jobs.clear()
        # A write that reported an error may still have happened.
        address = None if errors else pending_file
        self._send_tries(Tries([attempt.ended() for attempt in attempts], address))

    def _begin(self, attempt: Attempt) -> float:
        """Mark a file's own work, which the timeout bounds and a crash is blamed on."""
        started = time.monotonic() - attempt.seconds
        self._status.mark(self._slot(), attempt.job.line, attempt.stage, started)
        return started

    def _end(self) -> None:
        self._status.clear(self._slot())

    def _slot(self) -> int:
        thread = threading.get_ident()
        if thread not in self._slots:
            self._slots[thread] = self._free_slots.pop()
        return self._slots[thread]


def _unfinished(attempts: list[Attempt]) -> list[Attempt]:
    return [attempt for attempt in attempts if not attempt.is_over]


def _record_write(attempt: Attempt, end: int | OSError) -> None:
    """`end` is the written file's fingerprint, or why it was not written."""
    if isinstance(end, OSError):
        attempt.fail(stages.write_error(attempt.job.output_path, end))
    else:
        attempt.row |= cast(WrittenRow, {"output_fingerprint": end})
