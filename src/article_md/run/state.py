"""A run that has its archive and its entries, as each later step is given it."""

from collections.abc import Sequence
from dataclasses import dataclass

from article_md.archive.catalog import Catalog
from article_md.archive.opening import Archive
from article_md.engine.stop import Stop
from article_md.run.entries import Entries
from article_md.run.output_folder import OutputFolder
from article_md.run.parameters import RunParameters
from article_md.run.recorder import Recorder
from article_md.run.report import RunReport


@dataclass(frozen=True)
class Run:
    """What a run's steps share. `selected` are the indexes of the entries that it takes."""

    parameters: RunParameters
    entries: Entries
    selected: Sequence[int]
    archive: Archive
    output: OutputFolder
    recorder: Recorder
    report: RunReport
    stop: Stop

    @property
    def catalog(self) -> Catalog:
        return self.archive.catalog
