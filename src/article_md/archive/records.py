"""The archives that a report folder holds, and mending the catalog of one that nobody is using."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from article_md import storage
from article_md.archive.catalog import Catalog
from article_md.archive.lock import lock_file, locked_if_free
from article_md.archive.log import Log
from article_md.archive.store import LockedStore, ReportStore, Warn

_ARCHIVE_ID = re.compile(r"(?:log|catalog)/([0-9a-f]{12})\b.*\.parquet")


class Records:
    """A report folder's log, as one listing found it."""

    def __init__(self, store: ReportStore, warn: Warn) -> None:
        self.store = store
        self.listing = store.listing("log")
        self._warn = warn

    def log_of(self, archive_id: str, store: ReportStore | None = None) -> Log:
        return Log(store or self.store, archive_id, self.listing, self._warn)

    def logs(self, but_for: str | None = None) -> list[Log]:
        """The log of each archive, except `but_for`."""
        names = list(self.listing)
        if but_for is None:  # an archive whose log is lost still has its catalog
            names += self.store.listing("catalog")
        ids = dict.fromkeys(match[1] for match in map(_ARCHIVE_ID.fullmatch, names) if match)
        logs = (self.log_of(archive_id) for archive_id in ids if archive_id != but_for)
        return [log for log in logs if log.exists]


def knows(report_dir: str, archive_id: str) -> bool:
    """Whether a report folder has an archive's records, or may have them and is out of reach."""
    heads = (f"log/{archive_id}/head.parquet", f"catalog/{archive_id}.parquet")
    return not all(storage.at(report_dir).is_absent(f"{report_dir}/{name}") for name in heads)


@contextmanager
def catalog_if_free(report_dir: str, archive_id: str, warn: Warn) -> Iterator[Catalog | None]:
    """An archive's catalog under its lock, and so mended. None while a run has it."""
    with locked_if_free(lock_file(report_dir, archive_id)) as claim:
        if claim is None:
            yield None
        else:
            store = LockedStore(report_dir, claim)
            yield Catalog(store, Records(store, warn).log_of(archive_id), warn)


def mend_if_changed(log: Log, report_dir: str, warn: Warn) -> None:
    """Mend another archive's catalog if its files have changed, since queries read them all."""
    files = log.head.shard_files
    found = storage.fingerprints([f"{report_dir}/{name}" for name in files])
    if not log.is_as_saved or found != list(files.values()):
        with catalog_if_free(report_dir, log.archive_id, warn):
            pass
