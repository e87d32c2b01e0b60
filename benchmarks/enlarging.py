"""Making a small archive's catalog huge, without converting more."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from article_md.archive.catalog import Catalog
from article_md.archive.opening import open_archive
from article_md.archive.rows import Row
from article_md.archive.schema import rows_of

BATCH = 5_000  # each is a file of the log


@contextmanager
def catalog_in(folder: Path) -> Iterator[Catalog]:
    """The catalog of the run in this folder. What is applied to it is committed."""
    places = f"{folder}/markdown", f"{folder}/reports"
    with open_archive(*places, False, lambda: None, print) as archive:
        yield archive.catalog
        archive.catalog.commit()


def enlarge(folder: Path, copies_of: Callable[[list[Row]], Iterable[Row]]) -> None:
    """Add to that catalog what `copies_of` makes of its entries."""
    with catalog_in(folder) as catalog:
        copies = iter(copies_of([row for part in catalog.inputs.scan() for row in rows_of(part)]))
        while rows := list(islice(copies, BATCH)):
            catalog.apply(catalog.inputs, rows)
