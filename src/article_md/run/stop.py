"""Asking a run to stop, so that it can account for every entry first."""

import signal
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import takewhile
from typing import TypeVar

from article_md.model.errors import RunError

T = TypeVar("T")


class StoppedError(RunError):
    """Raised in work that is abandoned because the run is stopping."""

    def __init__(self, message: str = "The run is stopping.") -> None:
        super().__init__(message)


class Stop:
    """Whether and why a run must stop. The first request wins.

    It has plain attributes and no lock, so that a signal handler can set them.
    """

    def __init__(self) -> None:
        self.requested = False
        self.state = self.message = ""
        self._signals_raise = False

    def cancel(self, message: str) -> None:
        self._request("Cancelled", message)

    def fail(self, error: BaseException | str) -> None:
        is_expected = isinstance(error, RunError | str)
        self._request("Failed", str(error) if is_expected else f"Unexpected error: {error!r:.300}")

    def _request(self, state: str, message: str) -> None:
        if not self.requested:
            self.state, self.message, self.requested = state, message, True

    def until_requested(self, items: Iterable[T]) -> Iterator[T]:
        return takewhile(lambda _: not self.requested, items)

    def sleep(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while not self.requested and time.monotonic() < until:
            time.sleep(0.05)

    @contextmanager
    def on_signals(self) -> Iterator[None]:
        """Take Ctrl-C, SIGTERM and a closed terminal as requests, where Python lets us."""
        numbers = [signal.SIGINT, signal.SIGTERM]
        if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup means "go on"
            numbers.append(signal.SIGHUP)
        if threading.current_thread() is not threading.main_thread():
            numbers.clear()
        handlers = {number: signal.signal(number, self._on_signal) for number in numbers}
        try:
            yield
        finally:
            for number, handler in handlers.items():
                signal.signal(number, handler)

    @contextmanager
    def interruptible(self) -> Iterator[None]:
        """Around reading that may block for long. There, a signal also raises StoppedError."""
        self._signals_raise = True
        try:
            yield
        finally:
            self._signals_raise = False

    def _on_signal(self, number: int, _: object) -> None:
        self.cancel(f"Stopped by {signal.Signals(number).name}.")
        if self._signals_raise:
            self._signals_raise = False
            raise StoppedError
