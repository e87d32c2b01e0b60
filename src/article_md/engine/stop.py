"""Asking a run to stop, so that it can account for every entry first."""

import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import copy_context
from itertools import takewhile
from typing import TypeVar

from article_md.model.errors import RunError

T = TypeVar("T")


class StoppedError(RunError):
    """Raised in work that is abandoned because the run is stopping."""

    def __init__(self, message: str = "The run is stopping.") -> None:
        super().__init__(message)


class Signalled(KeyboardInterrupt):
    """Ctrl-C's exception, for another signal."""

    def __init__(self, signal: int) -> None:
        self.signal = signal


class Stop:
    """Whether and why a run must stop. The first request wins.

    An `interruption` is a signal's or Prefect's exception, to be raised once the report is written.
    """

    def __init__(self) -> None:
        self.requested = False
        self.state = self.message = ""
        self.interruption: BaseException | None = None

    def cancel(self, message: str) -> None:
        self._request("Cancelled", message)

    def fail(self, message: str) -> None:
        self._request("Failed", message)

    def because_of(self, error: BaseException) -> None:
        if isinstance(error, RunError):
            self.fail(str(error))
        elif isinstance(error, Exception):
            self.fail(f"Unexpected error: {error!r:.300}")
        else:
            self.interruption = self.interruption or error
            self.cancel(f"Stopped by {signal.Signals(getattr(error, 'signal', 2)).name}.")

    @contextmanager
    def on_error(self) -> Iterator[None]:
        """Request a stop as an error passes, so that nothing further out waits for all the work."""
        try:
            yield
        except BaseException as error:
            self.because_of(error)
            raise

    def until_requested(self, items: Iterable[T]) -> Iterator[T]:
        return takewhile(lambda _: not self.requested, items)

    def sleep(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while not self.requested and time.monotonic() < until:
            time.sleep(0.05)

    def shielding(self, work: Callable[[], T]) -> T:
        """Do work that must not be cut off at just any line. An interruption becomes a request.

        Python raises a signal's exception in the main thread, so the work is done in another.
        """
        with ThreadPoolExecutor(1) as thread:
            # Start it with no work, as nothing waits for a thread whose start was interrupted.
            thread.submit(int).result()
            future = thread.submit(copy_context().run, work)
            while not future.done():
                try:
                    wait([future], timeout=0.2)
                except BaseException as interruption:
                    self.because_of(interruption)
        return future.result()

    def _request(self, state: str, message: str) -> None:
        if not self.requested:
            self.state, self.message, self.requested = state, message, True


@contextmanager
def signals_raising() -> Iterator[None]:
    """Let SIGTERM and a closed terminal raise, unless Prefect, nohup or anyone else has a say."""
    numbers = [n for n in (signal.SIGTERM, signal.SIGHUP) if signal.getsignal(n) == signal.SIG_DFL]
    if threading.current_thread() is not threading.main_thread():
        numbers.clear()
    for number in numbers:
        signal.signal(number, raise_signalled)
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)


def raise_signalled(number: int, _: object) -> None:
    raise Signalled(number)
