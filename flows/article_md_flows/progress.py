"""How far a run has got, as a line of text."""

from collections.abc import Sized

_MIN_SECONDS, _MAX_SECONDS = 4.0, 120.0


class Progress:
    """A run's progress, as lines for the log. Every `now` is in seconds, by one clock."""

    def __init__(self, now: float) -> None:
        self.done = self.total = 0
        self._activity = "Starting"
        self._entries: Sized = ()
        self._started = self._step_started = self._logged = now
        self._done_before = 0  # unchanged files take no time, and would flatter the rate

    def step(self, activity: str, entries: Sized, now: float) -> None:
        self._activity, self._entries, self._step_started = activity, entries, now

    def advance(self, done: int, total: int, now: float) -> bool:
        """Returns whether converting has just begun."""
        self.done, self.total = min(max(done, self.done), total), total
        if not self._activity or self.done == total:
            return False
        self._done_before = self.done
        self.step("", (), now)
        self._logged = now
        return True

    def take_due_line(self, now: float) -> str | None:
        """The next line, if one is due. They grow rarer, so that a run of hours stays readable."""
        interval = min(max((now - self._started) / 10, _MIN_SECONDS), _MAX_SECONDS)
        if now - self._logged < interval:
            return None
        self._logged = now
        return self.line(now)

    def percent(self) -> float:
        return 1000 * self.done // self.total / 10 if self.total else 0.0

    def count(self) -> str:
        return f"{self.done:,} of {self.total:,} files" if self.total else "No files"

    def line(self, now: float) -> str:
        seconds = now - self._step_started
        if self._activity:
            entries = f"{len(self._entries):,} entries, " if self._entries else ""
            return f"{self._activity}: {entries}{_duration(seconds)} so far"
        line = f"{self.count()} ({self.percent():g}%)"
        if seconds < 1:
            return f"{line}, {self.total - self.done:,} to convert"
        if self.done == self._done_before:
            return f"{line}, {_duration(seconds)} into the first files"
        rate = (self.done - self._done_before) / seconds
        shown = f"{rate:,.0f}" if rate >= 10 else f"{rate:.2g}"
        return f"{line}, {shown} files/s, about {_duration((self.total - self.done) / rate)} left"


def _duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"
