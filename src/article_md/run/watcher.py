"""Who is told how a run is going: a terminal, the Prefect UI, or nobody."""

from article_md.report.summary import RunSummary


class Watcher:
    """This one shows nothing."""

    def progress(self, done: int, total: int) -> None:
        """Called a few times a second."""

    def note(self, message: str) -> None:
        """Something that should not wait for the summary."""

    def finished(self, summary: RunSummary) -> None:
        """The report is written."""

    def __reduce__(self) -> tuple[type["Watcher"], tuple[()]]:
        """Prefect sends a copy of the flow to each Dask worker, where nobody watches."""
        return Watcher, ()
