"""Making a small archive's catalog huge, without converting more."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from article_md.archive.catalog import Catalog
from article_md.archive.opening import open_archive
from article_md.archive.rows import Row
from article_md.archive.schema import rows_of
from article_md.archive.store import ReportStore


@contextmanager
def enlarging(folder: Path) -> Iterator[tuple[Catalog, list[Row]]]:
    """The catalog of the run in this folder, and its entries. What is put in it is committed."""
    store = ReportStore(f"{folder}/reports")
    with open_archive(f"{folder}/markdown", store, False, lambda: None, print) as archive:
        catalog = archive.catalog
        yield catalog, [entry for shard in catalog.shards() for entry in rows_of(shard)]
        catalog.commit()
