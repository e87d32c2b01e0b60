"""Who is told how a run is going: a terminal, the Prefect UI, or nobody."""

from collections.abc import Sized

from article_md.archive.summary import RunSummary


class Watcher:
    """This one shows nothing."""

    def step(self, activity: str, entries: Sized = ()) -> None:
        """The run begins something other than converting. `entries` may still be growing."""

    def progress(self, done: int, total: int) -> None:
        """Called a few times a second."""

    def note(self, message: str) -> None:
        """Something that should not wait for the summary."""

    def finished(self, summary: RunSummary) -> None:
        """The report is written."""

    def refused(self, message: str) -> None:
        """The flow could not begin a report."""

    def __reduce__(self) -> tuple[type["Watcher"], tuple[()]]:
        """Prefect sends a copy of the flow to each Dask worker, where nobody watches."""
        return Watcher, ()
