"""Who is told how a run is going: a terminal, the Prefect UI, or nobody."""

from collections.abc import Sized

from article_md.archive.rows import RunRow, WrittenRow
from article_md.archive.summary import RunSummary
from article_md.engine.stop import Stop

WAITING = "Waiting for the archive's lock"


class Watcher:
    """Is told how a run is going, to show that. This base class shows nothing."""

    origin: RunRow = {}  # noqa: RUF012  # the columns that say who started the run

    def check(self) -> None:
        """Raises RunError if the run is in no fit place to begin a report."""

    def began(self, stop: Stop) -> None:
        """From now on, the run can be asked to stop."""

    def step(self, activity: str, entries: Sized = ()) -> None:
        """The run begins something other than converting. `entries` may still be growing."""

    def progress(self, done: int, total: int) -> None:
        """Called a few times a second."""

    def note(self, message: str) -> None:
        """Something that should not wait for the summary."""

    def failing(self, rows: list[WrittenRow]) -> None:
        """Some entries were rejected or have failed."""

    def stopping(self, stop: Stop) -> None:
        """The report is about to say why the run stopped."""

    def finished(self, summary: RunSummary) -> None:
        """The report is written."""

    def refused(self, message: str) -> None:
        """The flow could not begin a report."""
