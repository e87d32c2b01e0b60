"""A worker process that can be killed, and the one place that notices a crash or a hang."""

import fcntl
import math
import os
import queue
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager, suppress
from multiprocessing import Pipe
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from article_md.engine.stop import Stop, StoppedError
from article_md.engine.worker_status import SIZE, Mark, WorkerStatus
from article_md.model.errors import ArticleError, RunError, TransientError

_TICK_SECONDS = 0.1
# For a worker that holds no file and says nothing, as when it starts.
_SILENCE_SECONDS = 60
# After a stop. A write gets longer, so that a file that is written is also reported.
_GRACE_SECONDS, _WRITE_GRACE_SECONDS = 0.5, 5
# Or glibc returns each article's memory to the system and asks for it again. Dask makes that worse.
_KEEP_MEMORY = {"MALLOC_TRIM_THRESHOLD_": str(64 << 20), "MALLOC_MMAP_THRESHOLD_": str(8 << 20)}
# Not multiprocessing, which would import the main module again: in a deployment, all of Prefect.
_COMMAND = [sys.executable, "-P", "-c", "from article_md.engine.worker import serve; serve()"]


class WorkerLostError(RunError):
    """A worker died or was killed for hanging. `marks` names the files that it held."""

    def __init__(self, error: ArticleError, marks: list[Mark]) -> None:
        super().__init__(error, marks)
        self.error = error
        self.marks = marks

    def __str__(self) -> str:
        return str(self.error)


def died() -> ArticleError:
    return TransientError("worker_died", "The worker process died while it held this file")


class WorkerProcess:
    """One worker. It starts on first use, and again after it is lost."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    def run(
        self, stop: Stop, timeout: float, function: Callable[..., None], *arguments: Any
    ) -> Iterator[Any]:
        """Call a function with the `Worker`, and yield what it sends. `timeout` is for each try."""
        if stop.requested:
            raise StoppedError
        self.start()
        assert self._process
        self._status.reset()
        with suppress(EOFError, OSError):
            self._connection.send((function, arguments))
            if (yield from self._watch(stop, timeout)):
                return
        has_hung = self._process.poll() is None and self._is_overdue(timeout)
        self._process.kill()
        self._process.wait()
        with suppress(EOFError, OSError):  # what it sent before the end still counts
            yield from iter(self._connection.recv, None)
        if stop.requested:
            raise StoppedError
        if has_hung:
            error = ArticleError("timeout", f"The file took more than {timeout:g} s")
            raise WorkerLostError(error, self._status.marks() if self._is_overdue(timeout) else [])
        raise WorkerLostError(died(), self._status.marks())

    def _watch(self, stop: Stop, timeout: float) -> Generator[Any, None, bool]:
        """Yield messages. Returns whether the function ended, or else the worker must be killed."""
        last_heard = last_going = time.monotonic()
        while True:
            if self._connection.poll(_TICK_SECONDS):
                if (message := self._connection.recv()) is None:
                    return True
                yield message
                last_heard = time.monotonic()
            now, stages = time.monotonic(), {mark.stage for mark in self._status.marks()}
            if self._is_overdue(timeout) or (not stages and now - last_heard > _SILENCE_SECONDS):
                return False
            if not stop.requested:
                last_going = now
                continue
            self._status.wind_up()
            may_be_writing = "write" in stages or not stages
            if now - last_going > (_WRITE_GRACE_SECONDS if may_be_writing else _GRACE_SECONDS):
                return False

    def _is_overdue(self, timeout: float) -> bool:
        return any(time.monotonic() - mark.started > timeout for mark in self._status.marks())

    def start(self) -> None:
        """Start it, unless it is running."""
        if self._process and self._process.poll() is None:
            return
        self.close()
        self._connection, far_end = Pipe()
        stdin, self._lifeline = Pipe(duplex=False)
        path = os.pathsep.join(filter(None, sys.path))
        with far_end, stdin, TemporaryFile() as memory, _signals_blocked():
            memory.truncate(SIZE)
            self._status = WorkerStatus(memory.fileno())
            descriptors = [far_end.fileno(), memory.fileno()]
            self._process = subprocess.Popen(
                [*_COMMAND, *map(str, descriptors)],
                stdin=stdin.fileno(),
                pass_fds=descriptors,
                env=os.environ | _KEEP_MEMORY | {"PYTHONPATH": path},
            )
            # The lifeline closes when we die. Linux then kills the worker, even inside C code.
            fcntl.fcntl(stdin, fcntl.F_SETOWN, self._process.pid)
            fcntl.fcntl(stdin, fcntl.F_SETFL, os.O_ASYNC)

    def close(self) -> None:
        if self._process:
            with self._process, self._connection, self._lifeline:
                self._process.kill()
            self._process = None


@contextmanager
def _signals_blocked() -> Iterator[None]:
    """A worker inherits this. Signals reach a whole group, but stopping is the run's decision."""
    stopping = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    before = signal.pthread_sigmask(signal.SIG_BLOCK, stopping)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


class ProcessPool:
    """Lends a worker to each thread that asks, and keeps it warm in between."""

    def __init__(self) -> None:
        self._idle: queue.LifoQueue[WorkerProcess] = queue.LifoQueue()

    def warm_up(self, count: int) -> None:
        """Start workers ahead of their first chunks."""
        for _ in range(count - self._idle.qsize()):
            process = WorkerProcess()
            process.start()
            self._idle.put(process)

    @contextmanager
    def borrow(self) -> Iterator[WorkerProcess]:
        try:
            process = self._idle.get_nowait()
        except queue.Empty:
            process = WorkerProcess()
        try:
            yield process
        except BaseException:
            process.close()
            raise
        self._idle.put(process)

    def close(self) -> None:
        with suppress(queue.Empty):
            while True:
                self._idle.get_nowait().close()


def usable_cores() -> int:
    """Those of this process's affinity, within its container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    with suppress(OSError, ValueError):  # there is no quota, or it reads "max"
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        return min(cores or 1, math.ceil(quota / period))
    return cores or 1
