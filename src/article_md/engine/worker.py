"""A worker process's main loop. It gives each file one try, and never waits or retries."""

import gc
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from multiprocessing.connection import Connection

from article_md import stages, storage
from article_md.engine.attempt import Attempt
from article_md.engine.batch import Batches
from article_md.engine.jobs import Job, JobSettings
from article_md.engine.worker_status import WorkerStatus
from article_md.model.errors import ArticleError
from article_md.model.options import LoadedOptions


class Worker:
    """What the parent may call. Each method sends its results, and the loop then sends None."""

    def __init__(self, connection: Connection, status: WorkerStatus) -> None:
        self._connection = connection
        self._status = status
        self._sending = threading.Lock()

    def try_files(self, jobs: list[Job], settings: JobSettings) -> None:
        Batches(jobs, settings, self._status, self.send).try_all()

    def begin_file(self, job: Job, settings: JobSettings) -> None:
        """Begin a try that `take_stage` carries on."""
        self._batches = Batches([], settings, self._status, self.send)
        self._attempt = Attempt(job, settings)

    def take_stage(self) -> None:
        """Carry a try on by one stage, and send it if that ends it."""
        self._batches.take_stage(self._attempt)
        if self._attempt.is_over:
            self._batches.commit([self._attempt])

    def rehearse(self, path: str, options: LoadedOptions) -> None:
        rehearse(path, options)

    def probe(self, address: str, writing: bool) -> None:
        """Sends the reason why the storage around this address is down, if it is."""
        with self.timed("probe"):
            try:
                storage.at(address).probe(address, writing)
            except OSError as error:
                self.send(storage.reason(error))

    @contextmanager
    def timed(self, stage: str) -> Iterator[None]:
        """A block of work for which the parent kills this process, if it outlasts the timeout."""
        self._status.mark(0, 0, stage, time.monotonic())
        try:
            yield
        finally:
            self._status.clear(0)

    def send(self, message: object) -> None:
        with self._sending:
            self._connection.send(message)


def rehearse(path: str, options: LoadedOptions) -> None:
    """Convert a file for nothing, so that the next finds its libraries loaded."""
    with suppress(ArticleError):
        article = stages.validate(stages.load(path), options)
        stages.convert(article, stages.resolve(article, options), options)


def serve() -> None:
    connection = Connection(int(sys.argv[1]))
    worker = Worker(connection, WorkerStatus(int(sys.argv[2])))
    sys.stdout = sys.stderr  # what a user's step prints must not get into `run --json`
    import_module("article_md.body.choose")  # now, while the run is still being planned
    gc.freeze()  # so that collections skip everything imported
    gc.set_threshold(100_000)  # most of a file's objects are freed before then, by their counts
    with suppress(EOFError, ConnectionError):
        while True:
            method, arguments = connection.recv()
            method(worker, *arguments)
            connection.send(None)
