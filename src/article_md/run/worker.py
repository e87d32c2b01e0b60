"""What runs inside a worker process. It gives each file one try, and never waits or retries."""

import gc
import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from typing import Any

from article_md import stages, storage
from article_md.archive import journal
from article_md.archive.rows import from_storable
from article_md.model.errors import ArticleError, RunError
from article_md.run import columns
from article_md.run.board import SLOTS, Board
from article_md.run.jobs import Job, JobSettings
from article_md.run.one_file import Try, Trying, try_file
from article_md.storage import local

# A batch takes each stage together, which keeps its code in the processor's cache, and then waits
# for the disk once. One file at a time, fsync would cost half as much as converting.
_BATCH_FILES, _BATCH_BYTES, _BATCH_SECONDS = 48, 3 << 20, 0.15
# After this many, the parent must find out whether the storage as a whole is down.
_MOST_PASSING_ERRORS = 8


class Link:
    """The worker's side of its connection to the run."""

    def __init__(self, connection: Connection, board: Board) -> None:
        self.board = board
        self._connection = connection
        self._sending = threading.Lock()

    def send(self, message: object) -> None:
        with self._sending:
            self._connection.send(message)

    def call(self, slot: int, line: int, started: float, stage: Any, *arguments: Any) -> Any:
        """Run a stage under its file's name. Whatever goes wrong is an ArticleError."""
        self.board.mark(slot, line, stage.__name__, started)
        try:
            return stage(*arguments)
        except ArticleError:
            raise
        except RunError as error:
            raise ArticleError("unreadable", str(error)) from None
        except Exception as bug:
            raise ArticleError("internal_error", f"{type(bug).__name__}: {bug!s:.300}") from None


def run_stage(link: Link, line: int, spent: float, stage: Any, *arguments: Any) -> None:
    """Send one stage's result or error, and the seconds that its try has now spent."""
    started = time.monotonic() - spent
    try:
        result = link.call(0, line, started, stage, *arguments)
    except ArticleError as error:
        result = error
    link.send((result, time.monotonic() - started))


def probe(link: Link, address: str, writing: bool) -> None:
    """Send the reason why the storage around this address is down, if it is."""
    link.board.mark(0, 0, "probe", time.monotonic())
    try:
        storage.at(address).probe(address, writing)
    except OSError as error:
        link.send(storage.reason(error))


def try_files(link: Link, jobs: list[Job], settings: JobSettings, one_by_one: bool) -> None:
    """Send lists of tries. It may end before the last job, which is then sent again."""
    work = _Work(link, jobs, settings)
    if not settings.is_remote:
        work.try_in_batches()
        return
    slots = range(1 if one_by_one else SLOTS)
    with ThreadPoolExecutor(len(slots)) as threads:
        list(threads.map(work.try_each, slots))


class _Work:
    def __init__(self, link: Link, jobs: list[Job], settings: JobSettings) -> None:
        self._link = link
        self._jobs = deque(jobs)
        self._settings = settings
        self._passing_errors = 0
        self._held: dict[str, bytes] = {}
        self._uncommitted: dict[str, Try] = {}

    def try_each(self, slot: int) -> None:
        while job := self._next_job():
            call = partial(self._link.call, slot, job.line, time.monotonic())
            self._send([try_file(job, self._settings, call)], slot)

    def try_in_batches(self) -> None:
        while self._may_start_more():
            batch = self._load_batch()
            while batch and not self._link.board.is_winding_up:
                batch = [trying for trying in batch if self._take_stage(trying)]
            self._commit()

    def _load_batch(self) -> list[Trying]:
        batch: list[Trying] = []
        size, started = 0, time.monotonic()
        while job := self._next_job():
            trying = Trying(job, self._settings)
            if self._take_stage(trying):
                batch.append(trying)
                size += trying.learnt["input_bytes"]
            is_late = time.monotonic() - started > _BATCH_SECONDS
            if is_late or len(batch) == _BATCH_FILES or size > _BATCH_BYTES:
                break
        return batch

    def _take_stage(self, trying: Trying) -> bool:
        """Returns whether the try goes on."""
        started = time.monotonic() - trying.seconds
        tried = trying.take_stage(partial(self._call_holding_output, trying.job.line, started))
        if tried and tried.error:  # at once, so that it counts even if the next file kills us
            self._send([tried], 0)
        elif tried:
            self._uncommitted[trying.job.output_path] = tried
        return tried is None

    def _may_start_more(self) -> bool:
        is_sound = self._passing_errors < _MOST_PASSING_ERRORS
        return bool(self._jobs) and is_sound and not self._link.board.is_winding_up

    def _next_job(self) -> Job | None:
        if self._may_start_more():
            with suppress(IndexError):  # another thread took the last
                return self._jobs.popleft()
        return None

    def _call_holding_output(self, line: int, started: float, stage: Any, *arguments: Any) -> Any:
        if stage is stages.write:
            arguments = (*arguments, self._hold)
        return self._link.call(0, line, started, stage, *arguments)

    def _hold(self, address: str, data: bytes, root: str | None) -> None:
        self._held[address] = data

    def _commit(self) -> None:
        """A file's try is sent only when its output is safely on disk."""
        tries, self._uncommitted = self._uncommitted, {}

        def mark(address: str) -> None:
            tried = tries[address]
            self._link.board.mark(0, tried.line, "write", time.monotonic() - tried.seconds)

        if self._settings.journal and self._held:
            journal.append(self._settings.journal, [_note(a, tries[a]) for a in self._held])
        ends = local.write_together(self._held, self._settings.output_dir, mark)
        self._held.clear()
        for address, end in ends.items():
            if isinstance(end, OSError):
                tries[address] = tries[address]._replace(error=stages.write_error(address, end))
            else:
                tries[address].learnt.update(columns.of_fingerprint(end))
        self._send(list(tries.values()), 0)

    def _send(self, tries: list[Try], slot: int) -> None:
        for error in (tried.error for tried in tries if tried.error):
            self._passing_errors += error.retryable
            if error.ends_run:
                self._jobs.clear()
        self._link.send(tries)
        self._link.board.clear(slot)


def _note(address: str, tried: Try) -> journal.Note:
    row = tried.row()
    source = from_storable(row["input_path"])
    return journal.Note(source, address, row["output_sha256"], row["output_bytes"])


def serve() -> None:
    """Run each function that the parent sends, and send None when it has returned."""
    connection = Connection(int(sys.argv[1]))
    link = Link(connection, Board(int(sys.argv[2])))
    gc.freeze()  # so that collections skip everything imported
    gc.set_threshold(100_000)  # most of a file's objects are freed before then, by their counts
    with suppress(EOFError, ConnectionError):
        while True:
            function: Callable[..., None]
            function, arguments = connection.recv()
            function(link, *arguments)
            link.board.clear(0)
            link.send(None)
